"""Opening TorchScript, torch.export and `model.py:make`, each as a module with named inputs."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch.utils import _pytree as pytree

from ..wire.errors import Refusal
from . import torch_dims
from .inputs import Declared, Given
from .torch_archive import load_on_cpu
from .torch_devices import moved, retargeted_script

Arrange = Callable[[list[Any]], tuple[tuple[Any, ...], dict[str, Any]]]


@dataclass
class Source:
    module: Any
    declared: list[Declared]
    examples: list[Any] | None
    arrange: Arrange = lambda tensors: (tuple(tensors), {})
    exported: bool = False  # it came from torch.export, and holds ATen calls


def _dtype(tensor: Any) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def open_source(path: Path, made: Any, given: Given, dims: Collection[str]) -> Source:
    """On the CPU. `made` is what the function in a .py file returned."""
    if path.suffix == ".py" or isinstance(made, tuple):
        module, examples = made if isinstance(made, tuple | list) and len(made) == 2 else (made, None)
        if isinstance(module, torch.export.ExportedProgram):
            return _from_program(module, given, dims)
        if not isinstance(module, torch.nn.Module):
            raise Refusal(
                f"The function in {path} returned {type(module).__name__}. "
                "Return a torch module, a module and its example inputs, or the path of a model file."
            )
        return _from_module(moved(module, "cpu").eval(), examples, given)
    is_program = path.suffix.lower() == ".pt2"
    try:
        opened = load_on_cpu(path) if is_program else torch.jit.load(path, "cpu", _restore_shapes=True)
    except Exception as error:
        kind, saver = ("torch.export", "torch.export.save") if is_program else ("TorchScript", "torch.jit.save")
        raise Refusal(
            f"{path} is not a readable {kind} model. It is corrupt, or holds weights alone: save it again with "
            f"{saver}, or submit model.py:make, a function that returns the module."
        ) from error
    if is_program:
        return _from_program(opened, given, dims)
    # A traced module keeps its inputs' shapes and types, but not their values.
    kinds = [each.type() for each in opened.graph.inputs()][1:]
    traced = all(isinstance(kind, torch.TensorType) and kind.sizes() is not None for kind in kinds)
    examples = [torch.zeros(kind.sizes(), dtype=kind.dtype()) for kind in kinds] if traced else None
    return _from_module(retargeted_script(opened, "cpu").eval(), examples, given)


def _parameters(module: Any) -> list[tuple[str, bool]]:
    """The name of each of forward's parameters, and whether it is required."""
    if isinstance(module, torch.jit.ScriptModule):
        return [(each.name, not each.has_default_value()) for each in module.forward.schema.arguments[1:]]
    return [
        (each.name, each.default is each.empty)
        for each in inspect.signature(module.forward).parameters.values()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]


def _from_module(module: Any, examples: Any, given: Given) -> Source:
    parameters = _parameters(module)
    known = [name for name, _ in parameters]
    if isinstance(examples, Mapping):
        names, examples = list(examples), list(examples.values())
    elif examples is not None:
        examples = list(examples) if isinstance(examples, tuple | list) else [examples]
        names = [known[i] if i < len(known) else f"input{i}" for i in range(len(examples))]
    else:
        names = [name for name, required in parameters if required or name in given]
    by_position = names == known[: len(names)] or not set(names) <= set(known)
    if by_position and given and not set(given) & set(known) and len(names) in (0, len(given)):
        names = list(given)  # nobody knows that nn.Sequential calls its argument "input"
    if examples is None and known and not names:  # as in Hugging Face's models, where every parameter is optional
        raise Refusal(
            f"The model does not say which inputs it needs. It takes {', '.join(known[:6])}. Give those that you "
            f"use, as in --input {known[0]}=1x128:int64 or {known[0]}=1x3x224x224."
        )
    if examples is None:
        declared = [Declared(name) for name in names]
    elif all(isinstance(example, torch.Tensor) for example in examples):
        # A module fixes no shape, so the job may give another than the example's.
        declared = [
            Declared(name, None if given.get(name, {}).get("shape") else list(example.shape), _dtype(example))
            for name, example in zip(names, examples, strict=True)
        ]
    else:
        raise Refusal("Every example input must be a tensor. Wrap the module in one that fixes its other arguments.")
    source = Source(module, declared, examples)
    if not by_position:
        source.arrange = lambda tensors: ((), dict(zip(names, tensors, strict=True)))
    return source


def _from_program(program: Any, given: Given, dims: Collection[str]) -> Source:
    nodes = {node.name: node.meta.get("val") for node in program.graph.nodes if node.op == "placeholder"}
    user_inputs = [s.arg for s in program.graph_signature.input_specs if s.kind.name == "USER_INPUT"]
    tensors = {arg.name: nodes[arg.name] for arg in user_inputs if not hasattr(arg, "value")}
    declared = [
        Declared(name, [size if isinstance(size, int) else str(size) for size in value.shape], _dtype(value))
        for name, value in tensors.items()
    ]
    declared = torch_dims.named(declared, torch_dims.authors_names(program), given, dims)
    leaves = pytree.tree_leaves(program.example_inputs) if program.example_inputs else []

    def arrange(values: list[Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        remaining = iter(values)
        flat = [arg.value if hasattr(arg, "value") else next(remaining) for arg in user_inputs]
        args, kwargs = pytree.tree_unflatten(flat, program.call_spec.in_spec)
        return args, kwargs

    examples = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)] or None
    return Source(moved(program.module(), "cpu"), declared, examples, arrange, exported=True)
