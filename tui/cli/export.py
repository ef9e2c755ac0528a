"""`tunedeck export`, of a job or of logs. Logs need no daemon."""

import os
from pathlib import Path

import click

from protocol import Client, Home, TunedeckError
from protocol.jobfile import absolute
from protocol.state import Exported, Job

from .. import text
from . import csv_export
from .logs import skipped
from .output import connected, json_option, note, report


def _job(sources: tuple[str, ...]) -> Job | None:
    """A job's name comes before a file's. Without a store there is no job, and no daemon is started to say so."""
    if len(sources) > 1 or not Home().store.exists() or ("/" in sources[0] and os.path.exists(sources[0])):
        return None
    with Client() as client:
        found = next((job for job in client.jobs() if sources[0] in (str(job.id), job.name)), None)
    if not found and not os.path.exists(absolute(sources[0])):
        raise TunedeckError(f"There is no job or log {sources[0]!r}. `tunedeck status` lists the jobs.", "not_found")
    return found


def _export_logs(paths: tuple[str, ...], dest: Path, best: bool, as_csv: bool, force: bool) -> Exported:
    from tuned.tvm_logs import merging
    from tuned.tvm_logs.reading import Log

    logs = [Log(Path(absolute(path))) for path in paths]
    if as_csv:
        done = csv_export.write(csv_export.rows_of_records(merging.merged(logs, best)), dest, force)
    else:
        done = merging.write(logs, dest, best, force)
    for skips in (log.skips for log in logs if log.skips.count):
        note(skipped(skips.count, skips.first))
    return done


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
    job, path, as_csv = _job(sources), Path(absolute(dest)), as_csv or dest.lower().endswith(".csv")
    if module and (as_csv or not job or job.watch):
        raise click.UsageError("--module goes with the records of a job that has a model.", click.get_current_context())
    if not job or (job.watch and not as_csv):
        done = _export_logs((job.model,) if job else sources, path, best, as_csv, force)
    else:
        with connected() as client:
            if as_csv:
                done = csv_export.write(csv_export.rows_of_job(client, job, best), path, force)
            else:
                done = client.export(job.id, path, best=best, force=force, module=module)
    told = f"Wrote {text.counted(done.records, 'record')} of {text.counted(done.tasks, 'task')} to {done.path}."
    if job and not job.watch and not as_csv and job.recipe != "stock" and job.engine != "autotvm" and not module:
        told += "\nThey fit the model as its recipe rewrote it, which --module FILE writes. See docs/logs.md."
    report(as_json, done, told)


COMMANDS = [export]
