"""`make bundle`: a folder from which Tunedeck and its runtimes install with no network."""

import argparse
import json
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

from packaging.specifiers import SpecifierSet

from . import server_packages, wheels
from .install_bundle import MANIFEST

ROOT = Path(__file__).parents[1]
RUNTIME_REQUIREMENTS = ROOT / "tuned" / "processes"


@dataclass(frozen=True)
class Order:
    folder: Path
    python: str
    extras: list[str]
    cuda: str | None
    have: dict[str, str]


def parse(arguments: list[str]) -> Order:
    """Errors name the Makefile's variables, since those are what the user typed."""
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--folder", "--python-version", "--extras", "--cuda", "--have"):
        parser.add_argument(option, default="")
    given = parser.parse_args(arguments)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]

    pythons = list(SpecifierSet(project["requires-python"]).filter(f"3.{minor}" for minor in range(100)))
    python = given.python_version or ".".join(platform.python_version_tuple()[:2])
    if (python := ".".join(python.split(".")[:2])) not in pythons:
        sys.exit(f"PYTHON_VERSION={given.python_version} is not supported. Use one of {', '.join(pythons)}.")
    if given.cuda not in ("13", "12", "none"):
        sys.exit(f"CUDA={given.cuda} is not supported. Use 13 or 12, as `nvidia-smi` shows on the server, or none.")
    extras, known = set(given.extras.replace(",", " ").split()), project["optional-dependencies"].keys()
    if unknown := extras - known:
        sys.exit(f"EXTRAS names {', '.join(sorted(unknown))}, but the extras are {', '.join(sorted(known))}.")
    if given.cuda == "13":
        extras.add("cuda")
    try:
        have = server_packages.read(Path(given.have).expanduser(), print) if given.have else {}
    except server_packages.Unreadable as error:
        sys.exit(f"HAVE: {error}")
    if not given.folder:
        sys.exit("FOLDER is empty. Name the folder to write.")
    folder = Path(given.folder).expanduser().absolute()
    if folder.exists() and not _is_a_bundle(folder) and (not folder.is_dir() or any(folder.iterdir())):
        sys.exit(f"FOLDER={given.folder} is neither empty nor an earlier bundle. Name a new folder.")
    return Order(folder, python, sorted(extras), None if given.cuda == "none" else given.cuda, have)


def _is_a_bundle(folder: Path) -> bool:
    """Other tools write a bundle.json too."""
    manifest = folder / MANIFEST
    return manifest.is_file() and b'"uses_server_packages"' in manifest.read_bytes()


def _earlier_wheels(folder: Path) -> list[Path]:
    """Those that an earlier bundle has put there. One of release 0.2.0 does not list them, but pins their versions."""
    manifest = json.loads((folder / MANIFEST).read_bytes()) if _is_a_bundle(folder) else {"wheels": []}
    present = list(folder.glob("wheels/*.whl"))
    if "wheels" in manifest:
        return [path for path in present if path.name in manifest["wheels"]]
    of_runtimes = [pin for path in RUNTIME_REQUIREMENTS.glob("*.txt") for pin in wheels.pins(_versions_in(path))]
    pins = {*manifest.get("packages", ()), *of_runtimes}
    starts = tuple(pin.replace("-", "_").replace("==", "-") + "-" for pin in pins)
    return [path for path in present if path.name.lower().startswith(starts)]


def write(order: Order) -> None:
    """An earlier bundle stays whole until all the new wheels are here."""
    order.folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".bundle-", dir=order.folder.parent) as scratch:
        fresh = Path(scratch, "wheels")
        extras = f"[{','.join(order.extras)}]" if order.extras else ""
        packages = _fetch_tunedeck(order, extras, fresh)
        for name in ("tvm-0.19", *([f"cuda-{order.cuda}"] if order.cuda else [])):
            print(f"Fetching the runtime's packages: {name}.", flush=True)
            # A runtime has a venv of its own, where the server's packages are of no use.
            requirements = wheels.pins(_versions_in(RUNTIME_REQUIREMENTS / f"{name}.txt"))
            wheels.download(wheels.needed(requirements, order.python, {}, {}), order.python, fresh)
        manifest = {
            "python": order.python,
            "machine": platform.machine(),
            "extras": extras,
            "packages": wheels.pins(packages),
            "uses_server_packages": bool(order.have),
            "runtimes": ["tvm-0.19", *(["tvm-0.19-cuda"] if order.cuda else [])],
            "wheels": sorted(path.name for path in fresh.iterdir()),
        }
        earlier = _earlier_wheels(order.folder)
        (order.folder / "wheels").mkdir(parents=True, exist_ok=True)
        (order.folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
        shutil.copyfile(ROOT / "tools" / "install_bundle.py", order.folder / "install.py")
        for path in earlier:
            path.unlink()
        for path in fresh.iterdir():
            shutil.move(path, order.folder / "wheels" / path.name)


def _fetch_tunedeck(order: Order, extras: str, folder: Path) -> dict[str, str]:
    print(f"Fetching the packages of tunedeck{extras} for Python {order.python}.", flush=True)
    wheels.pip("wheel", "--no-deps", "--wheel-dir", str(folder), str(ROOT))
    (wheel,) = folder.iterdir()
    # nvcc looks for the headers beside itself, so the toolkit cannot be partly the server's.
    always = {"tunedeck", "pip", *_versions_in(RUNTIME_REQUIREMENTS / "cuda-13.txt")}
    have = {name: version for name, version in order.have.items() if name not in always}
    wanted = [f"{wheel}{extras}", "pip", *(["triton"] if order.cuda else [])]  # for CUDA 12 no extra brings that
    packages = wheels.needed(wanted, order.python, _versions_in(ROOT / "constraints.txt"), have)
    for name in sorted(packages.keys() & have.keys()):
        print(f"The server's {name} {have[name]} will not do, so {packages[name]} is bundled.", flush=True)
    wheels.download({name: version for name, version in packages.items() if name != "tunedeck"}, order.python, folder)
    return packages


def _versions_in(requirements: Path) -> dict[str, str]:
    return server_packages.read(requirements, print)


def main() -> None:
    order = parse(sys.argv[1:])
    try:
        write(order)
    except subprocess.CalledProcessError:
        sys.exit("pip failed, so no bundle was written. See its message above.")
    except OSError as error:
        sys.exit(f"Cannot write the bundle in {order.folder}: {error}")
    sizes = [wheel.stat().st_size for wheel in order.folder.glob("wheels/*.whl")]
    print(f"Wrote {len(sizes)} wheels ({sum(sizes) / 1e6:.0f} MB) to {order.folder}.")
    print(f"Copy that folder to the server, and run there: python{order.python} {order.folder.name}/install.py VENV")


if __name__ == "__main__":
    main()
