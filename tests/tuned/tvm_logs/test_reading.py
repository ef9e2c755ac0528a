import base64
import codecs
import gzip
import itertools
import json
import os
import pickle
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocol import TunedeckError
from tests.support import logs
from tuned.tvm_logs import lines, merging, salvage
from tuned.tvm_logs.reading import Log, Parser
from tuned.tvm_logs.skips import Skips
from tuned.tvm_logs.summary import summarize

CONSOLE = b"[Task  1/12]  Current/Best:    0.00/  12.50 GFLOPS | Progress: (8/64) | 4.1 s"
SAMPLES = os.environ.get("SAMPLE_LOGS")


def figures(path):
    found = summarize(path)
    return found.format, found.records, found.failed, [(t.records, round(t.best_ms, 6)) for t in found.tasks]


def clean(form):
    return form.partition("-")[0], 6, 1, [(4, 2), (1, 5), (1, 7)]


def inserted(extra, at=2):
    return lambda rows: b"".join([*rows[:at], extra(rows) if callable(extra) else extra, *rows[at:]])


# name: (from the lines to the file, the lines that are skipped)
DAMAGE = {
    "clean": (b"".join, []),
    "bom": (inserted(codecs.BOM_UTF8, 0), []),
    "second file's bom": (inserted(codecs.BOM_UTF8), []),
    "crlf": (lambda rows: b"".join(rows).replace(b"\n", b"\r\n"), []),
    "utf-16": (lambda rows: b"".join(rows).decode().encode("utf-16"), []),
    "gzip": (lambda rows: gzip.compress(rows[0]) + gzip.compress(b"".join(rows[1:])), []),
    "blanks and comments": (inserted(lambda rows: b"\n  \n# a note\n # " + rows[0]), []),
    "no newlines": (lambda rows: b"".join(rows).replace(b"\n", b""), []),
    "torn": (inserted(lambda rows: rows[1][:40] + b"\n"), [3]),
    "torn, then resumed": (inserted(lambda rows: rows[1][:40]), [3]),
    "torn end": (inserted(lambda rows: rows[1][:-3], 6), [7]),
    "nuls": (inserted(b"\0" * (lines.MAX_LINE_BYTES + 1)), [3]),
    "console": (inserted(CONSOLE + b"\n\xff\xfe{}\n[1]\n" + b"\r" + CONSOLE), [3, 4, 5, 6]),
}


@pytest.mark.parametrize("form", logs.FORMS)
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_log_gives_the_clean_one_s_result(tmp_path, form, damage):
    spoil, skipped = DAMAGE[damage]
    path = logs.save(tmp_path, form, spoil(logs.text(logs.run(form)).splitlines(keepends=True)))
    assert figures(path) == figures(tmp_path) == clean(form)
    assert [(skip.file, skip.line) for skip in summarize(path).skipped] == [(str(path), line) for line in skipped]


@pytest.mark.parametrize("damage", ["bom", "crlf", "gzip", "blanks and comments", "torn", "torn, then resumed"])
def test_so_does_a_damaged_list_of_workloads(tmp_path, damage):
    records = logs.save(tmp_path, "metaschedule")
    expected = [task.workload for task in summarize(records).tasks]
    rows = logs.text([logs.workload(16), logs.workload(32)]).splitlines(keepends=True)
    (workloads := tmp_path / "database_workload.json").write_bytes(DAMAGE[damage][0](rows))
    assert [task.workload for task in summarize(workloads).tasks] == expected == [f"{n:016x}" for n in (16, 32, 16)]
    assert summarize(workloads).skipped_lines == len(DAMAGE[damage][1])


@pytest.mark.parametrize("written_again", [True, False])
def test_a_torn_workload_does_not_shift_the_others(tmp_path, written_again):
    records, first = logs.save(tmp_path, "metaschedule"), logs.workload(16)
    (tmp_path / "database_workload.json").write_bytes(
        logs.text([first[:30], *[first] * written_again, logs.workload(32)])
    )
    assert summarize(records).tasks[1].workload == f"{32:016x}"


def test_a_database_s_files_are_found_by_content(tmp_path):
    logs.save(tmp_path, "metaschedule").rename(tmp_path / "a.txt")
    (tmp_path / "database_workload.json").rename(tmp_path / "b")
    (tmp_path / "notes.json").write_bytes(CONSOLE)
    assert figures(tmp_path) == figures(tmp_path / "b") == clean("metaschedule")
    assert {task.tvm for task in summarize(tmp_path / "a.txt").tasks} == {"0.17.dev0"}


def test_what_is_said_of_a_task(tmp_path):
    found = summarize(logs.save(tmp_path, "ansor"))
    task = found.tasks[0]
    assert (task.name, task.target) == ("01234567 16x64, 64x64, 16x64", logs.CPU)
    assert (task.best_record, task.best_line, task.best_at) == (2, 2, logs.START + 2)
    assert (found.failures, found.targets) == ({"run_timeout": 1}, [logs.CPU, logs.GPU])
    assert (found.first_at, found.last_at) == (logs.START + 1, logs.START + 6)


def test_odd_results(tmp_path):
    rows = [logs.ansor(1).replace("0.0005", cost) for cost in ("1e10", "Infinity", "nan", "-1")]
    found = summarize(logs.save(tmp_path, "ansor", logs.text([*rows, "[0,[[[],[]],null,null,null]]"])))
    assert (found.records, found.failed, [task.best_ms for task in found.tasks]) == (5, 3, [None, None])


