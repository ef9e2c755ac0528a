"""The Python API."""

import contextlib
import itertools
import json
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from . import messages as m
from .connection import Connection
from .errors import DaemonUnavailable, TunedeckError
from .home import Home
from .hub_names import is_on_hub, with_absolute_paths
from .jobfile import absolute, changed, load_job, tidied
from .matrix import Batch, load_batch
from .placing import arriving
from .spec import JobSpec, ModelSpec, ShapeSpec, parse_duration
from .state import (
    Build,
    BuildSummary,
    Check,
    Cleaned,
    Comparison,
    DaemonInfo,
    Device,
    Exported,
    Group,
    HistoryEntry,
    Imported,
    Job,
    LogLine,
    LogPage,
    Point,
    Recorded,
    Snapshot,
    Survey,
    TaskSource,
    Trial,
    Usage,
    Work,
)
from .wheel import default_version, normalized_version, require_package_name, write_wheel

T = TypeVar("T")
POLL_SECONDS = 0.25
WITHDRAW_SECONDS = 2  # how long Ctrl-C waits for a daemon that does not answer


def _for_own_copy(model: ModelSpec, job: Job) -> ModelSpec:
    """Without what the job's copy of its model has in it already. Only its open dimensions still have names."""
    dims: dict[str, Any] = {name: f"{low}..{high}" for name, (low, high) in job.bounds.items()}
    tuned = [ShapeSpec(dims={name: each.dims[name] for name in dims}, frequency=each.share) for each in job.shapes]
    model = msgspec.structs.replace(model, architecture=None, trust_remote_code=False)
    return msgspec.structs.replace(model, starts=[], outputs=[], inputs={}, dims=dims, shapes=tuned, traffic=None)


