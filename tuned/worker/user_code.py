"""Functions of the user's own that run in a worker, each named as file.py:function."""

import functools
import os
import runpy
import sys
from typing import Any

from .errors import Refusal, headline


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
