"""One side of a comparison, in a process of its own. Its arguments are KIND PATH JOB_FOLDER THREADS."""

import os
import sys
from pathlib import Path

from tests.benchmarks.side_turns import take_turns

TURN_SECONDS = 0.3


def build(folder, feed, threads):
    from tuned.worker.compat.tvm_import import import_tvm
    from tuned.worker.run_library import Library

    os.environ["TVM_NUM_THREADS"] = str(threads)
    import_tvm()
    library = Library(Path(folder, "model.so"), list(feed))
    library.set_inputs(list(feed.values()))
    return library.run, library.outputs


def onnxruntime(model, feed, threads):
    from onnxruntime import InferenceSession, SessionOptions

    options = SessionOptions()
    options.intra_op_num_threads = threads
    session = InferenceSession(model, options)
    return (lambda: session.run(None, feed),) * 2


def openvino(model, feed, threads, precision):
    """Its outputs stay in its own tensors, as ours do."""
    from openvino import Core

    settings = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": precision}
    compiled = Core().compile_model(model, "CPU", settings | {"ENABLE_HYPER_THREADING": True})
    assert compiled.get_property("INFERENCE_PRECISION_HINT").get_type_name() == precision
    assert compiled.get_property("INFERENCE_NUM_THREADS") == threads
    request = compiled.create_infer_request()
    for name, array in feed.items():
        request.get_tensor(name).data[...] = array
    return lambda: request.infer(share_outputs=True), lambda: [each.data for each in request.output_tensors]


def main(kind, path, job_folder, threads):
    name, *options = kind.split(":")
    load = {"build": build, "onnxruntime": onnxruntime, "openvino": openvino}[name]
    take_turns(lambda feed: load(path, feed, int(threads), *options), job_folder, TURN_SECONDS)


if __name__ == "__main__":
    main(*sys.argv[1:])
