"""`inspect`, `watch`, `import` and `export` on logs alone."""

import csv
import os

import pytest

from protocol import TunedeckError
from tests.support import logs
from tests.support.deck import codes


def test_inspect_needs_no_daemon(deck, tmp_path):
    path = logs.save(
        tmp_path / "my logs", "autotvm", logs.text([*logs.run("autotvm"), "\x1b[31m"]).replace(b"_pack", b"\\u001b")
    )
    found = deck.json("inspect", path)
    assert [found[key] for key in ("format", "records", "failed", "skipped_lines")] == ["autotvm", 6, 1, 1]
    assert [(task["target"], task["records"], task["best_ms"]) for task in found["tasks"]][2] == (logs.GPU, 1, 7)
    shown = deck.cli("inspect", path).stdout
    assert "1 failed (1 run_timeout)" in shown
    assert f"{path}:7: other output" in shown
    assert "\x1b" not in shown
    assert "does not exist" in deck.refusal("inspect", tmp_path / "none")
    assert not deck.home.path.exists()


def test_logs_are_merged_and_trimmed(deck, tmp_path):
    rows = logs.run("ansor")
    first = logs.save(tmp_path / "a", "ansor", logs.text([*rows[:4], rows[4][:50]]))
    second, dest = logs.save(tmp_path / "b", "ansor", logs.text(rows[2:])), tmp_path / "new" / "all.json"
    assert "a torn or malformed record" in deck.cli("export", first, second, dest).stderr
    assert "--force" in deck.refusal("export", first, dest)
    assert "both ansor and autotvm" in deck.refusal("export", first, logs.save(tmp_path, "autotvm"), dest, "--force")
    assert (dest.read_bytes(), os.listdir(dest.parent)) == (logs.text(rows), ["all.json"])
    deck.cli("export", dest, dest, "--best", "--force")
    assert dest.read_bytes() == logs.text([rows[1], *rows[4:]])
    assert not deck.home.path.exists()


def test_databases_are_merged_by_their_workloads(deck, tmp_path):
    logs.save(tmp_path / "a", "metaschedule")
    logs.save(tmp_path / "b", "metaschedule", logs.text([logs.metaschedule(1, rows=32, position=0)]))
    (tmp_path / "b" / "database_workload.json").write_bytes(logs.text([logs.workload(32)]))
    deck.cli("export", tmp_path / "b", tmp_path / "a", tmp_path / "all", "--best")
    found = deck.json("inspect", tmp_path / "all")["tasks"]
    assert [(int(task["workload"], 16), task["best_ms"]) for task in found] == [(32, 1), (16, 2), (16, 7)]
    (tmp_path / "b" / "database_workload.json").unlink()
    assert "Put the two files together" in deck.refusal("export", tmp_path / "b", tmp_path / "lost")
    assert not (tmp_path / "lost").exists()


def test_a_table_keeps_text_as_text(deck, tmp_path):
    path = logs.save(tmp_path, "autotvm", logs.text(logs.run("autotvm")).replace(b"dense_pack", b'=cmd|\\"a,\\nb'))
    deck.cli("export", path, tmp_path / "trials.csv")
    with (tmp_path / "trials.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert rows[0]["name"] == "'=cmd|\"a,\nb.x86 16x64, 64x64"
    assert [(row["latency_ms"], row["cause"]) for row in rows[1:3]] == [("2.0", ""), ("", "run_timeout")]


def test_importing_twice_adds_nothing(deck, tmp_path):
    path = logs.save(tmp_path, "ansor")
    assert [deck.json("import", path)["added"] for _ in range(2)] == [5, 0]
    path.write_text("Current/Best: 0.00 GFLOPS\n")
    assert "console output" in deck.refusal("import", path)
    assert "console output" in deck.refusal("watch", path)


def test_a_watched_log_is_a_job(deck, tmp_path):
    path, rows = tmp_path / "later" / "log.json", logs.run("ansor")
    job = deck.json("watch", path, "--stall", "1s")["id"]
    assert "no record yet" in deck.cli("status", job).stdout
    assert deck.client.watch(path).id == job
    deck.when(job, lambda found: codes(found) == ["stalled"])
    logs.save(path.parent, "ansor", logs.text(rows[:3]) + rows[3][:30].encode())
    deck.when(job, lambda found: found.trials == 3)
    deck.kill(deck.daemon())
    path.write_bytes(logs.text(rows))
    found = deck.when(job, lambda found: found.trials == 6)

    assert (found.state, found.engine, found.failed_trials, found.tuning_seconds) == ("watching", "ansor", 1, 5)
    assert {point.trials: round(point.estimate_ms) for point in deck.client.curve(job)} == {1: 16, 2: 14, 5: 14, 6: 14}
    assert [task.failures for task in found.tasks] == [{"run_timeout": 1}, {}, {}]
    assert found.tasks[2].title.endswith(" on cuda")
    for verb, *args in (
        ("pause",),
        ("resume",),
        ("set_priority", 9),
        ("extend", 5),
        ("build",),
        ("export", tmp_path / "x"),
    ):
        with pytest.raises(TunedeckError, match="only reads its log"):
            getattr(deck.client, verb)(job, *args)
    assert deck.client.pause(None) == []
    assert deck.json("export", job, tmp_path / "trials.csv")["records"] == 6
    assert deck.json("export", "log", tmp_path / "best.json", "--best")["records"] == 3
    deck.client.cancel(job)
    deck.client.remove(job)
    assert (path.read_bytes(), os.listdir(path.parent)) == (logs.text(rows), ["log.json"])


def test_a_log_is_polled_where_no_events_arrive(deck, tmp_path):
    """A write through another name for the file gives none in the watched folder, as one from another host does."""
    path = logs.save(tmp_path / "watched", "ansor", b"")
    os.link(path, tmp_path / "elsewhere")
    job = deck.client.watch(path).id
    for at in range(2):
        with (tmp_path / "elsewhere").open("ab") as file:
            file.write(logs.text([logs.ansor(1, at)]))
        assert deck.when(job, lambda found, at=at: found.trials > at).trials == at + 1
