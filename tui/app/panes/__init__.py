"""The parts of the screen. Each says what its lines are; `base.Pane` sends the terminal those that changed."""

from ...model.view_state import ViewState
from .base import Pane
from .builds import BuildDetails, Builds
from .curve import Curve, Rivals
from .devices import Devices
from .findings import Findings
from .jobs import Jobs
from .log import Log, LogEntry
from .run import Run
from .summary import Summary
from .task import Failures, Source, Trials
from .tasks import Tasks
from .versions import Versions


def make_panes(view_state: ViewState) -> dict[str, Pane]:
    """By the names that `views` uses, in the order in which Tab visits them."""
    log, builds, by_trials = Log(view_state), Builds(view_state), Curve(view_state)
    by_trials.by_time = False
    return {
        "jobs": Jobs(view_state),
        "summary": Summary(view_state),
        "tasks": Tasks(view_state),
        "curve": Curve(view_state),
        "by_trials": by_trials,
        "rivals": Rivals(view_state),
        "trials": Trials(view_state),
        "failures": Failures(view_state),
        "source": Source(view_state),
        "log": log,
        "entry": LogEntry(view_state, log),
        "builds": builds,
        "build": BuildDetails(view_state, builds),
        "findings": Findings(view_state),
        "devices": Devices(view_state),
        "run": Run(view_state),
        "versions": Versions(view_state),
    }
