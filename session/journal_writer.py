"""Append to a journal without ever making the caller wait for the disk."""

import os
import threading
import time
from collections import deque
from pathlib import Path

from gazerig.session.atomic import sync_folder

_WRITE_EVERY_S = 0.02
_SYNC_EVERY_S = 2.0
_RETRY_S = 0.2


class JournalWriter:
    """One thread writes and another syncs, so a slow sync never holds gaze back in memory.

    While the disk refuses data, `error` says why, and records wait in memory in their order.
    """

    def __init__(self, path: Path, *, durable: bool = True):
        self.path = path
        self._durable = durable
        self._file = path.open("xb", buffering=0)
        if durable:
            sync_folder(path.parent)
        self._waiting: deque[bytes] = deque()
        self._appended = self._written = self._synced = self._wanted = self.size = 0
        self._write_error: OSError | None = None
        self._sync_error: OSError | None = None
        self._write_now, self._sync_now = threading.Event(), threading.Event()
        self._changed = threading.Condition()
        self._closed = False
        self._threads = [
            threading.Thread(target=work, name="journal", daemon=True)
            for work in (self._keep_writing, self._keep_syncing)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def error(self) -> OSError | None:
        return self._write_error or self._sync_error

    def append(self, record: bytes) -> None:
        self._waiting.append(record)
        self._appended += 1

    def sync(self) -> int:
        """Start putting everything so far on the disk. Returns a ticket for `synced`."""
        self._wanted = self._appended
        self._write_now.set()
        return self._wanted

    def synced(self, ticket: int, *, timeout_s: float = 0.0) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._synced >= ticket, timeout_s)

    def close(self) -> list[bytes]:
        """Write what is left and stop. Returns the records that the disk would not take."""
        self._closed = True
        self._write_now.set()
        self._sync_now.set()
        for thread in self._threads:
            thread.join()
        self._write()
        self._sync()
        self._file.close()
        return list(self._waiting)

    def _keep_writing(self) -> None:
        while not self._closed:
            self._write_now.wait(_WRITE_EVERY_S)
            self._write_now.clear()
            self._write()
            if self._write_error:
                time.sleep(_RETRY_S)
            elif self._synced < self._wanted <= self._written:
                self._sync_now.set()

    def _keep_syncing(self) -> None:
        while not self._closed:
            self._sync_now.wait(_SYNC_EVERY_S)
            self._sync_now.clear()
            self._sync()

    def _write(self) -> None:
        records = [self._waiting.popleft() for _ in range(len(self._waiting))]
        data = memoryview(b"".join(records))
        try:
            if self._write_error:
                # The old handle may have died with a network share; a torn record is overwritten.
                self._file, stale = self.path.open("rb+", buffering=0), self._file
                self._file.seek(self.size)
                stale.close()
            done = 0
            while done < len(data):
                done += self._file.write(data[done:])
        except OSError as error:
            self._waiting.extendleft(reversed(records))
            self._write_error = error
            return
        self.size += len(data)
        self._written += len(records)
        self._write_error = None

    def _sync(self) -> None:
        written, file = self._written, self._file
        if written == self._synced:
            return
        try:
            if self._durable:
                os.fsync(file.fileno())
        except OSError as error:
            self._sync_error = error
            return
        except ValueError:
            return  # The writer has just replaced the handle; the next round syncs the new one.
        self._sync_error = None
        with self._changed:
            self._synced = written
            self._changed.notify_all()
