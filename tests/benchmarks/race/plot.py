"""The race as a picture: a panel for each model and engine."""

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter

SIDES = {"stock": ("stock TVM", "tab:gray"), "ours": ("Tunedeck", "tab:blue")}


def draw(results, path):
    """`results` has a list of runs' curves for each (model, engine)."""
    models, engines = (list(dict.fromkeys(key[part] for key in results)) for part in (0, 1))
    figure = Figure((3.4 * len(engines), 2.5 * len(models)), layout="constrained")
    panels = figure.subplots(len(models), len(engines), squeeze=False)
    for (model, engine), runs in results.items():
        panel = panels[models.index(model)][engines.index(engine)]
        for number, curves in enumerate(runs):
            for side, (name, colour) in SIDES.items():
                style = {"color": colour, "marker": ".", "where": "post", "label": None if number else name}
                panel.step(*zip(*curves[side], strict=True), **style)
        panel.set(title=f"{model}, {engine}", yscale="log", xlim=(0, None))
        panel.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter=ScalarFormatter())
        panel.yaxis.set_minor_formatter(NullFormatter())
    for panel in panels.flat:
        panel.set_visible(bool(panel.lines))
    panels[0][0].legend()
    figure.supxlabel("seconds from the start of the command")
    figure.supylabel("the model's latency, ms")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
