"""The commands for TVM's own logs. `inspect` needs no daemon."""

import os
from pathlib import Path

import click

from protocol.jobfile import absolute
from tuned.tvm_logs.reading import Log
from tuned.tvm_logs.skips import Skip
from tuned.tvm_logs.subjects import local_target
from tuned.tvm_logs.summary import Summary, TaskSummary, summarize

from .. import text
from .output import connected, example, json_option, report, table

SKIPS_SHOWN = 5


def _causes(failures: dict[str, int]) -> str:
    return ", ".join(f"{count} {cause}" for cause, count in failures.items())


def skipped(count: int, first: list[Skip]) -> str:
    places = [f"  {skip.file}:{skip.line}: {skip.why}" for skip in first[:SKIPS_SHOWN]]
    return "\n".join([f"Skipped {text.counted(count, 'line')}:", *places, *(["  ..."] if count > len(places) else [])])


def _describe(found: Summary) -> str:
    numbers = {target: str(number) for number, target in enumerate(found.targets, 1)}

    def row(task: TaskSummary) -> tuple[str, ...]:
        when = f"record {task.best_record}" + (f", {text.moment(task.best_at)}" if task.best_at else "")
        counts = str(task.records), str(task.failed), text.latency(task.best_ms), when if task.best_ms else ""
        return text.one_line(task.name, 60), numbers.get(task.target or "", text.UNKNOWN), *counts

    failed = f"{found.failed} failed" + (f" ({_causes(found.failures)})" if found.failed else "")
    lines = [
        f"{found.format}: {text.counted(found.records, 'record')} of {text.counted(len(found.tasks), 'task')}, {failed}"
    ]
    if found.first_at and found.last_at:
        lines.append(
            f"Written from {text.moment(found.first_at)}, over {text.duration(found.last_at - found.first_at)}"
        )
    lines += [f"Target {number}: {text.one_line(target, 300)}" for target, number in numbers.items()]
    lines += [skipped(found.skipped_lines, found.skipped)] if found.skipped_lines else []
    return "\n".join(
        [*lines, "", table(("TASK", "TARGET", "RECORDS", "FAILED", "BEST", "FOUND AT"), map(row, found.tasks))]
    )


@example("resnet-18.json")
@click.command()
@click.argument("log")
@json_option
def inspect(log: str, as_json: bool) -> None:
    """Report on a log of Ansor, AutoTVM or MetaSchedule, or a folder of them."""
    found = summarize(Path(absolute(log)))
    report(as_json, found, "" if as_json else _describe(found))


@example("tuning_logs/")
@click.command()
@click.argument("log")
@click.option("--name", help="By default, the log's name.")
@click.option("--stall", metavar="TIME", help="Warn after this long without a new record; by default 30m.")
@json_option
def watch(log: str, name: str | None, stall: str | None, as_json: bool) -> None:
    """Show a running script's log, or a folder of logs, as a job. It need not exist yet."""
    with connected() as client:
        job = client.watch(log, name, stall)
    missing = "" if os.path.exists(job.model) else " It does not exist yet."
    report(as_json, job, f"Watching {job.model} as job {job.id}, {job.name}.{missing} `tunedeck` attaches to it.")


@example("resnet-18.json")
@click.command("import")
@click.argument("log")
@json_option
def import_log(log: str, as_json: bool) -> None:
    """Take a log's records into the store, for later jobs to start from."""
    with connected() as client:
        found = client.import_log(log)
    known = found.records - found.failed - found.added
    lines = [
        f"Imported {found.added} of {text.counted(found.records, 'record')}, of {text.counted(found.tasks, 'task')}: "
        f"{found.failed} had failed" + (f", {known} were known or had no time" if known else "") + ".",
    ]
    if found.skipped_lines:
        lines.append(f"Skipped {text.counted(found.skipped_lines, 'line')}; `tunedeck inspect` says where.")
    lines.append(f"A job with --engine {found.format} and the log's target starts from them.")
    lines.append("It also needs --recipe stock if they are a script's, or else the settings of their own job.")
    report(as_json, found, "\n".join(lines))


def settings_for(logs: tuple[str, ...]) -> dict[str, str]:
    """The engine and the CPU target that logs were written with, by their first records."""
    subject = next(Log(Path(absolute(logs[0]))).batches())[0].subject
    return {"engine": subject.format, "target": local_target(subject.target)}


COMMANDS = [inspect, watch, import_log]
