"""Everything that a key can do. This one table drives the keys, the footer, the help and the palette."""

from dataclasses import dataclass

from .views import TABS

TABLES = ("jobs", "tasks", "builds", "run")
CURVES = ("curve", "rivals")


@dataclass(frozen=True)
class Action:
    keys: str  # as Textual names them
    shown: str
    call: str
    about: str
    hint: str = ""  # its word in the footer, if it is there
    panes: tuple[str, ...] = ()  # the footer has it only while one of these has the focus
    changes: bool = False  # --read-only takes it away


_STEERED = ("jobs", "tasks", "trials", "failures", "source")

ACTIONS = [
    Action("question_mark", "?", "help", "Show the keys", "help"),
    Action("q", "q", "detach", "Detach; the jobs go on (Ctrl-C too)", "detach"),
    Action(
        "p", "p", "steer('pause')", "Pause the job, the marked jobs, the group, or the task", "pause", _STEERED, True
    ),
    Action("r", "r", "steer('resume')", "Resume the same", "resume", _STEERED, True),
    Action("plus,equals_sign", "+", "steer('raise_priority')", "Raise its priority", "/- priority", _STEERED, True),
    Action("minus", "-", "steer('lower_priority')", "Lower its priority", changes=True),
    Action(
        "b", "b", "steer('build')", "Build from the best records so far", "build", ("jobs", "builds", *CURVES), True
    ),
    Action("B", "B", "steer('build_tuned')", "Build with the records even if untuned is faster", changes=True),
    Action("e", "e", "steer('extend')", "Extend the budget", "extend", ("jobs", *CURVES), True),
    Action("n", "n", "submit", "Submit a new job", "new", ("jobs",), True),
    Action("x", "x", "steer('cancel')", "Cancel the job, after asking", "cancel", ("jobs",), True),
    Action("D,delete", "D", "steer('remove')", "Remove a job that has ended, after asking", "remove", ("jobs",), True),
    Action("o", "o", "steer('set')", "Change its settings, as `tunedeck set` does", changes=True),
    Action("R", "R", "steer('retry')", "Retry a job that has failed or was cancelled", changes=True),
    Action("C", "C", "steer('clone')", "Clone the job, with changes", changes=True),
    Action("d", "d", "drain", "Drain a GPU, or give it back", "drain", ("devices",), True),
    Action("T", "T", "compare", "Compare the marked jobs' builds, timed in turns", "compare", ("rivals",), True),
    Action("w", "w", "fetch", "Write the build to a folder on this machine", "write to a folder", ("builds", "build")),
    Action("L", "L", "log_in", "Log in to a machine that asks for a password or about its key"),
    Action("f", "f", "fold(False)", "Fold or unfold the group or the machine"),
    Action("F", "F", "fold(True)", "Fold all groups, then all machines, then none"),
    Action(
        "enter",
        "Enter",
        "open",
        "Open the job, group, task or build, or show a log line in place",
        "open",
        ("jobs", "tasks", "builds", "run", "versions"),
    ),
    Action(
        "escape", "Esc", "back", "Clear the filter or the marks, or go back", "back", ("trials", "failures", "source")
    ),
    Action(
        "space",
        "Space",
        "mark",
        "Mark a job to act on several, or a build to show under another",
        "mark",
        ("jobs", "builds", "versions"),
    ),
    Action(
        "c", "c", "view('overlay')", "Overlay the marked jobs' curves, or the group's", "overlay", ("jobs", "curve")
    ),
    Action(
        "slash",
        "/",
        "filter",
        "Filter the table, or search the log for words or re:PATTERN",
        "filter",
        (*TABLES, "log"),
    ),
    Action("s", "s", "sort(False)", "Sort by the next column (or click a heading)", "sort", TABLES),
    Action("S", "S", "sort(True)", "Reverse the order"),
    Action("v", "v", "log_level", "Log: all lines, warnings and errors, or errors", "level", ("log",)),
    Action("t", "t", "log_task", "Log: only the selected task's lines", "task", ("log",)),
    Action("a", "a", "axis", "Curve: over tuning time or over trials", "axis", CURVES),
    Action(
        "y",
        "y",
        "copy",
        "Copy the error, path or text (OSC 52)",
        "copy",
        ("log", "entry", "builds", "build", "findings", "failures", "source"),
    ),
    Action(
        "z",
        "z",
        "zoom",
        "Give the pane the whole screen, or undo that",
        "zoom",
        ("trials", "failures", "source", "entry", "build"),
    ),
    Action(
        "right_square_bracket",
        "]",
        "step(1)",
        "Select the next job; in a task, the next task",
        "next job",
        ("tasks", "log", "builds", "run", *CURVES),
    ),
    Action("left_square_bracket", "[", "step(-1)", "Select the one before"),
    Action("tab", "Tab", "pane(1)", "Go to the next pane"),
    Action("shift+tab", "S-Tab", "pane(-1)", "Go to the pane before"),
    Action("right,l", "l Right", "tab(1)", "Go to the next view"),
    Action("left,h", "h Left", "tab(-1)", "Go to the view before"),
    *(Action(str(number), str(number), f"view('{tab}')", f"Show the {tab}") for number, tab in enumerate(TABS, 1)),
    Action("colon,ctrl+p", ":", "palette", "Find a command or a job by name (Ctrl-P too)", "commands"),
]

MOVING = [
    ("j k", "Move down and up; also the arrows, the wheel and a click"),
    ("^F ^B", "A page down and up; also PgDn and PgUp"),
    ("g G", "The start and the end; in the log, G follows again"),
]

LEGEND = [
    ("VS", "The job's build against its own framework. It has a ~ while it is estimated."),
    ("EST", "Estimated from the tasks' times."),
    ("BUILT", "Measured on the fastest verified build."),
    ("USE", "The job's share of the device in the last two minutes; DUE is what its priority asks."),
    ("!", "There is something to do: see view 6."),
    ("WT SHR", "A task's calls in one run of the model, and its share of the estimate."),
    ("BAD", "A task's failed trials. GAIN is the time since its best last fell by 1%."),
    ("-", "Not known yet."),
]


def available(read_only: bool) -> list[Action]:
    return [action for action in ACTIONS if not (read_only and action.changes)]
