"""One side of the GPU benchmark, in a process of its own. Its arguments are KIND MODEL BUILD_FOLDER JOB_FOLDER.

It speaks as peers/side.py does. Every run is waited for. Inputs and outputs stay on the GPU, except for `loader`.
"""

import json
import runpy
import sys
from pathlib import Path

from tuned.worker.compat.tvm_import import import_tvm
from tuned.worker.measure import references
from tuned.worker.measure.clock import seconds_per_call
from tuned.worker.measure.compare import distance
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
    reference = references.load(Path(job_folder))[0]
    names = [each["name"] for each in json.loads(Path(job_folder, "model.json").read_text())["inputs"]]
    load = {each.__name__: each for each in (build, loader, torch_eager, torch_graph)}[kind]
    run, outputs = load(model, Path(folder), dict(zip(names, reference.inputs, strict=True)))
    run()
    pairs = zip(outputs(), reference.outputs, strict=True)
    print(max(distance(got.ravel(), want.ravel()) for got, want in pairs), flush=True)
    for _ in sys.stdin:
        run()
        print(seconds_per_call(run, TURN_SECONDS), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
