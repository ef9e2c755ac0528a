"""Commands for several jobs at once, the headline figure, the report and the metrics."""

import re
from html.parser import HTMLParser

import pytest
from prometheus_client.parser import text_string_to_metric_families

from protocol import load_job
from tests.support import scene, states
from tests.support.daemons import add_paused_jobs
from tests.support.deck import until
from tests.support.ledgers import opened
from tui import text


def ids(answer):
    return [job["id"] for job in answer["jobs"]]


def test_commands_take_several_jobs_a_group_or_a_tag(deck):
    add_paused_jobs(deck.home, "a", "b", "c=d", group="g")
    add_paused_jobs(deck.home, "alone")
    assert ids(deck.json("set", "c=d", "alone", "tags=x,y", "note=2024")) == [3, 4]
    assert (deck.client.job(4).tags, deck.client.job(4).note) == (["x", "y"], "2024")
    assert ids(deck.json("priority", "a", "b", 9)) == [1, 2]
    assert "no job 'typo'" in deck.refusal("cancel", "a", "typo")
    assert ids(deck.json("cancel", "a")) == [1]
    assert ids(deck.json("pause", "--group", "g")) == [2, 3]
    assert ids(deck.json("priority", "a", "b", 2, status=1)) == [2]
    assert [job.priority for job in deck.client.jobs()] == [9, 2, 5, 5]

    assert ids(deck.json("status", "--group", "g", "--state", "paused")) == [2, 3]
    assert ids(deck.json("status", "--tag", "x", "--tag", "y")) == [3, 4]
    assert ids(deck.json("status", "--state", "cancelled", "--state", "done")) == [1]
    assert ids(deck.json("status", 4, 1)) == [4, 1]
    assert "No job is in the group 'h'" in deck.refusal("cancel", "--group", "h")
    assert "Name one or more jobs" in deck.refusal("wait", status=2)
    assert ids(deck.json("wait", "--group", "g", "--timeout", 0, status=3)) == [1, 2, 3]
    deck.cli("cancel", "--group", "g")
    assert deck.json("remove", "--group", "g") == {"ids": [1, 2, 3]}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"stage": "done", "built_ms": 2.0, "estimate_ms": 0.5}, "2.0x slower"),
        ({"stage": "done", "built_ms": 0.94}, "6% faster"),
        ({"stage": "done", "built_ms": 1.01}, "on par"),
        ({"estimate_ms": 0.5}, "~2.0x faster"),
        ({"built_ms": 40.0, "estimate_ms": 0.5}, "40x slower"),
        ({"built_ms": 0.01, "device": "H100"}, "-"),
        ({"built_ms": 0.01, "device": "H100", "framework_gpu": "GPU-1"}, "100x faster"),
    ],
)
def test_the_headline_is_against_the_framework_on_the_same_device(fields, words):
    assert text.headline(states.shown(framework_ms=1.0, untuned_ms=300.0, **fields)) == words


def test_status_leads_with_the_headline_and_keeps_the_sign_for_what_can_be_done(deck):
    scene.make(deck.home)
    assert re.search(r"paused ! .* 1.3x slower .*\n.*paused ! ", deck.cli("status").stdout)
    deck.cli("cancel", 1, 2)
    assert "!" not in deck.cli("status").stdout
    shown = deck.cli("status", 1).stdout
    assert "Result:    1.3x slower than torch (built 12 ms, against 9 ms)" in shown
    assert "gains 1.7x over untuned" in shown


def test_the_log_is_searched_by_words_and_by_patterns_that_cannot_hang(deck):
    (job,) = add_paused_jobs(deck.home, "a")
    with opened(deck.home.store, log_lines=10**6) as ledger, ledger.transaction():
        for line in (
            *["a" * 3999 + "!"] * 300,
            *map("entry {}".format, range(5000)),
            "conv: New best 3 ms",
            "best (conv)",
        ):
            ledger.store.logs.add(job, "info", None, line, 10**6)

    def found(search):
        return [line["text"] for line in deck.json("logs", job, "--search", search)["lines"]]

    assert found("BEST conv") == ["conv: New best 3 ms", "best (conv)"]
    assert found('conv "new best"') == found(r"re:new.* \d+ ms$") == ["conv: New best 3 ms"]
    assert found("(conv") == ["best (conv)"]
    assert found("re:^(a+)+$") == []
    assert found(r"re:^entry \d*00$") == [f"entry {number}" for number in range(100, 5000, 100)]
    assert "not a regular expression" in deck.refusal("logs", job, "--search", "re:(conv")
    assert "too large" in deck.refusal("logs", job, "--search", "re:.{900}")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src") or name.startswith("on")]

    def handle_data(self, data):
        self.texts.append(data)


def test_a_report_needs_no_network_and_keeps_names_as_text(deck, tmp_path):
    scene.make(deck.home)
    name = '<script>alert(1)</script>" onload="x'
    deck.client.set(
        1,
        name=name,
        note="<img src=x> /layer/0/Add of /models/m.onnx",
        tags="<b>",
        group=name,
        notify=["curl", "token"],
    )
    deck.client.set(2, group=name)
    deck.cli("report", "--group", name, "-o", path := tmp_path / "r.html")
    page = Page(path.read_text())
    assert {"script", "img", "b", "link"}.isdisjoint(page.tags)
    assert page.links == ["#job-1", "#job-2"]
    assert (page.tags.count("path"), page.tags.count("circle")) == (2, 1)
    words = "".join(page.texts)
    for each in (name, "<img src=x> /layer/0/Add of m.onnx", "1.3x slower", "fused_layout_transform", "noisy_timings"):
        assert each in words
    assert "token" not in words
    assert "m.onnx" in words and "/models" not in words
    assert "conv2d 64→128 3x3/2 @28x28 +add+relu: TVM, tuned, 6 ms in 3 calls" in words
    (tmp_path / "job.toml").write_text(next(each for each in page.texts if "[budget]" in each))
    assert load_job(tmp_path / "job.toml").budget.trials == 400
    assert "exists" in deck.refusal("report", 3, "-o", path)
    deck.cli("report", 3, "-o", path, "--force")
    assert "\x1b" not in path.read_text()


def samples(exposition):
    return [sample for family in text_string_to_metric_families(exposition) for sample in family.samples]


def test_metrics_are_printed_and_kept_in_a_file(deck, tmp_path):
    scene.make(deck.home)
    deck.configure(metrics_file=str(file := tmp_path / "tunedeck.prom"), metrics_seconds=1)
    deck.client.set(1, name='a "b" \\ c')

    def value(exposition, metric, **labels):
        (found,) = [s.value for s in samples(exposition) if s.name == metric and labels.items() <= s.labels.items()]
        return found

    printed = deck.cli("metrics").stdout
    assert value(printed, "tunedeck_job_trials_total", name='a "b" \\ c') == 120
    assert value(printed, "tunedeck_job_latency_seconds", job_id="1", kind="built") == 0.012
    assert value(printed, "tunedeck_jobs", state="paused") == 2
    assert value(printed, "tunedeck_cores") == len(deck.client.devices()[0].cores)
    deck.client.cancel(2)
    until(lambda: file.exists() and value(file.read_text(), "tunedeck_jobs", state="cancelled") == 1)
    assert file.stat().st_mode & 0o777 == 0o600
    assert "Only you can read" in deck.home.log.read_text()
    tmp_path.chmod(0o2750)
    until(lambda: file.stat().st_mode & 0o777 == 0o640, 20)
    deck.cli("daemon", "stop")
    assert not file.exists()
