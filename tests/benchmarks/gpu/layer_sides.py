"""A process that times a build's heavy layers, each alone, against the torch call that does the same arithmetic."""

import math
import pickle
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.gpu import children
from tuned.compiler.ir import layers
from tuned.worker.compat.tvm_import import import_tvm, to_tensor
from tuned.worker.compile.cuda import compilers
from tuned.worker.cuda_graph import CudaGraph, on_lasting_thread
from tuned.worker.setup import Setup
from tuned.worker.values import Task

tvm = import_tvm()  # before torch, which it would otherwise compile an extension for
import torch  # noqa: E402
from tvm.s_tir import meta_schedule  # noqa: E402

from tests.benchmarks.gpu import library_calls, timing  # noqa: E402
from tuned.compiler.frontends.relax.problems import problem_of  # noqa: E402
from tuned.worker.engines.metaschedule.engine import MetaSchedule, _as_text  # noqa: E402

CALLS = 40  # in a CUDA graph, so that its launch is a small part of the time
TURNS = 5
TURN_SECONDS = 0.004


class LayerSides:
    def compile(self, job_folder, build_folder, target, precision, device, indexes):
        """Compile the build's kernels for those of these tasks that multiply. Gives their indexes."""
        timing.load_libraries(device)
        self._dtype = timing.torch_at(precision)
        self._device = device
        self._calls = CALLS if device == "cuda" else 1
        engine = MetaSchedule(Setup(target, 1, "xgb", False, "default", "fast", precision, has_triton=True))
        compilers.first_that_works(target, None, None)
        tasks = pickle.loads(Path(job_folder, "tasks.pickle").read_bytes())
        records = meta_schedule.database.JSONDatabase(work_dir=build_folder)
        self._kernels = {}
        for index in indexes:
            task = Task(**tasks[index])
            if (problem := problem_of(task.handle["main"])) and layers.multiplies_floats(problem.layer):
                best = records.get_top_k(records.commit_workload(task.handle), 1)
                compiled = engine.compile(task, _as_text(best[0].trace) if best else None, pack=True)
                self._kernels[index] = problem.layer, self._our_replay(compiled)
        return list(self._kernels)

    def time(self, index):
        """The name of torch's call, and each side's seconds for one call in each turn."""
        layer, ours = self._kernels[index]
        name, call = library_calls.call_for(layer, self._dtype, self._device)
        assert call().numel() == math.prod(layer.shape), f"{name} gives another shape than the layer's"
        replays = {"ours": ours, "library": self._torch_replay(call)}
        samples = timing.in_turns(replays, TURNS, TURN_SECONDS)
        return name, {side: [seconds / self._calls for seconds in each] for side, each in samples.items()}

    def _our_replay(self, compiled):
        kernel = _linked(compiled)
        device = tvm.cuda()
        tensors = [to_tensor(_made_up(*argument), device) for argument in compiled.arguments]

        def run_in(stream):
            device.set_raw_stream(stream)
            try:
                for _ in range(self._calls):
                    kernel(*tensors)
            finally:
                device.set_raw_stream(0)

        def record():
            run_in(0)  # it loads the kernel, and allocates any workspace
            graphs.append(CudaGraph(run_in, (kernel, tensors), strict=True))

        graphs = []
        on_lasting_thread(record, self)  # or a later kernel that needs more workspace would free this one's
        return graphs[0].launch

    def _torch_replay(self, call):
        if self._device != "cuda":
            return call
        with torch.cuda.stream(stream := torch.cuda.Stream()):
            torch.cuda.synchronize()
            call()  # cuBLAS allocates a workspace for each stream
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), stream=stream):
            for _ in range(self._calls):
                call()
        return graph.replay


def _linked(compiled):
    with tempfile.TemporaryDirectory() as folder:
        compiled.module.export_library(f"{folder}/kernel.so", options=["-nostdlib"])
        return tvm.runtime.load_module(f"{folder}/kernel.so")[compiled.entry]


def _made_up(shape, dtype):
    """A mask lets everything through."""
    if "float" not in dtype:
        return np.ones(shape, dtype)
    return np.random.default_rng(0).standard_normal(shape, "float32").astype(dtype)


if __name__ == "__main__":
    children.serve(LayerSides())
