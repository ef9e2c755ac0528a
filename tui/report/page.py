"""Gathering what a report shows. Jinja escapes all of it, so a name is never markup."""

import itertools
import os
import re
import shlex
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
import msgspec
import tomli_w
from msgspec.structs import replace

from protocol import Client
from protocol.jobfile import named_paths, with_paths
from protocol.state import Build, Comparison, Job
from protocol.version import RELEASE

from .. import comparison_text, text
from ..model import timeline
from ..model.job_curve import JobCurve
from ..model.timeline import Timeline
from ..model.tradeoff import Tradeoff
from . import chart


@dataclass(frozen=True)
class _Entry:
    job: Job
    curve: JobCurve
    build: Build | None
    timelines: list[Timeline]  # that build's, and that of the one before it
    job_file: str | None
    command: str

    @property
    def tradeoff(self) -> Tradeoff | None:
        return Tradeoff.of(self.build) if self.build else None


def _file_name(model: str) -> str:
    return os.path.basename(model) if os.path.isabs(model) else model


def _folders(client: Client, jobs: Sequence[Job]) -> re.Pattern[str]:
    """Those of the jobs' files, which errors and advice name too. A tensor's name may only look like a path."""
    paths = [path for job in jobs for path in ([job.model] if job.watch else named_paths(client.spec(job.id)))]
    folders = {os.path.dirname(path) for path in paths if os.path.isabs(path)} | {str(client.job_folder(0).parents[1])}
    longest_first = sorted(folders, key=len, reverse=True)
    return re.compile(rf"(?<![\w./])(?:{'|'.join(re.escape(each) for each in longest_first if each != '/')})/")


def _entry(client: Client, job: Job) -> _Entry:
    builds = client.builds(job.id)
    curve = JobCurve.of(job, client.curve(job.id), builds, by_time=True)
    build = next((each for each in builds if job.build and each.id == (job.best_build or job.build.id)), None)
    earlier = (Timeline.of(job, each) for each in reversed(builds) if build and each.id < build.id and each.verified)
    own = Timeline.of(job, build) if build else None
    timelines = [own, *itertools.islice(filter(None, earlier), 1)] if own else []
    # A report is passed around. Paths tell of the machine, and a notify command often holds a token.
    if job.watch:
        return _Entry(job, curve, build, timelines, None, f"tunedeck watch {shlex.quote(_file_name(job.model))}")
    spec = replace(
        with_paths(client.spec(job.id), os.path.basename),
        name=None,
        group=None,
        after=[],
        race=False,
        notify=None,
        reuse=False,
    )
    values = {"engine": spec.engine, "target": spec.target} | msgspec.to_builtins(spec)
    return _Entry(job, curve, build, timelines, tomli_w.dumps(values), "tunedeck submit job.toml")


def page(client: Client, jobs: Sequence[Job], group: str | None, comparison: Comparison | None) -> str:
    entries, by_model = [_entry(client, job) for job in jobs], defaultdict(list)
    for entry in entries:
        by_model[entry.job.model, entry.job.device].append(entry.curve)
    folders = _folders(client, jobs)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: folders.sub("", text.plain(value)) if type(value) is str else value,
    )
    return environment.get_template("report.html").render(
        title=group or (jobs[0].name if len(jobs) == 1 else text.counted(len(jobs), "job")),
        written=text.moment(time.time()),
        release=RELEASE,
        machine=client.machine,
        cpu=client.devices()[0].model,
        entries=entries,
        charts=[(*key, made) for key, curves in by_model.items() if (made := chart.chart(curves))],
        comparison=comparison,
        frame=chart,
        changes=timeline.changes,
        file_name=_file_name,
        text=text,
        comparison_text=comparison_text,
    )
