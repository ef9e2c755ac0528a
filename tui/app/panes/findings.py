"""Every job's findings and failures, with their advice."""

from collections.abc import Sequence

from rich.text import Text

from protocol.state import Finding

from ... import text
from ...widgets import theme
from .document import Document, paragraphs


def finding_lines(finding: Finding, indent: int = 0) -> list[Text]:
    return [
        *paragraphs(f"! {finding.code}: {finding.message}", theme.WARNING, indent),
        *paragraphs(finding.advice, indent=indent + 2),
    ]


class Findings(Document):
    def heading(self) -> str:
        return "Findings of all jobs"

    def content(self) -> Sequence[Text]:
        lines: list[Text] = []
        for job in sorted(self.board.jobs.values(), key=lambda job: job.id != self.board.job_id):
            if job.findings or job.error:
                lines += [Text()] * bool(lines) + [Text(f"Job {job.id}, {text.one_line(job.name, 80)}", "bold")]
                lines += paragraphs(f"Failed: {job.error}", theme.BAD, 2) if job.error else []
                lines += [line for finding in job.findings for line in finding_lines(finding, 2)]
        return lines or [Text("None: every job is healthy.", theme.GOOD)]
