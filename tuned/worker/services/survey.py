"""The tasks and contests of a whole job, from those of each of its shapes."""

import dataclasses
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ...wire.errors import headline
from ..engines.base import Engine
from ..values import Contest, Task


class Survey:
    """Shapes that have an equal task, or an equal contest, share it."""

    def __init__(self) -> None:
        self._tasks: dict[str, Task] = {}
        self._contests: dict[str, Contest] = {}

    def add(self, tasks: Iterable[Task], contests: Iterable[Contest], share: float) -> None:
        """Add those of a shape that gets this share of the requests."""
        for task in tasks:
            if (known := self._tasks.setdefault(task.workload, task)) is task:
                task.frequency = share
            else:
                known.frequency = _mean(known.frequency, known.weight, share, task.weight)
                known.weight += task.weight
                known.weights = known.weights | task.weights
        for contest in contests:
            if (same := self._contests.setdefault(contest.key, contest)) is contest:
                contest.frequency = share
            else:
                same.frequency = _mean(same.frequency, same.calls, share, contest.calls)
                same.calls += contest.calls
                same.replaces = same.replaces + contest.replaces
                same.leaves = same.leaves + contest.leaves
                same.weights = same.weights | contest.weights
                same.pieces = [own + more for own, more in zip(same.pieces, contest.pieces, strict=True)]

    def add_rivals(self, engine: Engine, notes: list[str]) -> None:
        """Add a contest for each layer that the engine has kernels of its own for, and the tasks of those kernels."""
        for layer in list(self._tasks.values()):
            try:
                rival = engine.rival(layer)
            except Exception as error:  # TVM has no narrower kind, and our kernel does not need the engine's
                notes.append(f"{layer.label}: {engine.setup.engine} cannot compete for it: {headline(error)}")
                continue
            if not rival:
                continue
            tasks = [dataclasses.replace(task, weight=task.weight * layer.weight) for task in rival.tasks]
            pieces = dict(rival.pieces)
            piece_calls = Counter(key for key, _ in rival.pieces)
            contest = Contest(
                key=layer.workload,
                name=layer.label,
                library=engine.setup.engine,
                mode="compete",
                calls=layer.weight,
                replaces=Counter({layer.workload: layer.weight}),
                leaves=Counter({task.workload: task.weight for task in tasks}),
                pieces=[[(pieces[key], calls * layer.weight) for key, calls in piece_calls.items()], []],
                weights=layer.weights,
                layer=layer.workload,
            )
            self.add(tasks, [contest], layer.frequency)

    def tasks(self) -> list[Task]:
        """Each has a name of its own. An alternative stands for all calls of its usual task, in whichever shape."""
        found: dict[str, Task] = {}
        for task in self._tasks.values():
            usual = self._tasks[task.alternative_to or task.workload]
            name = task.name
            copy = 1
            while name in found:
                copy += 1
                name = f"{task.name}_{copy}"
            calls: dict[str, Any] = {"weight": usual.weight, "frequency": usual.frequency, "weights": usual.weights}
            found[name] = dataclasses.replace(task, name=name, **calls)
        return list(found.values())

    def contests(self) -> list[Contest]:
        return list(self._contests.values())


def _mean(frequency: float, calls: int, other_frequency: float, other_calls: int) -> float:
    return (frequency * calls + other_frequency * other_calls) / (calls + other_calls)
