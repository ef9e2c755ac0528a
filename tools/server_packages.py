"""The packages that a server has, read from its `pip freeze`."""

import re
from collections.abc import Callable
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

LISTING = "`python3 -m pip list --format=freeze`"


class Unreadable(Exception):
    pass


def read(path: Path, say: Callable[[str], None]) -> dict[str, str]:
    """Versions by canonical name. A package whose version cannot be told is as good as absent."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise Unreadable(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise Unreadable(f"{path} is not UTF-8 text. Write it with {LISTING}.") from error
    versions: dict[str, str] = {}
    unknown: list[str] = []
    for number, whole in enumerate(lines, 1):
        line = whole.partition("#")[0].strip()
        if not line or line.startswith("-e "):
            continue
        found = re.fullmatch(r"([A-Za-z0-9][\w.-]*)\s*(?:===?\s*(\S+)|@\s*\S+)", line)
        if not found:
            raise Unreadable(f"{path}, line {number}: {line!r} is not NAME==VERSION. Write the file with {LISTING}.")
        name = canonicalize_name(found[1])
        try:
            versions[name] = str(Version(found[2] or ""))
        except InvalidVersion:
            unknown.append(name)
    if "torch" in unknown:  # conda's is listed so, and another torch would take gigabytes
        raise Unreadable(f"{path} does not give torch's version. Write the file with {LISTING}.")
    if not versions:
        raise Unreadable(f"{path} lists no package's version. Write it on the server with {LISTING}.")
    if unknown:
        say(f"{path} gives no usable version of {', '.join(unknown)}. They are bundled if they are needed.")
    return versions
