"""The parts of the TUI that need no screen."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from protocol import TunedeckError
from protocol.state import Accuracy, Build, Contest, Mixture, Race, Trial
from tests.support import states
from tui import text
from tui.app import steering
from tui.app.panes.mixtures import mixture_lines
from tui.app.panes.table import fitted
from tui.model.tradeoff import Tradeoff
from tui.model.trial_history import TrialHistory
from tui.widgets.plot import Axis, Plot, history

latencies = st.floats(1e-4, 1e6)


@pytest.mark.parametrize(
    ("metric", "figures"),
    [("cosine", (1, 0.9999, 0.99, 0.9)), ("perplexity", (1, 1.0001, 1.01, 1.1)), ("a.py:f", (7, 6.9999, 6.99, 6.9))],
)
def test_mixtures_are_plotted_by_their_errors_on_either_side_of_the_limit(metric, figures):
    *within, limit, beyond = figures
    mixtures = [Mixture(latency_ms=9 - 3 * at, figure=each, calls={}) for at, each in enumerate((*within, beyond))]
    accuracy = Accuracy(metric=metric, limit=limit, figure=within[1], samples=8)
    build = Build(id=1, job=1, state="done", accuracy=accuracy, mixtures=mixtures)
    rows = [line.plain[9:] for line in mixture_lines(Tradeoff.of(build), 1, 70)[1:9]]
    a, b, c, edge = (next((row.index(each), at) for at, row in enumerate(rows) if each in row) for each in "abc│")
    assert a[0] <= b[0] < edge[0] < c[0]
    assert a[1] < b[1] < c[1]


@given(st.lists(st.tuples(st.floats(0, 1e7), latencies), min_size=1), latencies, st.integers(12, 200), st.booleans())
def test_a_plot_keeps_to_its_rectangle(points, level, width, of_time):
    points.sort()
    values = [ms for _, ms in points]
    plot = Plot(width, 9, Axis.covering(points[-1][0], width, of_time), min(values), max(values))
    plot.level(level, "untuned")
    plot.steps(points, points[-1][0], "")
    plot.marks([*points[:1], (0, math.inf)], "x", "")
    lines = plot.lines()
    assert len(lines) == 9
    assert max(line.cell_len for line in lines) <= width


@pytest.mark.parametrize("level", [1, 5.2, 10])
def test_a_level_s_name_covers_no_curve(level):
    def drawn(*levels):
        plot = Plot(60, 12, Axis.covering(100, 60, False), 1, 10)
        for each in levels:
            plot.level(each, "torch")
        plot.steps([(0, 10), (1, level)], 100, "")
        lines = [line.plain for line in plot.lines()]
        return lines, [[(at, each) for at, each in enumerate(line) if "⠀" < each <= "⣿"] for line in lines]

    lines, dots = drawn(level)
    assert dots == drawn()[1]
    assert any("torch" in line for line in lines)


def test_a_history_ends_at_the_right_and_leaves_the_unknown_blank():
    assert history([0, 0, None, None, 0.5, 1], 8, 4) == " ▁ ▇"
    assert history([1], 2, 4) == "  ██"


@given(st.text("a\u6f22-"), st.integers(4, 20), st.booleans())
def test_a_cell_has_its_width_whatever_is_in_it(value, width, keep_end):
    assert cell_len(fitted(value, width, keep_end=keep_end)) == width


def test_an_unknown_or_tiny_figure_is_never_zero():
    assert [text.figure(value) for value in (None, 0.0004, 0.04, 123.4)] == ["-", "<0.01", "0.04", "123"]
    assert [text.latency(ms) for ms in (None, 0.0004, 0.276, 12_345)] == ["-", "0.4 us", "276 us", "12.3 s"]
    assert [text.percent(part) for part in (None, 0.001)] == ["-", "<1%"]


def test_advice_names_a_machine_as_it_was_typed():
    advice = text.for_machine("`tunedeck status` or `tunedeck machine list`", r"lab\gpu1")
    assert advice == r"`tunedeck --on lab\gpu1 status` or `tunedeck machine list`"


def test_how_well_the_cost_model_ranks():
    def ranking(score):
        trials = [
            Trial(id=n, task=0, hash="", at=0, latency_ms=n, verified=False, cause=None, error=None, score=score(n))
            for n in range(1, 11)
        ]
        return TrialHistory().extended(trials[:4]).extended(trials[4:]).ranking()

    scores = (lambda n: 1 / n, lambda n: n**3, lambda n: 1, lambda n: None)
    assert list(map(ranking, scores)) == [pytest.approx(1), pytest.approx(-1), 0, None]


@pytest.mark.parametrize(
    ("answer", "amounts"),
    [
        ("500", (500, None)),
        ("2 h", (None, 7200)),
        ("1h 30m", (None, 5400)),
        ("500 2h", (500, 7200)),
        ("5, 1m", (5, 60)),
    ],
)
def test_what_an_extension_may_be(answer, amounts):
    class Client:
        def extend(self, _, *given):
            self.given = given

    steering.extension([states.shown()], answer).carry_out(client := Client())
    assert client.given == amounts


@pytest.mark.parametrize("answer", ["", "0", "-5", "many", "1,000"])
def test_what_an_extension_may_not_be(answer):
    with pytest.raises(TunedeckError):
        steering.extension([states.shown()], answer)


def test_a_layers_contest_names_its_winner_and_the_lead():
    def contest(**fields):
        about = {"name": "conv", "library": "ansor", "mode": "compete", "backend": "cpu", "won_by": "cpu"}
        return Contest(index=0, layer=0, calls=1, tuned_ms=10.0, **about | fields)

    said = {
        "cpu; ansor not tried yet": contest(),
        "cpu; ansor has no time yet": contest(trials=4),
        "cpu; ansor failed": contest(error="it crashed"),
        "cpu, 2.5x faster than ansor": contest(library_ms=25.0, speed_up=2.5),
        "cpu, untuned": contest(library_ms=25.0, winner="untuned"),
        "cpu, on par with ansor": contest(library_ms=9.8, speed_up=0.98),
        "cpu; ansor 2.0x faster only alone": contest(library_ms=5.0, speed_up=0.5),
        "ansor, 2.0x faster than cpu": contest(library_ms=5.0, speed_up=2.0, winner="library", won_by="ansor"),
    }
    assert list(map(text.outcome, said.values())) == list(said)
    assert text.contests([*said.values()]) == [
        "Of 8 contested layers, cpu has 7, ansor has 1; ansor has been tried on 7."
    ]


def test_a_race_that_is_past_its_checkpoint_says_what_it_waits_for():
    def heading(trials, covered_seconds):
        return text.race([states.shown(race=Race(heat="h"), trials=trials, covered_seconds=covered_seconds)] * 2)

    assert heading(100, None) == heading(300, 1.0) == "next checkpoint at 25%"
    assert heading(300, None) == "next checkpoint once each task has had a round"
