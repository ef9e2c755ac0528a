"""Every job's findings and failures, with their advice."""

from collections.abc import Sequence

from rich.text import Text

from protocol.state import Finding

from ... import text
from ...model.job_tree import key_of
from ...widgets import theme
from .document import Document, paragraphs


def finding_lines(finding: Finding, indent: int, machine: str | None) -> list[Text]:
    sign, style = ("!", theme.WARNING) if finding.actionable else ("Note", "")
    return [
        *paragraphs(f"{sign} {finding.code}: {finding.message}", style, indent),
        *paragraphs(text.for_machine(finding.advice, machine), "" if finding.actionable else theme.FAINT, indent + 2),
    ]


class Findings(Document):
    def heading(self) -> str:
        return "Findings of all jobs"

    def content(self) -> Sequence[Text]:
        lines: list[Text] = []
        for job in sorted(
            self.view_state.jobs.values(),
            key=lambda job: (job is not self.view_state.job, not job.to_do and not job.error),
        ):
            if job.findings or job.error:
                lines += [Text()] if lines else []
                lines.append(Text(f"Job {key_of(job)}, {text.one_line(job.name, 80)}", "bold"))
                lines += paragraphs(f"Failed: {job.error}", theme.BAD, 2) if job.error else []
                lines += [line for finding in job.findings for line in finding_lines(finding, 2, job.machine)]
        return lines or [Text("None: every job is healthy.", theme.GOOD)]
