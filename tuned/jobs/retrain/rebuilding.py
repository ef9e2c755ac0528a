"""Answering `build --weights`: the model is taken in and lowered as a submitted one is, in a scratch folder.

Nothing that was lowered or compiled from the job's own model is read, so none of its weights can reach the build.
"""

import contextlib
import dataclasses
import tempfile
import time
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from protocol import jobfile, units
from protocol.errors import TunedeckError
from protocol.messages import BuildWithWeights
from protocol.state import Build, Finding, Task
from protocol.version import REVISION

from ...processes.child import CallFailed
from ...processes.forks import Forks
from ...processes.interpreter import Interpreter, started
from ...processes.launcher import Launcher
from ...processes.worker import Worker
from ...resources.claims import Account
from ...resources.disk import Disk
from ...resources.in_flight import InFlight, begin
from ...rules import build_findings, delivery, diagnosis, lifecycle, retraining, timeouts
from ...rules.delivery import Variant
from ...rules.job import JobRecord
from ...store.plan import Plan
from ...wire import ways
from ...wire.errors import Refusal
from ...wire.intake import CompareGraphs
from ...wire.runtime import Fork, LoadTasks
from ...wire.tuning import Adopt
from ..build import bisect, builder, delivering, kept, timing, variants
from ..build.selection import Selection
from ..latency import MOST_SAMPLES, ROUGH_SAMPLES
from ..submit import again, loading
from ..tune import way_in


async def build(
    launcher: Launcher, in_flight: InFlight, disk: Disk, command: BuildWithWeights, keep_builds: int
) -> Build:
    ledger = launcher.ledger
    job = ledger.find(command.job)
    lifecycle.require_own(job, "build")
    plan = ledger.store.plan(job.id)
    if plan.model.get("is_kernel"):
        raise TunedeckError(f"{job.name} is a single kernel, which has no weights.")
    if job.precision == "auto":
        raise TunedeckError(
            f"The precisions of {job.name} were chosen for its own weights. "
            f"`tunedeck clone {job.id} path=MODEL` chooses them for others, and starts from its records."
        )
    if disk.is_full():
        raise TunedeckError(f"The disk that holds {disk.folder} is full. Free some space and build again.")
    with (
        tempfile.TemporaryDirectory(dir=launcher.home.scratch) as scratch,
        in_flight.account("build", job.id) as account,
        started(launcher.launch_for(job, plan)) as process,
    ):
        try:
            rebuild = _Rebuild(launcher, disk, account, job, plan, command, Path(scratch, "job"), process)
            made = await rebuild.run()
        except (CallFailed, Refusal, variants.Faulty) as error:
            raise TunedeckError(f"Cannot build {job.name} with {command.model}: {error}") from error
        except (KeyError, IndexError, FileNotFoundError):
            ledger.find(job.id)  # which says so, if it was removed meanwhile
            raise
    with ledger.transaction():
        result = f"{units.latency(made.latency_ms)}, verified" if made.verified else "NOT VERIFIED"
        ledger.log(job.id, "info", f"Build {made.id}, with the weights of {made.weights}: {result}, in {made.path}")
        kept.prune(ledger, launcher.home, job.id, keep_builds)
    return made


