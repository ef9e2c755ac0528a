"""Layers' records in Ansor's and AutoTVM's logs. Stock TVM skips them as comments, and `tvm_logs` reads them."""

import json
from pathlib import Path
from typing import Any

import tvm

from ...values import FAILED_SECONDS, Histories, Outcome, Task

MARK = "# tunedeck.design "


def append(path: Path, engine: str, target: Any, histories: Histories) -> None:
    with path.open("a") as file:
        file.writelines(_line(engine, target, task, outcome) for task, history in histories for outcome in history)


def _line(engine: str, target: Any, task: Task, outcome: Outcome) -> str:
    record = {
        "result": [[outcome.seconds or FAILED_SECONDS], 0 if outcome.seconds else outcome.error, 0, outcome.at],
        "layer": [engine, task.workload, str(target), task.label, task.shapes],
        "config": json.loads(outcome.candidate.schedule),
        "tvm_version": tvm.__version__,
    }
    return f"{MARK}{json.dumps(record)}\n"
