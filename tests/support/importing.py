"""Write a small file, and read it as `gazerig import` does."""

from gazerig.analysis.importers.batch import read_recordings

GEOMETRY = {"screen_px": (1280, 1024), "screen_mm": (338, 270), "distance_mm": 600}
OPTIONS = ["--screen-px", "1280x1024", "--screen-mm", "338x270", "--distance-mm", "600"]


def read_all(path, content=None, **options):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_recordings(path, **(GEOMETRY | options))


def read_one(path, content=None, **options):
    [recording] = read_all(path, content, **options)
    return recording


def remarks(recording):
    return " ".join(recording.attrs["source"]["remarks"])
