"""From a job file or a model, and settings that override it, to a `JobSpec`."""

import os
import re
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from . import spec
from .bounds import require_bounded
from .errors import TunedeckError
from .hub_names import is_on_hub, is_pretrained
from .paths import located
from .tomlfile import convert, read_toml

MATRIX = "matrix"
_KINDS = {
    "model": spec.ModelSpec,
    "graph": spec.GraphSpec,
    "tasks": spec.TasksSpec,
    "tuning": spec.TuningSpec,
    "budget": spec.BudgetSpec,
    "device": spec.DeviceSpec,
}
_DOTTED = {key: f"{table}.{key}" for table, kind in _KINDS.items() for key in kind.__struct_fields__}
_DOTTED |= {f"build_{key}": f"build.{key}" for key in spec.BuildSpec.__struct_fields__}
_LISTS = (
    "logs",
    "libraries",
    "model.starts",
    "model.outputs",
    "graph.passes",
    "graph.disabled_passes",
    "tasks.only",
    "tasks.skip",
    "tags",
    "after",
)
_PATHS = ("logs", "setup", "model.path", "model.data", "model.traffic", "graph.passes", "link.function")
_CASES = dict.fromkeys(("engine", "tuner", "search", "precision", "recipe", "cuda_compiler"), str.lower)
_CASES |= {"graph.layout": str.upper}


def absolute(path: str | Path) -> str:
    return os.path.abspath(located(path))


def job_source(source: str | Path) -> str:
    """A job file or a model, as it can be found from any folder."""
    return str(source) if is_on_hub(source) else absolute(source)


def _is_job_file(source: str | Path) -> bool:
    return not is_on_hub(source) and Path(source).suffix.lower() == ".toml"


def dotted(key: str) -> str:
    """A key with its table, which may be left out."""
    return _DOTTED.get(key, key)


def load_job(source: str | Path, **settings: Any) -> spec.JobSpec:
    """`settings` are a job file's keys without their tables, such as `engine`, `trials` and `inputs`."""
    if MATRIX in job_values(source):
        raise TunedeckError(f"{source} has a [matrix], which makes a group. Submit it with `Client.submit_group`.")
    return spec_of(source, {}, settings)


def job_values(source: str | Path) -> dict[str, Any]:
    return read_toml(Path(absolute(source))) if _is_job_file(source) else {"model": {"path": job_source(source)}}


def spec_of(source: str | Path, chosen: Mapping[str, Any], settings: Mapping[str, Any]) -> spec.JobSpec:
    """`chosen` are values of the file's matrix, by dotted keys. Their paths are relative to the file."""
    path, values = Path(job_source(source)), job_values(source)
    values.pop(MATRIX, None)
    if isinstance(values.get("model"), str):
        values["model"] = {"path": values["model"]}
    _override(values, chosen)
    if "model" not in values and "path" not in values:
        raise TunedeckError(f'{path} names no model. Add a [model] table with path = "model.onnx".')
    _override(values, tidied({key: value for key, value in settings.items() if value is not None}))
    return _converted(values, path.parent, str(path) if _is_job_file(source) else "Cannot submit")


def tidied(settings: Mapping[str, Any]) -> dict[str, Any]:
    """By their dotted keys, and with paths found from the working folder."""
    require_bounded({dotted(key): value for key, value in settings.items()})
    return {dotted(key): _tidied(dotted(key), value, None) for key, value in settings.items()}


def changed(job: spec.JobSpec, settings: Mapping[str, Any]) -> spec.JobSpec:
    """`settings` are `tidied`. None puts a key back to its default."""
    values = msgspec.to_builtins(job)
    if (model := settings.get("model.path")) and not _runs_in_python(str(model)):
        values["model"].pop("python", None)  # it ran the function that this saved model replaces
    _override(values, settings)
    return _converted(values, Path("/"), "Cannot set that")


def _runs_in_python(model: str) -> bool:
    return bool(re.search(r"\.py(:\w+)?$", model)) or is_pretrained(model)


def _override(values: dict[str, Any], settings: Mapping[str, Any]) -> None:
    for key, value in settings.items():
        name, _, inner = key.partition(".")
        table = values.setdefault(name, {}) if inner else values
        if not isinstance(table, dict):
            if name in ("target", "host", "search"):
                raise TunedeckError(f"{name} is set as a whole, so there is no {key}.")
            continue  # converting says what is wrong with it
        if value is None:
            table.pop(inner or name, None)
        elif key in ("model.inputs", "model.dims") and isinstance(table.get(inner), dict) and isinstance(value, dict):
            table[inner] |= value
        else:
            table[inner or name] = value


def with_paths(job: spec.JobSpec, moved: Callable[[str], str]) -> spec.JobSpec:
    """With each file that it names in another place. What follows the name in file.py:function stays."""

    def one(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(one, value))
        if isinstance(value, dict):
            return value | {"name": one(value["name"])}
        file, mark, rest = value.partition(".py:")
        return f"{moved(f'{file}.py')}:{rest}" if mark else moved(value) if os.path.isabs(value) else value

    values = msgspec.to_builtins(job)
    for key in (*_PATHS, "libraries", "accuracy"):
        name, _, inner = key.partition(".")
        table = values.get(name, {}) if inner else values
        if (inner or name) in table:
            table[inner or name] = one(table[inner or name])
    return msgspec.convert(values, spec.JobSpec)


def named_paths(job: spec.JobSpec) -> list[str]:
    found: list[str] = []

    def note(path: str) -> str:
        found.append(path)
        return path

    with_paths(job, note)
    return found


def _converted(values: dict[str, Any], folder: Path, source: str) -> spec.JobSpec:
    for name, value in values.items():
        if isinstance(value, dict):
            values[name] = {key: _tidied(f"{name}.{key}", each, folder) for key, each in value.items()}
        else:
            values[name] = _tidied(name, value, folder)
    return convert(values, spec.JobSpec, source)


def _tidied(key: str, value: Any, folder: Path | None) -> Any:
    """A value as people write it, in the one form that a spec has."""
    if key in _LISTS and isinstance(value, str | int | Path):
        value = [value]
    if key == "tags" and isinstance(value, list | tuple):
        tags = (tag.strip() for each in value for tag in str(each).split(","))
        return list(dict.fromkeys(filter(None, tags)))
    if key in _LISTS and isinstance(value, list | tuple):
        return [_one(key, each, folder) for each in value]
    return _one(key, value, folder)


def _program(text: str, folder: Path | None) -> str:
    """As a shell finds it. Links stay, because a venv's python is one, and is only the venv's under that name."""
    if "/" in text:
        return str(located(text, folder))
    found = shutil.which(text)
    return os.path.abspath(found) if found else text


def _one(key: str, value: Any, folder: Path | None) -> Any:
    if key == "libraries" and isinstance(value, dict) and "name" in value:
        return value | {"name": _one(key, value["name"], folder)}
    if not isinstance(value, str | Path):
        return value
    text = _CASES[key](str(value).strip()) if key in _CASES else str(value)
    if key == "model.python":
        return _program(text, folder)
    if key == "model.path" and is_on_hub(text):
        return text
    # A compiler's bare name is looked up on the PATH.
    if (
        key in _PATHS
        or (key in ("libraries", "accuracy") and ".py:" in text)
        or (key == "link.compiler" and "/" in text)
    ):
        return str(located(text, folder))
    return int(text[:9]) if key == "recipe" and text.isdecimal() else text
