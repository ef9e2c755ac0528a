"""The folder in which a job file is submitted by being put there. What became of it is written beside it."""

import asyncio
import contextlib
import logging
import os
import sqlite3
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from pathlib import Path

import msgspec

from protocol.errors import TunedeckError
from protocol.hub_names import is_on_hub
from protocol.matrix import Batch, load_batch
from protocol.messages import CheckModel, Submit, SubmitGroup
from protocol.placing import placed
from protocol.spec import MODEL_SUFFIXES

from ..folder_watch import Hints
from ..jobs.submit import groups, identifying, model_files, submission
from ..rules.job import JobRecord
from ..store import StoreDamaged
from . import inbox_files
from .parts import Parts
from .requests import refusal

logger = logging.getLogger(__name__)
NOTES = ("submitted", "waiting", "rejected")


def _is_job_file(path: Path) -> bool:
    """rsync and editors keep their unfinished copies under names that start with a dot."""
    return path.suffix.lower() == ".toml" and not path.name.startswith(".") and path.is_file()


def _model_files(batch: Batch) -> list[Path]:
    return [model_files.model_file(spec.model.path)[0] for spec in batch.specs if not is_on_hub(spec.model.path)]


def _needed(batch: Batch) -> list[Path]:
    others = [Path(path) for spec in batch.specs for path in (spec.model.data, spec.model.traffic, *spec.logs) if path]
    return list(dict.fromkeys([*_model_files(batch), *others]))


def _companions(model: Path) -> list[Path]:
    """A folder's weights, ONNX's external weights under their usual names, and rsync's unfinished copy."""
    if (saved := model.parent if model.name == "saved_model.pb" else model).is_dir():
        return sorted([*saved.glob("saved_model.pb"), *saved.glob("variables/*"), *saved.glob("*.safetensors")])
    starts = (model.name, f"{model.stem}.data", f"{model.stem}.bin")
    with contextlib.suppress(OSError, ValueError):
        names = (name for name in os.listdir(model.parent) if name.lstrip(".").startswith(starts))
        return sorted(model.with_name(name) for name in names if ".toml" not in name.lower())
    return []


def _note(path: Path, kind: str) -> Path:
    return path.with_name(f"{path.name}.{kind}")


def _write_note(path: Path, kind: str, text: str) -> None:
    with placed(_note(path, kind), ("note",), force=True) as files:
        files["note"].write(f"{text}\n".encode(errors="replace"))
    for other in set(NOTES) - {kind}:
        _note(path, other).unlink(missing_ok=True)


