"""Asking pip which wheels another machine needs, and fetching them."""

import json
import subprocess
import sys
import sysconfig
import tempfile
import venv
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

Versions = Mapping[str, str]


def needed(requirements: Iterable[str], python: str, locked: Versions, have: Versions) -> dict[str, str]:
    """What to add to a Python that has `have`. Its own versions stay where they will do; the rest are `locked`."""
    wanted, kept = set(requirements), dict(have)
    while True:
        packages = _dry_run(wanted, python, {name: locked[name] for name in locked.keys() - kept.keys()}, kept)
        found: dict[str, str] = {canonicalize_name(each["name"]): each["version"] for each in packages}
        replaced = found.keys() & kept.keys()
        overlooked = {need for each in packages for need in _only_for(python, each.get("requires_dist", []))} - wanted
        if not replaced and not overlooked:
            return found
        wanted |= overlooked
        kept = {name: kept[name] for name in kept.keys() - replaced}


def download(versions: Versions, python: str, folder: Path) -> None:
    if versions:
        pip("download", "--no-deps", *_for(python), "--dest", str(folder), *pins(versions))


def pins(versions: Versions) -> list[str]:
    return [f"{name}=={version}" for name, version in sorted(versions.items())]


def pip(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet", *arguments], check=True)


def _dry_run(requirements: Iterable[str], python: str, constraints: Versions, have: Versions) -> list[dict[str, Any]]:
    """The metadata of what pip would install, in an empty venv that claims to have these packages."""
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(scratch, symlinks=True)
        site = Path(sysconfig.get_path("purelib", "venv", {"base": scratch}))
        for name, version in have.items():
            (info := site / f"{name.replace('-', '_')}-{version}.dist-info").mkdir()
            (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        limits, report = Path(scratch, "constraints.txt"), Path(scratch, "report.json")
        limits.write_text("\n".join(pins(constraints)))
        options = ["--dry-run", "--report", str(report), "--constraint", str(limits), *_for(python)]
        pip("--python", scratch, "install", *options, *sorted(requirements))
        return [each["metadata"] for each in json.loads(report.read_bytes())["install"]]


def _only_for(python: str, requirements: Iterable[str]) -> list[str]:
    """pip judges `; python_version >= "3.12"` by the Python that runs it, whatever --python-version says."""
    there = {"python_version": python, "python_full_version": f"{python}.0"}
    return [
        text.partition(";")[0].strip()
        for text in requirements
        if (marker := Requirement(text).marker) and marker.evaluate(there) and not marker.evaluate()
    ]


def _for(python: str) -> list[str]:
    return ["--python-version", python, "--only-binary", ":all:"]
