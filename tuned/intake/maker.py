"""Running the function that `model.py:make` names."""

import importlib.util
import inspect
import os
import random
import sys
import traceback
from pathlib import Path
from typing import Any

import numpy as np

from ..wire.errors import Refusal, headline
from ..wire.foreign_messages import Torch


def _advice(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError):
        return f"It runs in {sys.executable}: install that there, or name a Python that has it with --python."
    torch = sys.modules.get("torch")
    if torch and Torch.NEEDS_CUDA.is_in(error) and not torch.backends.cuda.is_built():
        return (
            f"It uses CUDA, and torch {torch.__version__} in {sys.executable} has none. Name a Python whose torch has "
            'CUDA with --python, or keep the model on the CPU: no .cuda(), and map_location="cpu" in torch.load.'
        )
    return "Fix that and submit again."


class _SeedsTorch:
    """An import hook, because a function may have to prepare for importing torch, or may not need it."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def find_spec(self, name: str, *_: object) -> Any:
        if name != "torch":
            return None
        others = (each.find_spec(name, None) for each in sys.meta_path if not isinstance(each, _SeedsTorch))
        if spec := next(filter(None, others), None):
            loader: Any = spec.loader
            run = loader.exec_module
            loader.exec_module = lambda module: (run(module), module.manual_seed(self._seed))
        return spec


def _seed_generators(seed: int) -> None:
    """So that a function with random weights gives the same model each time."""
    random.seed(seed)
    np.random.seed(seed)
    vars(np.random.bit_generator)["randbits"] = random.Random(seed).getrandbits  # where `default_rng()` gets its seed
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
    else:
        sys.meta_path.insert(0, _SeedsTorch(seed))


def call_maker(path: Path, function: str, seed: int = 0) -> Any:
    _seed_generators(seed)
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
        raise Refusal(f"{path} failed{where}: {headline(error)}. {_advice(error)}") from error
    own = [name for name, each in vars(module).items() if inspect.isfunction(each) and each.__module__ == spec.name]
    choices = " or ".join(f"{path.name}:{name}" for name in own[:5] or ["NAME"])
    raise Refusal(f"{path} has no function called {function}. Name one that returns the model: {choices}.")
