"""`tunedeck compare` and `tunedeck report`."""

from pathlib import Path

import click

from protocol import Client, placing
from protocol.jobfile import absolute
from protocol.state import Comparison, Job, ModelComparison

from .. import comparison_text, text
from .output import connected, example, json_option, report, table
from .progress import ticking
from .selection import Selection, selecting

KERNELS_SHOWN = 8


def _describe(found: ModelComparison) -> str:
    rows = [
        (
            "" if job.path else str(job.id),
            job.name,
            text.latency(job.latency_ms),
            comparison_text.spread(job),
            comparison_text.against_framework(found, job),
        )
        for job in comparison_text.ranked(found)
    ]
    rows += [("", found.framework, text.latency(found.framework_ms), "", "")] if found.framework_ms else []
    names = [job.name for job in found.jobs]
    settings = [(each.name, *map(comparison_text.setting, each.values)) for each in found.settings]
    kernels = [
        (text.one_line(each.name, 50), *map(text.latency, each.values)) for each in found.kernels[:KERNELS_SHOWN]
    ]
    columns = ("ID", "NAME", "LATENCY", "MIDDLE HALF", "VS FRAMEWORK")
    shown = slice(0 if any(not job.path for job in found.jobs) else 1, None if found.framework else -1)
    parts = [
        f"{found.model} on {found.device}, timed in turns:",
        table(columns[shown], [row[shown] for row in rows]),
        "\n".join([comparison_text.verdict(found), *found.notes]),
    ]
    parts += [table(("SETTING", *names), settings)] if settings else []
    parts += [table(("KERNEL", *names), kernels)] if kernels else []
    return "\n\n".join(parts)


def _compared(client: Client, jobs: list[Job], as_json: bool) -> Comparison:
    with ticking(as_json, f"Timing {text.counted(len(jobs), 'build')} and the framework in turns"):
        return client.compare(*(job.id for job in jobs))


@example("--group resnet18")
@click.command()
@selecting
@json_option
def compare(selection: Selection, as_json: bool) -> None:
    """Time the jobs' best builds and their framework in turns, on one device, and show how the jobs differ.

    A winner is named only if it is ahead by more than the noise. Each model is compared by itself.

    A JOB may also be a build's folder or wheel, which needs no job. All are then timed as a service runs them.
    """
    with connected() as client:
        if selection.is_filter or not selection.names:
            found = _compared(client, selection.jobs(client, lambda job: not job.watch), as_json)
        else:
            with ticking(as_json, f"Timing {text.counted(len(selection.names), 'build')} in turns"):
                found = client.compare(*selection.names)
    report(as_json, found, "\n\n\n".join(map(_describe, found.models)))


@example("--group resnet18 --compare -o resnet18.html")
@click.command("report")
@selecting
@click.option("-o", "--output", required=True, metavar="FILE.html", help="The file to write.")
@click.option("--compare", "compares", is_flag=True, help="Time the builds in turns first, and say which won.")
@click.option("--force", is_flag=True, help="Replace what is there.")
@json_option
def write_report(selection: Selection, output: str, compares: bool, force: bool, as_json: bool) -> None:
    """Write one HTML file that needs no network: the gains, curves, kernels and findings, and how to repeat it."""
    from ..report.page import page

    dest = Path(absolute(output))
    placing.refuse_to_replace(dest, force)
    with connected() as client:
        jobs = selection.jobs(client)
        comparison = _compared(client, [job for job in jobs if not job.watch], as_json) if compares else None
        html = page(client, jobs, selection.group, comparison)
    with placing.placed(dest, ("report.html",), force) as files:
        files["report.html"].write(html.encode())
    report(as_json, {"path": str(dest), "jobs": [job.id for job in jobs]}, f"Wrote {dest}.")


COMMANDS = [compare, write_report]
