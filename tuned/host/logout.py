"""Whether a logout would end a process, such as the daemon."""

import contextlib
import getpass
import os
import pwd
import re
from dataclasses import dataclass
from pathlib import Path

_SYSTEMD_FOLDERS = ("etc/systemd", "run/systemd", "usr/local/lib/systemd", "usr/lib/systemd", "lib/systemd")
_YES = ("1", "yes", "y", "true", "t", "on")


@dataclass(frozen=True)
class Risk:
    why: str
    fix: str  # for the daemon


_IN_SLURM = Risk(
    "it was started in a Slurm job, and lasts no longer than that",
    "Keep that job open, or tune with `tunedeck run` in a batch job.",
)
_NOT_LINGERING = Risk(
    "systemd stops your services at your last logout, because lingering is off", "Run `loginctl enable-linger`."
)
_KILLED = Risk(
    "logind kills a login's processes when it ends (KillUserProcesses)",
    "Run `tunedeck daemon install-service` and follow its steps.",
)


def risk(pid: int | None = None, root: Path = Path("/")) -> Risk | None:
    """For that process, or for one that this process starts."""
    process = root / "proc" / str(pid or "self")
    group = _text(process / "cgroup")
    if "\0SLURM_JOB_ID=" in f"\0{_text(process / 'environ')}" or re.search(r"slurm.*/job_\d", group):
        return _IN_SLURM
    if not (root / "run/systemd/system").exists():
        return None
    if "/user@" in group:
        return None if os.path.exists(root / "var/lib/systemd/linger" / getpass.getuser()) else _NOT_LINGERING
    return _KILLED if "/session-" in group and _logind_kills(_owner_of_login(group), root) else None


def _owner_of_login(group: str) -> str | None:
    """After `sudo` or `su`, it is not the process's own user."""
    if match := re.search(r"/user-(\d+)\.slice/", group):
        with contextlib.suppress(KeyError):
            return pwd.getpwuid(int(match[1])).pw_name
    return None


def _logind_kills(user: str | None, root: Path) -> bool:
    kills = False
    users: dict[str, list[str]] = {"KillOnlyUsers": [], "KillExcludeUsers": []}
    for path in _logind_files(root):
        for key, value in re.findall(r"(?m)^[ \t]*(Kill\w+)[ \t]*=(.*)", _text(path)):
            if key == "KillUserProcesses":
                kills = value.strip().lower() in _YES
            elif key in users:  # lists add up, and an empty one starts anew
                users[key] = [*users[key], *value.split()] if value.strip() else []
    if user in (users["KillExcludeUsers"] or ["root"]):
        return False
    if users["KillOnlyUsers"]:
        return (user or getpass.getuser()) in users["KillOnlyUsers"]
    return kills


def _logind_files(root: Path) -> list[Path]:
    """In the order in which logind reads them. A file hides those of the same name in later folders."""
    folders = [root / folder for folder in _SYSTEMD_FOLDERS]
    main = [folder / "logind.conf" for folder in folders if os.path.exists(folder / "logind.conf")]
    drop_ins = {path.name: path for folder in reversed(folders) for path in folder.glob("logind.conf.d/*.conf")}
    return [*main[:1], *(drop_ins[name] for name in sorted(drop_ins))]


def _text(path: Path) -> str:
    with contextlib.suppress(OSError):
        return path.read_text(errors="replace")
    return ""
