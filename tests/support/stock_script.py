"""Someone's own script, with nothing of Tunedeck's: ENGINE tune|apply MODEL, run in a runtime in the log's folder.

`apply` runs the code of docs/logs.md, and prints how many workloads got a record.
"""

import os
import sys

import manual  # beside this file
import onnx
import tvm

ENGINE, ACTION, MODEL = sys.argv[1:]
TRIALS = 8  # for each task
target = tvm.target.Target({"kind": "llvm", "mcpu": "haswell", "num-cores": len(os.sched_getaffinity(0))})


def imported():
    if ENGINE == "metaschedule":
        from tvm import relax
        from tvm.relax.frontend.onnx import from_onnx

        with target:
            return relax.get_pipeline("zero")(relax.transform.DecomposeOpsForInference()(from_onnx(onnx.load(MODEL))))
    from tvm import relay

    sys.modules["onnx.mapping"] = onnx.mapping = type(sys)("mapping")  # which today's onnx lacks
    onnx.mapping.TENSOR_TYPE_TO_NP_TYPE = {n: onnx.helper.tensor_dtype_to_np_dtype(n) for n in (1, 7)}
    return relay.frontend.from_onnx(onnx.load(MODEL))[0]


def tune_metaschedule(module):
    from tvm.s_tir.meta_schedule.builder import LocalBuilder
    from tvm.s_tir.meta_schedule.relax_integration import tune_relax

    tune_relax(module, {}, target, "records", TRIALS, builder=LocalBuilder(timeout_sec=120))


def tune_ansor(module):
    from tvm import auto_scheduler

    tasks, weights = auto_scheduler.extract_tasks(module, {}, target)
    options = auto_scheduler.TuningOptions(TRIALS, measure_callbacks=[auto_scheduler.RecordToFile("records.json")])
    auto_scheduler.TaskScheduler(tasks, weights).tune(options)


def tune_autotvm(module):
    from tvm import autotvm
    from tvm.rpc.server import Server
    from tvm.rpc.tracker import Tracker

    tracker = Tracker("127.0.0.1", port=9000, port_end=10000)  # `LocalRunner` would listen on every interface
    server = Server("127.0.0.1", port=9000, port_end=10000, key="own", tracker_addr=("127.0.0.1", tracker.port))
    option = autotvm.measure_option(autotvm.LocalBuilder(), autotvm.RPCRunner("own", "127.0.0.1", tracker.port))
    try:
        for task in autotvm.task.extract_from_program(module, {}, target):
            autotvm.tuner.XGBTuner(task).tune(
                TRIALS, option, callbacks=[autotvm.callback.log_to_file("records.json.tmp")]
            )
    finally:
        server.terminate()
        tracker.terminate()
    autotvm.record.pick_best("records.json.tmp", "records.json")
    os.remove("records.json.tmp")


def from_manual(title, **names):
    exec(manual.python("logs.md", title), scope := {"tvm": tvm, **names})
    return scope


def apply(module):
    if ENGINE == "metaschedule":
        applied = from_manual(ENGINE, module=module, target=target)["module"]
        kernels = (each for name, each in applied.functions_items() if not name.name_hint.endswith("weight_prepack"))
        return sum("tirx.is_scheduled" in kernel.attrs for kernel in kernels)
    from tvm import auto_scheduler, autotvm

    if ENGINE == "ansor":
        reader = auto_scheduler.ApplyHistoryBest
        logged = {str(given.task.workload_key) for given, _ in auto_scheduler.load_records("records.json")}
    else:
        reader = autotvm.apply_history_best
        logged = {given.task.workload for given, _ in autotvm.record.load_from_file("records.json")}
    query, answered = reader._query_inside, set()

    def counted(self, target, workload, *rest):
        answer = query(self, target, workload, *rest)
        # A change of layout gives a workload a second name, which the build itself then tells the reader of.
        if answer is not None and workload in logged:
            answered.add(workload)
        return answer

    reader._query_inside = counted
    from_manual(ENGINE, module=module, target=target)
    return len(answered)


if ACTION == "tune":
    globals()[f"tune_{ENGINE}"](imported())
elif MODEL.endswith(".json"):
    if ENGINE == "ansor":
        from_manual("ansor, the default recipe")
    print(apply(from_manual("any engine")["module"]))
else:
    print(apply(imported()))
