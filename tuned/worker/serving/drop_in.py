"""A build in the place of the module of transformers that it was made from. Only its functions import torch."""

import contextlib
import ctypes
import dataclasses
import functools
import importlib
import inspect
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

PRETRAINED_FOLDER = "pretrained"  # in a build: the config, and the tokenizer's or the processor's files
_DEFAULT_VALUES = {"attention_mask": 1, "token_type_ids": 0}
_WITHOUT_EFFECT = ("use_cache", "cache_position", "length", "special_tokens_mask", "offset_mapping", "modality")
_LOADING_SENTENCE_MODEL = threading.Lock()
_OPENMP_SOFT_PAUSE = 1


@functools.cache
def _openmp(name: str) -> Any:
    """A function of the OpenMP that torch has loaded. Unlike torch's own, these affect only the calling thread."""
    with contextlib.suppress(AttributeError, OSError, TypeError):
        return getattr(ctypes.CDLL(None), name)
    return lambda _: None


def _stop_torchs_threads() -> None:
    """After an operator they spin for milliseconds, on the cores that the build needs."""
    import torch

    if torch.get_num_threads() > 1:  # a forked process that was set to one has a pool whose threads are gone
        _openmp("omp_pause_resource_all")(_OPENMP_SOFT_PAUSE)


