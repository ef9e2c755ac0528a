"""Running the function that `model.py:make` names."""

import importlib.util
import inspect
import os
import sys
import traceback
from pathlib import Path
from typing import Any

from ..worker.errors import Refusal, headline


def call_maker(path: Path, function: str) -> Any:
    os.chdir(path.parent)
    sys.path.insert(0, str(path.parent))
    sys.dont_write_bytecode = True
    spec = importlib.util.spec_from_file_location("tunedeck_model", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
        if callable(getattr(module, function, None)):
            return getattr(module, function)()
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        where = f" at line {lines[-1]}" if lines else ""
        lacking = isinstance(error, ModuleNotFoundError)
        fix = f"It runs in {sys.executable}: install that there" if lacking else "Fix that"
        raise Refusal(f"{path} failed{where}: {headline(error)}. {fix} and submit again.") from error
    own = [name for name, each in vars(module).items() if inspect.isfunction(each) and each.__module__ == spec.name]
    choices = " or ".join(f"{path.name}:{name}" for name in own[:5] or ["NAME"])
    raise Refusal(f"{path} has no function called {function}. Name one that returns the model: {choices}.")
