"""The systemd user unit, and whether a logout would end the daemon without one."""

import getpass
import itertools
import os
import re
import sys
from pathlib import Path

from protocol.home import Home, xdg_folder

UNIT = "tunedeck.service"
# By name, not by prefix: a variable such as NVIDIA_API_KEY must not be written to a file.
_FOR_CUDA = (
    *("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "CUDA_MPS_PIPE_DIRECTORY"),
    *("CUDA_PATH", "CUDA_HOME", "CUDA_CACHE_PATH", "CUDA_MODULE_LOADING"),
    *("NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "TVM_CUDA_COMPILE_MODE", "TVM_CUDA_NVRTC_EXTRA_OPTS"),
)
_CARRIED = ("PATH", "CXX", "CPATH", "LIBRARY_PATH", "LD_LIBRARY_PATH", "XDG_DATA_HOME", *_FOR_CUDA)


def _quote(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%")
    return f'"{escaped}"'


def install_unit(home: Home) -> tuple[Path, Path | None]:
    """Gives the unit's path, and where a different unit that was there has been moved."""
    home.check()
    env = {key: os.environ[key] for key in _CARRIED if key in os.environ}
    # The default home is named after the host. Left unsaid, one unit serves every host that shares $HOME.
    env |= {"TUNEDECK_HOME": str(home.path)} if os.environ.get("TUNEDECK_HOME") else {}
    env |= {"XDG_STATE_HOME": os.environ["XDG_STATE_HOME"]} if "XDG_STATE_HOME" in os.environ else {}
    lines = [
        "[Unit]",
        "Description=Tunedeck, the TVM tuning daemon",
        "",
        "[Service]",
        f"ExecStart={_quote(sys.executable).replace('$', '$$')} -I -m tuned",
        *(f"Environment={_quote(f'{key}={value}')}" for key, value in env.items()),
        "Restart=on-failure",
        "RestartSec=5",
        "KillMode=mixed",  # the daemon ends its workers itself, and so does not see them die
        "OOMPolicy=continue",  # a worker that runs out of memory is the daemon's to replace
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    path = xdg_folder("XDG_CONFIG_HOME", ".config").parent / "systemd" / "user" / UNIT
    path.parent.mkdir(parents=True, exist_ok=True)
    unit = os.fsencode("\n".join(lines) + "\n")
    if path.is_file() and path.read_bytes() == unit:
        return path, None
    earlier = None
    if os.path.lexists(path):  # the user may have edited it, or linked it to a file of their own
        names = (path.with_name(f"{UNIT}.old-{number}") for number in itertools.count(1))
        earlier = path.rename(next(name for name in names if not os.path.lexists(name)))
    path.write_bytes(unit)
    return path, earlier


def logout_risk(pid: int | None, root: Path = Path("/")) -> str | None:
    """Why a logout would end the daemon, or one started from here, if it would."""
    if not (root / "run/systemd/system").exists():
        return None
    try:
        group = (root / f"proc/{pid or 'self'}/cgroup").read_text()
    except OSError:
        return None
    if "/user@" in group:
        lingers = (root / "var/lib/systemd/linger" / getpass.getuser()).exists()
        return None if lingers else "systemd stops your services at your last logout, because lingering is off"
    kills = False
    for path in (root / "etc/systemd/logind.conf", *sorted(root.glob("etc/systemd/logind.conf.d/*.conf"))):
        for value in re.findall(r"(?m)^\s*KillUserProcesses\s*=\s*(\w+)", path.read_text() if path.exists() else ""):
            kills = value.lower() in ("yes", "true", "on", "1")
    return (
        "logind kills a login's processes when it ends (KillUserProcesses)" if kills and "session-" in group else None
    )
