"""The follower and the booking together, on a real store and real files."""

import contextlib
import gzip
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from protocol.state import Watched
from tests.support import logs
from tests.support.ledgers import add_job, opened
from tuned.jobs.records.watched_trials import WatchedTrials
from tuned.tvm_logs.following import Follower


class Watch:
    def __init__(self, ledger, path):
        self._ledger, self._path, self._follower = ledger, path, None
        ledger.store.database.run("PRAGMA synchronous=OFF")
        self._id = add_job(ledger, 0, stage="watching", watch=Watched(path=str(path), stall_seconds=60, grew_at=0))
        self.restart()

    def restart(self):
        self.close()
        self._follower = Follower(self._path, self._ledger.store.arrivals.cursors(self._id))
        self._book = WatchedTrials(self._ledger, self._id)

    def close(self):
        if self._follower:
            self._follower.close()

    def look(self):
        self.read = 0
        for step in self._follower.scan():
            self._book.add(step)
            self.read += len(step.records)
        return self._ledger.jobs[self._id]


@contextlib.contextmanager
def watching(name="log.json"):
    with tempfile.TemporaryDirectory() as folder, opened(Path(folder, "store")) as ledger:
        (run := Path(folder, "run")).mkdir()
        with contextlib.closing(Watch(ledger, run / name)) as watch:
            yield watch, run / name


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


@settings(max_examples=60)
@given(st.data(), st.sampled_from(["ansor", "autotvm", "metaschedule"]), st.booleans())
def test_however_a_log_is_written_each_record_counts_once(data, form, whole_folder):
    rows = logs.run(form)
    whole = logs.text([*rows[:3], "console output", *rows[3:]])
    name = "database_tuning_record.json" if form == "metaschedule" else "log.json"
    with watching("" if whole_folder else name) as (watch, watched):
        assert watch.look().trials == 0
        path, written = logs.save(watched if whole_folder else watched.parent, form, b""), 0
        for end in sorted(data.draw(st.sets(st.integers(0, len(whole)), max_size=8)) | {len(whole)}):
            append(path, whole[written:end])
            written = end
            match data.draw(st.sampled_from(["nothing", "restart", "truncate", "replace", "delete"])):
                case "restart":
                    watch.restart()
                case "truncate":
                    path.write_bytes(whole[: (kept := data.draw(st.integers(0, end)))])
                    watch.look()
                    append(path, whole[kept:end])
                case "replace":
                    path.with_name(".new").write_bytes(whole[:end])
                    path.with_name(".new").replace(path)
                case "delete":
                    path.unlink()
                    watch.look()
                    path.write_bytes(whole[:end])
            assert watch.look().trials == sum(row.encode() in whole[:end] for row in rows)
        job = watch.look()
        assert [(task.trials, round(task.best_ms, 6)) for task in job.tasks] == [(4, 2), (1, 5), (1, 7)]
        assert (job.failed_trials, job.watch.skipped_lines, path.read_bytes()) == (1, 1, whole)


def test_the_last_records_of_a_deleted_tmp_log_are_kept_and_its_best_not_counted_again():
    rows = logs.run("autotvm")
    with watching() as (watch, path):
        append(temporary := path.with_name("log.json.tmp"), logs.text(rows[:2]))
        assert watch.look().trials == 2
        append(temporary, logs.text(rows[2:]))
        path.write_bytes(logs.text([rows[1].replace(", ", ","), *rows[4:]]))
        temporary.unlink()
        assert watch.look().trials == 6


def test_a_log_rewritten_in_place_at_the_same_size_is_read_anew():
    with watching() as (watch, path):
        path.write_bytes(logs.text([logs.ansor(2, 1)]))
        watch.look()
        path.write_bytes(logs.text([logs.ansor(2, 2), logs.ansor(2, 3)]))
        assert watch.look().trials == 3


def test_a_restart_reads_only_what_is_new():
    with watching() as (watch, path):
        path.write_bytes(logs.text(logs.ansor(2, at) for at in range(3000)))
        assert watch.look().trials == 3000
        watch.restart()
        append(path, logs.text([logs.ansor(1, 3000)]))
        assert (watch.look().trials, watch.read) == (3001, 1)


def test_a_log_that_is_packed_after_its_run_adds_nothing():
    with watching("") as (watch, folder):
        path = logs.save(folder, "ansor")
        watch.look()
        (folder / "log.json.gz").write_bytes(gzip.compress(path.read_bytes() + logs.text([logs.ansor(9, 9)])))
        (folder / "script.out").write_text("console output\n")
        path.unlink()
        job = watch.look()
        assert (job.trials, job.watch.skipped_lines) == (7, 0)


def test_records_wait_for_their_workloads():
    with watching("") as (watch, folder):
        logs.save(folder, "metaschedule")
        (folder / "database_workload.json").unlink()
        assert watch.look().trials == 0
        logs.save(folder, "metaschedule")
        assert [task.trials for task in watch.look().tasks] == [4, 1, 1]
