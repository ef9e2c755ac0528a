"""The mixtures of precisions that a build has tried: latency against error, and a row for each."""

from collections.abc import Sequence

from rich.text import Text

from ... import text
from ...model.tradeoff import Tradeoff
from ...widgets import theme
from ...widgets.plot import Axis, Plot

HEIGHT, MOST_WIDTH = 10, 100


def mixture_lines(tradeoff: Tradeoff, job: int, width: int) -> list[Text]:
    axis = Axis(1, tradeoff.decades, tradeoff.label)
    plot = Plot(min(width, MOST_WIDTH), HEIGHT, axis, min(tradeoff.latencies), max(tradeoff.latencies))
    plot.upright(tradeoff.place(tradeoff.accuracy.limit), theme.WARNING)
    points = [(tradeoff.place(each.figure), each.latency_ms) for each in tradeoff.mixtures.values()]
    plot.steps(points, axis.end, theme.FAINT)
    headings = text.mixture_headings(tradeoff.accuracy)

    def row(letter: str, cells: Sequence[str], style: str) -> Text:
        return Text(f"{letter} {cells[0]:>8} {cells[1]:>{max(9, len(headings[1]))}} {cells[2]:>9} {cells[3]}", style)

    rows = [row(" ", headings, "bold")]
    for point, (letter, mixture) in zip(points, tradeoff.mixtures.items(), strict=True):
        plot.label(*point, letter, f"bold {theme.GOOD}" if mixture.is_built else "bold")
        rows.append(row(letter, text.mixture(mixture), theme.GOOD if mixture.is_built else ""))
    title = Text.assemble((f"Latency against {tradeoff.error}", "bold"), ("  │ the limit", theme.WARNING))
    return [title, *plot.lines(), *rows, Text(text.another_mixture(job, tradeoff.accuracy), theme.FAINT)]
