"""A job as its processes see it: the engine, and the files in its folder."""

import json
import pickle
from pathlib import Path
from typing import Any

from .engines import load_engine
from .engines.base import Engine, PreparedModel, Setup, Task
from .errors import Refusal
from .linking import Linker
from .places import Placed
from .remote import Remote
from .sessions import Address
from .tvm_import import import_tvm


class Job:
    """The pickles hold only TVM's objects and plain values, so they outlive any change to our classes."""

    def __init__(
        self,
        folder: str,
        scratch: str,
        engine: str,
        tvm_version: str,
        setup: dict[str, Any],
        link: dict[str, Any] | None = None,
        device: dict[str, Any] | None = None,
    ) -> None:
        self.folder, self.scratch = Path(folder), Path(scratch)
        self.linker, self._address = Linker(**link or {}), Address(**device) if device else None
        found = import_tvm().__version__
        if found != tvm_version:
            raise Refusal(
                f"The job was submitted under TVM {tvm_version}, but its runtime now has {found}, and records "
                "do not carry over between versions. Restore that version, or submit the model again."
            )
        self.engine: Engine = load_engine(engine)(Setup(**setup))
        described = json.loads((self.folder / "model.json").read_text())
        self.model = PreparedModel(self.folder, described["inputs"], described["weight_bytes"])

    def remote(self, service: Placed, keep: bool = False) -> Remote | None:
        """The way to call `service` on the job's device, unless that is this machine."""
        return Remote(service, self._address, self.scratch, self.folder / "losses", keep) if self._address else None

    def lower(self) -> dict[str, Any]:
        """Import the model, apply the recipe, and keep the result and its tasks."""
        notes: list[str] = []
        lowered = self.engine.lower(self.model, notes)
        tasks = self.engine.extract(lowered, notes)
        names: set[str] = set()
        for task in tasks:
            stem, copy = task.name, 1
            while task.name in names:
                copy += 1
                task.name = f"{stem}_{copy}"
            names.add(task.name)
        self._save("lowered.pickle", lowered)
        self._save("tasks.pickle", [vars(task) for task in tasks])
        described = [{key: value for key, value in vars(task).items() if key != "handle"} for task in tasks]
        return {"tasks": described, "notes": notes}

    def tasks(self) -> list[Task]:
        return [Task(**fields) for fields in self._load("tasks.pickle")]

    def lowered(self) -> tuple[Any, list[Task]]:
        """The lowered model and its tasks. A build may come before the job has got that far."""
        if (self.folder / "tasks.pickle").exists():
            return self._load("lowered.pickle"), self.tasks()
        return self.engine.lower(self.model, []), []

    def _load(self, name: str) -> Any:
        with (self.folder / name).open("rb") as file:
            return pickle.load(file)

    def _save(self, name: str, value: object) -> None:
        with (self.scratch / name).open("wb") as file:
            pickle.dump(value, file)
        (self.scratch / name).replace(self.folder / name)
