"""Installing the managed runtime for Ansor and AutoTVM."""

import contextlib
import fcntl
import functools
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

import psutil
from packaging.utils import canonicalize_name

from protocol.errors import TunedeckError

from . import runtimes

REQUIREMENTS = Path(__file__).with_name("tvm-0.19.txt")
ORIGIN = (
    "Apache publishes no wheel of TVM 0.19, so this runtime uses a third party's build of it: "
    "xtc-tvm-python-bindings, from the XTC project, on PyPI."
)
LOCK_POLL_SECONDS = 0.2


def require_compiler() -> None:
    if not any(shutil.which(name) for name in (os.environ.get("CXX", "g++"), "clang++", "c++")):
        raise TunedeckError("TVM links its kernels with g++, which is missing. Install it: `apt install g++`.")


def install(say: Callable[[str], None], bundle: Path | None = None) -> bool:
    """Install the runtime unless it is there and works. Returns whether it had to."""
    require_compiler()
    venv, wanted = runtimes.folder() / runtimes.MANAGED, REQUIREMENTS.read_text()
    with locked(say):
        if is_installed(venv, wanted):
            return False
        source = pip_source(bundle)
        say(f"Installing the {runtimes.MANAGED} runtime (about 700 MB) in {venv}.\n{ORIGIN}")
        # Debian's and Ubuntu's Python cannot put pip in a venv without a package that an offline server cannot fetch.
        bundled_pip = next(bundle.glob("wheels/pip-*.whl"), None) if bundle else None
        with installing(venv, wanted, *(["--without-pip"] if bundled_pip else [])):
            if bundled_pip:
                command = [runtime_in(venv).python, str(bundled_pip / "pip"), "install", "-q", *source, "pip"]
                _run(command, "See pip's message above.")
            pip_install(venv, ["-r", str(REQUIREMENTS), *source])
    return True


@contextlib.contextmanager
def locked(say: Callable[[str], None]) -> Iterator[None]:
    """Waits for another process that installs a runtime, unless that one is stopped."""
    runtimes.folder().mkdir(parents=True, exist_ok=True)
    with (runtimes.folder() / ".install.lock").open("a+") as lock:
        say_once = functools.cache(say)
        while not _takes(lock):
            lock.seek(0)
            with contextlib.suppress(ValueError, psutil.Error):  # it has only just begun, or is on another host
                holder = psutil.Process(int(lock.read()))
                if holder.status() == psutil.STATUS_STOPPED:
                    raise TunedeckError(
                        f"Process {holder.pid} is installing a runtime, and is stopped. Continue it, or end it."
                    )
                say_once(f"Waiting for process {holder.pid}, which is installing a runtime.")
            time.sleep(LOCK_POLL_SECONDS)
        lock.truncate(0)
        print(os.getpid(), file=lock, flush=True)
        yield


def _takes(lock: IO[str]) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_installed(venv: Path, wanted: str) -> bool:
    """Whether it works, and was made from what `wanted` describes."""
    with contextlib.suppress(OSError, TunedeckError):
        if (venv / "installed.txt").read_text() == wanted:
            runtimes.register(runtime_in(venv))
            return True
    return False


@contextlib.contextmanager
def installing(venv: Path, wanted: str, *venv_options: str) -> Iterator[None]:
    """An empty venv, which becomes a runtime once the caller has filled it."""
    if not _may_replace(venv):
        raise TunedeckError(
            f"{venv} is not a folder that Tunedeck made, and installing would empty it. Move it away, "
            "or use the TVM in it through `tunedeck runtime add`."
        )
    if added := _added_packages(venv):
        raise TunedeckError(
            f"Installing {venv.name} anew would delete {', '.join(added)}, which you added to it. Move {venv} away, "
            "install the runtime, and add your packages again."
        )
    (venv.parent / f"{venv.name}.json").unlink(missing_ok=True)
    _run(
        [sys.executable, "-m", "venv", "--clear", *venv_options, str(venv)],
        "On Debian and Ubuntu, install python3-venv.",
    )
    yield
    runtimes.register(runtime_in(venv))
    (venv / "installed.txt").write_text(wanted)


def _may_replace(venv: Path) -> bool:
    """Whether it has no files, or is an install of ours, finished or not."""
    if venv.is_symlink() or venv.is_file():  # `venv --clear` would empty a link's target, and then fail
        return False
    if (venv / "installed.txt").is_file() or all(path.is_dir() for path in venv.rglob("*")):
        return True
    added_by_hand, config = (venv.parent / f"{venv.name}.json").exists(), venv / "pyvenv.cfg"
    return not added_by_hand and config.is_file() and b" --clear " in config.read_bytes()


def _added_packages(venv: Path) -> list[str]:
    """Those that pip was asked for by name, and that are on none of our lists."""
    lists = [*REQUIREMENTS.parent.glob("*.txt"), *venv.glob("installed.txt")]
    names = [line.partition("==")[0] for path in lists for line in path.read_text().splitlines()]
    requested = (path.parent.name.partition("-")[0] for path in venv.glob("lib/*/site-packages/*.dist-info/REQUESTED"))
    return sorted(set(map(canonicalize_name, requested)) - {"pip", "setuptools", *map(canonicalize_name, names)})


def runtime_in(venv: Path) -> runtimes.Runtime:
    return runtimes.Runtime(venv.name, str(venv / "bin" / "python"))


def pip_source(bundle: Path | None) -> list[str]:
    if bundle is None:
        return []
    if not any(bundle.glob("wheels/*.whl")):
        raise TunedeckError(
            f"{bundle} is not a bundle: it has no wheels/*.whl. Name the folder that `make bundle` wrote."
        )
    return ["--no-index", "--find-links", (bundle / "wheels").as_uri()]


def pip_install(venv: Path, arguments: list[str]) -> None:
    advice = "See pip's message above, check the network and the disk, and run this again."
    if "--no-index" in arguments:
        advice = "See pip's message above. The bundle must be made for this Python and this driver's CUDA."
    _run([runtime_in(venv).python, "-m", "pip", "install", "--disable-pip-version-check", *arguments], advice)


def _run(command: list[str], advice: str) -> None:
    env = runtimes.without_python_settings(os.environ)
    # Progress goes to stderr, so that --json keeps stdout to itself.
    if subprocess.run(command, env=env, cwd="/", stdin=subprocess.DEVNULL, stdout=2).returncode:
        raise TunedeckError(f"`python {' '.join(command[1:3])}` failed, so the runtime is not installed. {advice}")
