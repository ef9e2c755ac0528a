"""One side of the GPU benchmark, in a process of its own. Its arguments are KIND MODEL BUILD_FOLDER JOB_FOLDER.

Every run is waited for. Inputs and outputs stay on the GPU, except for `loader`.
"""

import json
import runpy
import sys
from pathlib import Path

from tests.benchmarks.side_turns import take_turns
from tuned.worker.compat.tvm_import import import_tvm
from tuned.worker.run_library import Library

TURN_SECONDS = 0.05


def build(model, folder, feed):
    from tuned.worker.executors.runtime_device import LocalDevice

    import_tvm()
    device = LocalDevice("cuda").device
    manifest = json.loads((folder / "manifest.json").read_text())
    library = Library(folder / manifest["file"], list(feed), "cuda", manifest["cuda_graph"])
    library.set_inputs(list(feed.values()))
    return lambda: (library.run(), device.sync()), library.outputs


def loader(model, folder, feed):
    """As a service calls it, from NumPy to NumPy."""
    loaded = runpy.run_path(str(folder / "run.py"))["load"](folder)
    return lambda: loaded(feed), lambda: loaded(feed).values()


def _on_gpu(model, feed):
    import torch

    from tests.benchmarks import gpu_models

    torch.set_grad_enabled(False)
    module = getattr(gpu_models, model)()[0].eval().cuda()
    inputs = [torch.from_numpy(each).cuda() for each in feed.values()]
    return module, inputs


def torch_eager(model, folder, feed):
    import torch

    module, inputs = _on_gpu(model, feed)
    return lambda: (module(*inputs), torch.cuda.synchronize())[0], lambda: [module(*inputs).cpu().numpy()]


def torch_graph(model, folder, feed):
    import torch

    module, inputs = _on_gpu(model, feed)
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        module(*inputs)
    torch.cuda.synchronize()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), stream=stream):
        output = module(*inputs)

    def run(kept=(module, inputs)):  # the graph reads their memory
        graph.replay()
        torch.cuda.synchronize()

    return run, lambda: [output.cpu().numpy()]


def main(kind, model, folder, job_folder):
    load = {each.__name__: each for each in (build, loader, torch_eager, torch_graph)}[kind]
    take_turns(lambda feed: load(model, Path(folder), feed), job_folder, TURN_SECONDS)


if __name__ == "__main__":
    main(*sys.argv[1:])
