"""A model's latency across its versions and its jobs, the latest first."""

import os
from collections.abc import Mapping, Sequence

from protocol.state import Build, Job

from ... import text
from ...model import versions
from ...model.view_state import ViewState
from ...widgets import plot, theme
from .builds import Builds
from .curve import builds_of
from .table import Column


class Versions(Builds):
    """Each job's best build, and each build with other weights."""

    def __init__(self, view_state: ViewState) -> None:
        super().__init__(view_state)
        self._kin: tuple[object, list[int]] = (None, [])

    def subject(self) -> str:
        return "Versions of the model"

    def _job(self, build: Build) -> Job:
        return self.view_state.frame.jobs[build.job]

    def rows(self) -> Mapping[int, Build]:
        if not (job := self.view_state.job):
            return {}
        jobs = self.view_state.frame.jobs
        # Comparing all jobs' tasks at every key would be slow.
        if (
            asked := (self.view_state.cursor, [(e.id, e.best_build, len(e.tasks)) for e in jobs.values()])
        ) != self._kin[0]:
            self._kin = asked, [each.id for each in versions.of_model(job, jobs.values())]
        builds = [
            build
            for each in map(jobs.__getitem__, self._kin[1])
            for build in builds_of(self.view_state, each) or []
            if build.latency_ms and build.verified and (build.weights or build.id == each.best_build)
        ]
        return {build.id: build for build in sorted(builds, key=lambda each: -each.id)}

    def words(self, row: Build) -> str:
        return f"{row.id} {self._job(row).name} {self._version(row)}"

    def without_rows(self) -> str:
        return "None has a verified build yet." if self.view_state.job else "Select a job."

    def _version(self, build: Build) -> str:
        return text.one_line(os.path.basename(build.weights or self._job(build).model), 80)

    def columns(self, width: int) -> Sequence[Column[Build]]:
        builds = list(self.rows().values())
        slowest = max((each.latency_ms or 0 for each in builds), default=1)

        def change(build: Build) -> tuple[str, str]:
            setting = versions.setting(self._job(build))
            earlier = (each for each in builds if each.id < build.id and versions.setting(self._job(each)) == setting)
            if not (before := next(earlier, None)):
                return text.UNKNOWN, ""
            is_slower = (build.latency_ms or 0) >= text.ON_PAR * (before.latency_ms or 0)
            return text.versus(build.latency_ms, before.latency_ms), theme.BAD if is_slower else ""

        def setting(build: Build) -> str:
            job = self._job(build)
            return text.one_line(f"{text.setting(job)}, {job.precision}", 200)

        return [
            Column("BUILD", 5, lambda b: str(b.id), lambda b: b.id),
            Column("FINISHED", 11, lambda b: text.moment(b.finished_at)[5:16] if b.finished_at else "-", left=True),
            Column("JOB", 10, lambda b: text.one_line(self._job(b).name, 80), None, True, max(10, min(30, width // 6))),
            Column("MODEL", 10, self._version, None, True, max(10, min(40, width // 6))),
            Column("LATENCY", 8, lambda b: (text.latency(b.latency_ms), theme.MEASURED), lambda b: b.latency_ms),
            Column("", 8, lambda b: (plot.bar((b.latency_ms or 0) / slowest, 8), theme.FAINT)),
            Column("VS EARLIER", 12, change),
            Column("SETTING", 20, setting, None, True, 200, 130),
        ]
