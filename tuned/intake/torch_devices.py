"""Moving a torch module to a device, with all that `Module.to` leaves behind."""

import io
import re
from typing import Any

import torch

_DEVICE_NAME = re.compile(r"cpu|cuda(:\d+)?")
KEPT_BY_TORCH = frozenset(vars(torch.nn.Module()))


def moved(module: Any, device: Any) -> Any:
    """The module on the device. It is changed in place, except for TorchScript, which may be copied."""
    return _moved(module, torch.device(device), {})


def _moved(value: Any, device: Any, seen: dict[int, tuple[Any, Any]]) -> Any:
    """`seen` has each object and what became of it, so that what was shared stays so, and a cycle ends."""
    if id(value) in seen:
        return seen[id(value)][1]
    result = value
    seen[id(value)] = value, result
    if isinstance(value, torch.jit.ScriptModule):
        result = _moved_script(value, device)
    elif isinstance(value, torch.nn.Module):
        _move_module(value, device, seen)
    elif isinstance(value, torch.nn.Parameter):
        value.data = value.data.to(device)
    elif isinstance(value, torch.Tensor):
        result = value.to(device)
    elif isinstance(value, torch.device):
        result = device
    elif isinstance(value, list | dict):
        for key, each in list(value.items() if isinstance(value, dict) else enumerate(value)):
            if (new := _moved(each, device, seen)) is not each:
                value[key] = new
    elif isinstance(value, tuple):
        parts = [_moved(each, device, seen) for each in value]
        if any(new is not old for new, old in zip(parts, value, strict=True)):
            result = getattr(type(value), "_make", type(value))(parts)
    seen[id(value)] = value, result
    return result


def _move_module(module: Any, device: Any, seen: dict[int, tuple[Any, Any]]) -> None:
    _moved(module._modules, device, seen)
    module.to(device)
    attributes = vars(module)
    for name in attributes.keys() - KEPT_BY_TORCH:
        value = attributes[name]
        if "device" in name and _names_a_device(value):
            attributes[name] = str(device)
        elif name != "meta" or not isinstance(module, torch.fx.GraphModule):  # a graph's notes have no data
            attributes[name] = _moved(value, device, seen)
    if isinstance(module, torch.fx.GraphModule):
        _retarget_graph(module, device)
    elif isinstance(module, torch.nn.DataParallel):
        module.device_ids = []  # or it would send its inputs to those GPUs


def _names_a_device(value: Any) -> bool:
    return isinstance(value, str) and bool(_DEVICE_NAME.fullmatch(value))


def _retarget_graph(module: Any, device: Any) -> None:
    """An exported graph names the device wherever the model made, converted or checked a tensor."""

    def retargeted(value: Any) -> Any:
        return device if isinstance(value, torch.device) or _names_a_device(value) else value

    for node in module.graph.nodes:
        if "autocast" not in str(node.target):  # its argument says which kind of device it applies to
            node.args = torch.fx.node.map_aggregate(node.args, retargeted)
            node.kwargs = torch.fx.node.map_aggregate(node.kwargs, retargeted)
    module.recompile()


def _moved_script(module: Any, device: Any) -> Any:
    """Only loading moves a script's constants, and one that has run no longer heeds changes to its graph."""
    if _is_at(module, device) and not torch.cuda.is_initialized():  # or an attribute might yet be on a GPU
        return module
    saved = io.BytesIO()
    torch.jit.save(module, saved)
    saved.seek(0)
    return retargeted_script(torch.jit.load(saved, device), device)


def _is_at(script: Any, device: Any) -> bool:
    tensors = (*script.parameters(), *script.buffers())
    return all(tensor.device == device for tensor in tensors) and not _names_another_device(script, device)


def _names_another_device(script: Any, device: Any) -> bool:
    if not hasattr(script, "forward"):
        return False
    graph = script.inlined_graph  # a copy, whose nodes are valid only while it is held
    return any(node.s("value") != str(device) for node in _devices(graph))


def retargeted_script(module: Any, device: Any) -> Any:
    """Changes the devices that tracing wrote into the code of a script that has not run yet."""
    if _names_another_device(module, device):
        torch._C._jit_pass_inline(module.graph)
        for node in _devices(module.graph):
            node.s_("value", str(device))
    return module


def _devices(graph: Any) -> list[Any]:
    return [node for node in graph.findAllNodes("prim::Constant") if node.output().type().kind() == "DeviceObjType"]
