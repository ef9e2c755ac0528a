"""The devices, who holds each, and what each job has done with its time."""

import time
from collections.abc import Sequence

from rich.text import Text

from ... import device_text, text
from ...model.link import FRAME_SECONDS
from ...widgets import plot, theme
from .document import Document
from .table import fitted


class Devices(Document):
    def heading(self) -> str:
        return "Devices"

    def content(self) -> Sequence[Text]:
        # A lease changes hands without an event, twice a second.
        tick = time.monotonic() // FRAME_SECONDS if self.board.frame.connected else None
        lines: list[Text] = []
        for device in self.board.ask("devices", tick, lambda client, _: client.devices()) or []:
            lines += [Text()] * bool(lines)
            for number, line in enumerate(device_text.device(device, self.board.jobs).splitlines()):
                lines.append(Text(text.one_line(line, 400), "" if number else "bold"))
            if device.leases:
                lines += [Text(), Text(f"{'WHO':30} {'FOR':7} {'STATE':8} PRI  DUE  USE", "bold")]
            for lease in device.leases:
                job = self.board.jobs.get(lease.job or 0)
                who = text.one_line(job.name, 80) if job else "the daemon"
                due, use = (job.share, job.real_share) if job and lease.purpose == "tuning" else (None, None)
                lines.append(
                    Text.assemble(
                        f"{fitted(who, 30, keep_end=True)} {lease.purpose:7} ",
                        (f"{lease.state:8}", "bold cyan" if lease.state in ("holding", "timing", "remote") else ""),
                        f" {lease.priority or text.UNKNOWN:>3} {text.percent(due):>4} {text.percent(use):>4} ",
                        (plot.bar(use, 12), theme.FAINT),
                    )
                )
        if jobs := sorted(self.board.jobs.values(), key=lambda job: job.id != self.board.job_id):
            lines += [Text(), Text("Where each job's time has gone", "bold")]
        for job in jobs:
            lines += [Text(text.one_line(job.name, 80)), Text(f"  {text.spent(job)}")]
            lines += [Text(f"  {pipeline}")] if (pipeline := text.pipeline(job)) else []
        return lines
