"""How the intake is started for a job's model: in which Python, with which environment, and with what order."""

import asyncio
import dataclasses
import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from protocol import hub_names
from protocol.errors import TunedeckError
from protocol.spec import MAX_SHAPES, JobSpec, ModelSpec, ShapeSpec, parse_accuracy, parse_input

from ...processes import runtimes
from ...processes.child import Child
from ...processes.interpreter import Launch
from ...processes.launcher import Launcher
from ...resources.in_flight import begin
from ...rules import timeouts
from ...rules.sizing import Sizing, sizing_of
from ...wire import shapes
from ...wire.errors import Refusal
from ...wire.intake import DescribeServing, Load, SuggestSizes
from . import hub_models, model_files, traffic

_FIND_PACKAGES = ("PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE")


@dataclass(frozen=True)
class Source:
    path: Path
    function: str | None
    in_runtime: bool
    python: str | None  # the user's own
    env: dict[str, str]

    def launch(self, launcher: Launcher, runtime: runtimes.Runtime, threads: int) -> Launch:
        if self.in_runtime:
            return launcher.launch("intake", runtime.python, runtime.environment(threads))
        return launcher.launch("intake", self.python or sys.executable, self.env)

    def order(self, spec: JobSpec, folder: Path, threads: int) -> Load:
        """It does not say yet what the engine can import."""
        return Load(
            path=self.path,
            function=self.function,
            folder=folder,
            inputs={name: msgspec.to_builtins(parse_input(name, given)) for name, given in spec.model.inputs.items()},
            starts=spec.model.starts,
            outputs=spec.model.outputs,
            data=spec.model.data,
            setup=spec.setup,
            threads=threads,
            engine=spec.engine,
            operators=[],
            imports_torch=False,
            in_runtime=self.in_runtime,
            own_python=sys.executable if self.python else None,
            normalizes=spec.recipe_name != "stock",
            tolerance=spec.model.tolerance,
            pretrained=hub_models.source_of(spec.model),
            metric=spec.accuracy and parse_accuracy(spec.accuracy)[0],
        )


async def sized(intake: Child, model: ModelSpec) -> tuple[ModelSpec, Sizing]:
    """A model from Hugging Face suggests its own sizes, and comes back with its revision pinned."""
    if not (pretrained := hub_models.source_of(model)):
        return model, await _sizing(model)
    suggested = await intake.call(SuggestSizes(pretrained, hub_models.given_bounds(model)), timeouts.OPEN)
    sizing = await _sizing(hub_models.with_sizes(model, suggested))
    return hub_models.pinned(model, suggested), hub_models.as_suggested(sizing, model, suggested)


async def _sizing(model: ModelSpec) -> Sizing:
    return await asyncio.to_thread(lambda: sizing_of(model, traffic.read(model)))


def why_fixed(spec: JobSpec, found: dict[str, Any]) -> str | None:
    """What of the job itself keeps its sizes from staying open. `found` is what the runtime has said of it."""
    if spec.engine != "metaschedule":
        return f"the engine {spec.engine} takes only fixed sizes"
    if (kind := found["target"]["kind"]) != "llvm":
        return f"kernels for {kind} take only fixed sizes"
    if setting := found["setting_against_layers"]:
        return f"open sizes need layers, which {setting} rules out"
    return next((f"the library {each['name']} takes only fixed sizes" for each in found["libraries"]), None)


async def stored(intake: Child, order: Load, sizing: Sizing, why: str | None = None) -> dict[str, Any]:
    """Stores the model, and gives its description. It has `bounds`, or else `why_fixed` if the job has ranges.

    `why` is a reason not to try leaving the sizes open.
    """
    if sizing.bounds and not why:
        before = set(order.folder.glob("*"))
        bounds = {name: list(ends) for name, ends in sizing.bounds.items()}
        model = await _at_shapes(intake, dataclasses.replace(order, bounds=bounds), sizing.shapes)
        if not (why := model.get("stuck")):
            return model
        for path in set(order.folder.glob("*")) - before:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    if order.metric and not order.stored_in and (sizing.covering or sizing.shapes)[1:]:
        sizes = " ".join(f"--dim {name}={size}" for name, size in sizing.shapes[0].dims.items())
        raise Refusal(
            f"The precision auto needs one shape, or sizes that stay open{f', but {why}' if why else ''}. "
            f"Give the samples' sizes, as in {sizes}."
        )
    if (count := len(sizing.covering)) > MAX_SHAPES:
        raise Refusal(f"The sizes cannot stay open: {why}. It would take {count} fixed shapes. Give lists of sizes.")
    model = await _at_shapes(intake, order, sizing.covering or sizing.shapes)
    return model | ({"why_fixed": why} if why else {})


async def _at_shapes(intake: Child, order: Load, own: Sequence[ShapeSpec]) -> dict[str, Any]:
    """The first shape's description, with what holds for all of them. Or `stuck`."""
    models = []
    is_one_of_several = bool(own[1:] or order.bounds)
    for number, shape in enumerate(own):
        (folder := shapes.folder_of(order.folder, number)).mkdir(parents=True, exist_ok=True)
        begin(
            f"running it at {shapes.title(shape.dims)}" if number else "storing it, with its outputs to check builds on"
        )
        try:
            at_shape = dataclasses.replace(order, folder=folder, dims=shape.dims, is_one_of_several=is_one_of_several)
            models.append(await intake.call(at_shape, timeouts.OPEN))
        except Refusal as refusal:
            if not number:
                raise
            raise Refusal(f"At {shapes.title(shape.dims)}: {refusal}", refusal.flags) from refusal
        if "stuck" in models[-1]:
            return models[-1]
    shares = [shape.frequency for shape in own]
    if is_one_of_several:
        begin("checking it at other sizes")
    if "stuck" in (serving := await intake.call(DescribeServing(order.folder, shares, order.tolerance), timeouts.OPEN)):
        return serving
    return models[0] | {
        "serving": serving,
        "notes": list(dict.fromkeys(note for model in models for note in model["notes"])),
        "blind_spot": shapes.blind_spot([model["blind_spot"] for model in models], bool(order.bounds)),
    }


async def source_of(spec: JobSpec, client_env: dict[str, str] | None) -> Source:
    path, function = model_files.locate(spec.model.path)
    env = runtimes.without_python_settings(client_env or os.environ)
    is_pretrained = hub_names.is_pretrained(spec.model.path)
    if (function or is_pretrained) and client_env and "PYTHONPATH" in client_env:  # the model's own imports
        env["PYTHONPATH"] = client_env["PYTHONPATH"]
    given, python = spec.model.in_runtime, None
    in_runtime = bool(function) and (model_files.is_for_runtime(path) if given is None else given)
    if spec.model.python is not None:
        if not is_pretrained:
            _check_python_applies(path, function, in_runtime)
        env |= {key: value for key, value in (client_env or {}).items() if key in _FIND_PACKAGES}
        python = await model_files.interpreter(spec.model.python, env)
    return Source(path, function, in_runtime, python, env)


def _check_python_applies(path: Path, function: str | None, in_runtime: bool) -> None:
    if not function:
        raise TunedeckError(
            f"--python is for a function, as in model.py:make, and {path.name} is a saved model. "
            "Remove it, or submit a function that returns this file's path."
        )
    if in_runtime:
        raise TunedeckError(
            f"{path.name} gives TVM's own objects, so it runs in the job's runtime. Remove --python, "
            "or set in_runtime = false under [model] if it gives a torch module."
        )