class Client:
    """Talks to a home's daemon, and starts it unless `start` is false. Use one client for each thread.

    A job or a task is named by its number or its name. Every failure is a `TunedeckError`.
    """

    def __init__(self, home: Home | str | Path | None = None, *, start: bool = True, timeout: float = 10) -> None:
        self.home = home if isinstance(home, Home) else Home(home)
        self.connection = self._connect(start, timeout)
        self._call = self.connection.call
        self.machine: str | None = None  # its name, if it is another one

    def _connect(self, start: bool, timeout: float) -> Connection:
        return Connection(self.home, start, timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def ping(self) -> DaemonInfo:
        return self._call(m.Ping(), DaemonInfo)

    def shutdown(self) -> DaemonInfo:
        """Stop the daemon, and never start one. Its answer may be lost as it goes, so its going counts as one."""
        info = self._call(m.Ping(), DaemonInfo, start=False)
        try:
            self._call(m.Shutdown(), DaemonInfo, start=False)
        except DaemonUnavailable:
            if self.home.daemon_pid() == info.pid:
                raise
        self.close()
        return info

    def snapshot(self) -> Snapshot:
        return self._call(m.GetSnapshot(), Snapshot)

    def jobs(self) -> list[Job]:
        return self.snapshot().jobs

    def job(self, job: m.Ref) -> Job:
        return self._call(m.GetJob(job), Job)

    def submit(self, job: JobSpec | str | Path, **settings: Any) -> Job:
        """Submit a spec, or a job file or model with `load_job`'s settings. Returns once the model is stored."""
        return self._call_slow(m.Submit(self._sendable([_spec(job, settings)])[0], self._environment()), Job)

    def submit_group(
        self, *sources: Batch | str | Path, vary: Mapping[str, Sequence[Any]] | None = None, **settings: Any
    ) -> Group:
        """A job for each model or job file and each combination of `vary`'s values: all of them, or none."""
        paths = [source for source in sources if not isinstance(source, Batch)]
        if not sources or (len(paths) < len(sources) and (sources[1:] or vary or settings)):
            raise TypeError("give models or job files, or one Batch alone")
        batch = sources[0] if isinstance(sources[0], Batch) else load_batch(paths, vary, **settings)
        specs = self._sendable(batch.specs)
        return self._call_slow(m.SubmitGroup(specs, batch.names, batch.group_name, self._environment()), Group)

    def compare(self, *jobs: m.Ref | Path) -> Comparison:
        """Time the jobs' best builds and their framework in turns.

        A `Path` is a build's folder or wheel, and so is text that names no job. The framework is then left out.
        """
        paths = [each for each in jobs if self._is_build(each)]
        refs = [each for each in jobs if not isinstance(each, Path) and each not in paths]
        builds = [self._sendable_build(absolute(str(each))) for each in paths]
        return self._call_slow(m.Compare(refs, self._environment(), builds), Comparison)

    def _is_build(self, subject: m.Ref | Path) -> bool:
        if not isinstance(subject, str):
            return isinstance(subject, Path)
        is_like_path = os.path.exists(subject) or "/" in subject or subject.endswith(".whl")
        return is_like_path and all(subject not in (str(job.id), job.name) for job in self.jobs())

    def _sendable_build(self, path: str) -> str:
        return path

    def dry_run(self, job: JobSpec | str | Path, **settings: Any) -> Survey:
        """What `submit` would tune. No job is made."""
        return self._call_slow(m.DryRun(self._sendable([_spec(job, settings)])[0], self._environment()), Survey)

    def check_model(self, job: m.Ref, spec: JobSpec) -> str | None:
        """Load the spec's model, and say how it differs from the job's own copy. None if it is the same."""
        command = m.CheckModel(job, self._sendable([spec])[0], self._environment())
        return self._call_slow(command, str) or None

    def spec(self, job: m.Ref) -> JobSpec:
        """The job as it now stands, with what was left to defaults filled in."""
        return self._call(m.GetSpec(job), JobSpec)

    def set(self, job: m.Ref, **settings: Any) -> None:
        """Change settings, named as for `submit`. None puts one back to its default."""
        self._call(m.Set(job, tidied(settings)), list[int])

    def clone(self, job: m.Ref, **settings: Any) -> Job:
        """Submit a job again, with these settings changed. If its model has gone, the job's own copy is taken."""
        found, changes = self.job(job), tidied(settings)
        spec, taken = self.spec(found.id), {each.name for each in self.jobs()}
        names = (f"{found.name[:70]}-{copy}" for copy in itertools.count(2))
        usual: dict[str, Any] = {"name": next(name for name in names if name not in taken)}
        if changes.get("engine", found.engine) != found.engine:
            usual |= dict.fromkeys(("runtime", "tuner", "graph_tuner"))
        usual |= {"after": None, "race": None}
        own_file = spec.model.path.partition(".py:")[0] + (".py" if ".py:" in spec.model.path else "")
        has_one_model = found.bounds or not found.shapes
        is_there = is_on_hub(own_file) or self.has_file(own_file)
        if not is_there and has_one_model and (kept := self._kept_model(found.id)):
            spec = msgspec.structs.replace(spec, model=_for_own_copy(spec.model, found))
            usual["model.path"] = kept
        (sendable,) = self._sendable([changed(spec, usual | changes)], changed(spec, usual))
        return self._call_slow(m.Submit(sendable, self._environment()), Job)

    def has_file(self, path: str) -> bool:
        """On the daemon's machine."""
        return os.path.exists(path)

    def job_folder(self, job: int) -> Path:
        """On the daemon's machine."""
        return self.home.job_folder(job)

    @contextlib.contextmanager
    def fetched(self, path: str) -> Iterator[Path]:
        """A file or a folder of the daemon's machine, as this one can read it."""
        yield Path(path)

    def _kept_model(self, job: int) -> str | None:
        paths = (str(self.job_folder(job) / name) for name in ("model.onnx", "model.pt2"))
        return next(filter(self.has_file, paths), None)

    def retry(self, job: m.Ref) -> None:
        self._call(m.Retry(job), list[int])

    def repro(self, job: m.Ref, trial: int | None = None) -> str:
        """A script that takes a trial again with nothing but TVM; by default the latest that failed."""
        return self._call_slow(m.Repro(job, trial), str)

    def clean(self, *, imports: bool = False) -> Cleaned:
        return self._call_slow(m.Clean(imports), Cleaned)

    def follow(self, job: m.Ref) -> Iterator[Job]:
        """The job whenever it has changed, until it has ended."""
        yield (shown := self.job(job))
        while not shown.ended:
            time.sleep(POLL_SECONDS)
            with self.connection.one_operation(under_way=True):
                found = self.job(shown.id)
            if found != shown:
                yield (shown := found)

    def watch(self, log: str | Path, name: str | None = None, stall: str | float | None = None) -> Job:
        """Follow a log, or a folder of them, that a script is writing. It need not exist yet."""
        return self._call(m.Watch(absolute(log), name, None if stall is None else parse_duration(stall)), Job)

    def import_log(self, log: str | Path) -> Imported:
        return self._call_slow(m.Import(absolute(log)), Imported)

    def export(
        self, job: m.Ref, dest: str | Path, *, best: bool = False, force: bool = False, module: str | Path | None = None
    ) -> Exported:
        command = m.Export(job, absolute(dest), best, force, absolute(module) if module else None)
        return self._call_slow(command, Exported)

    def use_records(self, job: m.Ref, folder: str | Path, *, retune: bool = False) -> None:
        """Have a job that was submitted paused start from a folder of records, on the daemon's machine."""
        self._call_slow(m.UseRecords(job, absolute(folder), retune), list[int])

    def update_records(self, job: m.Ref, folder: str | Path) -> Recorded:
        """Write to that folder what the job has found and the folder lacks."""
        return self._call_slow(m.UpdateRecords(job, absolute(folder)), Recorded)

    def pause(self, job: m.Ref | None, task: m.Ref | None = None) -> list[int]:
        """Pause a job, one of its tasks, or with None every job. Returns the ids of the jobs."""
        return self._call(m.Pause(job, task), list[int])

    def resume(self, job: m.Ref | None, task: m.Ref | None = None) -> list[int]:
        return self._call(m.Resume(job, task), list[int])

    def set_priority(self, job: m.Ref, priority: int, task: m.Ref | None = None) -> None:
        self._call(m.SetPriority(job, priority, task), list[int])

    def extend(self, job: m.Ref, trials: int | None = None, time: str | float | None = None) -> None:
        self._call(m.Extend(job, trials, None if time is None else parse_duration(time)), list[int])

    def cancel(self, job: m.Ref) -> None:
        self._call(m.Cancel(job), list[int])

    def in_flight(self) -> list[Work]:
        """The submits, imports, exports and the like that have not been answered yet."""
        return self.snapshot().in_flight

    def cancel_work(self, work: int) -> Work:
        """End one of those. Whoever waits for it gets an error with the code `cancelled`."""
        return self._call(m.CancelWork(work), Work)

    def remove(self, job: m.Ref) -> None:
        self._call(m.Remove(job), list[int])

    def build(
        self,
        job: m.Ref,
        *,
        tuned: bool = False,
        wait: bool = False,
        weights: str | Path | None = None,
        trust_remote_code: bool = False,
    ) -> Build:
        """`weights` is a model that has the job's graph, named as for `submit`. Such a build is always waited for."""
        if weights is not None:
            (spec,) = self._sendable([load_job(weights)])
            command = m.BuildWithWeights(job, spec.model.path, tuned, self._environment(), trust_remote_code)
            return self._call_slow(command, Build)
        build = self._call(m.StartBuild(job, tuned), Build)
        return self.wait_for_build(build.id) if wait else build

    def fetch(self, build: BuildSummary, dest: str | Path, *, with_runtime: bool = False) -> Path:
        """Copy a build's folder to a new folder on this machine, whole or not at all.

        `with_runtime` adds TVM's runtime and a C library, so that it runs where no TVM is installed.
        """
        if not build.path:
            raise TunedeckError(f"Build {build.id} has no files: {build.error or f'it is {build.state}'}.", "not_found")
        self.home.require_own()
        with arriving(Path(absolute(dest))) as draft:
            self._copy_folder(build.path, draft)
            if with_runtime and "shapes" not in json.loads((draft / "manifest.json").read_bytes()):
                raise TunedeckError(f"Build {build.id} is of an earlier release. Run `tunedeck build {build.job}`.")
            if with_runtime:
                self._copy_folder(self._call_slow(m.MakeRuntime(build.job), str), draft / "runtime")
        return Path(absolute(dest))

    def fetch_wheel(self, build: BuildSummary, dest: str | Path, name: str, version: str | None = None) -> Path:
        """A wheel of the build with its runtime, in a new folder. `import NAME; NAME.load()` then gives the model.

        Unless `version` names one, its version is the time at which the build finished.
        """
        require_package_name(name)
        version = default_version(build) if version is None else normalized_version(version)
        with arriving(folder := Path(absolute(dest))) as draft:
            wheel = write_wheel(copy := self.fetch(build, draft / "build", with_runtime=True), name, version, draft)
            shutil.rmtree(copy)
        return folder / wheel.name

    def _copy_folder(self, source: str, dest: Path) -> None:
        """With the permissions of this user's new files, not those of the daemon's."""
        dest.mkdir(exist_ok=True)
        for path in Path(source).iterdir():
            if path.is_dir():
                self._copy_folder(str(path), dest / path.name)
            else:
                copy = Path(shutil.copyfile(path, dest / path.name))
                copy.chmod(copy.stat().st_mode | path.stat().st_mode & 0o100)

    def get_build(self, build: int) -> Build:
        return self._call(m.GetBuild(build), Build)

    def wait_for_build(self, build: int, timeout: float | None = None) -> Build:
        with self.connection.one_operation():
            return _until(lambda: self.get_build(build), lambda found: found.ended, timeout)

    def wait(self, job: m.Ref, timeout: float | None = None) -> Job:
        """The job once it has ended, however it ended. Past `timeout`, an error with the code `timeout`."""
        with self.connection.one_operation():
            job_id = self.job(job).id
            return _until(lambda: self.job(job_id), lambda found: found.ended, timeout)

    def logs(self, job: m.Ref, after: int | None = None, limit: int = m.MAX_PAGE) -> list[LogLine]:
        """The lines that follow the line numbered `after`, or the last ones."""
        return self._call(m.GetLogs(job, after, limit), list[LogLine])

    def search_logs(self, job: m.Ref, **query: Any) -> LogPage:
        """One step through a log, by the fields of `SearchLogs`. A step may find nothing and still have `more`."""
        return self._call(m.SearchLogs(job, **query), LogPage)

    def trials(self, job: m.Ref, task: int | None = None, after: int = 0) -> Iterator[Trial]:
        while page := self._call(m.GetTrials(job, after, task=task), list[Trial]):
            yield from page
            after = page[-1].id

    def curve(self, job: m.Ref) -> list[Point]:
        return self._call(m.GetCurve(job), list[Point])

    def source(self, job: m.Ref, task: int) -> TaskSource:
        return self._call(m.GetSource(job, task), TaskSource)

    def builds(self, job: m.Ref) -> list[Build]:
        return self._call(m.GetBuilds(job), list[Build])

    def devices(self) -> list[Device]:
        return self._call(m.GetDevices(), list[Device])

    def usage(self) -> Usage:
        """The machine's load over the last hour. The jobs' memory and disk are measured for the next call."""
        return self._call(m.GetUsage(), Usage)

    def try_kernels(self) -> list[Check]:
        """Have the daemon run a kernel in each runtime, on the CPU and on each model of GPU."""
        return self._call_slow(m.TryKernels(), list[Check])

    def drain(self, gpu: m.Ref, drained: bool = True) -> str:
        """Keep every job off a GPU, or give it back. Returns its UUID."""
        return self._call(m.Drain(gpu, drained), str)

    def history(self, job: m.Ref) -> list[HistoryEntry]:
        return self._call(m.GetHistory(job), list[HistoryEntry])

    def _sendable(self, specs: Sequence[JobSpec], original: JobSpec | None = None) -> list[JobSpec]:
        """With files that the daemon can read, as it can those of a clone's `original`."""
        return list(specs)

    def _environment(self) -> dict[str, str] | None:
        """For the process that loads a model. Another user's daemon is never sent it."""
        self.home.require_own()
        return with_absolute_paths({key: value for key, value in os.environ.items() if (key + value).isprintable()})

    def _call_slow(self, command: m.Command, result: type[T]) -> T:
        """Ctrl-C ends the daemon's work too, and not only the wait for it."""
        request = uuid.uuid4().hex
        try:
            return self._call(command, result, request)
        except KeyboardInterrupt:
            connection = self.connection.apart(WITHDRAW_SECONDS)
            with contextlib.closing(connection), contextlib.suppress(TunedeckError):
                connection.call(m.CancelWork(request), Work)
            raise


def _spec(job: JobSpec | str | Path, settings: dict[str, Any]) -> JobSpec:
    if isinstance(job, JobSpec) and settings:
        raise TypeError("settings go with a path, not with a JobSpec")
    return job if isinstance(job, JobSpec) else load_job(job, **settings)


def _until(fetch: Callable[[], T], ready: Callable[[T], bool], timeout: float | None) -> T:
    start = time.monotonic()
    while not ready(found := fetch()):
        if timeout is not None and time.monotonic() - start >= timeout:
            raise TunedeckError(f"It has not ended after {timeout:g} s.", "timeout")
        time.sleep(POLL_SECONDS)
    return found
