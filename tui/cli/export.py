"""`tunedeck export`, of a job or of logs, and `tunedeck copy-records`. Logs need no daemon."""

import os
import tempfile
from pathlib import Path

import click
from msgspec.structs import asdict

from protocol import Client, TunedeckError
from protocol.jobfile import absolute
from protocol.machines.registry import LOCAL
from protocol.state import Exported, Imported, Job
from tuned.tvm_logs import merging
from tuned.tvm_logs.reading import Log

from .. import text
from . import csv_export
from .logs import skipped
from .output import chosen_machine, client_for, connected, example, json_option, note, report
from .selection import Selection, each, selecting


def _job(client: Client, sources: tuple[str, ...]) -> Job | None:
    """A job's name comes before a file's. Without a store there is no job, and no daemon is started to say so."""
    may_have_jobs = client.machine or client.home.is_watched or client.home.store.exists()
    if len(sources) > 1 or not may_have_jobs or ("/" in sources[0] and os.path.exists(sources[0])):
        return None
    found = next((job for job in client.jobs() if sources[0] in (str(job.id), job.name)), None)
    if not found and not os.path.exists(absolute(sources[0])):
        raise TunedeckError(f"There is no job or log {sources[0]!r}. `tunedeck status` lists the jobs.", "not_found")
    return found


def _export_logs(paths: tuple[str, ...], dest: Path, best: bool, as_csv: bool, force: bool) -> Exported:
    logs = [Log(Path(absolute(path))) for path in paths]
    if as_csv:
        done = csv_export.write(csv_export.rows_of_records(merging.merged(logs, best)), dest, force)
    else:
        done = merging.write(logs, dest, best, force)
    for skips in (log.skips for log in logs if log.skips.count):
        note(skipped(skips.count, skips.first))
    return done


def _what_they_fit(job: Job, has_module: bool) -> str | None:
    """For records that a script cannot just apply to the model as it imports it."""
    if job.engine != "metaschedule" and any(task.constructed for task in job.current_tasks):
        return (
            "The job has layers. Stock TVM skips their records, and the others fit only the model that --module FILE "
            "writes, so its build would be slower than the job's.\n"
            f"For a log for your own script, run `tunedeck clone {job.id} graph.layers=false`."
        )
    if job.recipe != "stock" and job.engine != "autotvm" and not has_module:
        return "They fit the model as its recipe rewrote it, which --module FILE writes."
    return None


@example("resnet18 best.json --best")
@click.command()
@click.argument("sources", metavar="JOB|LOG...", nargs=-1, required=True)
@click.argument("dest")
@click.option("--best", is_flag=True, help="Only each task's best record.")
@click.option("--csv", "as_csv", is_flag=True, help="Trials as a table; the default if DEST ends in .csv.")
@click.option("--module", metavar="FILE", help="Also write the job's model as its recipe rewrote it.")
@click.option("--force", is_flag=True, help="Replace what is there.")
@json_option
def export(
    sources: tuple[str, ...], dest: str, best: bool, as_csv: bool, module: str | None, force: bool, as_json: bool
) -> None:
    """Write a job's records in its engine's own format, or merge and trim logs."""
    path, as_csv = Path(absolute(dest)), as_csv or dest.lower().endswith(".csv")
    with connected() as client:
        job = _job(client, sources)
        if module and (as_csv or not job or job.watch):
            raise click.UsageError("--module goes with the records of a job that has a model.")
        if not job:
            done = _export_logs(sources, path, best, as_csv, force)
        elif as_csv:
            done = csv_export.write(csv_export.rows_of_job(client, job, best), path, force)
        elif job.watch:
            with client.fetched(job.model) as log:
                done = _export_logs((str(log),), path, best, as_csv, force)
        else:
            done = client.export(job.id, path, best=best, force=force, module=module)
    told = f"Wrote {text.counted(done.records, 'record')} of {text.counted(done.tasks, 'task')} to {done.path}."
    if job and not job.watch and not as_csv and (scope := _what_they_fit(job, bool(module))):
        told += f"\n{scope} See docs/logs.md."
    report(as_json, done, told)


@example("resnet18 --to gpu2")
@click.command("copy-records")
@selecting
@click.option("--to", required=True, metavar="MACHINE", help="A machine's name, or local.")
@json_option
def copy_records(selection: Selection, to: str, as_json: bool) -> int:
    """Copy jobs' records to another machine, whose later jobs of the same model and engine start from them."""
    if to == (chosen_machine() or LOCAL):
        raise TunedeckError(f"The records are on {to} already. Name another machine, or the source with --on.")
    copied: dict[int, Imported] = {}
    with connected() as source, client_for(to) as target, tempfile.TemporaryDirectory() as folder:

        def copy(job: Job) -> None:
            copied[job.id] = target.import_log(source.export(job.id, Path(folder, str(job.id))).path)

        done, status = each(selection.jobs(source, lambda job: not job.watch and job.trials), copy)
    lines = [
        f"Copied {text.counted(found.records, 'record')} of {job.name} to {to}, {found.added} of them new."
        for job, found in zip(done, copied.values(), strict=True)
    ]
    report(as_json, {"copied": [{"id": job} | asdict(found) for job, found in copied.items()]}, "\n".join(lines))
    return status


COMMANDS = [export, copy_records]
