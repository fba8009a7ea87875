import gzip

import pandas as pd
import pytest
from importing import GEOMETRY, OPTIONS

from gazerig.analysis import export_sessions, import_files, load_cohort
from gazerig.cli.main import main
from gazerig.session import load_session


def table(path, x=100):
    path.parent.mkdir(exist_ok=True)
    rows = (f"{2 * i},{x + 300 * (i // 200)},400,a.png\n" for i in range(600))
    path.write_text("time_ms,x_px,y_px,stimulus\n" + "".join(rows), encoding="utf-8")
    return path


def names(folder):
    return sorted(path.name for path in folder.glob("*.h5"))


def test_one_bad_file_is_reported_and_the_others_go_on(tmp_path, capsys):
    (tmp_path / "bad.asc").write_bytes(b"nothing of use")
    files = [
        table(tmp_path / "a.csv"),
        tmp_path / "bad.asc",
        tmp_path / "gone.tsv",
        table(tmp_path / "b.csv", 9),
    ]
    assert main(["import", *map(str, files), "--out", str(tmp_path / "out"), *OPTIONS]) == 1
    said = capsys.readouterr().err
    assert "bad.asc: not an EyeLink" in said
    assert "gone.tsv: no such file" in said
    assert names(tmp_path / "out") == ["a_imported.h5", "b_imported.h5"]


def test_a_refusal_writes_nothing(tmp_path, capsys):
    assert main(["import", str(table(tmp_path / "a.csv")), "--out", str(tmp_path / "out")]) == 1
    assert "--screen-px WxH --screen-mm WxH --distance-mm D" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "option", [["--screen-px", "1280"], ["--screen-mm", "0x5"], ["--distance-mm", "60"]]
)
def test_bad_options(option):
    with pytest.raises(SystemExit, match="2"):
        main(["import", "a.csv", "--out", "out", *option])


def test_nothing_is_overwritten(tmp_path):
    first, out = table(tmp_path / "one/p.csv"), tmp_path / "out"
    [session] = import_files(first, out, **GEOMETRY).sessions
    before = session.read_bytes()
    assert import_files(first, out, **GEOMETRY).sessions == [session]
    farther = import_files(first, out, **GEOMETRY | {"distance_mm": 700})
    assert "another screen geometry" in farther.failures[first]
    namesake = table(tmp_path / "two/p.csv", 9)
    assert (
        "another recording"
        in import_files(namesake, out, participant="p", **GEOMETRY).failures[namesake]
    )
    [other] = import_files(namesake.parent, out, **GEOMETRY).sessions
    assert load_session(other).participant not in ("p", "")
    assert session.read_bytes() == before


def test_two_imports_of_one_recording_are_copies(tmp_path):
    plain = table(tmp_path / "a.csv")
    (tmp_path / "b.csv.gz").write_bytes(gzip.compress(plain.read_bytes()))
    table(tmp_path / "c.csv", 101)
    sessions = import_files(tmp_path / "*.csv*", tmp_path / "out", **GEOMETRY).sessions
    a, b, c = (load_session(path).attrs["session_id"] for path in sessions)
    assert a == b != c


def test_imports_can_be_analysed(tmp_path):
    fixations = tmp_path / "list.csv"
    fixations.write_bytes(
        b"image,observer,x_px,y_px,duration_ms\na.png,7,50,60,200\na.png,7,70,80,300\n"
    )
    files = [str(table(tmp_path / "a.csv")), str(fixations)]
    assert main(["import", *files, "--out", str(tmp_path / "sessions"), *OPTIONS]) == 0
    assert main(["analyze", str(tmp_path / "sessions"), "--out", str(tmp_path / "results")]) == 0
    found = pd.read_csv(tmp_path / "results/fixations.csv").groupby("participant").x_px.apply(list)
    assert found["7"] == [50, 70]
    assert found["a"] == pytest.approx([100, 400, 700], abs=1)


@pytest.mark.parametrize(
    ("old", "new", "what"),
    [("a.png", "b.png", "other trials or pictures"), (",t1", ",t2", "other variables")],
)
def test_a_changed_import_is_refused_until_the_session_is_deleted(tmp_path, old, new, what):
    path, text = (
        tmp_path / "p.csv",
        "time_ms,x_px,y_px,image,trial\n0,5,5,a.png,t1\n2,6,6,a.png,t1\n",
    )
    path.write_bytes(text.encode())
    [session] = import_files(path, tmp_path / "out", **GEOMETRY).sessions
    path.write_bytes(text.replace(old, new).encode())
    assert what in import_files(path, tmp_path / "out", **GEOMETRY).failures[path]
    session.unlink()
    assert import_files(path, tmp_path / "out", **GEOMETRY).sessions == [session]


def test_parts_of_one_recording_are_copies(tmp_path, shared_data):
    lines = gzip.decompress((shared_data / "eyelink/sr_mono500.asc.gz").read_bytes()).splitlines(
        True
    )
    parts = {
        "cut": lines[: len(lines) * 3 // 4],
        "events": [line for line in lines if not line[:1].isdigit()],
        "whole": lines,
    }
    for name, part in parts.items():
        (tmp_path / f"{name}.asc").write_bytes(b"".join(part))
    out = tmp_path / "out"
    import_files([tmp_path, shared_data / "eyelink/sr_mono250.asc.gz"], out, **GEOMETRY)
    assert set(load_cohort(out).all_fixations.participant) == {"whole", "sr_mono250"}
    exported = export_sessions(out, tmp_path / "csv", format="csv").sessions
    assert [path.stem for path in exported] == ["sr_mono250_imported", "whole_imported"]
    [refusal] = import_files(
        tmp_path / "cut.asc", out, participant="whole", **GEOMETRY
    ).failures.values()
    assert "other gaze" in refusal


@pytest.mark.parametrize(
    ("labels", "codes"), [(("1", "P02"), ("1", "P02")), (("Ann", "Bob"), ("block1-1", "block1-2"))]
)
def test_a_person_seen_again_has_another_sitting(tmp_path, labels, codes):
    for block, order in ((1, labels), (2, labels[::-1])):
        rows = "".join(f"{who},a.png,{50 * block},{60 + n},200\n" for n, who in enumerate(order))
        header = "observer,image,x_px,y_px,duration_ms\n"
        (tmp_path / f"block{block}.csv").write_text(header + rows, encoding="utf-8")
    expected = sorted(f"{code}_imported{end}.h5" for code in codes for end in ("", "-2"))
    for _ in range(2):
        assert not import_files(tmp_path, tmp_path / "out", **GEOMETRY).failures
        assert names(tmp_path / "out") == expected


def test_an_unforeseen_fault_stops_only_its_file(tmp_path, monkeypatch):
    monkeypatch.setattr("gazerig.analysis.importers.asc.read_asc", lambda path: {}["key"])
    (tmp_path / "a.asc").write_bytes(b"MSG 1 x\n")
    table(tmp_path / "b.csv")
    result = import_files(tmp_path, tmp_path / "out", **GEOMETRY)
    assert "KeyError" in result.failures[tmp_path / "a.asc"]
    assert names(tmp_path / "out") == ["b_imported.h5"]
