"""What a record is about: one workload on one target, however its engine spells that."""

import json
import platform
import re
from typing import Any

from msgspec import Struct

MAX_NAME_CHARS = 120
_DESIGN = "tunedeck.design"  # the annotation in a constructed kernel's trace
_FAMILIES = {"arm64": "aarch64", "amd64": "x86_64"}
_WORD = re.compile(r"[\w+,.-]+")
_SIDE_BLOCKS = re.compile(r"root|pad_?temp|.*_(global|local|shared|rf|init|update)(_.*)?", re.IGNORECASE)


class Subject(Struct, frozen=True):
    format: str  # the engine's name
    workload: str  # as the engine's task has it
    target: str | None
    name: str
    shapes: list[list[int]]  # none if the log's version leaves them out
    tvm: str | None = None  # the version that wrote it, or for an old log words for that
    by_tunedeck: bool = False  # its first record shows that it is from one of our exports
    is_layer: bool = False  # that record is a constructed kernel's design

    @property
    def key(self) -> tuple[str, str, str | None]:
        return self.format, self.workload, self.target


def of_ansor(task: Any, version: object) -> Subject:
    text, target = task[:2]
    operator, *arguments = json.loads(text) if text.startswith("[") else [text]
    hashed = re.fullmatch("[0-9a-f]{32}", operator)
    shapes = list(filter(_is_shape, arguments))
    name = _name(operator[:8] if hashed else operator, shapes, arguments)
    old = f"one that wrote logs of {version}" if hashed and not shapes else None
    return Subject("ansor", json.dumps([operator, *arguments]), _target(target), name, shapes, old)


def of_autotvm(given: Any, tvm: str | None) -> Subject:
    target, operator, arguments = given[:3]
    shapes = _tensors(arguments, 1)
    name = _name(operator, shapes, arguments)
    return Subject("autotvm", json.dumps([operator, arguments]), _target(target), name, shapes, tvm)


def of_metaschedule(workload: str, tvm: str | None, trace: Any, target: Any, arguments: Any) -> Subject:
    """The log has no names for its tasks, but a trace names the blocks that it schedules."""
    named = (step[2][0] for step in trace[0] if step[0] in ("GetBlock", "GetSBlock"))
    blocks = [block for block in dict.fromkeys(named) if not _SIDE_BLOCKS.fullmatch(block)]
    shapes = _tensors(arguments or [], 2)
    name = _name("+".join(blocks[:3]) or f"workload {workload[:8]}", shapes, [])
    has_design = any(step[0] == "Annotate" and step[2] == [_DESIGN] for step in trace[0])
    return Subject("metaschedule", workload, _target(target), name, shapes, tvm, has_design, has_design)


def of_layer(given: Any, tvm: str | None) -> Subject:
    """Of a design in Ansor's or AutoTVM's log."""
    engine, workload, target, label, shapes = given
    if engine not in ("ansor", "autotvm") or not (isinstance(workload, str) and isinstance(label, str)):
        raise ValueError("it names no layer")
    shapes = list(filter(_is_shape, shapes))
    return Subject(engine, workload, _target(target), label[:MAX_NAME_CHARS], shapes, tvm, is_layer=True)


def target_options(target: str) -> dict[str, str]:
    """A subject's target as a table, with its `kind`."""
    kind, *options = target.split() or [""]
    return dict(option.lstrip("-").partition("=")[::2] for option in options) | {"kind": kind}


def family(options: dict[str, Any]) -> str | None:
    """The kind of CPU that a target names, if it names one."""
    machine = str(options.get("mtriple") or options.get("target") or "").partition("-")[0]
    return _FAMILIES.get(machine, machine) or ("aarch64" if "arm_cpu" in str(options.get("keys")) else None)


def local_target(target: str | None) -> str:
    """The log's own target if it is for a CPU like this one, because layouts and so workloads follow from it."""
    options = target_options(target or "")
    if options["kind"] != "llvm" or family(options) not in (None, platform.machine()):
        return "native"
    return " ".join(
        ["llvm", *(f"-{key}={options[key]}" for key in ("mcpu", "mattr") if _WORD.fullmatch(options.get(key, "")))]
    )


def _target(given: Any) -> str | None:
    """One spelling for a target, whether it was text or a table."""
    if given is None:
        return None
    if isinstance(given, str):
        kind, *options = re.split(r"\s+(?=-)", given.strip())
        return " ".join([kind, *sorted(options)])
    values = {key: ",".join(map(str, value)) if isinstance(value, list) else value for key, value in given.items()}
    shown = (key for key, value in values.items() if value != "" and key not in ("kind", "host"))
    return " ".join(
        [given["kind"], *sorted(f"-{key}={values[key]}" for key in shown if not key.startswith("feature."))]
    )


def _is_shape(value: object) -> bool:
    return isinstance(value, list) and all(type(size) is int for size in value)


def _tensors(arguments: Any, position: int) -> list[list[int]]:
    tensors = (each for each in arguments if isinstance(each, list) and each[:1] == ["TENSOR"])
    return [tensor[position] for tensor in tensors if _is_shape(tensor[position])]


def sizes(shapes: list[list[int]]) -> str:
    return ", ".join("x".join(map(str, shape)) or "scalar" for shape in shapes)


def _name(operator: str, shapes: list[list[int]], arguments: Any) -> str:
    details = sizes(shapes[:3]) or ", ".join(str(each) for each in arguments if type(each) is int)
    return f"{operator} {details}".strip()[:MAX_NAME_CHARS]
