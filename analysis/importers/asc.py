"""EyeLink ASC files, as edf2asc writes them. They are read in pieces, so any length fits."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from gazerig.analysis.importers.asc_samples import (
    Layout,
    SampleReader,
    damaged_line,
    is_sample,
)
from gazerig.analysis.importers.eyelink_messages import interpret
from gazerig.analysis.importers.source import EYES, Columns, Source, event_rows, stack
from gazerig.analysis.importers.stamps import recorded_spans
from gazerig.session.errors import GazerigError
from gazerig.session.text import as_utf8, file_pieces

PIECE_BYTES = 2**23
MAX_LINE_BYTES = 2**20
_PAUSE_S = 0.1  # with no START and END lines, a longer gap separates two blocks
# Keyword: the kind, and the columns after the duration.
_EVENTS = {
    b"EFIX": ("fixation", ("x_px", "y_px")),
    b"EBLINK": ("blink", ()),
    b"ESACC": (
        "saccade",
        (
            "start_x_px",
            "start_y_px",
            "end_x_px",
            "end_y_px",
            "amplitude_deg",
            "peak_velocity_deg_s",
        ),
    ),
}
_UNUSED = frozenset(b"SFIX SSACC SBLINK VPRESCALER INPUT BUTTON".split())
_OTHER_UNITS = {b"HREF": "HREF (head-referenced)", b"PUPIL": "raw PUPIL"}


def read_asc(path: Path) -> list[Source]:
    pieces: Iterable[bytes] = file_pieces(path, PIECE_BYTES)
    if (size := path.stat().st_size) > PIECE_BYTES:
        from gazerig.session.progress import progress

        packed = path.suffix.lower() == ".gz"
        pieces = progress(pieces, path.name, total=None if packed else size // PIECE_BYTES + 1)
    return [parse_asc(pieces, path, "EyeLink ASC")]


def parse_asc(pieces: Iterable[bytes], path: Path, format: str) -> Source:
    """The recording in `pieces` of ASC text. Errors name `path`."""
    parser = _Parser(path, Source(format, tracker="eyelink"))
    rest = b""
    for number, piece in enumerate(pieces):
        if not number:
            piece = piece.removeprefix(b"\xef\xbb\xbf")
            old_mac = b"\n" not in piece
        text = rest + (piece.replace(b"\r", b"\n") if old_mac else piece)
        cut = text.rfind(b"\n") + 1
        parser.feed(text, cut)
        rest = text[cut:]
        if len(rest) > MAX_LINE_BYTES:
            raise GazerigError(f"{path}: has a line over 1 MB long. Convert the EDF file again.")
    parser.feed_last(rest)
    return parser.finish()


class _Parser:
    def __init__(self, path: Path, source: Source):
        self.path, self.source = path, source
        self.layout = Layout()
        self.lines_read = 0
        self.samples = SampleReader(path)
        self.events: dict[bytes, list[list[float]]] = {keyword: [] for keyword in _EVENTS}
        self.preamble: list[bytes] = []
        self.messages: list[tuple[float, list[bytes]]] = []
        self.in_message = False
        self.start_ms, self.in_block = 0.0, False
        self.last_event_ms = -np.inf
        self.rates: set[float] = set()

    def feed(self, text: bytes, length: int) -> None:
        """Take whole lines. Only those that are not samples are looked at one by one."""
        characters = np.frombuffer(text, np.uint8, length)
        edges = np.append(0, np.flatnonzero(characters == ord("\n")) + 1)
        count = len(edges) - 1
        others = np.flatnonzero(characters[edges[:-1]] - np.uint8(ord("0")) > 9)
        begins, ends = edges[others].tolist(), edges[others + 1].tolist()
        view, row, done = memoryview(text), 0, 0
        for other, begin, end in zip(
            [*others.tolist(), count], [*begins, length], [*ends, length], strict=True
        ):
            while self.in_message and done < begin:
                line = text[done : text.index(b"\n", done) + 1]
                self.in_message = not self._ends_message(line)
                if self.in_message:
                    self.messages[-1][1].append(line.rstrip())
                    row, done = row + 1, done + len(line)
            if done < begin:
                self.samples.add(view[done:begin], self.lines_read + row + 1, self.layout)
            self._line(text[begin:end], self.lines_read + other + 1)
            row, done = other + 1, end
        self.lines_read += count
        self.samples.flush()

    def feed_last(self, line: bytes) -> None:
        """Take a last line that has no line end, and so may have been cut short."""
        fields = line.split()
        if not fields:
            return
        if line[:1].isdigit() and not self.in_message:
            whole = len(fields) >= len(self.samples.last_line.split())
        else:
            whole = len(fields) > (5 + len(_EVENTS[fields[0]][1]) if fields[0] in _EVENTS else 1)
            whole |= fields[0] == b"EBLINK" and len(fields) == 5
        if whole:
            self.feed(line + b"\n", len(line) + 1)
        else:
            self.source.remarks.append("Its last line is cut short, and was left out.")

    def finish(self) -> Source:
        source = self.source
        self._close_block(None)
        source.samples = self.samples.table()
        if source.samples:
            source.blocks = source.blocks or recorded_spans(source.samples["time_s"], _PAUSE_S)
        if self.samples.inferred_eyes:
            source.eye_stated = len(self.samples.inferred_eyes) == 2
            source.remarks.append(
                "Its samples have no header to name their units. They were read as screen pixels."
            )
        source.events = stack(list(self._event_tables()))
        source.rate_hz = max(self.rates, default=None)
        if len(self.rates) > 1:
            source.remarks.append(f"Its blocks have different rates: {sorted(self.rates)} Hz.")
        texts = [b"\n".join(lines).replace(b"\0", b"") for _, lines in self.messages]
        preamble, *decoded = as_utf8(b"\0".join([b"\n".join(self.preamble), *texts])).split(b"\0")
        source.messages = [
            (stamp / 1000, text.decode().strip())
            for (stamp, _), text in zip(self.messages, decoded, strict=True)
        ]
        interpret(source, preamble.decode(), self.path)
        return source

    def _ends_message(self, line: bytes) -> bool:
        """Whether a line that starts with a digit is a sample, and not more of the message."""
        stamp, tab, _ = line.partition(b"\t")
        if tab and stamp.replace(b".", b"").isdigit():
            return True
        return is_sample(line) and _number(line.split()[0]) >= self.start_ms

    def _line(self, line: bytes, number: int) -> None:
        words = line.split()
        if not words:
            return
        keyword, in_message, self.in_message = words[0], self.in_message, False
        if keyword in _UNUSED:
            return
        try:
            if keyword == b"MSG":
                text = line.split(maxsplit=2)[2].rstrip() if len(words) > 2 else b""
                self.messages.append((_number(words[1]), [text]))
                self.in_message = True
            elif keyword in _EVENTS:
                self._event(keyword, words)
            elif keyword in (b"START", b"END", b"SAMPLES", b"EVENTS", b"PUPIL", b"PRESCALER") and (
                line.startswith(keyword + b"\t") or not in_message or _is_header(words)
            ):
                self._header(keyword, words, number)
            elif in_message:
                self.messages[-1][1].append(line.rstrip())
                self.in_message = True
            elif keyword.startswith(b"**"):
                self.preamble.append(line.strip(b"* \r\n").replace(b"\0", b""))
        except (IndexError, ValueError):
            raise damaged_line(self.path, number, line) from None

    def _event(self, keyword: bytes, words: list[bytes]) -> None:
        columns = _EVENTS[keyword][1]
        row = [_number(words[place]) for place in (2, 3, *range(5, 5 + len(columns)))]
        if self.layout.prescaler != 1:
            row[2:6] = [value / self.layout.prescaler for value in row[2:6]]
        self.events[keyword].append([(b"L", b"R").index(words[1]), *row])
        self.last_event_ms = max(self.last_event_ms, row[1])

    def _header(self, keyword: bytes, words: list[bytes], number: int) -> None:
        eyes = tuple(eye for eye in EYES if eye.upper().encode() in words)
        if keyword == b"START":
            self._close_block(None)
            self.start_ms, self.in_block, self.layout = _number(words[1]), True, Layout(eyes)
        elif keyword == b"END":
            self._close_block(_number(words[1]))
        elif keyword == b"PRESCALER":
            self.layout = self.layout._replace(prescaler=_number(words[1]) or 1)
        elif keyword == b"PUPIL":
            self.source.pupil_units = "diameter" if words[1] == b"DIAMETER" else "area"
        elif words[1] in _OTHER_UNITS:
            raise GazerigError(
                f"{self.path}, line {number}: its {keyword.decode().lower()} are in "
                f"{_OTHER_UNITS[words[1]]} units, not in screen pixels. Convert the EDF file "
                "again as GAZE (edf2asc -sg -eg), or import the EDF file itself."
            )
        else:
            if b"RATE" in words and (rate := _number(words[words.index(b"RATE") + 1])) > 0:
                self.rates.add(rate)
            if keyword == b"SAMPLES":
                widths = {b"VEL": 2 * len(eyes), b"RES": 2, b"INPUT": 1}
                self.layout = self.layout._replace(
                    eyes=eyes or self.layout.eyes,
                    extras=sum(widths.get(word, 0) for word in words),
                    remote=b"HTARGET" in words,
                )

    def _close_block(self, end_ms: float | None) -> None:
        if not self.in_block:
            return
        if end_ms is None:
            self.samples.flush()
            last_ms = max(self.last_event_ms, self.samples.last_ms)
            end_ms = max(self.start_ms, last_ms + 1000 / max(self.rates, default=1000))
            self.source.complete = False
            self.source.remarks.append(
                f"The block that starts at {self.start_ms:.0f} ms has no END. Its data were kept."
            )
        self.source.blocks.append((self.start_ms / 1000, end_ms / 1000))
        self.in_block = False

    def _event_tables(self) -> Iterator[Columns]:
        for keyword, (kind, names) in _EVENTS.items():
            eye, onset, offset, *values = np.reshape(self.events[keyword], (-1, 3 + len(names))).T
            columns = dict(zip(names, values, strict=True))
            if kind == "saccade":
                # With one end lost in a blink, the Host writes an amplitude in the millions.
                columns["amplitude_deg"][np.isnan(values[0] + values[2])] = np.nan
            eyes = np.array(EYES, object)[eye.astype(int)]
            yield event_rows(kind, eyes, onset / 1000, offset_s=offset / 1000, **columns)


def _is_header(words: list[bytes]) -> bool:
    """Tell a header line whose tabs became spaces from a message's later line."""
    return len(words) > 1 and (words[1][:1].isdigit() or words[1] in (b"GAZE", *_OTHER_UNITS))


def _number(word: bytes) -> float:
    return np.nan if word == b"." else float(word.replace(b",", b"."))
