"""The steps that a self-test takes one job through."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from protocol import Client, TunedeckError, units
from protocol.state import Gpu, Job, Trial

from ..processes import runtimes
from ..resources import nvml
from . import model
from .report import Failed, Step

T = TypeVar("T")
STEP_SECONDS = 180
PAUSE_SECONDS = 2  # in which a pause must take hold, and for which it is then watched
GIVE_UP_TRIALS = 16


class SmallJob:
    def __init__(self, client: Client, folder: Path, engine: str, gpu: Gpu | None) -> None:
        self.client, self.gpu, self.engine, self._folder = client, gpu, engine, folder
        self.id, self._build = 0, Path()

    def steps(self) -> list[Step]:
        """The job is left paused."""
        named = {
            "submit": self.submit,
            "compile": self._compiles,
            "time": self._times,
            "check": self._checks,
            "pause": self._pauses,
            "build": self._builds,
            "run": self._runs,
        }
        return [Step(f"{self.engine}: {name}", run) for name, run in named.items()]

    @property
    def now(self) -> Job:
        return self.client.job(self.id)

    def submit(self, **settings: Any) -> str:
        if self.gpu:
            settings |= {"target": "cuda", "gpus": self.gpu.uuid}
        else:
            settings |= {"threads": 1}
        job = self.client.submit(self._folder / "model.onnx", engine=self.engine, time="1h", reuse=False, **settings)
        self.id = job.id
        compilers = [line.text for line in self.client.logs(job.id) if line.text.startswith("CUDA is compiled")]
        return (
            ". ".join([f"Runtime {job.runtime}, for {job.target.get('arch') or job.target['mcpu']}", *compilers]) + "."
        )

    def cancel(self) -> None:
        if self.id:
            with contextlib.suppress(TunedeckError):  # it has ended
                self.client.cancel(self.id)

    def until(self, what: str, found: Callable[[], T | None], seconds: float = STEP_SECONDS) -> T:
        deadline = time.monotonic() + seconds
        while not (value := found()):
            if (job := self.now).ended or time.monotonic() > deadline:
                state = f"ended as {job.state}" if job.ended else f"is {job.state} after {seconds:g} s"
                said = [job.error, *(each.message for each in job.findings), self.client.logs(self.id)[-1].text]
                raise Failed(f"Waiting for {what}, the job {state}. {' '.join(filter(None, said))}")
            time.sleep(0.1)
        return value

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
        return f"Candidate {trial.hash} compiled."

    def _times(self) -> str:
        return f"A candidate took {units.latency(self.trial('a timing', lambda each: each.latency_ms).latency_ms)}."

    def _checks(self) -> str:
        return f"Candidate {self.trial('a right answer', lambda each: each.verified).hash} gave the right answer."

    def _pauses(self) -> str:
        self.pause()
        time.sleep(PAUSE_SECONDS)  # an answer that was on its way is still booked
        trials = self.now.trials
        time.sleep(PAUSE_SECONDS)
        if (job := self.now).state != "paused" or job.trials != trials:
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
        self._build = Path(build.path)
        graph = [line.text.partition(": ")[2] for line in self.client.logs(self.id) if "CUDA graph" in line.text]
        return "; ".join([f"Verified, {units.latency(build.latency_ms)}", *graph]) + "."

    def _runs(self) -> str:
        runtime = runtimes.find(self.now.runtime)
        error = model.run_build(self._build, runtime, self.gpu.uuid if self.gpu else None, self._folder)
        return f"run.py agrees with NumPy to {error:.1e}."
