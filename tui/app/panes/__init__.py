"""The parts of the screen. Each says what its lines are; `base.Pane` sends the terminal those that changed."""

from ...model.view_state import Board
from .base import Pane
from .builds import BuildDetails, Builds
from .curve import Curve, Rivals
from .devices import Devices
from .findings import Findings
from .jobs import Jobs
from .log import Log, LogEntry
from .summary import Summary
from .task import Failures, Source, Trials
from .tasks import Tasks


def make_panes(board: Board) -> dict[str, Pane]:
    """By the names that `views` uses, in the order in which Tab visits them."""
    log, builds, by_trials = Log(board), Builds(board), Curve(board)
    by_trials.by_time = False
    return {
        "jobs": Jobs(board),
        "summary": Summary(board),
        "tasks": Tasks(board),
        "curve": Curve(board),
        "by_trials": by_trials,
        "rivals": Rivals(board),
        "trials": Trials(board),
        "failures": Failures(board),
        "source": Source(board),
        "log": log,
        "entry": LogEntry(board, log),
        "builds": builds,
        "build": BuildDetails(board, builds),
        "findings": Findings(board),
        "devices": Devices(board),
    }
