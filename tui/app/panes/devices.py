"""The devices, who holds each, and what each job has done with its time."""

import time
from collections.abc import Sequence

from rich.text import Text

from protocol.machines.registry import LOCAL
from protocol.spec import MAX_PRIORITY
from protocol.state import Job, Lease, Load, Usage

from ... import device_text, text
from ...model.feeds import FRAME_SECONDS
from ...widgets import plot, theme
from .document import Document
from .table import fitted

REMOTE_SECONDS, USAGE_SECONDS = 2, 5
HOUR = 3600


class Devices(Document):
    def heading(self) -> str:
        return "Devices"

    def content(self) -> Sequence[Text]:
        lines: list[Text] = []
        for machine in sorted(self.view_state.frames, key=lambda name: name != self.view_state.machine):
            if self.view_state.has_machines:
                frame = self.view_state.frames[machine]
                trouble = f"  {frame.trouble.upper()} {text.one_line(frame.detail, 300)}" if frame.trouble else ""
                lines += [Text()] if lines else []
                lines.append(Text.assemble((machine or LOCAL, "bold underline"), (trouble, theme.BAD)))
            lines += self._of_machine(machine)
        frame, usage = self.view_state.frame, self._usage(self.view_state.machine)
        if jobs := sorted(frame.jobs.values(), key=lambda job: (job.ended, job is not self.view_state.job)):
            where = f", on {self.view_state.machine or LOCAL}" if self.view_state.has_machines else ""
            lines += [Text(), Text(f"What each job takes, and where its time has gone{where}", "bold")]
        for job in jobs:
            own = usage.jobs.get(job.id) if usage else None
            taken = f"  memory {text.megabytes(own.memory_mb)}, disk {text.megabytes(own.disk_mb)}" if own else ""
            lines += [Text.assemble(text.one_line(job.name, 80), (taken, theme.FAINT)), Text(f"  {text.spent(job)}")]
            lines += [Text(f"  {pipeline}")] if (pipeline := text.pipeline(job)) else []
        return lines

    def is_stale(self) -> bool:
        return not self.view_state.has_machines and super().is_stale()

    def _usage(self, machine: str | None) -> Usage | None:
        tick = time.monotonic() // USAGE_SECONDS
        return self.view_state.ask(machine, "usage", tick, lambda client, _: client.usage())

    def _of_machine(self, machine: str | None) -> list[Text]:
        """Leases change hands without an event, so the devices are asked for by the clock."""
        tick = time.monotonic() // (FRAME_SECONDS if machine is None else REMOTE_SECONDS)
        jobs, lines = self.view_state.frames[machine].jobs, list[Text]()
        if usage := self._usage(machine):
            width = max(4, min(120, self._drawn_size.width - 22))
            lines.append(Text(f"{'The last hour':14}{'':{width}}  now", "bold"))
            lines += [line for load in usage.loads for line in _load(load, round(HOUR / usage.step_seconds), width)]
        for device in self.view_state.ask(machine, "devices", tick, lambda client, _: client.devices()) or []:
            lines += [Text()] if lines else []
            for number, line in enumerate(device_text.device(device, jobs).splitlines()):
                lines.append(Text(text.one_line(line, 400), "" if number else "bold"))
            if device.leases and machine == self.view_state.machine:
                lines += [Text(), Text(f"{'WHO':30} {'FOR':7} {'STATE':8} PRI  DUE  USE", "bold")]
                lines += [_lease(lease, jobs.get(lease.job or 0)) for lease in device.leases]
        return lines


def _load(load: Load, steps: int, width: int) -> list[Text]:
    rows = [(load.title, "busy", load.busy, theme.ESTIMATE), ("", "memory", load.memory, theme.WARNING)]
    return [
        Text.assemble(
            f"{text.one_line(title, 7):7}{what:7}",
            (plot.history(values, steps, width), style),
            f" {text.percent(values[-1] if values else None):>4}",
        )
        for title, what, values, style in rows
    ]


def _lease(lease: Lease, job: Job | None) -> Text:
    who = text.one_line(job.name, 80) if job else "the daemon"
    due, use = (job.share, job.real_share) if job and lease.purpose == "tuning" else (None, None)
    # Work that someone waits for at a prompt outweighs every job.
    priority = "top" if lease.priority > MAX_PRIORITY else lease.priority or text.UNKNOWN
    return Text.assemble(
        f"{fitted(who, 30, keep_end=True)} {text.one_line(lease.purpose, 20):7} ",
        (f"{text.one_line(lease.state, 20):8}", "bold cyan" if lease.state in ("holding", "timing", "remote") else ""),
        f" {priority:>3} {text.percent(due):>4} {text.percent(use):>4} ",
        (plot.bar(use, 12), theme.FAINT),
    )
