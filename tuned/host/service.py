"""The systemd user unit that runs the daemon."""

import itertools
import os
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
