"""From a job file or a model, and settings that override it, to a `JobSpec`."""

import os
from pathlib import Path
from typing import Any

from .errors import TunedeckError
from .spec import JobSpec
from .tomlfile import convert, read_toml

_TABLES = {
    "inputs": "model",
    "outputs": "model",
    "data": "model",
    "build_every": "build",
    "build_gain": "build",
    "trials": "budget",
    "time": "budget",
    "latency_ms": "budget",
    "patience": "budget",
    "task_patience": "budget",
    "tracker": "device",
    "key": "device",
    "gpus": "device",
    "shared": "device",
}


def absolute(path: str | Path) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _library(given: Any, folder: Path) -> Any:
    """One that is a function has its file found from `folder`."""
    if isinstance(given, dict) and "name" in given:
        return given | {"name": _library(given["name"], folder)}
    return str(folder / os.path.expanduser(given)) if isinstance(given, str) and ".py:" in given else given


def load_job(source: str | Path, **settings: Any) -> JobSpec:
    """`settings` are a job file's keys without their tables, such as `engine`, `trials` and `inputs`."""
    path = Path(absolute(source))
    is_file = path.suffix.lower() == ".toml"
    values: dict[str, Any] = read_toml(path) if is_file else {"model": {"path": str(path)}}
    if "model" not in values and "path" not in values:
        raise TunedeckError(f'{path} names no model. Add a [model] table with path = "model.onnx".')
    if isinstance(values.get("model"), str):
        values["model"] = {"path": values["model"]}
    for key in ("logs", "libraries"):
        if isinstance(values.get(key), str):
            values[key] = [values[key]]
    if isinstance(libraries := values.get("libraries"), list):
        values["libraries"] = [_library(each, path.parent) for each in libraries]
    if isinstance(logs := values.get("logs"), list):
        values["logs"] = [str(path.parent / os.path.expanduser(log)) if isinstance(log, str) else log for log in logs]
    for key, value in settings.items():
        if value is None:
            continue
        table = values.setdefault(_TABLES[key], {}) if key in _TABLES else values
        if isinstance(table, dict):
            both_tables = key == "inputs" and isinstance(table.get(key), dict)
            value = absolute(value) if key == "data" else list(map(absolute, value)) if key == "logs" else value
            value = [_library(each, Path.cwd()) for each in value] if key == "libraries" else value
            table[key.removeprefix("build_")] = table[key] | value if both_tables else value
    for key in ("engine", "tuner", "search", "recipe"):
        if isinstance(values.get(key), str):
            values[key] = values[key].strip().lower()
    if isinstance(recipe := values.get("recipe"), str) and recipe.isdecimal():
        values["recipe"] = int(recipe[:9])
    model = values.get("model")
    for key in ("path", "data"):
        if isinstance(model, dict) and isinstance(model.get(key), str):
            model[key] = str(path.parent / os.path.expanduser(model[key]))
    link = values.get("link")
    for key in ("compiler", "function"):
        # A compiler's bare name is looked up on the PATH.
        if isinstance(link, dict) and isinstance(link.get(key), str) and (key == "function" or "/" in link[key]):
            link[key] = str(path.parent / os.path.expanduser(link[key]))
    return convert(values, JobSpec, str(path) if is_file else "Cannot submit")