def test_a_gzip_that_breaks_off_keeps_what_it_has(tmp_path):
    packed = gzip.compress(logs.text(logs.ansor(1 + at, at) for at in range(500)))
    found = summarize(logs.save(tmp_path, "ansor", packed[: len(packed) // 2]))
    assert 100 < found.records < 500
    assert [skip.why for skip in found.skipped] == ["the gzip stream breaks off here"]


def test_merging_keeps_the_designs_as_comments(tmp_path):
    rows = [logs.ansor(3), logs.design(2, 1), logs.design(1, 2)]
    log = logs.save(tmp_path, "ansor", logs.text([*rows, *rows]))
    merging.write([Log(log)], tmp_path / "best", best=True, force=False)
    assert (tmp_path / "best").read_text().splitlines() == [rows[0], rows[2]]


# What follows the torn start of a design's line is a part of a comment.
@given(st.data(), st.sampled_from([form for form in logs.FORMS if form != "ansor-designs"]))
def test_any_tear_and_any_split_lose_no_whole_record(data, form):
    rows = [row.encode() for row in logs.run(form)]
    tears = st.sampled_from(rows).flatmap(lambda row: st.integers(1, len(row) - 1).map(lambda end: row[:end]))
    junk = st.lists(tears | st.sampled_from([b"\n", b"\r\n", b"\0\0\0", CONSOLE, b"\n# note\n"]), max_size=1)
    whole = b"".join(b"".join([*data.draw(junk), row, b"\n"]) for row in rows)
    cuts = sorted(data.draw(st.sets(st.integers(0, len(whole)))) | {0, len(whole)})
    parser = Parser(Path("log"), Skips(), lambda position: (str(position), None))
    blocks = lines.blocks((whole[start:end] for start, end in itertools.pairwise(cuts)), Path("log"))
    assert [record.text for block in blocks for record in parser.parse(block)] == rows


@given(st.sampled_from(list(logs.FORMS)), st.data())
def test_a_changed_line_is_a_record_or_is_skipped(form, data):
    def changed(value):
        if not value or not isinstance(value, list | dict) or not data.draw(st.integers(0, 3)):
            return data.draw(st.sampled_from([None, -1, 1e300, "", "[", [], {}, [[]], True]))
        key = data.draw(st.sampled_from(list(value if isinstance(value, dict) else range(len(value)))))
        value[key] = changed(value[key])
        return value

    row, skips = json.dumps(changed(json.loads(logs.run(form)[0].removeprefix("# tunedeck.design")))).encode(), Skips()
    records = Parser(Path("log"), skips, lambda position: (str(position), None)).parse(lines.Block(1, [row], 0))
    assert len(records) + skips.count == 1


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b"# only a comment\n\n", "is empty"),
        (CONSOLE, "console output"),
        (pickle.dumps(Trap()), "a pickle"),
        (pickle.dumps(Trap(), 0), "a pickle"),
        (
            b"llvm\t" + b"\t".join([base64.b64encode(pickle.dumps(Trap()))] * 3) + b"\t0.2",
            "AutoTVM's log in the form of",
        ),
        (json.dumps(json.loads(logs.ansor(1)), indent=2).encode(), "a line of its own"),
        (b"PK\x03\x04", "an archive"),
        (b"\x08\x07\0\0", "binary data"),
        (b"hello", "text without a record"),
    ],
)
def test_what_is_no_log_is_named(tmp_path, monkeypatch, content, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TunedeckError, match=words):
        summarize(logs.save(tmp_path, "ansor", content))
    assert os.listdir() == ["log.json"]


def test_limits(tmp_path):
    def nested(depth):
        return logs.text([logs.ansor(1).replace("[1, 2, 4]", "[" * depth + "]" * depth)])

    for content, words in ((nested(salvage.MAX_DEPTH), "500 levels"), (b"\n" + b"x" * (17 << 20), "Line 2 .* 16 MiB")):
        with pytest.raises(TunedeckError, match=words):
            summarize(logs.save(tmp_path, "ansor", content))
    assert summarize(logs.save(tmp_path, "ansor", nested(400) + logs.text([logs.ansor(1, steps=900)]))).records == 2
    records = logs.save(tmp_path, "metaschedule")
    (tmp_path / "database_workload.json").write_bytes(logs.text([logs.workload(16, 17 << 20), logs.workload(32)]))
    assert next(Log(records).batches())[0].subject.workload == f"{16:016x}"


@pytest.mark.skipif(not SAMPLES, reason="SAMPLE_LOGS names no folder of logs with an expected.json")
def test_public_logs_give_their_known_figures():
    for name, expected in json.loads(Path(SAMPLES, "expected.json").read_text()).items():
        if expected["format"] == "unknown":
            with pytest.raises(TunedeckError, match="console output"):
                summarize(Path(SAMPLES, name))
            continue
        found = summarize(Path(SAMPLES, name))
        counts = {"format": found.format, "records": found.records, "failed": found.failed, "tasks": len(found.tasks)}
        assert counts | {"best_ms": pytest.approx(sorted(t.best_ms for t in found.tasks), rel=1e-5)} == expected
        assert not found.skipped_lines
