"""Taking in a model of Hugging Face's transformers, as a torch module whose inputs need no describing."""

import dataclasses
import tempfile
from pathlib import Path

import torch

from ..wire import ways
from ..wire.intake import Pretrained
from . import from_torch
from .hub.base import Kind
from .hub.decoders import Decoder
from .hub.encoders import AudioEncoder, TextEncoder, VisionEncoder
from .hub.opening import open_model
from .inputs import Loaded
from .request import Request

_ENCODERS = {"input_ids": TextEncoder, "pixel_values": VisionEncoder}


class HubModel:
    """It is opened once for all of a job's shapes."""

    def __init__(self, source: Pretrained) -> None:
        opened = open_model(source)
        model = opened.model
        self.files = Path(tempfile.mkdtemp(), ways.PRETRAINED)  # for builds to carry; it goes with this process
        opened.save_without_weights(self.files)  # before a call changes the config or the tokenizer
        generates = model.can_generate() and model.main_input_name == "input_ids"
        with torch.no_grad():
            self.kind: Kind = (Decoder if generates else _ENCODERS.get(model.main_input_name, AudioEncoder))(opened)
        for name in opened.untrained:
            model.get_parameter(name).zero_()  # no output reads it
        about = {
            "name": source.name if source.is_on_hub else None,
            "revision": opened.revision,
            "architecture": type(model).__name__,
            "is_remote_code": not type(model).__module__.startswith("transformers."),
        }
        self.about = about | self.kind.about
        self.digest = opened.digest()

    def completed(self, request: Request) -> Request:
        """With the model's inputs, and values for them at any sizes."""
        dims = dict(request.dims)
        for name, given in request.inputs.items():  # a job that is timed again gives only its inputs' shapes
            pairs = zip(self.kind.axes.get(name, ()), given.get("shape") or (), strict=False)
            dims = {axis: size for axis, size in pairs if isinstance(axis, str) and isinstance(size, int)} | dims
        named = {name: request.inputs.get(name, {}) | {"shape": axes} for name, axes in self.kind.axes.items()}
        return dataclasses.replace(
            request,
            path=self.kind.opened.folder / "config.json",
            made=self,
            inputs=request.inputs | named,
            dims=dims,
            samples=self.kind.values,
            is_decoder=isinstance(self.kind, Decoder),
        )


def load(request: Request) -> Loaded:
    own = request.made
    assert isinstance(own, HubModel)
    examples = {name: torch.from_numpy(array) for name, array in own.kind.values(request.dims).items()}
    loaded = from_torch.load(dataclasses.replace(request, made=(own.kind.module, examples)))
    loaded.traits |= {"pretrained": own.about, "pretrained_in": str(own.kind.opened.folder)}
    return loaded
