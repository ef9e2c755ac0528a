"""The race as a picture: one for an engine, with a panel for each model."""

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter

SIDES = {"stock": ("stock TVM", "tab:gray"), "ours": ("Tunedeck", "tab:blue")}


def draw(engine, results, path):
    """`results` has a list of runs' curves for each model."""
    figure = Figure((3.2 * len(results), 2.8), layout="constrained")
    (panels,) = figure.subplots(1, len(results), squeeze=False)
    for panel, (model, runs) in zip(panels, results.items(), strict=True):
        for number, curves in enumerate(runs):
            for side, (name, colour) in SIDES.items():
                style = {"color": colour, "marker": ".", "where": "post", "label": None if number else name}
                panel.step(*zip(*curves[side], strict=True), **style)
        panel.set(title=f"{model}, {engine}", yscale="log", xlim=(0, None))
        panel.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter=ScalarFormatter())
        panel.yaxis.set_minor_formatter(NullFormatter())
    panels[0].legend()
    figure.supxlabel("seconds from the start of the command")
    figure.supylabel("the model's latency, ms")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
