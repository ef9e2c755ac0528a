"""Failing a run whose build is too slow: slower than a given one, or than the latency that was asked for."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import click

from protocol import Client, JobSpec, TunedeckError, delivered
from protocol.jobfile import absolute
from protocol.state import Build, Comparison

from .... import text
from ...progress import ticking

TOO_SLOW = 4  # the exit status
COMPARE_SECONDS = 45  # that a deadline leaves for timing the two builds


@dataclass(frozen=True)
class Verdict:
    lines: list[str]  # for the gates that were passed
    failures: list[str]
    comparison: Comparison | None


@dataclass(frozen=True)
class Gates:
    baseline: Path | None
    latency_ms: float | None

    def misses_latency(self, latency_ms: float | None) -> bool:
        return bool(self.latency_ms and latency_ms and latency_ms > self.latency_ms)

    def judge(self, client: Client, build: Build) -> Verdict:
        lines: list[str] = []
        failures: list[str] = []
        comparison = None
        if self.latency_ms:
            is_over = self.misses_latency(build.latency_ms)
            limit = f"{'over' if is_over else 'within'} the {text.latency(self.latency_ms)} of --latency-ms"
            (failures if is_over else lines).append(f"The build takes {text.latency(build.latency_ms)}, {limit}.")
        if self.baseline:
            with ticking(True, "Timing the build in turns with the baseline"):
                comparison = _beside(client, client.get_build(build.id), self.baseline)
            new, old = comparison.jobs
            times = f"{text.latency(new.latency_ms)} against {text.latency(old.latency_ms)}, timed in turns"
            verdict = "slower" if new.behind else "faster" if old.behind else "no slower"
            (failures if new.behind else lines).append(f"The build is {verdict} than {self.baseline}: {times}.")
            lines += comparison.models[0].notes
        return Verdict(lines, failures, comparison)


def _beside(client: Client, build: Build, baseline: Path) -> Comparison:
    """A call costs less through a carried runtime, so the build has one just if the baseline does."""
    with tempfile.TemporaryDirectory(dir=client.home.scratch) as scratch:
        copy = client.fetch(build, Path(scratch, "new build"), with_runtime=delivered.read(baseline).has_runtime)
        return client.compare(copy, baseline)


def checked(baseline: str | None, requires_latency: bool, spec: JobSpec, folder: Path) -> Gates:
    """Refuse now what would be refused after the tuning."""
    if requires_latency and spec.budget.latency_ms is None:
        raise click.UsageError("--require-latency goes with --latency-ms.")
    path = delivered.read(Path(absolute(baseline))).path if baseline is not None else None
    if path and path.resolve().is_relative_to(folder.resolve()):
        raise TunedeckError(f"The new build would replace the baseline {path}. Give another folder with -o.")
    if path and spec.is_remote:
        raise TunedeckError("--baseline times two builds on this machine, and the job is for a remote device.")
    return Gates(path, spec.budget.latency_ms if requires_latency else None)
