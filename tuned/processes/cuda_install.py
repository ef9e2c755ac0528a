"""Installing Ansor and AutoTVM with CUDA: a venv that borrows the managed runtime's packages and adds a plug-in."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from protocol.errors import TunedeckError

from ..worker import cuda_driver
from ..worker.compile.cuda import toolkits
from ..worker.compile.cuda.toolkits import Toolkit
from . import cuda_plugin, runtime_install, runtimes

OLDEST_CUDA, NEWEST_CUDA = 12, 13


def install(say: Callable[[str], None], bundle: Path | None = None) -> bool:
    """Install the runtime unless it is there, works and fits the driver. Returns whether it had to."""
    major = _cuda_to_install()
    venv, base = runtimes.folder() / runtimes.MANAGED_CUDA, runtimes.folder() / runtimes.MANAGED
    if (added := runtimes.runtimes().get(venv.name)) and added.python != runtime_install.runtime_in(venv).python:
        raise TunedeckError(f"You added a runtime of your own as {venv.name}. Jobs for CUDA will use that one.")
    runtime_install.install(say, bundle)
    toolkit = next((each for each in toolkits.find() if _suffices(each, major)), None)
    requirements = Path(__file__).with_name(f"cuda-{major}.txt")
    made_of = b"".join(path.read_bytes() for path in (cuda_plugin.SOURCE, requirements, runtime_install.REQUIREMENTS))
    wanted = f"CUDA {major}\n{hashlib.sha256(made_of).hexdigest()}\n"
    with runtime_install.locked(say):
        if (toolkit or _own_toolkit(venv, major)) and runtime_install.is_installed(venv, wanted):
            return False
        cuda_plugin.check_wheel(_packages(base))
        source = runtime_install.pip_source(bundle) if not toolkit else []
        compilers = f"the toolkit in {toolkit.root}" if toolkit else "NVIDIA's packages (about 500 MB)"
        say(f"Installing the {venv.name} runtime in {venv}, for CUDA {major}, with {compilers}.")
        with runtime_install.installing(venv, wanted, "--without-pip"):
            (_packages(venv) / "tvm-0.19.pth").write_text(f"{_packages(base)}\n")
            if not toolkit:
                runtime_install.pip_install(venv, ["-r", str(requirements), *source])
                toolkit = _own_toolkit(venv, major)
                assert toolkit
            cuda_plugin.make(_packages(base) / "tvm", toolkit, major, venv)
    return True


def _cuda_to_install() -> int:
    """The driver's. A login node has none, and gets that of its toolkit, or the newest."""
    if version := cuda_driver.cuda_version():
        if version[0] < OLDEST_CUDA:
            raise TunedeckError(
                "The NVIDIA driver is too old: it runs CUDA {}.{}. Install driver 525 or later.".format(*version)
            )
        return min(version[0], NEWEST_CUDA)
    majors = (NEWEST_CUDA, OLDEST_CUDA)
    return next((major for each in toolkits.find() for major in majors if _suffices(each, major)), NEWEST_CUDA)


def _suffices(toolkit: Toolkit, major: int) -> bool:
    """For the plug-in, and for every kernel."""
    headers = all(toolkit.header(name) for name in ("cuda.h", "crt/host_config.h", "mma.h", "nv/target"))
    compiler = toolkit.nvcc or toolkit.library(f"libnvrtc.so.{major}")
    return bool(headers and compiler and toolkit.library(f"libcudart.so.{major}"))


def _own_toolkit(venv: Path, major: int) -> Toolkit | None:
    found = [each for folder in venv.glob("lib/*/site-packages/nvidia") for each in toolkits.of_packages(folder)]
    return next((each for each in found if _suffices(each, major)), None)


def _packages(venv: Path) -> Path:
    return next(venv.glob("lib/python*/site-packages"))
