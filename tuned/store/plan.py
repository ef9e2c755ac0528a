"""What a job keeps of its submission."""

from typing import Any

from msgspec import Struct

from protocol.spec import JobSpec, ShapeSpec
from protocol.version import REVISION

from ..wire.ways import Way


class Plan(Struct, frozen=True, kw_only=True):
    """What was settled when a job was submitted. Its way in, `job_settings` and a migration change it later."""

    spec: JobSpec
    tvm_version: str
    device: str
    model: dict[str, Any]  # the intake's description: its inputs, outputs, shapes and the size of its weights
    revision: int = REVISION
    log_tasks: list[int] = []  # those of the spec's logs, in the store
    link: dict[str, Any] = {}  # the spec's, with its compiler and format settled
    libraries: list[dict[str, Any]] = []  # the spec's, each with its name, mode and options, and perhaps `in_layers`
    cuda_compiler: dict[str, str] | None = None  # the one that worked: its name and its toolkit
    has_triton: bool = False  # its GPU's kernels can be constructed
    operators: list[str] = []  # of ONNX, that its engine imports; earlier releases did not keep them
    covering: list[ShapeSpec] = []  # while its sizes are open: the fixed shapes to take if it cannot be built so
    way: Way = Way()  # into TVM
    first_fault: str | None = None  # of the untuned model, if that is not the first way

    @property
    def library(self) -> str:
        """The name of a build's library."""
        return f"model.{self.link.get('format', 'so')}"