class _BuiltModule:
    """Stands before the model's own class, whose layers are never made."""

    config: Any

    def _attach(self, build: Any) -> None:
        import torch

        self.build = build
        self._about = build.manifest["pretrained"]
        self._output_class = _output_class(self._about["output_class"], [each["name"] for each in build.outputs])
        self._anchor = torch.nn.Parameter(torch.empty(0), requires_grad=False)  # it has the device and the type
        self.training = False

    def train(self, mode: bool = True) -> Any:
        """A build has no dropout and gives no gradients, whatever is asked."""
        return self

    def _apply(self, change: Any, *args: Any, **kwargs: Any) -> Any:
        if (dtype := change(self._anchor).dtype) != self._anchor.dtype:
            raise TypeError(f"A build cannot be converted to {dtype}. Submit the model with --precision instead.")
        return super()._apply(change, *args, **kwargs)  # type: ignore[misc]

    def save_pretrained(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("A build has no torch weights to save. Copy its folder instead.")

    def _require_honoured(self, options: Mapping[str, Any]) -> None:
        outputs = {each["name"].partition(".")[0] for each in self.build.outputs}
        for name, value in options.items():
            if value is None or value is False or name in _WITHOUT_EFFECT or name.removeprefix("output_") in outputs:
                continue
            if name in _DEFAULT_VALUES and bool((value == _DEFAULT_VALUES[name]).all()):
                continue
            raise ValueError(f"A build of {self._about['architecture']} cannot honour {name}. Leave it out.")

    def _result(self, fields: Mapping[str, Any], return_dict: bool | None) -> Any:
        result = self._output_class(**fields)
        return result if (self.config.return_dict if return_dict is None else return_dict) else result.to_tuple()


class _BuiltEncoder(_BuiltModule):
    def forward(self, *args: Any, return_dict: bool | None = None, **given: Any) -> Any:
        import torch

        positional = dict(zip(self._about["parameters"], args, strict=False))
        if len(positional) < len(args) or positional.keys() & given.keys():
            raise TypeError(f"The model takes {', '.join(self._about['parameters'])}, and each only once.")
        given |= positional
        tensors = {each["name"]: given.pop(each["name"], None) for each in self.build.inputs}
        self._require_honoured(given)
        first_name, first = next(iter(tensors.items()))
        if first is None:
            raise TypeError(f"The input {first_name!r} is missing.")
        first = torch.as_tensor(first)
        inputs = {}
        for each in self.build.inputs:
            name = each["name"]
            if tensors[name] is not None:
                inputs[name] = self._taken(name, torch.as_tensor(tensors[name]), each["dtype"])
            elif name in _DEFAULT_VALUES:
                inputs[name] = np.full(first.shape[:2], _DEFAULT_VALUES[name], each["dtype"])
        fields: dict[str, Any] = {}
        _stop_torchs_threads()
        for name, tensor in self._answer(inputs, len(first)).items():
            field, is_listed, _ = name.partition(".")
            tensor = tensor.to(first.device)
            fields[field] = (*fields.get(field, ()), tensor) if is_listed else tensor
        return self._result(fields, return_dict)

    def _answer(self, inputs: dict[str, Any], rows: int) -> dict[str, Any]:
        """A build with fixed shapes splits a large batch itself. One with open sizes would refuse it."""
        import torch

        manifest = self.build.manifest
        most = rows
        if bounds := manifest.get("bounds"):
            most = bounds["batch"][1] if "batch" in bounds else manifest["shapes"][0]["dims"]["batch"]
        if rows <= most:
            arrays = self.build(inputs).items()
            return {
                name: torch.as_tensor(a) if isinstance(a, np.ndarray) else torch.from_dlpack(a) for name, a in arrays
            }
        groups = np.array_split(np.arange(rows), -(-rows // most))
        parts = [self._answer({name: each[group] for name, each in inputs.items()}, len(group)) for group in groups]
        return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}

    def _taken(self, name: str, tensor: Any, dtype: str) -> Any:
        converted = _converted_tensor(name, tensor, dtype)
        stays = converted.is_cuda and self.build.manifest["target"]["kind"] == "cuda"
        return converted if stays else converted.numpy(force=True)


class _BuiltDecoder(_BuiltModule):
    def forward(
        self,
        input_ids: Any = None,
        attention_mask: Any = None,
        position_ids: Any = None,
        cache: Any = None,
        past_key_values: Any = None,
        use_cache: bool | None = None,
        logits_to_keep: Any = 0,
        return_dict: bool | None = None,
        **options: Any,
    ) -> Any:
        import torch
        from transformers import DynamicCache

        self._require_honoured(options)
        if input_ids is None:
            raise TypeError("The input 'input_ids' is missing.")
        cache = past_key_values if cache is None else cache
        is_returned = cache is not None or (self.config.use_cache if use_cache is None else use_cache)
        cache = DynamicCache() if cache is None else cache
        own = self._own_cache(cache)
        given = {"input_ids": input_ids, "attention_mask": attention_mask, "position_ids": position_ids}
        ids, mask, positions = (
            None if tensor is None else _converted_tensor(name, tensor, "int64").numpy(force=True)
            for name, tensor in given.items()
        )
        count = input_ids.shape[-1]
        if positions is None and not self._about["positions_skip_padding"]:
            positions = np.arange(own.length, own.length + count)[None]
        kept = range(count)[-logits_to_keep:] if isinstance(logits_to_keep, int) else logits_to_keep.tolist()
        _stop_torchs_threads()
        fields = {"logits": torch.from_numpy(own.extend(ids, mask, positions, logits_at=kept)).to(input_ids.device)}
        if is_returned:
            fields["cache" if "cache" in self._output_class.__dataclass_fields__ else "past_key_values"] = cache
        return self._result(fields, return_dict)

    def generate(self, *args: Any, **options: Any) -> Any:
        """transformers' own. Its work between two steps is too small to be worth starting torch's threads for."""
        import torch

        usual = torch.get_num_threads()
        _openmp("omp_set_num_threads")(usual if options.get("assistant_model") else 1)
        try:
            return super().generate(*args, **options)  # type: ignore[misc]
        finally:
            _openmp("omp_set_num_threads")(usual)

    def _own_cache(self, cache: Any) -> Any:
        """An empty cache of transformers gets one layer, which is the build's cache for all of them."""
        from transformers import DynamicCache

        if type(cache) is not DynamicCache or getattr(cache, "offloading", False):
            raise ValueError("A build keeps its own cache. Pass none or an empty DynamicCache, and no implementation.")
        if not (cache.layers and getattr(cache.layers[0], "build", None) is self.build):
            if cache.get_seq_length():
                raise ValueError("That cache was filled by another model. Pass an empty one, or one of this model's.")
            cache.layers = [_cache_layer_class()(self.build)]
        return cache.layers[0].own


def _converted_tensor(name: str, tensor: Any, dtype: str) -> Any:
    import torch

    converted = tensor.detach().to(getattr(torch, dtype))
    if tensor.is_floating_point() and not converted.is_floating_point() and not (converted == tensor).all():
        raise TypeError(f"The input {name!r} must have whole numbers.")
    return converted


@functools.cache
def _cache_layer_class() -> Any:
    from transformers.cache_utils import DynamicLayer

    class BuiltLayer(DynamicLayer):
        def __init__(self, build: Any) -> None:
            super().__init__()
            self.build = build
            self.own = build.new_cache()

        def update(self, *args: Any, **kwargs: Any) -> NoReturn:
            raise ValueError("That cache was filled by a build, so only the build can go on with it.")

        def get_seq_length(self) -> int:
            return int(self.own.length)

        def reset(self) -> None:
            self.own.crop(0)

        def crop(self, size: int) -> None:
            """A negative size is a number of tokens to remove."""
            self.own.crop(min(size, self.own.length) if size > 0 else max(self.own.length + size, 0))

        def reorder_cache(self, rows: Any) -> None:
            self.batch_select_indices(rows)

        def batch_select_indices(self, rows: Any) -> None:
            if self.own.length:
                self.own.select(np.arange(self.own.rows)[rows.tolist()])

        def batch_repeat_interleave(self, repeats: int) -> None:
            self.own.select(np.arange(self.own.rows).repeat(repeats))

    return BuiltLayer


def _output_class(path: str | None, outputs: list[str]) -> Any:
    """The model's own, unless it was remote code, which a build never runs."""
    from transformers.utils import ModelOutput

    if path:
        module, _, name = path.rpartition(".")
        return getattr(importlib.import_module(module), name)
    fields = [(name, Any, None) for name in dict.fromkeys(each.partition(".")[0] for each in outputs)]
    return dataclasses.make_dataclass("Output", fields, bases=(ModelOutput,))


def stand_in(build: Any, folder: Path) -> Any:
    """An instance of the model's own class, with no weights, whose `forward` calls the build."""
    if not (about := build.manifest.get("pretrained")):
        raise ValueError("Only a build of hf:OWNER/NAME, or of a folder from save_pretrained, is a module. Use load().")
    try:
        import transformers
    except ModuleNotFoundError as error:
        raise OSError("The module needs torch and transformers. Install them, or use load().") from error
    files = str(folder / PRETRAINED_FOLDER)
    is_decoder = "context" in about
    bases: tuple[type, ...]
    if about["is_remote_code"]:
        config = transformers.PreTrainedConfig.from_pretrained(files)
        bases = (transformers.PreTrainedModel, *([transformers.GenerationMixin] if is_decoder else []))
    else:
        bases = (getattr(transformers, about["architecture"]),)
        config = bases[0].config_class.from_pretrained(files)  # type: ignore[attr-defined]
    config.name_or_path = files
    config._attn_implementation = "eager"
    attributes = {"main_input_name": build.inputs[0]["name"], "__module__": bases[0].__module__}
    kind: Any = type(about["architecture"], (_BuiltDecoder if is_decoder else _BuiltEncoder, *bases), attributes)
    module = kind.__new__(kind)
    transformers.PreTrainedModel.__init__(module, config)
    module._attach(build)
    if is_decoder:
        module.generation_config = transformers.GenerationConfig.from_pretrained(files)
    return module


def sentence_model(class_name: str, module: Any, options: Mapping[str, Any]) -> Any:
    """sentence-transformers takes no model that is already loaded, so its loader is lent this one."""
    try:
        import sentence_transformers
    except ModuleNotFoundError as error:
        raise OSError(f"A {class_name} needs sentence-transformers. Install it.") from error
    wanted = "logits" if class_name == "CrossEncoder" else "last_hidden_state"
    if wanted not in (each["name"] for each in module.build.outputs):
        raise ValueError(
            f"A {class_name} needs {wanted}, which a build of {type(module).__name__} does not give. "
            "Submit the model with another --architecture."
        )
    kind = getattr(sentence_transformers, class_name)
    layer = importlib.import_module(kind.__module__).Transformer
    with _LOADING_SENTENCE_MODEL:
        usual = inspect.getattr_static(layer, "_load_model")

        def load_model(own: Any, path: str, *args: Any, **kwargs: Any) -> Any:
            return module if str(path) == module.name_or_path else usual(own, path, *args, **kwargs)

        layer._load_model = load_model
        try:
            return kind(module.name_or_path, **{"device": "cpu", "local_files_only": True, **options})
        finally:
            layer._load_model = usual
