"""The ways into TVM. A job takes the first by which its untuned model builds and is right."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

NORMAL_FORM, TORCH_PROGRAM, AS_EXPORTED = "normal.onnx", "model.pt2", "model.onnx"
TITLES = {NORMAL_FORM: "the model's normal form", TORCH_PROGRAM: "torch's program", AS_EXPORTED: "the exported ONNX"}
SIZES = "sizes"  # a normal form's property that lists its tensors of open sizes, and the start of their names
LOOPS = "tunedeck.loops"  # among an importer's operators, it says that recurrent ones need not be written out
NATIVE = "native.pickle"  # TVM's own objects, if the model was given as those
PRETRAINED = "model.pretrained"  # a folder with the config and the tokenizer of a model from Hugging Face
PROGRAM_DIGEST = "model.program"  # of the torch program that the ONNX was exported from, without its weights
TASKS = "tasks.pickle"
IMPORTED = "imported-from"  # has the name of the source, if TVM refused those before it
CHECKS = "checks.json"  # of a model that was not imported from its normal form
MADE_BY_A_WAY = (TASKS, IMPORTED, CHECKS, "lowered.pickle", "contests.pickle", "pieces.pickle", "untuned")


@dataclass(frozen=True)
class Way:
    passed_over: int = 0  # of the job's sources
    keeps_layout: bool = False  # the recipe's change to channels-last is left out
    only_tvm: bool = False  # no kernel is constructed
    keeps_float32: bool = False  # the tensors between layers do, whatever the precision


def sources(folder: Path, way: Way) -> list[Path]:
    """The files to import the model from. One that TVM refuses gives way to the next."""
    return [folder / name for name in TITLES if (folder / name).exists()][way.passed_over :]


def as_taken(folder: Path, way: Way) -> Way:
    """The way without the sources that TVM has refused on it."""
    imported = note.read_text() if (note := folder / IMPORTED).exists() else None
    names = [path.name for path in sources(folder, Way())]
    return replace(way, passed_over=names.index(imported)) if imported in names else way


def next_way(folder: Path, failed: Way, may_keep_layout: bool, had_layers: bool, may_narrow: bool) -> Way | None:
    """`may_narrow` says whether the job's precision gives its layers tensors of 16 bits."""
    if had_layers and may_narrow and not failed.keeps_float32:
        return replace(failed, keeps_float32=True)
    if had_layers:
        return replace(failed, only_tvm=True)
    if may_keep_layout and not failed.keeps_layout:
        return replace(failed, keeps_layout=True)
    return Way(failed.passed_over + 1) if sources(folder, failed)[1:] else None


def forget(folder: Path) -> None:
    """Delete what a way has made."""
    for path in (folder / name for name in MADE_BY_A_WAY):
        shutil.rmtree(path, ignore_errors=True)
        path.unlink(missing_ok=True)


def title(folder: Path, way: Way) -> str:
    source = next((TITLES[path.name] for path in sources(folder, way)), "the module")
    if way.keeps_layout:
        return f"{source}, with its convolutions in their own layout"
    if way.only_tvm:
        return f"{source}, with only TVM's own kernels"
    return f"{source}, with float32 between its layers" if way.keeps_float32 else source
