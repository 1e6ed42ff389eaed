"""Keeps ordinary code working under --isolation landlock, where some calls must be refused."""
from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SEMAPHORE_BYTES = 64


def copy_contents_only(shutil: Any) -> None:
    """Modes and dates cannot be set, which would make copy() and copytree() fail half way."""
    shutil.copymode = shutil.copystat = lambda source, target, *, follow_symlinks=True: None


def keep_semaphores_private(module: Any) -> None:
    """Named semaphores live in /dev/shm, which is the host's. Forked children need no name."""
    original = module.SemLock
    pages = []  # a lock does not keep its own memory alive

    class SemLock:
        SEM_VALUE_MAX = original.SEM_VALUE_MAX
        _rebuild = original._rebuild

        def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
            if not unlink:
                return original(kind, value, maxvalue, name, unlink)
            import ctypes
            import mmap
            memory = ctypes.c_char.from_buffer(mmap.mmap(-1, SEMAPHORE_BYTES))
            pages.append(memory)
            ctypes.CDLL(None).sem_init(ctypes.byref(memory), 1, value)
            return original._rebuild(ctypes.addressof(memory), kind, maxvalue, None)

    module.SemLock = SemLock
