"""Finding another user's daemon that lets our Unix group watch. Its home stays closed to us."""

import grp
import os
import socket
import struct
from pathlib import Path

from .errors import TunedeckError


def is_shared_with_us(home: Path, sockets: Path) -> bool:
    """Anyone can make a folder in /tmp, so one counts only for a home that is someone else's, and of the same owner."""
    try:
        sharer = sockets.lstat().st_uid
    except OSError:
        return False
    try:
        return home.stat().st_uid == sharer != os.getuid()
    except OSError as error:
        return isinstance(error, PermissionError) and sharer != os.getuid()


def daemon_pid(home: Path, sockets: Path) -> int | None:
    """The lock file is out of reach, so the socket says who is behind it."""
    with socket.socket(socket.AF_UNIX) as probe:
        try:
            probe.connect(str(sockets / "commands"))
        except PermissionError as error:
            group = _group_name(sockets.stat().st_gid)
            raise TunedeckError(f"Only the group {group} may watch the daemon for {home}.", "forbidden") from error
        except OSError:
            return None
        pid, _, _ = struct.unpack("3i", probe.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("3i")))
    return int(pid) or -1  # 0 stands for a process in another namespace


def _group_name(gid: int) -> str:
    try:
        return grp.getgrgid(gid).gr_name
    except KeyError:
        return str(gid)
