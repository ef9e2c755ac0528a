"""A tuning script as TVM's tutorials have it, run inside a runtime: ENGINE MODEL FOLDER THREADS tune SEED | build N...

`tune` leaves its records in FOLDER. `build` makes FOLDER/N.so from the first N of them. Every setting is TVM's
default. The only changes are those that TVM needs to run at all, and AutoTVM's servers stay on the loopback.
"""

import itertools
import random
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import tvm

from tuned.worker.compile import targets

ROUND = 64  # TVM's default


def budget(tasks):
    """A round for each task, and one more for wherever the scheduler wants it."""
    (FOLDER / "tasks").write_text(str(len(tasks)))
    return ROUND * (len(tasks) + 1)


class MetaSchedule:
    log = "database_tuning_record.json"

    def __init__(self):
        from tvm import relax
        from tvm.relax.frontend.onnx import from_onnx

        passes = [relax.transform.DecomposeOpsForInference(), relax.transform.CanonicalizeBindings()]
        with TARGET:
            self.module = tvm.transform.Sequential([*passes, relax.get_pipeline("zero")])(from_onnx(onnx.load(MODEL)))

    def tune(self, seed):
        from tvm.s_tir.meta_schedule import relax_integration
        from tvm.s_tir.meta_schedule.builder import LocalBuilder

        trials = budget(relax_integration.extract_tasks(self.module, TARGET))
        # Each batch's builders import every vendor's intrinsics, which can outlast the default 30 s by itself.
        builder = LocalBuilder(timeout_sec=120)
        relax_integration.tune_relax(self.module, {}, TARGET, str(FOLDER), trials, builder=builder, seed=seed)

    def build(self, log):
        from tvm import relax
        from tvm.s_tir.meta_schedule.database import JSONDatabase

        shutil.copy(FOLDER / "database_workload.json", log.parent)
        with TARGET, JSONDatabase(work_dir=str(log.parent)):
            return tvm.compile(relax.transform.MetaScheduleApplyDatabase()(self.module), TARGET)


class Relay:
    log = "records.json"

    def __init__(self):
        from tvm import relay

        from tuned.worker.compat import relay_fixes

        relay_fixes.restore_onnx_mapping()
        relay_fixes.repair_layout_rewrite()
        self.module, self.params = relay.frontend.from_onnx(onnx.load(MODEL))


class Ansor(Relay):
    def tune(self, seed):
        from tvm import auto_scheduler

        tasks, weights = auto_scheduler.extract_tasks(self.module, self.params, TARGET)
        record = auto_scheduler.RecordToFile(str(FOLDER / self.log))
        options = auto_scheduler.TuningOptions(num_measure_trials=budget(tasks), measure_callbacks=[record])
        auto_scheduler.TaskScheduler(tasks, weights).tune(options)

    def build(self, log):
        from tvm import auto_scheduler, relay

        tvm.relay.backend.te_compiler.get().clear()
        context = tvm.transform.PassContext(opt_level=3, config={"relay.backend.use_auto_scheduler": True})
        with auto_scheduler.ApplyHistoryBest(str(log)), context:
            return relay.build(self.module, target=TARGET, params=self.params)


class AutoTvm(Relay):
    def tune(self, seed):
        from tvm import autotvm
        from tvm.rpc.server import Server
        from tvm.rpc.tracker import Tracker

        tasks = autotvm.task.extract_from_program(self.module, self.params, TARGET)
        each = budget(tasks) // len(tasks)
        # What `LocalRunner` does, but for the address.
        tracker = Tracker("127.0.0.1", port=9000, port_end=10000, silent=True)
        address = ("127.0.0.1", tracker.port)
        server = Server("127.0.0.1", port=9000, port_end=10000, key="local", silent=True, tracker_addr=address)
        runner = autotvm.RPCRunner("local", *address, n_parallel=1)
        try:
            for task in tasks:
                autotvm.tuner.XGBTuner(task).tune(
                    min(each, len(task.config_space)),
                    autotvm.measure_option(autotvm.LocalBuilder(), runner),
                    callbacks=[autotvm.callback.log_to_file(str(FOLDER / self.log))],
                )
        finally:
            server.terminate()
            tracker.terminate()

    def build(self, log):
        from tvm import autotvm, relay

        tvm.relay.backend.te_compiler.get().clear()
        with autotvm.apply_history_best(str(log)), tvm.transform.PassContext(opt_level=3):
            return relay.build(self.module, target=TARGET, params=self.params)


if __name__ == "__main__":
    name, MODEL, FOLDER, threads, action, *numbers = sys.argv[1:]
    FOLDER, TARGET = Path(FOLDER), tvm.target.Target(targets.resolve("native", int(threads)))
    script = {"metaschedule": MetaSchedule, "ansor": Ansor, "autotvm": AutoTvm}[name]()
    for number in map(int, numbers):
        if action == "tune":
            random.seed(number)
            np.random.seed(number)
            script.tune(number)
            continue
        with tempfile.TemporaryDirectory() as scratch, (FOLDER / script.log).open() as lines:
            (first := Path(scratch, script.log)).write_text("".join(itertools.islice(lines, number)))
            script.build(first).export_library(str(FOLDER / f"{number}.so"))
