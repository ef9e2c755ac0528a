"""Running an ONNX model on a GPU in ONNX Runtime, which left to itself falls back to the CPU without an error."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import onnxruntime

from ..wire.errors import Refusal
from . import gpu
from .data import Arrays
from .inputs import Run

CUDA = "CUDAExecutionProvider"


def on_gpu(path: Path, feed: Arrays, threads: int, uuid: str) -> Run:
    if CUDA not in onnxruntime.get_available_providers():
        raise Refusal(f"onnxruntime has no CUDA provider; replace it with onnxruntime-gpu in {sys.executable}")
    number = gpu.device_number(uuid)
    if hasattr(onnxruntime, "preload_dlls"):
        onnxruntime.preload_dlls()  # CUDA and cuDNN from NVIDIA's Python packages
    return bound_run(path, feed, threads, CUDA, "cuda", number)


def bound_run(path: Path, feed: Arrays, threads: int, provider: str, device: str, number: int) -> Run:
    """A call of the model whose inputs and outputs stay on the device, so that no copy is timed."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.enable_profiling = True  # for the first call only, to see where its operators ran
    options.profile_file_prefix = str(Path(tempfile.gettempdir(), "onnxruntime"))
    session = onnxruntime.InferenceSession(path, options, providers=[(provider, {"device_id": number})])
    if provider not in session.get_providers():
        raise Refusal("ONNX Runtime fell back to the CPU; install the CUDA and cuDNN that its onnxruntime-gpu needs")
    session.disable_fallback()
    binding = session.io_binding()
    values = {name: onnxruntime.OrtValue.ortvalue_from_numpy(array, device, number) for name, array in feed.items()}
    for output in session.get_outputs():
        binding.bind_output(output.name, device, number)
    for name, value in values.items():
        binding.bind_ortvalue_input(name, value)
    binding.synchronize_inputs()

    def run() -> Any:
        session.run_with_iobinding(binding)
        binding.synchronize_outputs()
        return binding, values  # naming the inputs keeps their memory for as long as this function lives

    run()
    if provider not in _providers_used(Path(session.end_profiling())):
        raise Refusal("ONNX Runtime has no CUDA kernel for any of the model's operators")
    for _ in range(gpu.WARM_UP_CALLS):
        run()
    return run


def _providers_used(profile: Path) -> set[str]:
    events = [event.get("args") or {} for event in json.loads(profile.read_text())]
    return {each["provider"] for each in events if "provider" in each and "Memcpy" not in each.get("op_name", "")}
