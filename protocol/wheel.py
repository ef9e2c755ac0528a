"""A build that carries its runtime, as a wheel."""

import datetime
import json
import keyword
import re
import sys
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import cast

from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerNeedSection
from packaging.version import InvalidVersion, Version
from wheel.wheelfile import WheelFile

from .errors import TunedeckError
from .state import BuildSummary

_INIT = '"""A model that Tunedeck has built. `load()` gives it."""\n\nfrom .run import Model, load\n'
_DROP_IN = "from .run import load_cross_encoder, load_module, load_sentence_transformer\n"
_OLDEST_GLIBC = 28  # the runtime's loader needs it
# From which of libstdc++'s versions on a library needs a later manylinux, from the newest.
_GLIBC_WITH = {
    "GLIBCXX_3.4": ((34, 42), (31, 39), (30, 35), (29, 34), (25, 31)),
    "CXXABI_1.3": ((14, 39), (13, 34), (12, 31)),
}


def require_package_name(name: str) -> None:
    if not re.fullmatch(r"[a-z]([a-z0-9_]{0,60}[a-z0-9])?", name) or keyword.iskeyword(name):
        raise TunedeckError(f"{name!r} cannot be a package's name. Use small letters, digits and _, as in my_model.")
    if name in sys.stdlib_module_names or name in ("numpy", "tvm"):
        raise TunedeckError(f"A package called {name} would clash with the module of that name. Choose another name.")


def normalized_version(version: str) -> str:
    try:
        return str(Version(version))
    except InvalidVersion:
        raise TunedeckError(f"{version!r} cannot be a wheel's version. Give one of PEP 440, such as 1.4.0.") from None


def default_version(build: BuildSummary) -> str:
    """The date, the time of day and the millisecond at which the build finished, in UTC."""
    finished = datetime.datetime.fromtimestamp(build.finished_at or 0, datetime.UTC)
    return normalized_version(f"{finished:%Y%m%d.%H%M%S}.{finished.microsecond // 1000}")


def _oldest_glibc(libraries: Iterable[Path]) -> int:
    """The minor version of glibc on the oldest systems that have all that these libraries ask for."""
    oldest = _OLDEST_GLIBC
    for library in libraries:
        with library.open("rb") as file:
            for section in ELFFile(file).iter_sections("SHT_GNU_verneed"):
                for _, versions in cast(GNUVerNeedSection, section).iter_versions():
                    oldest = max(oldest, *(_glibc_with(each.name) for each in versions))
    return oldest


def _glibc_with(version: str) -> int:
    if found := re.fullmatch(r"GLIBC_2\.(\d+).*", version):
        return int(found[1])
    series, _, number = version.rpartition(".")
    return next((glibc for first, glibc in _GLIBC_WITH.get(series, ()) if int(number) >= first), 0)


def write_wheel(build: Path, name: str, version: str, folder: Path) -> Path:
    manifest = json.loads((build / "manifest.json").read_bytes())
    machine = manifest["target"].get("host", manifest["target"])["mtriple"].partition("-")[0]
    tag = f"py3-none-manylinux_2_{_oldest_glibc([build / manifest['file'], *build.glob('runtime/*.so*')])}_{machine}"
    needs = ["numpy", *(each["requirement"] for each in manifest.get("nvidia_libraries", ()))]
    if any(each["dtype"] == "bfloat16" for each in (*manifest["inputs"], *manifest["outputs"])):
        needs.append("ml_dtypes")
    about, requirements = f"{name}-{version}.dist-info", "".join(f"Requires-Dist: {each}\n" for each in needs)
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nRequires-Python: >=3.10\n{requirements}"
    texts = {
        f"{name}/__init__.py": _INIT + (_DROP_IN if "pretrained" in manifest else ""),
        f"{about}/METADATA": metadata,
        f"{about}/WHEEL": f"Wheel-Version: 1.0\nGenerator: tunedeck\nRoot-Is-Purelib: false\nTag: {tag}\n",
    }
    wheel = folder / f"{name}-{version}-{tag}.whl"
    with WheelFile(wheel, "w", zipfile.ZIP_STORED) as archive:  # weights hardly compress
        for path in sorted(filter(Path.is_file, build.rglob("*"))):
            archive.write(str(path), f"{name}/{path.relative_to(build)}")
        for inside, text in texts.items():
            archive.writestr(inside, text)
    return wheel
