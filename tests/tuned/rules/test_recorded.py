from msgspec.structs import replace

from protocol.record_files import RecordFile, Setting
from protocol.state import Task
from tuned.rules import recorded
from tuned.rules.job import JobRecord

SETTING = Setting(engine="ansor", tvm="0.19.0", device="Xeon", target="llvm skylake", threads=2, precision="float32")
TASK = Task(index=0, name="dense", label="matmul 64→8 +relu", shapes=[[1, 64], [1, 8]], trials=9, untuned_ms=3.0)
OLD = recorded.entry_of(TASK, "workload", {"block": [1, 1]}, 2.0)


def _job(**changes):
    return JobRecord(id=1, name="m", engine="ansor", stage="done", trials=9, tasks=[replace(TASK, **changes)])


def _folder(*entries, workload="workload", **setting):
    return recorded.Folder([RecordFile("f.toml", replace(SETTING, **setting), list(entries))], SETTING, [workload])


def _updated(ms, block=2, workload="workload", **changes):
    new = recorded.entry_of(TASK, workload, {"block": [block, 1]}, ms)
    return _folder(OLD, workload=workload).updated(_job(**changes), {0: new}, [OLD]), new


def test_only_a_clear_gain_over_the_old_results_time_here_replaces_it():
    assert _updated(1.0, block=1)[0] == [OLD]  # the same design, on a better day
    assert _updated(1.0, recorded_ms=1.02)[0] == [OLD]
    entries, new = _updated(2.5, recorded_ms=3.0)
    assert entries == [new]


def test_a_result_that_did_not_work_is_replaced_by_any():
    entries, new = _updated(9.0, misfit="it crashed")
    assert entries == [new]


def test_a_task_with_another_scalar_takes_the_result_and_never_removes_it():
    assert _folder(OLD, workload="retrained").own(TASK) == [OLD]
    assert _updated(1.0, block=1, workload="retrained")[0] == [OLD]
    entries, new = _updated(1.0, workload="retrained", recorded_ms=2.0)
    assert entries == [OLD, new]


def test_a_default_kernel_is_a_result_only_after_a_search_that_ended():
    assert [each.kernel for each in _folder().updated(_job(), {}, [])] == ["default"]
    assert _folder().updated(replace(_job(), stage="tuning"), {}, []) == []
    assert _folder().updated(replace(_job(), trials=0), {}, []) == []
    assert _folder().updated(_job(contender=True), {}, []) == []


def test_other_settings_are_a_start_and_other_engines_are_not():
    lacking = _job(misfit="none")
    assert (_folder(OLD, threads=4).own(TASK), _folder(OLD, threads=4).starts(TASK)) == ([], [OLD])
    assert "f.toml is only a start for tuning, because it has threads 4, not 2" in _folder(threads=4).unfit(lacking)
    assert _folder(OLD, engine="autotvm").starts(TASK) == []
    assert _folder(engine="autotvm").unfit(lacking) == ["f.toml is not used, because it is for autotvm, not ansor"]
    assert _folder(OLD).unfit(_job()) == []
    assert "does not compute: norm 8" in _folder(OLD, replace(OLD, label="norm 8", workload="other")).unfit(_job())[0]
