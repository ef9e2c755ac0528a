"""Storing a torch model as the engine takes it: through torch.export, or else by a trace that is shown to be right."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from ..wire import ways
from ..wire.errors import Refusal
from ..wire.intake import AdoptProgram, CheckExports
from ..wire.orders import Order
from . import own_python, torch_exports, torch_retrained, torch_traces
from .inputs import Input
from .open_inputs import CannotStayOpen, Dims
from .request import Request
from .torch_sources import Source


def store(request: Request, source: Source, flat: Any, tensors: list[Any], inputs: list[Input]) -> dict[str, Any]:
    """Returns what `export_checks.check` found. `flat` is the source's module, taking and giving tuples of tensors."""
    names = [each.name for each in inputs]
    opened = {each.name: [each.shape, each.sizes] for each in inputs if request.bounds}
    with own_python.intake_in(request.own_python) if request.own_python else contextlib.nullcontext() as call:
        failure = None
        doubtful: list[Dims] = []
        try:
            export = _Export(request, tensors, names, call)
            if request.bounds:
                doubtful = export.save_open(source, flat, inputs)
            else:
                export.save(source, flat)
        except Refusal as refusal:
            if request.bounds:
                raise CannotStayOpen(str(refusal).rstrip(".")) from refusal
            failure = str(refusal)
        if call:
            return dict(call(CheckExports(str(request.folder), failure, opened)), doubtful_sizes=doubtful)
    from .export_checks import check

    return check(str(request.folder), failure, opened) | {"doubtful_sizes": doubtful}


@dataclass(frozen=True)
class _Export:
    request: Request
    tensors: list[Any]
    names: list[str]
    call: Callable[[Order[Any]], Any] | None  # an intake in Tunedeck's Python, if this one is in the user's

    def save_open(self, source: Source, flat: Any, inputs: list[Input]) -> list[Dims]:
        """Gives the sizes at which the export has to be checked."""
        from . import torch_open  # an old torch lacks what it imports

        if isinstance(source.module, torch.jit.ScriptModule):
            raise CannotStayOpen("TorchScript is exported only at fixed sizes. Submit the module, as model.py:make")
        sizes = [each.sizes for each in inputs]
        program, doubtful = torch_open.program_of(flat, self.tensors, sizes, self.request.bounds)
        self._save_program(program)
        return doubtful

    def save(self, source: Source, flat: Any) -> None:
        if isinstance(script := source.module, torch.jit.ScriptModule):
            # The exporter takes no script that returns a dict.
            returns_dict = any("Dict" in str(each.type) for each in script.forward.schema.returns)
            script = torch_traces.traced(flat, self.tensors) if returns_dict else script
            self._save_script(script, script)
            return
        if not (source.exported or self.request.normalizes or self.request.engine == "metaschedule"):
            # Without a normal form, Relay's importer gets the newer exporter's reductions wrong.
            with contextlib.suppress(Refusal, RuntimeError):
                self._save_trace(torch_traces.traced(flat, self.tensors), flat)
                return
        try:
            self._save_program(torch_exports.program_of(flat, self.tensors))
        except Refusal as refusal:
            if source.exported:
                raise
            try:
                script = torch_traces.traced(flat, self.tensors)
            except RuntimeError:
                raise refusal from None
            self._save_trace(script, flat)

    def _save_trace(self, script: Any, flat: Any) -> None:
        """The exporter knows more shapes if it traces the module itself, but takes none that calls a script."""
        has_scripts = any(isinstance(each, torch.jit.ScriptModule) for each in flat.modules())
        self._save_script(script, script if has_scripts else flat)

    def _save_script(self, script: Any, exported: Any) -> None:
        if not (fault := torch_traces.fault_of_exporter(script, self.tensors)):
            torch_traces.save_onnx(exported, self.tensors, self.names, self.request.folder / ways.AS_EXPORTED)
            return
        try:
            self._save_program(torch_exports.program_of(torch_traces.recorded(script, self.tensors), self.tensors))
        except Refusal as refusal:
            raise Refusal(f"{refusal} It cannot be traced either, because it {fault}.") from refusal

    def _save_program(self, program: Any) -> None:
        """Tunedeck's torch is asked first, as the user's may lack the exporter or have one that we have not tested."""
        folder, keep = self.request.folder, self.request.imports_torch and not self.request.bounds
        if keep or self.call:
            torch_exports.save_program(program, folder / ways.TORCH_PROGRAM)
        if not self.call:
            self._save_onnx(program)
        elif not self.call(AdoptProgram(str(folder), self.names, keep)):
            torch_exports.save_onnx(program, self.names, folder / ways.AS_EXPORTED)

    def _save_onnx(self, program: Any) -> None:
        path, job_folder = self.request.folder / ways.AS_EXPORTED, self.request.retrains
        digest = torch_retrained.digest_of(program, self.names)
        if not (job_folder and torch_retrained.reuse_onnx(program, digest, job_folder, path)):
            torch_exports.save_onnx(program, self.names, path)
        path.with_name(ways.PROGRAM_DIGEST).write_text(digest)
