"""Install Tunedeck and its runtimes from this folder alone, with no network."""

# This is a bundle's install.py. It needs only the standard library, and an old Python must get as far as the refusal.
from __future__ import annotations

import argparse
import json
import os
import platform
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from typing import Any

MANIFEST = "bundle.json"  # a copy marks a venv as this script's
_IN_A_VENV = {MANIFEST, ".gitignore", "bin", "etc", "include", "lib", "lib64", "pyvenv.cfg", "share"}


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


def check_destination(folder: Path, bundle: Path) -> None:
    if folder.resolve() == Path(sys.prefix).resolve():
        sys.exit(f"{folder} holds the Python that runs this. Name a new folder, or run this with another Python.")
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not ((folder / MANIFEST).is_file() and (folder / "pyvenv.cfg").is_file()):
        sys.exit(f"{folder} is neither empty nor an earlier install from a bundle. Name a new folder.")
    if bundle.is_relative_to(folder.resolve()):
        sys.exit(f"Replacing {folder} would delete this bundle. Move the bundle out of it.")
    if added := sorted({path.name for path in folder.iterdir()} - _IN_A_VENV):
        sys.exit(f"Installing again would delete {', '.join(added)} in {folder}. Move that away, or name a new folder.")


def install(bundle: Path, manifest: dict[str, Any], folder: Path) -> None:
    # The bundle's own pip, because Debian's and Ubuntu's Python come without one.
    pip_wheel = wheel_of("pip", bundle)
    # By its file, or pip would judge by another Tunedeck of this version that the server has.
    requirement = f"{wheel_of('tunedeck', bundle)}{manifest['extras']}"
    pip_install = [str(pip_wheel / "pip"), "install", "--no-index", "--find-links", (bundle / "wheels").as_uri()]
    python, borrows = str(folder / "bin" / "python"), manifest["uses_server_packages"]

    dry_run = [sys.executable, *pip_install, "--quiet", "--dry-run", "--report", os.devnull]
    incomplete = "Nothing was installed. If the copy is incomplete, copy the whole bundle again."
    run([*dry_run, "--ignore-installed", "--no-deps", *manifest["packages"]], incomplete)
    if borrows:
        run(
            [*dry_run, requirement, *manifest["packages"]],
            f"Nothing was installed. This bundle counts on packages that {sys.executable} lacks, or has in other "
            "versions. Run this with the Python whose packages HAVE listed, or make the bundle again.",
        )

    venv.create(folder, clear=True, symlinks=True)
    (folder / MANIFEST).write_text(json.dumps(manifest))
    advice = "Tunedeck is not installed. See pip's message above."
    run([python, *pip_install, "--no-deps", *manifest["packages"]], advice)
    if borrows:
        lend_packages(folder)
    # Adds whatever the server has lost since HAVE was written, if the bundle happens to hold it.
    run([python, *pip_install, "--quiet", requirement], advice)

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
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    (packages / "server-packages.pth").write_text("".join(f"import site; site.addsitedir({x!a})\n" for x in ours))


def run(command: list[str], advice: str) -> None:
    """The server's settings for pip may name other sources, or constraints of their own."""
    env = {key: value for key, value in os.environ.items() if not key.startswith("PIP_") and key != "PYTHONPATH"}
    env |= {"PIP_CONFIG_FILE": os.devnull, "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_ROOT_USER_ACTION": "ignore"}
    if subprocess.run(command, env=env).returncode:
        sys.exit(advice)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("venv", type=Path, help="a new folder for Tunedeck's venv, or an earlier one to replace")
    folder, bundle = parser.parse_args().venv.absolute(), Path(__file__).resolve().parent
    manifest = read_manifest(bundle)
    try:
        check_destination(folder, bundle)
        install(bundle, manifest, folder)
    except OSError as error:
        sys.exit(f"Cannot install in {folder}: {error}")
    target = " --target cuda" if "tvm-0.19-cuda" in manifest["runtimes"] else ""
    print(f"Tunedeck is installed. To check it, run: {folder / 'bin' / 'tunedeck'} selftest{target}")


if __name__ == "__main__":
    main()
