"""Install Tunedeck and its runtimes from this folder alone, with no network."""

# This is a bundle's install.py. It needs only the standard library, and an old Python must get as far as the refusal.
from __future__ import annotations

import argparse
import importlib.metadata
import json
import os
import platform
import re
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from typing import Any

MANIFEST = "bundle.json"  # a copy marks a venv as this script's
LENT = "server-packages.pth"


def read_manifest(bundle: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((bundle / MANIFEST).read_bytes())
    except (OSError, ValueError):
        sys.exit(f"{bundle} has no readable {MANIFEST}. Run the install.py in a folder that `make bundle` wrote.")
    python = ".".join(platform.python_version_tuple()[:2])
    if manifest["python"] != python:
        sys.exit(
            f"This bundle is for Python {manifest['python']}, but {sys.executable} is {python}. "
            f"Run it with python{manifest['python']}, or make another with PYTHON_VERSION={python}."
        )
    if manifest["machine"] != platform.machine():
        sys.exit(f"This bundle is for {manifest['machine']}. Make another on a machine that is {platform.machine()}.")
    return manifest


def check_destination(folder: Path) -> None:
    if folder.resolve() == Path(sys.prefix).resolve():
        sys.exit(f"{folder} holds the Python that runs this. Name a new folder, or run this with another Python.")
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not ((folder / MANIFEST).is_file() and (folder / "pyvenv.cfg").is_file()):
        sys.exit(f"{folder} is neither empty nor an earlier install from a bundle. Name a new folder.")
    if not packages_folder(folder).is_dir():
        sys.exit(f"{folder} was installed for another Python, whose packages this one cannot use. Name a new folder.")


def packages_folder(folder: Path) -> Path:
    return Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))


def project_of(requirement: str) -> str:
    """Its package's name, spelled in the one way that pip compares."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def earlier_pins(folder: Path) -> list[str]:
    """What bundles have installed in the venv."""
    return list(json.loads((folder / MANIFEST).read_bytes())["packages"]) if (folder / MANIFEST).exists() else []


def keep_pins(folder: Path, manifest: dict[str, Any], pins: set[str]) -> None:
    (folder / MANIFEST).write_text(json.dumps(manifest | {"packages": sorted(pins)}))


def installed_in(folder: Path) -> dict[str, importlib.metadata.Distribution]:
    """By NAME==VERSION."""
    found = importlib.metadata.distributions(path=[str(packages_folder(folder))])
    return {f"{project_of(each.name)}=={each.version}": each for each in found if each.name}


def to_remove(folder: Path, pins: list[str]) -> list[str]:
    """The packages that only an earlier bundle needed. Stops if one that the user installed would be replaced."""
    installed = installed_in(folder)
    bundled = set(map(project_of, pins))
    of_bundles = {*earlier_pins(folder), *pins}
    users = [pin for pin in installed if pin not in of_bundles]
    if replaced := sorted(pin for pin in users if project_of(pin) in bundled):
        sys.exit(
            f"Nothing was installed. This bundle would replace {', '.join(replaced)}, which you installed in {folder}. "
            "Uninstall that, or name a new folder."
        )
    dropped = {project_of(pin): pin for pin in installed if project_of(pin) not in bundled and pin not in users}
    while users:  # what they need stays
        needs = map(project_of, installed[users.pop()].requires or ())
        users += [dropped.pop(name) for name in needs if name in dropped]
    return sorted(dropped)


def install(bundle: Path, manifest: dict[str, Any], folder: Path) -> None:
    # The bundle's own pip, because Debian's and Ubuntu's Python come without one.
    pip_wheel = wheel_of("pip", bundle)
    # By its file, or pip would judge by another Tunedeck of this version that the server has.
    requirement = f"{wheel_of('tunedeck', bundle)}{manifest['extras']}"
    pip_install = [str(pip_wheel / "pip"), "install", "--no-index", "--find-links", (bundle / "wheels").as_uri()]
    python, borrows = str(folder / "bin" / "python"), manifest["uses_server_packages"]

    dropped = to_remove(folder, manifest["packages"])
    dry_run = [sys.executable, *pip_install, "--quiet", "--dry-run", "--report", os.devnull]
    incomplete = "Nothing was installed. If the copy is incomplete, copy the whole bundle again."
    run([*dry_run, "--ignore-installed", "--no-deps", *manifest["packages"]], incomplete)
    if borrows:
        run(
            [*dry_run, requirement, *manifest["packages"]],
            f"Nothing was installed. This bundle counts on packages that {sys.executable} lacks, or has in other "
            "versions. Run this with the Python whose packages HAVE listed, or make the bundle again.",
        )

    for link in filter(Path.is_symlink, folder.glob("bin/python*")):  # `venv` would leave them to the earlier Python
        link.unlink()
    venv.create(folder, symlinks=True)
    # The earlier packages stay listed, so that an upgrade which is cut short does not take them for the user's.
    keep_pins(folder, manifest, ours := {*earlier_pins(folder), *manifest["packages"]})
    (packages_folder(folder) / LENT).unlink(missing_ok=True)
    advice = "Tunedeck is not installed. See pip's message above."
    # Two bundles' Tunedeck may have the same version.
    run([python, str(pip_wheel / "pip"), "uninstall", "-qq", "--yes", "tunedeck", *dropped], advice)
    run([python, *pip_install, "--no-deps", *manifest["packages"]], advice)
    if borrows:
        lend_packages(folder)
    # Adds whatever the server has lost since HAVE was written, if the bundle happens to hold it.
    run([python, *pip_install, "--quiet", requirement], advice)
    keep_pins(folder, manifest, ours & installed_in(folder).keys())

    tunedeck = str(folder / "bin" / "tunedeck")
    for name in manifest["runtimes"]:
        command = [tunedeck, "runtime", "install", name, "--from", str(bundle)]
        run(command, f"Tunedeck is installed, but {name} is not. Mend the above, then run: {' '.join(command)}")


def wheel_of(name: str, bundle: Path) -> Path:
    missing = f"{bundle / 'wheels'} has no {name}. Copy the whole bundle again."
    return next(bundle.glob(f"wheels/{name}-*.whl"), None) or sys.exit(missing)


def lend_packages(folder: Path) -> None:
    """Put this Python's packages behind the venv's own. --system-site-packages would miss them if it is a venv too."""
    ours = [entry for entry in sys.path if entry in (*site.getsitepackages(), site.getusersitepackages())]
    (packages_folder(folder) / LENT).write_text("".join(f"import site; site.addsitedir({x!a})\n" for x in ours))


def run(command: list[str], advice: str) -> None:
    """The server's settings for pip may name other sources, or constraints of their own."""
    env = {key: value for key, value in os.environ.items() if not key.startswith("PIP_") and key != "PYTHONPATH"}
    env |= {"PIP_CONFIG_FILE": os.devnull, "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_ROOT_USER_ACTION": "ignore"}
    if subprocess.run(command, env=env).returncode:
        sys.exit(advice)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("venv", type=Path, help="a new folder for Tunedeck's venv, or an earlier one to upgrade")
    folder, bundle = parser.parse_args().venv.absolute(), Path(__file__).resolve().parent
    manifest = read_manifest(bundle)
    try:
        check_destination(folder)
        install(bundle, manifest, folder)
    except OSError as error:
        sys.exit(f"Cannot install in {folder}: {error}")
    target = " --target cuda" if "tvm-0.19-cuda" in manifest["runtimes"] else ""
    print(f"Tunedeck is installed. To check it, run: {folder / 'bin' / 'tunedeck'} selftest{target}")


if __name__ == "__main__":
    main()
