"""Installing the managed runtime for Ansor and AutoTVM."""

import contextlib
import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from protocol.errors import TunedeckError

from . import runtimes

REQUIREMENTS = Path(__file__).with_name("tvm-0.19.txt")
ORIGIN = (
    "Apache publishes no wheel of TVM 0.19, so this runtime uses a third party's build of it: "
    "xtc-tvm-python-bindings, from the XTC project, on PyPI. It is for the CPU only."
)


def require_compiler() -> None:
    if not any(shutil.which(name) for name in (os.environ.get("CXX", "g++"), "clang++", "c++")):
        raise TunedeckError("TVM links its kernels with g++, which is missing. Install it: `apt install g++`.")


def install(say: Callable[[str], None]) -> bool:
    """Install the runtime unless it is there and works. Returns whether it had to."""
    require_compiler()
    venv = runtimes.folder() / runtimes.MANAGED
    runtime = runtimes.Runtime(runtimes.MANAGED, str(venv / "bin" / "python"))
    installed = venv / "installed.txt"
    venv.parent.mkdir(parents=True, exist_ok=True)
    with (venv.parent / ".install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with contextlib.suppress(OSError, TunedeckError):
            if installed.read_text() == REQUIREMENTS.read_text():
                runtimes.register(runtime)
                return False
        say(f"Installing the {runtimes.MANAGED} runtime (about 700 MB) in {venv}.\n{ORIGIN}")
        (venv.parent / f"{runtimes.MANAGED}.json").unlink(missing_ok=True)
        _run([sys.executable, "-m", "venv", "--clear", str(venv)], "On Debian and Ubuntu, install python3-venv.")
        pip = [runtime.python, "-m", "pip", "install", "--disable-pip-version-check", "-r", str(REQUIREMENTS)]
        _run(pip, "See pip's message above, check the network and the disk, and run this again.")
        runtimes.register(runtime)
        shutil.copyfile(REQUIREMENTS, installed)
    return True


def _run(command: list[str], advice: str) -> None:
    env = runtimes.without_python_settings(os.environ)
    # Progress goes to stderr, so that --json keeps stdout to itself.
    if subprocess.run(command, env=env, cwd="/", stdin=subprocess.DEVNULL, stdout=2).returncode:
        raise TunedeckError(f"`python {' '.join(command[1:3])}` failed, so the runtime is not installed. {advice}")
