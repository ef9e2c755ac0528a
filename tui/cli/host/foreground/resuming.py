"""A run's job: a new one, or the one in its folder if that is the same job and can go on here."""

import os
from pathlib import Path
from typing import Any

import msgspec

from protocol import Client, JobSpec, TunedeckError
from protocol.hub_names import is_on_hub
from protocol.jobfile import named_paths, with_paths
from protocol.machines.companions import files_for
from protocol.machines.far_files import sha256
from protocol.spec import ModelSpec
from protocol.state import Job, JobState
from tuned import durable
from tuned.jobs.submit.job_settings import why_fixed
from tuned.resources import machine
from tuned.rules import progress
from tuned.rules.placement import is_native
from tuned.tvm_logs.reading import Log

from .... import text
from ...output import note
from ...progress import ticking, transferring

ADVICE = "Give another folder for another job."


class Begun(msgspec.Struct):
    """What a folder keeps of the command that began it, and of the machine."""

    spec: JobSpec
    digests: list[str | None]  # of the files that the spec names
    cpu: str
    instruction_sets: list[str]
    companions: list[dict[str, str] | None] = []  # the digests of what each comes with, by name, but for the model


class Records(msgspec.Struct):
    """As `--records` and `--retune` give them."""

    folder: Path
    retune: bool


def job_for(client: Client, spec: JobSpec, records: Records | None) -> Job:
    digests = [sha256(Path(path)) if os.path.isfile(path) else None for path in named_paths(spec)]
    companions = [_companions(path, spec, client.home.path.parent) for path in named_paths(spec)]
    now = Begun(spec, digests, machine.cpu_model(), machine.instruction_sets(), companions)
    if not (jobs := client.jobs()):
        _keep(client, now)
        with transferring(client, False, f"Taking in {spec.model.path}"):
            job = client.submit(msgspec.structs.replace(spec, paused=bool(records)))
        if records:
            client.use_records(job.id, records.folder, retune=records.retune)
            client.resume(job.id)
            job = client.job(job.id)
        note(f"Tuning with {text.setting(job)}. {job.framework} runs the model in {text.latency(job.framework_ms)}.")
        return job
    job, then = jobs[0], msgspec.json.decode(client.home.run_note.read_bytes(), type=Begun)
    _require_like_machine(job, then, now)
    _adopt_changes(client, job, then, now)
    _keep(client, msgspec.structs.replace(then, spec=spec))
    if records:
        client.use_records(job.id, records.folder, retune=records.retune)
        if records.retune:
            reopen(client, client.job(job.id))
    if job.stage in (JobState.FAILED, JobState.CANCELLED):
        client.retry(job.id)
    if job.paused and not job.ended:
        client.resume(job.id)
    note(f"Going on from {text.counted(job.trials, 'trial')} and {text.duration(job.tuning_seconds)} of tuning.")
    return client.job(job.id)


def _model_file(spec: JobSpec) -> str:
    return next(iter(named_paths(JobSpec(model=ModelSpec(path=spec.model.path)))), spec.model.path)


def _companions(named: str, spec: JobSpec, run_folder: Path) -> dict[str, str] | None:
    """The logs in a folder of them, or the modules that a Python file imports from its own folder."""
    path = Path(named)
    if named == _model_file(spec) or not path.exists():
        return None
    files = Log(path).files() if named in spec.logs else files_for(path).values()
    beside = (file for file in files if file != path and not file.resolve().is_relative_to(run_folder))
    return {os.path.relpath(file, path): sha256(file) for file in beside}


def _keep(client: Client, begun: Begun) -> None:
    (draft := client.home.run_note.with_suffix(".new")).write_bytes(msgspec.json.encode(begun))
    durable.sync(draft)
    durable.rename(draft, client.home.run_note)


def _require_like_machine(job: Job, then: Begun, now: Begun) -> None:
    lacking = [name for name in then.instruction_sets if name not in now.instruction_sets]
    if lacking and is_native(job, then.spec):
        raise TunedeckError(
            f"The job is for the CPU {then.cpu}, and this one lacks {', '.join(lacking[:6])}. Run it on a machine like "
            "the first, with Slurm's --constraint for instance, or give another folder."
        )
    if then.cpu not in (now.cpu, machine.listed_cpu_name()) and job.is_on_cpu:
        note(f"The job began on the CPU {then.cpu}, and this is {now.cpu}. Its best kernels may not be the best here.")


def _adopt_changes(client: Client, job: Job, then: Begun, now: Begun) -> None:
    before, after = (_flat(msgspec.to_builtins(with_paths(each.spec, os.path.basename))) for each in (then, now))
    changes = {key: after.get(key) for key in before | after if before.get(key) != after.get(key)}
    if fixed := next(filter(why_fixed, changes), None):
        raise _other_settings(f"Cannot set {fixed} of {job.name}: {why_fixed(fixed)}.")
    _require_same_files(then, now)
    _require_same_model(client, job, then.spec, now.spec)
    if not changes:
        return
    try:
        client.set(job.id, **changes)
    except TunedeckError as error:
        raise _other_settings(str(error)) from error
    reopen(client, client.job(job.id))


def _other_settings(why: str) -> TunedeckError:
    return TunedeckError(f"The folder's job was begun with other settings. {why} {ADVICE}")


def _another(path: str, how: str = "") -> TunedeckError:
    return TunedeckError(f"The folder has a job for another {os.path.basename(path)} than {path}{how}. {ADVICE}")


def _require_same_files(then: Begun, now: Begun) -> None:
    """A file may have moved or gone, since the job has its own copy. It may not have changed."""
    for before, after in ((then.digests, now.digests), (then.companions, now.companions)):
        for path, old, new in zip(named_paths(now.spec), before, after, strict=False):
            if None not in (old, new) and old != new:
                raise _another(path)


def _require_same_model(client: Client, job: Job, before: JobSpec, spec: JobSpec) -> None:
    """Its weights may be in other files than the one that is named, so it is loaded."""
    path = _model_file(spec)
    is_there = is_on_hub(path) or os.path.exists(path)
    if not is_there and path in (_model_file(before), _model_file(client.spec(job.id))):
        note(f"{path} has gone, so the job goes on with its own copy of the model.")
        return
    with ticking(True, "Checking that the model is unchanged"):
        difference = client.check_model(job.id, spec)
    if difference:
        raise _another(path, f": {difference}")


def reopen(client: Client, job: Job) -> bool:
    """Only `extend` takes up a job that is done, and what it adds to the budget is taken off again."""
    if job.stage != JobState.DONE or progress.ending(job):
        return False
    spec = client.spec(job.id).budget
    client.extend(job.id, trials=1) if spec.trials else client.extend(job.id, time=1)
    client.set(job.id, trials=spec.trials, time=spec.time)
    return True


def _flat(values: dict[str, Any]) -> dict[str, Any]:
    """By dotted keys, as `set` takes them."""
    tables = {
        name: table for name, table in values.items() if isinstance(table, dict) and name not in ("target", "host")
    }
    inner = {f"{name}.{key}": value for name, table in tables.items() for key, value in table.items()}
    return {name: value for name, value in values.items() if name not in tables} | inner
