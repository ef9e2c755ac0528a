"""The devices, who holds each, and what each job has done with its time."""

import time
from collections.abc import Sequence

from rich.text import Text

from protocol.machines.registry import LOCAL
from protocol.state import Job, Lease

from ... import device_text, text
from ...model.feeds import FRAME_SECONDS
from ...widgets import plot, theme
from .document import Document
from .table import fitted

REMOTE_SECONDS = 2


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
        frame = self.view_state.frame
        if jobs := sorted(frame.jobs.values(), key=lambda job: job is not self.view_state.job):
            where = f", on {self.view_state.machine or LOCAL}" if self.view_state.has_machines else ""
            lines += [Text(), Text(f"Where each job's time has gone{where}", "bold")]
        for job in jobs:
            lines += [Text(text.one_line(job.name, 80)), Text(f"  {text.spent(job)}")]
            lines += [Text(f"  {pipeline}")] if (pipeline := text.pipeline(job)) else []
        return lines

    def is_stale(self) -> bool:
        return not self.view_state.has_machines and super().is_stale()

    def _of_machine(self, machine: str | None) -> list[Text]:
        """Leases change hands without an event, so the devices are asked for by the clock."""
        tick = time.monotonic() // (FRAME_SECONDS if machine is None else REMOTE_SECONDS)
        jobs, lines = self.view_state.frames[machine].jobs, list[Text]()
        for device in self.view_state.ask(machine, "devices", tick, lambda client, _: client.devices()) or []:
            lines += [Text()] if lines else []
            for number, line in enumerate(device_text.device(device, jobs).splitlines()):
                lines.append(Text(text.one_line(line, 400), "" if number else "bold"))
            if device.leases and machine == self.view_state.machine:
                lines += [Text(), Text(f"{'WHO':30} {'FOR':7} {'STATE':8} PRI  DUE  USE", "bold")]
                lines += [_lease(lease, jobs.get(lease.job or 0)) for lease in device.leases]
        return lines


def _lease(lease: Lease, job: Job | None) -> Text:
    who = text.one_line(job.name, 80) if job else "the daemon"
    due, use = (job.share, job.real_share) if job and lease.purpose == "tuning" else (None, None)
    return Text.assemble(
        f"{fitted(who, 30, keep_end=True)} {text.one_line(lease.purpose, 20):7} ",
        (f"{text.one_line(lease.state, 20):8}", "bold cyan" if lease.state in ("holding", "timing", "remote") else ""),
        f" {lease.priority or text.UNKNOWN:>3} {text.percent(due):>4} {text.percent(use):>4} ",
        (plot.bar(use, 12), theme.FAINT),
    )
