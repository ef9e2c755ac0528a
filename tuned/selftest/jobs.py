"""The steps that a self-test takes one job through."""

import contextlib
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from protocol import Client, TunedeckError, units
from protocol.state import Gpu, Job, JobState, Trial

from ..compiler.backends.triton.gpu import OLDEST_ARCH
from ..processes import runtimes
from ..resources import nvml
from .model import PRODUCT, SmallModel
from .report import Failed, Step

T = TypeVar("T")
STEP_SECONDS = 180
PAUSE_SECONDS = 2  # in which a pause must take hold, and for which it is then watched
GIVE_UP_TRIALS = 16


class SmallJob:
    def __init__(self, client: Client, folder: Path, engine: str, gpu: Gpu | None, model: SmallModel = PRODUCT) -> None:
        self.client = client
        self.gpu = gpu
        self.engine = engine
        self.id = 0
        self._folder = folder
        self._model = model

    def steps(self) -> list[Step]:
        """The job is left paused."""
        named = {
            "submit": self.submit,
            "compile": self._compiles,
            "time": self._times,
            "check": self._checks,
            "pause": self._pauses,
            "build": self._builds,
            "run": self.runs,
        }
        return [Step(f"{self.engine}: {name}", run) for name, run in named.items()]

    @property
    def now(self) -> Job:
        return self.client.job(self.id)

    @property
    def arch(self) -> int:
        """Gives 90 for a GPU of sm_90, and 0 for the CPU."""
        return int(re.sub(r"\D", "", (self.gpu and self.gpu.arch) or "0"))

    def why_no_triton(self) -> str | None:
        """Why the job, which has been submitted, cannot have Triton's kernels."""
        if self.arch < OLDEST_ARCH:
            return f"Triton's kernels are for a GPU from sm_{OLDEST_ARCH}."
        return next((each.advice for each in self.now.findings if each.code == "no_triton"), None)

    def require_first_way(self) -> None:
        """A job falls back to other kernels if its first ones are wrong, which would hide the fault."""
        if left := self.now.ways_left:
            raise Failed(f"{left[0]}.")
        if not self.why_no_triton() and not any(task.backend == "triton" for task in self.now.tasks):
            raise Failed(f"No task has Triton's kernels. {' '.join(line.text for line in self.client.logs(self.id))}")

    def submit(self, **settings: Any) -> str:
        if self.gpu:
            settings |= {"target": "cuda", "gpus": self.gpu.uuid}
        else:
            settings |= {"threads": 1}
        job = self.client.submit(
            self._model.write(self._folder), engine=self.engine, time="1h", reuse=False, **settings
        )
        self.id = job.id
        compiler = f" CUDA is compiled by {job.cuda_compiler}." if job.cuda_compiler else ""
        return f"Runtime {job.runtime}, for {job.target.get('arch') or job.target['mcpu']}.{compiler}"

    def cancel(self) -> None:
        if self.id:
            with contextlib.suppress(TunedeckError):  # it has ended
                self.client.cancel(self.id)

    def until(self, what: str, found: Callable[[], T | None], seconds: float = STEP_SECONDS) -> T:
        deadline = time.monotonic() + seconds
        while True:
            job = self.now  # first, since what is awaited may be the job's end
            if value := found():
                return value
            if job.ended or time.monotonic() > deadline:
                state = f"ended as {job.state}" if job.ended else f"is {job.state} after {seconds:g} s"
                said = [job.error, *(each.message for each in job.findings), self.client.logs(self.id)[-1].text]
                raise Failed(f"Waiting for {what}, the job {state}. {' '.join(filter(None, said))}")
            time.sleep(0.1)

    def trial(self, what: str, is_wanted: Callable[[Trial], object], task: int | None = None) -> Trial:
        def found() -> Trial | None:
            trials = list(self.client.trials(self.id, task))
            wanted = next(filter(is_wanted, trials), None)
            if not wanted and len(trials) >= GIVE_UP_TRIALS:
                raise Failed(f"None of {len(trials)} trials gave {what}. The last: {trials[-1].error or 'no error'}")
            return wanted

        return self.until(what, found)

    def goes_on(self) -> None:
        trials = self.now.trials
        self.until("another trial", lambda: self.now.trials > trials)

    def pause(self) -> None:
        """On a GPU, until none of our processes is left there."""
        self.client.pause(self.id)
        if gpu := self.gpu:
            self.until("the paused job to leave the GPU", lambda: not nvml.users(gpu.uuid), 5 * PAUSE_SECONDS)

    def _compiles(self) -> str:
        trial = self.trial("a compiled candidate", lambda each: not (each.cause or "").startswith("compile"))
        self.require_first_way()
        return f"Candidate {trial.hash} compiled, with the back end {self.now.tasks[trial.task].backend}."

    def _times(self) -> str:
        return f"A candidate took {units.latency(self.trial('a timing', lambda each: each.latency_ms).latency_ms)}."

    def _checks(self) -> str:
        """Under Ansor and AutoTVM a layer has our kernels and the engine's own, and each kind is checked."""
        firsts = {task.backend: task.index for task in reversed(self.now.tasks)}
        right = [self.trial("a right answer", lambda each: each.verified, task).hash for task in firsts.values()]
        return " ".join(f"Candidate {each} gave the right answer." for each in right)

    def _pauses(self) -> str:
        self.pause()
        time.sleep(PAUSE_SECONDS)  # an answer that was on its way is still booked
        trials = self.now.trials
        time.sleep(PAUSE_SECONDS)
        if (job := self.now).state != JobState.PAUSED or job.trials != trials:
            raise Failed(f"After a pause the job is {job.state}, and has done {job.trials - trials} more trials.")
        self.client.resume(self.id)
        self.goes_on()
        self.pause()
        return f"It stood at {trials} trials, and went on when it was resumed."

    def _builds(self) -> str:
        number = self.client.build(self.id, tuned=True).id
        build = self.until("the build", lambda: each if (each := self.client.get_build(number)).finished_at else None)
        if not (build.verified and build.path and any(kernel.source == "tuned" for kernel in build.kernels)):
            said = build.error or " ".join(each.message for each in build.findings)
            raise Failed(f"The build is not a tuned and verified one. {said}")
        launched = "" if not self.gpu else " as a CUDA graph" if build.cuda_graph else " kernel by kernel"
        return f"Verified, {units.latency(build.latency_ms)}{launched}."

    def runs(self) -> str:
        job = self.now
        assert job.build and job.build.path
        error = self._model.run_build(
            Path(job.build.path), runtimes.find(job.runtime), self.gpu.uuid if self.gpu else None, self._folder
        )
        return f"run.py agrees with NumPy to {error:.1e}."
