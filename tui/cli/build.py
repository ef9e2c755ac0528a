"""`tunedeck build`, of jobs or of a model with someone's log, and `tunedeck fetch`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from protocol import Client, TunedeckError
from protocol.jobfile import absolute
from protocol.placing import require_room_for_folder
from protocol.state import Build, BuildState, Job
from protocol.version import REVISION
from protocol.wheel import normalized_version, require_package_name

from .. import text
from .output import connected, example, json_option, note, report
from .progress import ticking, transferring
from .reports import describe_build
from .selection import Selection, each, selecting
from .submit import job_batch, only_spec


def _from_logs(client: Client, job: int, tuned: bool) -> Build:
    found = client.wait(job)
    if not found.build:
        raise TunedeckError(text.activity(found))
    build = client.get_build(found.build.id)
    return client.build(job, tuned=True, wait=True) if tuned and build.verified else build


@dataclass(frozen=True)
class Delivery:
    folder: Path
    with_runtime: bool
    wheel: str | None
    wheel_version: str | None

    def __post_init__(self) -> None:
        if self.wheel is not None:
            require_package_name(self.wheel)
        if self.wheel_version is not None:
            if self.wheel is None:
                raise click.UsageError("--wheel-version goes with --wheel NAME.")
            normalized_version(self.wheel_version)

    def copy(self, client: Client, build: Build, as_json: bool) -> Build:
        """The build with its paths on this machine. A wheel takes the library's place."""
        with transferring(client, as_json, f"Copying build {build.id}"):
            if self.wheel:
                library = client.fetch_wheel(build, self.folder, self.wheel, self.wheel_version)
            else:
                library = (
                    client.fetch(build, self.folder, with_runtime=self.with_runtime) / Path(build.library or "").name
                )
        return replace(build, path=str(self.folder), library=str(library))


def _delivery(output: str, selection: Selection, **form: Any) -> Delivery:
    if not selection.is_one:
        raise click.UsageError("-o takes one job's build.")
    require_room_for_folder(folder := Path(absolute(output)))
    return Delivery(folder, **form)


with_runtime_option = click.option("--with-runtime", is_flag=True, help="With -o: add TVM's runtime and a C library.")
wheel_option = click.option(
    "--wheel", metavar="NAME", help="With -o: write the build as a wheel for `import NAME`. It needs only numpy."
)
wheel_version_option = click.option(
    "--wheel-version", metavar="VERSION", help="With --wheel: its version. By default the time of the build."
)


def pop_form(settings: dict[str, Any]) -> dict[str, Any]:
    """Take the three options above out of a command's settings."""
    return {name: settings.pop(name) for name in ("with_runtime", "wheel", "wheel_version")}


