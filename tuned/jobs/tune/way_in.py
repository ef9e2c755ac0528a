"""Importing a job's model, and trying the next way into TVM if the untuned model does not build or is wrong."""

import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace

from protocol import units
from protocol.errors import shortened
from protocol.state import Contest, Preparing, Task
from protocol.version import REVISION

from ...processes import runtimes
from ...processes.child import CallFailed
from ...processes.interpreter import started_under
from ...processes.launcher import Launcher
from ...resources.claims import Account
from ...rules import build_findings, task_filter, timeouts
from ...rules.delivery import Variant
from ...rules.findings import first_line
from ...rules.job import JobRecord
from ...store.ledger import Ledger
from ...store.plan import Plan
from ...wire import ways
from ...wire.building import Lowered
from ...wire.errors import Refusal
from ...wire.intake import CutPart, Part
from ..build.variants import SLOW_MS, Faulty, Variants

SEARCH_SECONDS = 60  # for the operator at fault
FIRST_PART, PART_GROWTH = 16, 4  # in nodes: short parts are cheap, and a fault in one layer is also in the first
LARGE_BYTES = 128 << 20  # of weights: each import of such a model takes minutes and gigabytes


def tasks_of(lowered: Lowered) -> list[Task]:
    return [msgspec.convert({"index": index, **task}, Task) for index, task in enumerate(lowered.tasks)]


def contests_of(lowered: Lowered) -> list[Contest]:
    return msgspec.convert(lowered.contests, list[Contest], str_keys=True)


def book(ledger: Ledger, job: int, lowered: Lowered, tasks: list[Task]) -> None:
    """Store a lowered model's tasks, after those that the job has. Call this within a transaction."""
    known = len(ledger.jobs[job].tasks)
    workloads = [task["workload"] for task in lowered.tasks[known:]]
    ledger.store.add_tasks(ledger.jobs[job], ledger.store.plan(job), workloads, known)
    for index, task in enumerate(lowered.tasks[known:], known):
        ledger.store.add_computation(job, index, task["computation"])
    for note in lowered.notes:
        ledger.log(job, "info", note)
    found = ledger.update(job, tasks=tasks, contests=contests_of(lowered), imports_while_paused=False)
    ledger.report(job, preparing=None)
    count = len(found.needed_tasks)
    others = len(found.current_tasks) - count
    more = f", and {others} with which {found.engine} may win a layer" if others else ""
    ledger.log(job, "info", f"Found {count} task{'' if count == 1 else 's'} to tune{more}")


def next_way(folder: Path, job: JobRecord, plan: Plan, failed: Variant) -> ways.Way | None:
    """The way to try after the plan's, which gave the job its tasks and has failed.

    The normal form was right in ONNX Runtime, and TVM's importers get the other sources wrong more often. So a large
    model that is wrong from its normal form is not imported from those.
    """
    may_keep_layout = job.engine != "autotvm" and plan.spec.recipe_name != "stock"
    has_convolutions = any("conv" in task.name for task in job.current_tasks)
    may_keep_layout &= has_convolutions if job.tasks else plan.model.get("has_convolutions", True)
    had_layers = any(task.constructed for task in job.current_tasks)
    may_narrow = job.precision in ("float16", "bfloat16")
    taken = ways.as_taken(folder, plan.way)
    way = ways.next_way(folder, taken, may_keep_layout, had_layers, may_narrow)
    was_normal = folder / ways.NORMAL_FORM in ways.sources(folder, taken)
    is_futile = failed.mismatch and was_normal and plan.model["weight_bytes"] > LARGE_BYTES
    return None if is_futile and way and way.passed_over > taken.passed_over else way