class Inbox:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._folder, self._arrivals = parts, parts.launcher.home.inbox, parts.ledger.store.arrivals
        self._settling: dict[Path, inbox_files.Settling] = defaultdict(inbox_files.Settling)
        self._dealt_with: dict[Path, tuple[list[Path], inbox_files.Look]] = {}  # until one of these files changes
        self._loading: dict[Path, asyncio.Task[None]] = {}

    async def run(self) -> None:
        with contextlib.closing(Hints(self._folder)) as hints:
            try:
                while True:
                    try:
                        await self._scan()
                    except (OSError, sqlite3.OperationalError, StoreDamaged) as error:
                        logger.warning("Cannot go through the inbox: %s", error)
                    await hints.wait()
            finally:
                for task in self._loading.values():
                    task.cancel()
                await asyncio.gather(*self._loading.values(), return_exceptions=True)

    async def _scan(self) -> None:
        self._folder.mkdir(exist_ok=True)
        present = sorted(filter(_is_job_file, self._folder.iterdir()))
        for path in {*self._settling, *self._dealt_with} - set(present):
            self._settling.pop(path, None)
            self._dealt_with.pop(path, None)
        for path in (self._folder / name for name in self._arrivals.receipts()):
            if not path.exists() and not _note(path, "submitted").exists():
                self._arrivals.remove_receipt(path.name)
        for path in present:
            try:
                await self._consider(path)
            except OSError as error:
                logger.warning("Cannot deal with %r in the inbox: %s", path.name, error)

    async def _consider(self, path: Path) -> None:
        needed, then = self._dealt_with.get(path, ([], ()))
        if path in self._loading or then == self._look(path, needed):
            return
        try:
            batch: Batch | Exception = load_batch([path])
        except Exception as error:
            batch = error
        needed = _needed(batch) if isinstance(batch, Batch) else []
        if not self._settling[path].is_still(now := self._look(path, needed)):
            return
        if await asyncio.to_thread(inbox_files.is_being_written, [file for file, *_ in now]):
            return
        self._dealt_with[path] = needed, now
        task = self._loading[path] = asyncio.create_task(self._deal_with(path, batch))
        task.add_done_callback(lambda _: self._loading.pop(path))
        await self._parts.in_flight.done_or_asleep(task)  # a model.py that sleeps must not hold up the next file

    async def _deal_with(self, path: Path, batch: Batch | Exception) -> None:
        try:
            if isinstance(batch, Exception):
                raise batch
            kind, text = await self._submit(path, batch)
        except Exception as error:
            problem = refusal(None, error).error
            kind, text = "rejected", f"{problem and problem.message}\nIt is tried again when it or its model changes."
        try:
            _write_note(path, kind, text)
        except (OSError, TunedeckError) as error:  # such as a name that leaves no room for a note's
            logger.warning("Cannot write a note on %r in the inbox: %s", path.name, error)

    def _look(self, path: Path, needed: list[Path]) -> inbox_files.Look:
        models = [each for each in needed if each.suffix.lower() in MODEL_SUFFIXES] or needed[:1]
        return inbox_files.look([path, *needed, *(beside for model in models for beside in _companions(model))])

    async def _submit(self, path: Path, batch: Batch) -> tuple[str, str]:
        """A note's kind and its text. The same settings are not submitted again for the same model."""
        parts, said = self._parts, msgspec.json.encode(batch.specs if batch.is_group else batch.specs[0]).decode()
        earlier, number = self._arrivals.receipts().get(path.name, ("", 0))
        if earlier != said or await self._came_again_for_another_model(path, batch, number):
            if missing := next((file for file in _needed(batch) if not inbox_files.look([file])), None):
                return "waiting", f"{missing} does not exist. The job is submitted once it has arrived."
            models = _model_files(batch)
            before = self._look(path, models)
            async with (
                parts.in_flight.running("submit", batch.specs[0].model.path, "the inbox"),
                self._prepared(batch) as add,
            ):
                if self._look(path, models) != before:
                    raise TunedeckError("It or its model changed while it was being read.")
                with parts.ledger.transaction():
                    number, *_ = [parts.commands("the inbox").submitted(job).id for job in add()]
                    self._arrivals.add_receipt(path.name, said, number)
        if batch.is_group:
            return (
                "submitted",
                f"Submitted as jobs {number} to {number + len(batch.specs) - 1}. `tunedeck status` shows them.",
            )
        return "submitted", f"Submitted as job {number}. `tunedeck status {number}` shows it."

    async def _came_again_for_another_model(self, path: Path, batch: Batch, first_job: int) -> bool:
        """A model that changes by itself, as it does during training, makes no job."""
        parts = self._parts
        for number, spec in enumerate(batch.specs, first_job):
            job = parts.ledger.jobs.get(number)
            if job and path.stat().st_ctime > job.submitted_at and model_files.model_file(spec.model.path)[0].exists():
                async with parts.in_flight.running("check_model", spec.model.path, "the inbox"):
                    if await identifying.difference(parts.launcher, parts.in_flight, CheckModel(number, spec)):
                        return True
        return False

    @contextlib.asynccontextmanager
    async def _prepared(self, batch: Batch) -> AsyncIterator[Callable[[], list[JobRecord]]]:
        """Gives the function that makes the jobs."""
        means = self._parts.launcher, self._parts.in_flight, self._parts.disk
        if batch.is_group:
            async with groups.prepared(*means, SubmitGroup(batch.specs, batch.names, batch.group_name)) as group:
                yield group.add
        else:
            async with submission.prepared(*means, Submit(batch.specs[0])) as one:
                yield lambda: [one.add()]