@example("resnet18 --weights retrained.onnx -o out")
@click.command()
@selecting
@click.option("--wait", is_flag=True, help="Wait for the result. The exit status is 0 only if it is verified.")
@click.option("-o", "--output", metavar="DIR", help="Wait, and copy the verified build to this new folder.")
@with_runtime_option
@wheel_option
@wheel_version_option
@click.option("--tuned", is_flag=True, help="Apply the records even if the untuned model is faster.")
@click.option("--weights", metavar="MODEL", help="Build this retrained model, which has the job's graph, and wait.")
@click.option(
    "--trust-remote-code", is_flag=True, help="With --weights: run the Python code that the model comes with."
)
@click.option("--log", "logs", multiple=True, help="Build a model, given in place of JOB, from this TVM log, and wait.")
@click.option("--input", "inputs", multiple=True, metavar="NAME=1x3x224x224[:TYPE]", help="With --log, as for submit.")
@click.option("--target", help="With --log; by default the log's.")
@click.option("--runtime", help="With --log; by default the usual one for its engine.")
@click.option("--recipe", help="With --log; by default the one that the log fits.")
@json_option
def build(
    selection: Selection,
    wait: bool,
    output: str | None,
    tuned: bool,
    weights: str | None,
    trust_remote_code: bool,
    as_json: bool,
    **settings: Any,
) -> int:
    """Build the model from the best records so far, check it and time it. The job goes on.

    With --weights nothing is tuned, and the job keeps its own model and its best build.
    """
    form = pop_form(settings)
    if not output and any(value not in (None, False) for value in form.values()):
        raise click.UsageError("--with-runtime, --wheel and --wheel-version go with -o DIR.")
    if not settings["logs"] and any(settings.values()):
        raise click.UsageError("--input, --target, --runtime and --recipe go with --log.")
    if settings["logs"] and not selection.is_one:
        raise click.UsageError("--log builds one model.")
    if weights is not None and (settings["logs"] or not selection.is_one):
        raise click.UsageError("--weights goes with one job, and without --log.")
    if trust_remote_code and weights is None:
        raise click.UsageError("--trust-remote-code goes with --weights MODEL.")
    dest = _delivery(output, selection, **form) if output else None
    batch = job_batch(selection.names, tune=False, reuse=False, **settings) if settings["logs"] else None
    wait, status, made = wait or bool(batch or dest or weights), 0, list[Build]()
    with connected() as client:
        if batch:
            job = client.submit(only_spec(batch, "--log"))
            note(f"Building as job {job.id}, {job.name}. It goes on if you leave.")
            made.append(_from_logs(client, job.id, tuned))
        elif weights is not None:
            (job,) = selection.jobs(client)
            with transferring(client, as_json, f"Building {job.name} with the weights of {weights}"):
                made.append(client.build(job.id, tuned=tuned, weights=weights, trust_remote_code=trust_remote_code))
        else:
            jobs = selection.jobs(client, lambda job: job.tasks and not job.watch)
            _, status = each(jobs, lambda job: made.append(client.build(job.id, tuned=tuned)))
            made = [_awaited(client, started, as_json) for started in made] if wait else made
        if dest and made[0].verified:
            made[0] = dest.copy(client, made[0], as_json)
        told = [_told(one, client.job(one.job), wait, selection.is_one) for one in made]
    report(as_json, made[0] if selection.is_one else {"builds": made}, "\n".join(told))
    return int(bool(status) or (wait and not all(one.verified for one in made)))


def _awaited(client: Client, started: Build, as_json: bool) -> Build:
    with ticking(as_json, f"Waiting for build {started.id}"):
        return client.wait_for_build(started.id)


def _told(made: Build, job: Job, has_waited: bool, in_full: bool) -> str:
    brief = f"Build {made.id} of {job.name}: {text.build_result(made, job.framework)}"
    told = describe_build(made, job, with_kernels=not made.weights) if in_full else brief
    return (
        told
        if has_waited or made.state == BuildState.DONE
        else f"{told}. `tunedeck builds {made.job}` will show the result."
    )


@example("resnet18 -o resnet18-build")
@click.command()
@click.argument("job")
@click.option("-o", "--output", required=True, metavar="DIR", help="A new folder on this machine.")
@with_runtime_option
@wheel_option
@wheel_version_option
@json_option
def fetch(job: str, output: str, as_json: bool, **form: Any) -> None:
    """Copy a job's best build to a folder. With --on, it comes back from that machine."""
    dest = _delivery(output, Selection((job,)), **form)
    with connected() as client:
        if (found := client.job(job)).best_build is None:
            raise TunedeckError(f"{found.name} has no verified build. `tunedeck build {found.id} -o DIR` makes one.")
        best = dest.copy(client, client.get_build(found.best_build), as_json)
        retrained = [each.weights for each in client.builds(found.id) if each.weights]
    if retrained:
        note(f"This build has the job's own weights, not those of {retrained[-1]}, which `build --weights -o` gives.")
    if best.revision < REVISION:
        note(
            f"Build {best.id} is of an earlier release, whose checks missed faults. `tunedeck build {job}` replaces it."
        )
    report(as_json, best, f"Copied build {best.id} of {found.name} to {best.library if dest.wheel else best.path}.")


COMMANDS = [build, fetch]