class WayIn:
    """A method that gives a false value has failed the job, or has set it to start again with a new worker."""

    def __init__(self, launcher: Launcher, job: int, made: Variants, account: Account) -> None:
        self._launcher, self._ledger, self._folder = launcher, launcher.ledger, launcher.home.job_folder(job)
        self._id, self._made, self._account = job, made, account

    def begin(self, step: str) -> None:
        self._ledger.report(self._id, preparing=Preparing(step=step, since=time.time()))

    async def lower(self) -> bool:
        ledger, job = self._ledger, self._id
        self.begin("importing the model")
        try:
            found = await self._made.lower()
        except Faulty as fault:
            await self._try_next(Variant(self._folder, build_error=str(fault)))
            return False
        except Refusal as refusal:  # it has tried every source that is left
            if ledger.jobs[job].bounds:
                self._fix_shapes(str(refusal))
                return False
            if (first := ledger.store.plan(job).first_fault) is None:
                raise
            await self._give_up(first)
            return False
        tasks = task_filter.applied(tasks_of(found), ledger.store.plan(job).spec.tasks)
        with ledger.transaction():
            book(ledger, job, found, tasks)
        return True

    async def checked(self) -> Variant | None:
        """The untuned model. A job that has records keeps its tasks, and so its way in, whatever comes of this."""
        if (expected_ms := self._ledger.jobs[self._id].estimate_ms or 0) >= SLOW_MS:
            text = f"Running the untuned model once, which takes about {units.latency(expected_ms)}"
            self._ledger.log(self._id, "info", text)
        self.begin("building and checking the untuned model")
        untuned, job = await self._made.untuned(), self._ledger.jobs[self._id]
        if not untuned.fault or job.trials or any(task.inherited for task in job.tasks):
            return untuned
        await self._try_next(untuned)
        return None

    async def _try_next(self, failed: Variant) -> None:
        ledger, job, plan = self._ledger, self._ledger.jobs[self._id], self._ledger.store.plan(self._id)
        first = plan.first_fault or failed.fault or ""
        if job.bounds:
            self._fix_shapes(f"with them, the untuned model {failed.fault}")
            return
        if failed.mismatch and not plan.first_fault:
            ledger.set_finding(job.id, "wrong_output", build_findings.wrong_output(failed.mismatch))
        if (way := next_way(self._folder, job, plan, failed)) is None:
            await self._give_up(first)
            return
        with ledger.transaction():
            tried = ways.title(self._folder, ways.as_taken(self._folder, plan.way))
            now = ways.title(self._folder, way)
            said = f"From {tried}, the untuned model {failed.fault}. Trying {now}"
            ledger.log(job.id, "warning", said)
            ledger.update(job.id, ways_left=[*job.ways_left, shortened(said)])
            self._start_again(way, first)

    def _fix_shapes(self, why: str) -> None:
        """Give up open sizes. The job counts as outdated, so a migration takes its model in again at fixed shapes."""
        store = self._ledger.store
        with self._ledger.transaction():
            self._start_again(ways.Way(), None)
            plan = store.plan(self._id)
            model = plan.model | {"why_fixed": first_line(why).rstrip(".")}
            store.set_plan(self._id, replace(plan, model=model, revision=REVISION - 1))

    async def _give_up(self, fault: str) -> None:
        self.begin("looking for the operator at fault")
        culprit = await self._first_faulty_operator()
        where = f"The first operator at fault is {culprit}. " if culprit else ""
        advice = "Cut the model at it, as `--output TENSOR` and `--start TENSOR` do for ONNX. " if culprit else ""
        with self._ledger.transaction():
            self._start_again(ways.Way(), None)
            self._ledger.fail(self._id, f"{where}{advice}No trial was spent: the untuned model {fault}", "import")

    def _start_again(self, way: ways.Way, first_fault: str | None) -> None:
        """The files go first: a worker makes them again if they are missing."""
        ways.forget(self._folder)
        store = self._ledger.store
        store.set_plan(self._id, replace(store.plan(self._id), way=way, first_fault=first_fault))
        self._ledger.drop_tasks(self._id)

    async def _first_faulty_operator(self) -> str | None:
        """Ever longer starts of the model are compared with ONNX Runtime, and the first wrong one is bisected."""
        source = next((path for path in ways.sources(self._folder, ways.Way()) if path.suffix == ".onnx"), None)
        deadline = self._account.seconds + SEARCH_SECONDS
        right = 0
        faulty = None
        with contextlib.suppress(CallFailed, Refusal):  # the job fails all the same
            while source and self._account.seconds < deadline and not (faulty and faulty.nodes - right == 1):
                nodes = (right + faulty.nodes) // 2 if faulty else max(FIRST_PART, PART_GROWTH * right)
                part, is_faulty = await self._tried_part(source, nodes)
                if is_faulty:
                    faulty = part
                elif part.nodes < nodes:  # the whole model is right as a part
                    break
                else:
                    right = nodes
        if faulty and faulty.nodes - right > 1:
            return f"{faulty.last} or one of the {faulty.nodes - right - 1} before it"
        return faulty.last if faulty else None

    async def _tried_part(self, source: Path, nodes: int) -> tuple[Part, bool]:
        launch = self._launcher.launch("intake", sys.executable, runtimes.without_python_settings(os.environ))
        names = [each["name"] for each in self._ledger.store.plan(self._id).model["inputs"]]
        with tempfile.TemporaryDirectory(dir=self._made.scratch) as folder:
            with self._account.claim("build") as claim, started_under(launch, claim) as intake:
                part = await intake.call(CutPart(str(source), nodes, folder, names), timeouts.OPEN)
            return part, await self._made.part_is_faulty(Path(folder))
