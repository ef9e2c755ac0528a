"""The user's own code in a worker: functions, each named as file.py:function, and their set-up file."""

import functools
import os
import runpy
import sys
import traceback
from typing import Any

from ..wire.errors import Refusal, headline


@functools.cache
def run_file(file: str) -> dict[str, Any]:
    """Its globals. It is run once in a process, because TVM refuses to register a name twice."""
    sys.path.append(os.path.dirname(file))
    sys.dont_write_bytecode = True
    return runpy.run_path(file)


def load_function(function: str, purpose: str) -> Any:
    file, _, name = function.rpartition(":")
    try:
        found = run_file(file).get(name)
    except (Exception, SystemExit) as error:
        raise Refusal(f"Cannot load the {purpose} function from {file}: {headline(error)}") from error
    if not callable(found):
        raise Refusal(f"{file} has no function called {name}. Name its {purpose} function.")
    return found


def load_setup(file: str | None) -> dict[str, Any]:
    try:
        return run_file(file) if file else {}
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        where = f" at line {lines[-1]}" if lines else ""
        raise Refusal(f"The set-up file {file} failed{where}: {headline(error)}. Fix that and try again.") from error
