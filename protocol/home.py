"""Where a daemon keeps its state, and how to tell whether it is running."""

import fcntl
import hashlib
import os
import socket
import stat
from pathlib import Path

from .errors import TunedeckError

_MAX_SOCKET_PATH = 107


def xdg_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default) / "tunedeck"


class Home:
    def __init__(self, path: str | Path | None = None) -> None:
        # A folder for each host, because servers often share one NFS home.
        default = xdg_folder("XDG_STATE_HOME", ".local/state") / socket.gethostname()
        self.path = Path(path or os.environ.get("TUNEDECK_HOME") or default).expanduser().resolve()
        self.lock = self.path / "daemon.lock"
        self.log = self.path / "daemon.log"
        self.settings = self.path / "settings.toml"
        self.store = self.path / "store.sqlite"
        self.jobs = self.path / "jobs"
        self.inbox = self.path / "inbox"
        self.scratch = self.path / "tmp"
        self.sockets = self.path / "run"
        if len(os.fsencode(self.sockets / "commands")) > _MAX_SOCKET_PATH:
            # Not /run/user, which goes away at logout, nor $TMPDIR, which differs between logins.
            digest = hashlib.sha256(os.fsencode(self.path)).hexdigest()[:16]
            self.sockets = Path(f"/tmp/tunedeck-{os.getuid()}-{digest}")
        self.commands = f"ipc://{self.sockets}/commands"
        self.events = f"ipc://{self.sockets}/events"

    def create(self) -> None:
        """Make the home and the sockets' folder, for their owner alone."""
        for folder in (self.path, self.sockets):
            try:
                folder.mkdir(0o700, parents=True, exist_ok=True)
                found = folder.lstat()
                if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode):
                    raise TunedeckError(f"{folder} is not a folder of yours. Set TUNEDECK_HOME to one that is.")
                if stat.S_IMODE(found.st_mode) != 0o700:
                    folder.chmod(0o700)
            except OSError as error:
                raise TunedeckError(
                    f"Cannot create {folder}: {error.strerror}. Set TUNEDECK_HOME to a folder that you can write."
                ) from error

    def daemon_pid(self) -> int | None:
        """The running daemon's process id. It holds a lock on the file that says it, for as long as it lives."""
        try:
            with self.lock.open() as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                except BlockingIOError:
                    return int(file.read())
        except (OSError, ValueError):
            pass
        return None
