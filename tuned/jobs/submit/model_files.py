"""What a job's model path names, and the Python that runs it."""

import ast
import asyncio
import contextlib
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path

from protocol import hub_names
from protocol.errors import TunedeckError
from protocol.spec import MODEL_SUFFIXES

from ... import clock

OLDEST_PYTHON = (3, 10)
ANSWER_TIMEOUT = 60


def model_file(text: str) -> tuple[Path, str]:
    """The file, and the function to call if it is Python."""
    file, colon, function = text.rpartition(":")
    return (Path(file), function) if colon and file.endswith(".py") else (Path(text), "make")


def stem(text: str) -> str:
    """For a job's name."""
    if hub_names.is_on_hub(text):
        return hub_names.short_name(text)
    return Path(text).name if hub_names.is_pretrained(text) else locate(text)[0].stem


def locate(text: str) -> tuple[Path, str | None]:
    if hub_names.is_on_hub(text):
        return Path(str(hub_names.parse(text))), None
    path, function = model_file(text)
    if not path.is_absolute():
        raise TunedeckError(f"The model's path {text!r} must be absolute.")
    if hub_names.is_pretrained(text):
        return path, None
    if os.path.isfile(path / "saved_model.pb") or (path.name == "saved_model.pb" and os.path.isfile(path)):
        return path if os.path.isdir(path) else path.parent, None
    if not os.path.isfile(path):
        what = "does not exist"
        if os.path.isdir(path):
            what = "is a folder, but not a TensorFlow SavedModel, and it has no config.json from save_pretrained"
        raise TunedeckError(
            f"The model {path} {what}. Check the path; in a job file it is relative to that file. "
            "A model on Hugging Face is written as hf:OWNER/NAME."
        )
    if path.suffix.lower() not in MODEL_SUFFIXES:
        raise TunedeckError(
            f"Cannot tell what kind of model {path} is. Use ONNX (.onnx), TorchScript (.pt), "
            "torch.export (.pt2), model.py:make, or TensorFlow (.pb, .tflite or a SavedModel's folder)."
        )
    return path, function if path.suffix == ".py" else None


def is_for_runtime(path: Path) -> bool:
    """Whether a Python file imports tvm and not torch, and so probably gives TVM's own objects."""
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
    except (SyntaxError, ValueError):
        return False  # running it will say where
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    packages = {name.partition(".")[0] for name in names}
    return "tvm" in packages and "torch" not in packages


async def interpreter(text: str, env: Mapping[str, str]) -> str:
    """The path of the user's Python, once it is known to be able to run the intake."""
    example = "Name the interpreter that runs your model, as in --python .venv/bin/python."
    if "\0" in text or ("/" in text and not os.path.isabs(text)):
        raise TunedeckError(f"The path {text!r} must be absolute.")
    if not (python := shutil.which(text, path=env.get("PATH"))):
        if "/" not in text:
            raise TunedeckError(f"There is no program called {text!r} on the PATH. {example}")
        if not os.path.exists(text):
            raise TunedeckError(f"The Python {text} does not exist. In a job file it is relative to that file.")
        raise TunedeckError(f"{text} is {'a folder' if os.path.isdir(text) else 'not a program'}. {example}")
    _, said = await _answer([python, "--version"], env)
    if not (version := re.search(r"^Python (\d+)\.(\d+)", said, re.MULTILINE)):
        words = f"it says {said.splitlines()[0][:100]!r}" if said else "it says nothing"
        raise TunedeckError(f"{python} is not a Python: asked for its version, {words}. {example}")
    if (int(version[1]), int(version[2])) < OLDEST_PYTHON:
        raise TunedeckError(f"{python} is {version[0]}. Use {'.'.join(map(str, OLDEST_PYTHON))} or later.")
    status, said = await _answer([python, "-c", "import numpy"], env)
    if status:
        cause = said.rpartition("\n")[2][:200]
        raise TunedeckError(f"{python} cannot import numpy ({cause}). Install it: {python} -m pip install numpy")
    return python


async def _answer(command: list[str], env: Mapping[str, str]) -> tuple[int, str]:
    try:
        process = await asyncio.create_subprocess_exec(
            *command,
            env=env,
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            process_group=0,
        )
    except OSError as error:
        raise TunedeckError(f"Cannot run {command[0]} as a Python: {error.strerror}.") from error
    try:
        output, _ = await clock.wait_for(process.communicate(), ANSWER_TIMEOUT)
    except TimeoutError as error:
        raise TunedeckError(f"{command[0]} gave no answer in {ANSWER_TIMEOUT} s. Is it a Python?") from error
    finally:
        if process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    return await process.wait(), output.decode(errors="replace").strip()
