"""Checking what a job says about where it runs, and how it is linked for there."""

import os
import re
import shutil

from msgspec.structs import replace

from protocol.errors import TunedeckError
from protocol.spec import JobSpec, LinkSpec, parse_tracker


def device_name(spec: JobSpec) -> str:
    if not spec.device:
        return "cpu"
    host, port = parse_tracker(spec.device.tracker)
    if not re.fullmatch(r"[!-~]{1,200}", spec.device.key):  # TVM's handshake splits at spaces, and counts characters
        raise TunedeckError(
            f"{spec.device.key!r} cannot be a device's key. Use ASCII without spaces, as its server does."
        )
    return f"{spec.device.key}@[{host}]:{port}" if ":" in host else f"{spec.device.key}@{host}:{port}"


def link(spec: JobSpec, search_path: str | None) -> LinkSpec:
    """With its compiler as the submitter's PATH has it, which the daemon's may not."""
    given = spec.link
    if given.compiler and given.function:
        raise TunedeckError("[link] names both a compiler and a function. Remove one.")
    if given.format is not None:
        given = replace(given, format=given.format.strip().lstrip(".").lower())
        if not re.fullmatch("so|dylib|dll|tar", given.format or ""):
            raise TunedeckError(f"TVM cannot load the format {given.format!r}. Use so, dylib, dll or tar.")
    if given.function:
        file, _, name = given.function.rpartition(":")
        if not (file.endswith(".py") and name.isidentifier()):
            raise TunedeckError(f'{given.function!r} names no link function. Write it as function = "file.py:name".')
        if not (os.path.isabs(file) and os.path.isfile(file)):
            raise TunedeckError(f"The link function's file {file} does not exist. It is relative to the job file.")
    if given.compiler:
        if not (found := shutil.which(given.compiler, path=search_path)):
            raise TunedeckError(f"The compiler {given.compiler!r} is not installed, or cannot be run. Give its path.")
        given = replace(given, compiler=os.path.abspath(found))
    return given
