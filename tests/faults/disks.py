"""Small file systems in memory. They are mounted nowhere, and vanish with their last holder."""

import ctypes
import errno
import os
from contextlib import contextmanager
from pathlib import Path

# The same on every architecture.
FSOPEN, FSCONFIG, FSMOUNT = 430, 431, 432
SET_STRING, CREATE = 1, 6
CLOSE_ON_EXEC = 1

_libc = ctypes.CDLL(None, use_errno=True)


def _call(*arguments):
    if (result := _libc.syscall(*arguments)) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


class Disk:
    def __init__(self, mebibytes):
        context = _call(FSOPEN, b"tmpfs", CLOSE_ON_EXEC)
        try:
            _call(FSCONFIG, context, SET_STRING, b"size", f"{mebibytes}m".encode(), 0)
            _call(FSCONFIG, context, CREATE, None, None, 0)
            self._descriptor = _call(FSMOUNT, context, CLOSE_ON_EXEC, 0)
        finally:
            os.close(context)
        self.path = Path(f"/proc/{os.getpid()}/fd/{self._descriptor}")

    def close(self):
        os.close(self._descriptor)

    @contextmanager
    def full(self):
        filler = self.path / "filler"
        with filler.open("wb", buffering=0) as file:
            try:
                while True:
                    file.write(bytes(1 << 20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
        try:
            yield
        finally:
            filler.unlink()
