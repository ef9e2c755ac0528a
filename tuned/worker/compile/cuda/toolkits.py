"""The CUDA toolkits of this machine: those that are installed, and those that NVIDIA's Python packages make up."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...cuda_driver import split

PACKAGES_VARIABLE = "TUNEDECK_NVIDIA_PACKAGES"  # the daemon's own, which every runtime may use
_INCLUDES = ("include", "include/cccl", "targets/*/include", "targets/*/include/cccl")
_LIBRARIES = ("lib64", "lib", "lib/*-linux-gnu", "targets/*/lib")


@dataclass(frozen=True)
class Toolkit:
    """Any part may be missing: torch brings the runtime and NVRTC, but no nvcc and only some of the headers."""

    root: Path
    nvcc: Path | None
    includes: tuple[Path, ...]
    library_folders: tuple[Path, ...]

    @property
    def version(self) -> tuple[int, int] | None:
        header = self.header("cuda_runtime_api.h")
        found = header and re.search(rb"#define\s+CUDART_VERSION\s+(\d+)", header.read_bytes())
        return split(int(found[1])) if found else None

    def header(self, name: str) -> Path | None:
        return next((folder / name for folder in self.includes if (folder / name).is_file()), None)

    def library(self, pattern: str) -> Path | None:
        return next((path for folder in self.library_folders for path in sorted(folder.glob(pattern))), None)


def find() -> list[Toolkit]:
    """First the one that a variable names, then the one on the PATH, the packages, and the usual places."""
    named = [_installed(Path(os.environ[name])) for name in ("CUDA_PATH", "CUDA_HOME") if os.environ.get(name)]
    on_path = [_of_nvcc(Path(nvcc)) for nvcc in [shutil.which("nvcc")] if nvcc]
    packaged = [toolkit for folder in (*package_folders(), *lent_folders()) for toolkit in of_packages(folder)]
    usual = [_installed(root) for root in sorted(Path("/usr/local").glob("cuda*"))]
    found: dict[Path, Toolkit] = {}
    for toolkit in (*named, *on_path, *packaged, *usual):
        if toolkit.nvcc or toolkit.version:
            found.setdefault(toolkit.root, toolkit)
    return list(found.values())


def package_folders() -> list[Path]:
    """Where this interpreter has NVIDIA's packages."""
    return [folder for entry in sys.path if entry and (folder := Path(entry, "nvidia")).is_dir()]


def lent_folders() -> list[Path]:
    """Where the daemon's interpreter has them."""
    return [Path(each) for each in os.environ.get(PACKAGES_VARIABLE, "").split(os.pathsep) if each]


def of_packages(folder: Path) -> list[Toolkit]:
    """CUDA 13's packages share one folder. CUDA 12's have one each."""
    separate = Toolkit(folder, None, _folders(folder, ["cuda_*/include"]), _folders(folder, ["cuda_*/lib"]))
    return [*map(_installed, sorted(folder.glob("cu[0-9]*"))), separate]


def _installed(root: Path, nvcc: Path | None = None) -> Toolkit:
    root = root.resolve()
    if nvcc is None and os.access(root / "bin/nvcc", os.X_OK):
        nvcc = root / "bin/nvcc"
    return Toolkit(root, nvcc, _folders(root, _INCLUDES), _folders(root, _LIBRARIES))


def _of_nvcc(nvcc: Path) -> Toolkit:
    """It may be a script that runs the real one, so it is asked where its toolkit is."""
    command = [str(nvcc), "--dryrun", "-E", "-x", "cu", os.devnull]
    told = subprocess.run(command, capture_output=True, text=True, errors="replace").stderr
    top = re.search(r"^#\$ TOP=(.+)$", told, re.MULTILINE)
    return _installed(Path(top[1]) if top else nvcc.resolve().parents[1], nvcc)


def _folders(root: Path, patterns: Iterable[str]) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(path.resolve() for pattern in patterns for path in sorted(root.glob(pattern))))
