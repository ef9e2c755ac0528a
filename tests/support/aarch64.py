"""An aarch64 Python with TVM, from Debian's and PyPI's packages, to run under qemu-user."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.deck import ROOT
from tuned.processes import runtimes

TOOLS = ("aarch64-linux-gnu-g++", "qemu-aarch64", "apt-get", "dpkg-deb")
DEBS = "python3-minimal libpython3-stdlib libstdc++6 libzstd1 libxml2"
WHEELS = {
    runtimes.DEFAULT: ["-c", ROOT / "constraints.txt", "apache-tvm", "cloudpickle", "psutil"],
    runtimes.MANAGED: ["-r", ROOT / "tuned/processes/tvm-0.19.txt"],
}


def missing():
    return [tool for tool in TOOLS if not shutil.which(tool)]


def python(engine):
    """The command that runs it with the engine's TVM. It is made once, and kept in the cache."""
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tunedeck-aarch64")
    site = root / runtimes.usual_for(engine)
    if not site.exists():
        _unpack_debian(root)
        version = (root / "usr/bin/python3").resolve().name.removeprefix("python")
        platforms = [f"--platform=manylinux{tag}_aarch64" for tag in ("_2_28", "_2_27", "2014")]
        pip = [sys.executable, "-m", "pip", "install", "-q", "--only-binary=:all:", f"--python-version={version}"]
        subprocess.run([*pip, *platforms, "-Ut", root / "new", *WHEELS[site.name]], check=True)
        (root / "new").rename(site)
    libraries = ":".join(str(root / folder / "aarch64-linux-gnu") for folder in ("lib", "usr/lib"))
    settings = [f"PYTHONHOME={root}/usr", f"PYTHONPATH={site}", f"LD_LIBRARY_PATH={libraries}"]
    return ["qemu-aarch64", "-L", root, *(f for each in settings for f in ("-E", each)), root / "usr/bin/python3"]


def _unpack_debian(root):
    """apt keeps its state in `root`, so the machine's own packages are left as they are."""
    for folder in ("apt/lists/partial", "apt/archives/partial"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    settings = {"APT::Architecture": "arm64", "APT::Architectures": "arm64", "Dir::State::status": os.devnull}
    settings |= {"Dir::State": root / "apt", "Dir::Cache": root / "apt", "Debug::NoLocking": 1}
    apt = ["apt-get", "-qq", *(f"-o={key}={value}" for key, value in settings.items())]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "--download-only", "--no-install-recommends", *DEBS.split()], check=True)
    for package in (root / "apt/archives").glob("*.deb"):
        subprocess.run(["dpkg-deb", "-x", package, root], check=True)
