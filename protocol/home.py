"""Where a daemon keeps its state, and how to tell whether it is running."""

import contextlib
import fcntl
import hashlib
import os
import shutil
import socket
import stat
import time
from pathlib import Path

from . import watchers
from .errors import TunedeckError
from .home_signs import MARK, foreign_entry
from .paths import located

RUN_STATE, _RUN_NOTE = ".tunedeck", "run.json"  # the home in the folder of `tunedeck run`, and what marks it as one
_MAX_SOCKET_PATH = 107
_START_BYTES, _START_FILES = 1 << 20, 8  # more than a daemon writes before it serves
_MEND_SECONDS = 3  # how long a daemon may take to put back its lock file


def xdg_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default) / "tunedeck"


class Home:
    def __init__(self, path: str | Path | None = None) -> None:
        # A folder for each host, because servers often share one NFS home.
        default = xdg_folder("XDG_STATE_HOME", ".local/state") / socket.gethostname()
        given = path or os.environ.get("TUNEDECK_HOME")
        self.path = located(given or default).resolve()
        if os.path.exists(self.path / RUN_STATE / _RUN_NOTE):
            self.path /= RUN_STATE
        self.run_note = self.path / _RUN_NOTE
        self._hosts = None if given else default.parent
        self.mark = self.path / MARK
        self._stop_note = self.path / "daemon.stopped"
        self.lock = self.path / "daemon.lock"
        self.log = self.path / "daemon.log"
        self.settings = self.path / "settings.toml"
        self.machines = (self._hosts or self.path) / "machines.toml"  # a laptop's host name changes with its network
        self.last_seen = self.machines.with_name("last-seen")  # each machine's jobs, as the TUI left them
        self.uploads = self.path / "uploads"
        self.store = self.path / "store.sqlite"
        self.jobs = self.path / "jobs"
        self.inbox = self.path / "inbox"
        self.scratch = self.path / "tmp"
        self.reserve, self.spare_files = self.path / "reserve", self.path / "reserve-inodes"
        self.sockets = self.path / "run"
        # Not /run/user, which goes away at logout, nor $TMPDIR, which differs between logins.
        digest = hashlib.sha256(os.fsencode(self.path)).hexdigest()[:16]
        if len(os.fsencode(self.sockets / "commands")) > _MAX_SOCKET_PATH:
            self.sockets = Path(f"/tmp/tunedeck-{os.getuid()}-{digest}")
        self.watch_sockets = Path(f"/tmp/tunedeck-watch-{digest}")
        self.is_watched = watchers.is_shared_with_us(self.path, self.watch_sockets)  # it is another user's
        if self.is_watched:
            self.sockets = self.watch_sockets
        self.commands = f"ipc://{self.sockets}/commands"
        self.events = f"ipc://{self.sockets}/events"

    def check(self) -> None:
        """Refuse a folder that is neither empty nor a home. Nothing is changed."""
        try:
            name = foreign_entry(self.path) if self.path.is_dir() else None
        except OSError as error:
            raise TunedeckError(
                f"Cannot read {error.filename}: {error.strerror}. Set TUNEDECK_HOME to a folder of yours."
            ) from error
        if name:
            raise TunedeckError(
                f"{self.path} is neither empty nor a Tunedeck home (it has {name!r}), and was left as it is. "
                "Set TUNEDECK_HOME to a new or empty folder."
            )

    def require_own(self) -> None:
        if self.is_watched:
            raise TunedeckError(f"{self.path} belongs to another user, so you may only watch its jobs.", "read_only")

    def is_of_a_run(self) -> bool:
        return os.path.exists(self.run_note)

    def job_folder(self, job: int) -> Path:
        return self.jobs / str(job)

    def create(self) -> None:
        """Make the home and the sockets' folder, for their owner alone."""
        if self.is_watched:
            return
        self.check()
        if self.has_no_room() and not self.is_held():
            self.spend_reserve()  # so that `remove` and `clean` can have a daemon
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
        with contextlib.suppress(OSError):  # a home on a full disk must still open
            if not self.mark.exists():
                self.mark.touch(0o600)

    def spend_reserve(self) -> None:
        """Free the bytes and the inodes that a daemon keeps for a full disk."""
        with contextlib.suppress(OSError):
            self.reserve.unlink()
        shutil.rmtree(self.spare_files, ignore_errors=True)

    def has_no_room(self) -> bool:
        """Whether the disk is too full for a daemon to be sure to start."""
        try:
            disk = os.statvfs(self.path)
        except OSError:
            return False
        return disk.f_bavail * disk.f_frsize < _START_BYTES or (disk.f_files > 0 and disk.f_favail < _START_FILES)

    def neighbours(self) -> list["Home"]:
        """Beside a default home, those of other hosts or of this one's earlier names; the last used first."""
        found = []
        for store in self._hosts.glob("*/store.sqlite") if self._hosts else ():
            with contextlib.suppress(OSError):
                if (home := Home(store.parent)).path != self.path:
                    found.append((max(path.stat().st_mtime for path in home.path.glob("store.sqlite*")), home))
        return [home for _, home in sorted(found, key=lambda pair: -pair[0])]

    def note_stop(self) -> None:
        """Say that the daemon is stopping on purpose, so that commands under way do not start it again."""
        with contextlib.suppress(OSError):
            self._stop_note.touch(0o600)

    def forget_stop(self) -> None:
        with contextlib.suppress(OSError):
            self._stop_note.unlink()

    def was_stopped(self) -> bool:
        return self._stop_note.exists()

    def is_held(self) -> bool:
        """Whether a daemon on this host has the home, as it does from before it serves until it has stopped."""
        with contextlib.suppress(OSError):
            folder = os.open(self.path, os.O_RDONLY | os.O_DIRECTORY)
            try:
                fcntl.flock(folder, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
            finally:
                os.close(folder)
        return False

    def daemon_pid(self) -> int | None:
        """The running daemon's process id. It holds a lock on the file that says it, for as long as it lives."""
        if self.is_watched:
            return watchers.daemon_pid(self.path, self.sockets)
        deadline = time.monotonic() + _MEND_SECONDS
        while not os.path.exists(self.lock) and self.is_held() and time.monotonic() < deadline:
            time.sleep(0.02)
        try:
            with self.lock.open() as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                except BlockingIOError:
                    return int(file.read())
        except (OSError, ValueError):
            pass
        return None
