"""A schedule in brief: only its numbers, under names, for a file that people review.

A brief is made of what TOML and JSON both have. It names no code, and `Engine.adopt` judges what it turns into.
"""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from ...compiler.ir import text
from ..values import Task
from .base import Engine

if TYPE_CHECKING:  # these import TVM, which only `import_tvm` may be the first to do
    from .evolution import EvolvingEngine
    from .layers.constructor import Constructor

Brief = dict[str, Any]


def _constructor(engine: Engine) -> "Constructor | None":
    """The engines of single kernels on Relay have none."""
    return getattr(engine, "constructor", None)


def brief_of(engine: Engine, task: Task, schedule: str) -> Brief:
    if (constructor := _constructor(engine)) and (design := constructor.design_of(schedule)):
        backend = constructor.backend_of(design)
        return {"backend": backend.name, "version": backend.version, **text.changed_fields(design)}
    if engine.setup.engine == "autotvm":
        return {"knobs": json.loads(schedule)["entity"]}
    if engine.setup.engine == "ansor":
        return {"steps": json.loads(schedule)[1]}
    return _of_trace(cast("EvolvingEngine", engine), task, schedule)


def _of_trace(engine: "EvolvingEngine", task: Task, schedule: str) -> Brief:
    """MetaSchedule's trace has thousands of characters, which mostly follow from one of the task's few sketches."""
    design = engine.design(schedule)
    kernel = engine.identify(task, engine.replay(task, schedule))
    for number, sketch in enumerate(engine.sketches(task)):
        if (len(sketch.tiles), len(sketch.choices)) == (len(design.tiles), len(design.choices)):
            state = engine.realize(task, replace(design, sketch=sketch.sketch))
            if state is not None and engine.identify(task, state) == kernel:
                return {"sketch": number, "tiles": design.tiles, "choices": [each.value for each in design.choices]}
    return {"trace": schedule}


def schedule_of(engine: Engine, task: Task, brief: Brief) -> str:
    """Raises if the brief is not one for this task."""
    if "backend" in brief and (constructor := _constructor(engine)):
        backends = {each.name: each for each in constructor.backends}
        if brief["backend"] not in backends:
            raise ValueError(f"the design is for {brief['backend']}, which this job does not use")
        fields = {name: value for name, value in brief.items() if name not in ("backend", "version")}
        return constructor.schedule_of(text.built(backends[brief["backend"]].design_type, fields))
    match engine.setup.engine, sorted(brief):
        case "autotvm", ["knobs"]:
            return json.dumps({"index": 0, "code_hash": None, "entity": brief["knobs"]})
        case "ansor", ["steps"]:
            return json.dumps([[], brief["steps"]])
        case "metaschedule", ["trace"]:
            return str(brief["trace"])
        case "metaschedule", ["choices", "sketch", "tiles"]:
            return _trace_of(cast("EvolvingEngine", engine), task, brief)
    raise ValueError(f"it is neither a design nor a schedule of {engine.setup.engine}")


def _trace_of(engine: "EvolvingEngine", task: Task, brief: Brief) -> str:
    sketch = dict(enumerate(engine.sketches(task))).get(brief["sketch"])
    state = None
    if sketch and (len(sketch.tiles), len(sketch.choices)) == (len(brief["tiles"]), len(brief["choices"])):
        values = zip(sketch.choices, brief["choices"], strict=True)
        choices = tuple(replace(choice, value=value) for choice, value in values)
        state = engine.realize(task, replace(sketch, tiles=tuple(map(tuple, brief["tiles"])), choices=choices))
    if state is None:
        raise ValueError("the schedule is not one for this kernel and device")
    return engine.candidates(task, {engine.identify(task, state): state})[0].schedule


def is_current(engine: Engine, task: Task, brief: Brief, schedule: str) -> bool:
    """Whether its back end still makes the kernel that was timed."""
    return "backend" not in brief or brief.get("version") == brief_of(engine, task, schedule)["version"]
