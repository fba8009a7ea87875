import os
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazerig.session.journal import JournalReader, row_record, samples_record
from gazerig.session.journal_writer import JournalWriter
from gazerig.session.schema import SAMPLE_DTYPE

SIZE = SAMPLE_DTYPE.itemsize
samples = st.integers(1, 5).flatmap(lambda n: st.binary(min_size=n * SIZE, max_size=n * SIZE))
rows = st.fixed_dictionaries({"text": st.text(), "time_s": st.floats(allow_nan=False)})
journals = st.lists(samples | rows, min_size=1, max_size=12)


def encode(item):
    if isinstance(item, dict):
        return row_record("messages", item)
    return samples_record(np.frombuffer(item, SAMPLE_DTYPE))


def read(folders, data):
    path = folders.getbasetemp() / "property.journal"
    path.write_bytes(data)
    reader = JournalReader(path)
    gaze = b"".join(block.tobytes() for block in reader.sample_blocks(3))
    return gaze, [row for _, row in reader.rows()], reader.damaged_bytes


def expected(items):
    gaze = b"".join(item for item in items if isinstance(item, bytes))
    return gaze, [item for item in items if isinstance(item, dict)]


@given(journals, st.floats(0, 1), st.integers(0, 5000))
def test_a_cut_keeps_exactly_the_whole_records(tmp_path_factory, items, share, zeros):
    records = [encode(item) for item in items]
    ends = np.cumsum([len(record) for record in records])
    whole = b"".join(records)
    # A power cut can leave zeros where the last data should be.
    data = whole[: round(share * len(whole))] + bytes(zeros)
    kept = [item for item, end in zip(items, ends, strict=True) if data[:end] == whole[:end]]
    assert read(tmp_path_factory, data) == (*expected(kept), 0)


@given(journals, st.data())
def test_a_damaged_byte_costs_only_its_own_record(tmp_path_factory, items, data):
    records = [bytearray(encode(item)) for item in items]
    hit = data.draw(st.integers(0, len(items) - 1))
    records[hit][data.draw(st.integers(0, len(records[hit]) - 1))] ^= data.draw(st.integers(1, 255))
    damaged = len(records[hit]) if hit < len(items) - 1 else 0
    others = items[:hit] + items[hit + 1 :]
    assert read(tmp_path_factory, b"".join(records)) == (*expected(others), damaged)


def test_a_ticket_is_honoured_only_after_a_sync_that_covers_it(tmp_path, monkeypatch):
    path, record, synced_sizes = tmp_path / "a.journal", row_record("notes", {"text": "x"}), []
    with closing(JournalWriter(path)) as writer:
        monkeypatch.setattr(os, "fsync", lambda file: synced_sizes.append(os.fstat(file).st_size))
        for count in (1, 2, 3):
            writer.append(record)
            assert writer.synced(writer.sync(), timeout_s=30)
            assert synced_sizes[-1] == count * len(record)


def test_a_journal_is_never_overwritten(tmp_path):
    (tmp_path / "a.journal").write_bytes(b"data")
    with pytest.raises(FileExistsError):
        JournalWriter(tmp_path / "a.journal")
