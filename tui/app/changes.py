"""What the keys that change something do: whom they ask, and to which machine they send it."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace
from textual.app import App, SuspendNotSupported

from protocol import Client, TunedeckError
from protocol.machines.registry import LOCAL
from protocol.matrix import Batch
from protocol.state import Build, Job, Task

from .. import comparison_text, text
from ..model.job_tree import key_of
from ..model.view_state import ViewState
from ..widgets import terminal
from . import steering
from .dialogs import Confirm, Prompt

Say = Callable[..., None]


class Changes:
    def __init__(
        self, app: App[Any], view_state: ViewState, say: Say, read_flags: Callable[[list[str]], Batch]
    ) -> None:
        self._app, self._view_state, self._say, self._read_flags = app, view_state, say, read_flags

    async def steer(self, verb: str, jobs: Sequence[Job], task: Task | None) -> None:
        if not self._can_reach({job.machine for job in jobs}):
            return
        if verb in steering.PROMPTS:
            question, parse = steering.PROMPTS[verb]
            prompt = Prompt(question.format(steering.names(jobs)), functools.partial(parse, jobs))
            await self._app.push_screen(prompt, self._send)
            return
        order = steering.simple(verb, jobs, task)
        if asked := steering.question(verb, jobs):
            await self._app.push_screen(Confirm(asked), lambda agreed: self._send(order if agreed else None))
        else:
            self._send(order)

    async def submit(self, go_to: Callable[[Any], None]) -> None:
        from .submit_form import SubmitForm

        def send(machine: str | None, batch: Batch, then: Callable[[Job | TunedeckError], object]) -> None:
            def call(client: Client) -> list[Job]:
                return client.submit_group(batch).jobs if batch.is_group else [client.submit(batch.specs[0])]

            def answered(jobs: list[Job] | TunedeckError) -> None:
                if isinstance(jobs, TunedeckError):
                    self._tell(machine, jobs)
                    then(jobs)
                    return
                one = f"job {jobs[0].id}, {jobs[0].name}"
                made = f"{text.counted(len(jobs), 'job')} in the group {jobs[0].group}" if batch.is_group else one
                self._tell(machine, f"Submitted {made}.")
                then(replace(jobs[0], machine=machine))

            self._view_state.stations[machine].change_alone(call, answered)

        if self._view_state.has_machines or self._can_reach({None}):
            form = SubmitForm(self._view_state, send, self._read_flags)
            await self._app.push_screen(form, lambda job: go_to(key_of(job)) if job else None)

    async def drain(self) -> None:
        if not self._can_reach({machine := self._view_state.machine}):
            return

        def send(gpu: str | None) -> None:
            if gpu:
                call = functools.partial(steering.drain_or_give_back, gpu)
                self._view_state.stations[machine].change(call, functools.partial(self._tell, machine))

        where = f" of {machine or LOCAL}" if self._view_state.has_machines else ""
        asked = f"Drain which GPU{where}? Give its number or UUID. One that is drained is given back."
        await self._app.push_screen(Prompt(asked, steering.nonempty), send)

    def compare(self, jobs: Sequence[Job]) -> None:
        if len(machines := {job.machine for job in jobs}) != 1:
            self._say(TunedeckError("Builds are timed in turns on one machine. Mark jobs of one."))
        elif self._can_reach(machines):

            def call(client: Client) -> str:
                return " ".join(map(comparison_text.summary, client.compare(*(job.id for job in jobs)).models))

            self._say(f"Timing {steering.names(jobs)} in turns...", stays=True)
            tell = functools.partial(self._tell, jobs[0].machine, stays=True)
            self._view_state.stations[jobs[0].machine].change_alone(call, tell)

    async def fetch(self, job: Job, chosen: Build | None) -> None:
        """The chosen build, or else the job's best."""
        if (number := chosen.id if chosen else job.best_build) is None:
            self._say(TunedeckError(f"{job.name} has no verified build. Press b to build it."))
            return

        def send(folder: str | None) -> None:
            def call(client: Client) -> str:
                return f"Copied build {number} to {client.fetch(client.get_build(number), folder or '')}."

            if folder:
                self._say(f"Copying build {number}...", stays=True)
                self._view_state.stations[job.machine].change_alone(call, functools.partial(self._tell, job.machine))

        if self._can_reach({job.machine}):
            asked = f"Copy build {number} of {steering.names([job])} to which new folder on this machine?"
            await self._app.push_screen(Prompt(asked, steering.nonempty), send)

    def log_in(self) -> None:
        """ssh may ask for a password or about a host key only while the screen has made way for it."""
        station, trouble = self._view_state.stations[self._view_state.machine], self._view_state.frame.trouble
        if not station.tunnel or trouble not in ("needs a login", "down"):
            self._say("Select a machine that is down or needs a login.")
            return
        result: str | TunedeckError = f"Logged in to {station.tunnel.machine.name}."
        try:
            with self._app.suspend():
                print(f"Logging in to {station.tunnel.machine.destination}. Ctrl-C goes back.", flush=True)
                try:
                    with terminal.interruptible():
                        station.tunnel.link(may_prompt=True)
                except TunedeckError as error:
                    result = error
                except KeyboardInterrupt:
                    result = "Did not log in."
        except SuspendNotSupported:
            result = TunedeckError("The TUI cannot be suspended in this terminal, so ssh cannot ask you.")
        station.feed.hurry()
        self._say(result)

    def _can_reach(self, machines: set[str | None]) -> bool:
        for machine in machines:
            if trouble := self._view_state.frames[machine].trouble:
                why = f"{machine} is marked {trouble!r}" if machine else "There is no daemon"
                self._say(TunedeckError(f"{why}, so nothing was changed."))
                return False
        return True

    def _tell(self, machine: str | None, result: str | TunedeckError, stays: bool = False) -> None:
        self._say(_of_machine(machine, result), stays)

    def _send(self, order: steering.Order | None) -> None:
        """Each machine's part goes by itself. What is said grows as they answer, with any refusals first."""
        results: list[str | TunedeckError] = []

        def answered(machine: str | None, result: str | TunedeckError) -> None:
            results.append(_of_machine(machine, result))
            words = " ".join(map(str, sorted(results, key=lambda each: isinstance(each, str))))
            self._say(words if all(isinstance(each, str) for each in results) else TunedeckError(words))

        for machine, part in order.by_machine().items() if order else ():
            station = self._view_state.stations[machine]
            if part.is_slow:
                self._say("Loading and running the model...", stays=True)
            send = station.change_alone if part.is_slow else station.change
            send(part.carry_out, functools.partial(answered, machine))


def _of_machine(machine: str | None, result: str | TunedeckError) -> str | TunedeckError:
    words = text.for_machine(str(result), machine)
    if machine and not (isinstance(result, TunedeckError) and result.names_machine):
        words = f"On {machine}: {words}"
    return words if isinstance(result, str) else TunedeckError(words, result.code)
