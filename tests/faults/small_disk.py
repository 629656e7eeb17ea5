"""A disk that is really full: a tmpfs, mounted where only this process and its children see it."""

import ctypes
import os
import resource
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

_NEW_USERS, _NEW_MOUNTS, _DETACH = 0x10000000, 0x20000, 2


@contextmanager
def small_disk(folder, spare):
    """Leave a folder `spare` bytes. Where no mount is allowed, no file may be larger than that."""
    libc, real = ctypes.CDLL(None), folder.with_name(f"{folder.name}-real")
    folder.rename(real)
    folder.mkdir()
    if not _mount(libc, folder):
        real.replace(folder)
        tempfile.gettempdir()  # It writes a file to find one.
        resource.setrlimit(resource.RLIMIT_FSIZE, (spare, spare))
        yield
        return
    shutil.copytree(real, folder, symlinks=True, dirs_exist_ok=True)
    (filler := folder / "filler").write_bytes(bytes(shutil.disk_usage(folder).free - spare))
    try:
        yield
    finally:
        filler.unlink()
        shutil.rmtree(real)
        shutil.copytree(folder, real, symlinks=True)
        libc.umount2(bytes(folder), _DETACH)
        real.replace(folder)


def _mount(libc, folder):
    user, group = os.getuid(), os.getgid()
    try:
        if libc.unshare(_NEW_USERS | _NEW_MOUNTS):
            return False
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    except (AttributeError, OSError):
        return False
    return not libc.mount(b"small", bytes(folder), b"tmpfs", 0, b"size=64m")