@dataclasses.dataclass
class _Rebuild:
    launcher: Launcher
    disk: Disk
    account: Account
    job: JobRecord
    plan: Plan  # the job's
    command: BuildWithWeights
    folder: Path
    process: Interpreter  # that becomes its worker

    @property
    def _job_folder(self) -> Path:
        return self.launcher.home.job_folder(self.job.id)

    async def run(self) -> Build:
        launcher, job = self.launcher, self.job
        own = {"model.path": self.command.model, "model.trust_remote_code": self.command.trust_remote_code}
        spec = jobfile.changed(self.plan.spec, own)
        model = await self._taken_in(replace(self.plan, spec=spec))
        plan = replace(self.plan, spec=spec, model=model, way=self._way())
        async with (
            launcher.worker_in(self.process, job, plan, self.folder, self.account) as worker,
            variants.opened(launcher, self.disk, job.id, worker, folder=self.folder) as made,
        ):
            begin("importing it")
            lowered = await made.lower()
            tasks = way_in.tasks_of(lowered)
            if job.tasks and not (self._has_graphs() or self._is_outdated):
                self._require_same(retraining.kernel_difference(job, tasks))
            predecessors = retraining.predecessors(job, tasks)
            lenders = await self._lenders(worker, predecessors)
            retrained = retraining.as_job(job, tasks, way_in.contests_of(lowered), lenders)
            build, chosen = await self._built(made, retrained)
            numbers: dict[int | None, int] = {task.index: task.index for task in job.tasks}
            numbers |= {index: task.index for index, task in predecessors.items()}
            renamed = retraining.renamed(self.plan.model, model)
            build = replace(
                build,
                kernels=[replace(each, task=numbers.get(each.task)) for each in build.kernels],
                findings=[*build.findings, *([build_findings.other_names(renamed)] if renamed else [])],
            )
            begin("delivering it")
            build, folder = await delivering.packed(job, plan, build, chosen, made)
            with launcher.ledger.transaction():
                build = replace(build, id=launcher.ledger.store.add_build(launcher.ledger.find(job.id).id))
                build = replace(delivering.placed(launcher.home, plan, build, folder), finished_at=time.time())
                launcher.ledger.put_build(build)
        return build

    @property
    def _is_outdated(self) -> bool:
        """Its copy of the model was then exported and lowered in other ways, and only its tensors can be compared."""
        return self.plan.revision < REVISION

    def _has_graphs(self) -> bool:
        return all((folder / ways.AS_EXPORTED).exists() for folder in (self._job_folder, self.folder))

    def _require_same(self, difference: str | None) -> None:
        if difference:
            raise TunedeckError(
                f"{self.command.model} has another graph than {self.job.name}: {difference}. "
                "Submit it as a new job, which starts from the records that fit it.",
                "other_graph",
            )

    async def _taken_in(self, plan: Plan) -> dict[str, Any]:
        """Its description."""
        source = await loading.source_of(plan.spec, self.command.env)
        changes: dict[str, Any] = {
            "retrains": self._job_folder,
            "imports_torch": self._source_name() == ways.TORCH_PROGRAM,
        }
        early = self.process if self.job.target["kind"] == "llvm" else None  # CUDA's compiler is chosen first
        taking = again.taken_in(self.launcher, self.account, self.job, plan, source, self.folder, early, **changes)
        async with taking as (intake, model):
            begin("comparing its graph with the job's")
            self._require_same(retraining.tensor_difference(self.plan.model, model))
            if not self._is_outdated or self.plan.model["framework"] == "onnxruntime":
                order = CompareGraphs(self._job_folder, self.folder)
                self._require_same(await intake.call(order, timeouts.OPEN))
        return {key: value for key, value in model.items() if key not in ("blind_spot", "notes")}

    def _source_name(self) -> str | None:
        """Of the file that the job's own model was imported from."""
        sources = ways.sources(self._job_folder, ways.as_taken(self._job_folder, self.plan.way))
        return sources[0].name if sources else None

    def _way(self) -> ways.Way:
        """The job's, so that its records fit."""
        names = [path.name for path in ways.sources(self.folder, ways.Way())]
        name = self._source_name()
        passed_over = names.index(name) if name in names and not self._is_outdated else 0
        return dataclasses.replace(self.plan.way, passed_over=passed_over)

    async def _lenders(self, worker: Worker, predecessors: dict[int, Task]) -> dict[int, Task]:
        """The predecessors, each without its record unless that fits the new task."""
        lenders = dict(predecessors)
        if recorded := {index: task for index, task in predecessors.items() if task.best_record is not None}:
            await worker.load(LoadTasks())
        with contextlib.closing(Forks(worker, Fork("compiler"))) as compilers:
            for index, task in recorded.items():
                schedule = self.launcher.ledger.store.records.schedule(task.best_record or 0)
                try:
                    with self.account.claim("build") as claim:
                        await compilers.call(Adopt(index, schedule), claim, timeouts.STEP)
                except (CallFailed, Refusal):
                    lenders[index] = replace(task, best_record=None, record_ms=None, best_ms=task.untuned_ms)
        return lenders

    async def _built(self, made: variants.Variants, retrained: JobRecord) -> tuple[Build, Variant]:
        """Only the library that the job would deliver is made, unless that is not known yet or it is wrong."""
        ledger, force = self.launcher.ledger, self.command.tuned
        best = delivery.best(self.job, ledger.store.builds_of(self.job.id))
        verdict = "tuned" if force else retraining.verdict(self.job, None if self._is_outdated else best)
        begin("compiling and checking it")
        selection = await bisect.select(ledger, made, retraining.as_judged(retrained, best), force)
        tuned = await made.tuned(selection) if verdict != "untuned" and (selection.groups or selection.won) else None
        untuned = None
        noticed: list[Finding] = []
        if not tuned or tuned.fault or not verdict:
            untuned = await made.untuned()
            if tuned and tuned.fault and not untuned.fault:
                selection, tuned, noticed = await _without_culprits(made, selection, tuned)
        begin("timing it")
        await made.time([each for each in (untuned, tuned) if each], ROUGH_SAMPLES if verdict else MOST_SAMPLES)
        build = Build(id=0, job=self.job.id, weights=retraining.title(self.command.model), force_tuned=force)
        untuned = untuned or Variant(self.folder, build_error="it was not asked for")
        name, chosen, found = await builder.choose(made, build, tuned, untuned)
        if chosen.build_error:
            raise Refusal(chosen.build_error)
        if self.job.gpus and not chosen.fault:
            chosen = await timing.as_cuda_graph(ledger, build, made, chosen)
        size = (chosen.folder / self.plan.library).stat().st_size
        build = replace(build, delivered=name, findings=found + noticed, size_bytes=size)
        made_from = bisect.Tuned(selection, tuned, [], retrained)
        build = builder.measured(build, made_from, untuned, chosen)
        kernels = diagnosis.explained(selection.job, chosen.kernels, selection.tasks, chosen is not tuned)
        build = replace(build, kernels=kernels, framework_ms=self.job.framework_ms)
        return builder.with_shapes(build, self.job, chosen, None), chosen


async def _without_culprits(
    made: variants.Variants, selection: Selection, tuned: Variant
) -> tuple[Selection, Variant, list[Finding]]:
    """A record may round too much for these weights. It is left out here, and stays the job's."""
    rejected: list[tuple[Task, str]] = []
    while tuned.fault and len(rejected) < bisect.MAX_REJECTED:
        count, fault = await bisect.fewest_groups_that_fail(made, selection, tuned.fault)
        if not count:
            break
        groups = selection.groups
        rejected.append((selection.job.tasks[groups[count - 1][0]["task"]], fault))
        selection = dataclasses.replace(selection, groups=[*groups[: count - 1], *groups[count:]])
        made.discard(tuned)
        tuned = await made.tuned(selection)
    return selection, tuned, [build_findings.records_left_out(rejected)] if rejected else []
