"""Judging races: at each checkpoint the jobs are built and timed in turns, and clear losers give up their budgets."""

import asyncio
import contextlib
import logging
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from protocol import units
from protocol.errors import TunedeckError
from protocol.spec import MAX_COMPARED
from protocol.state import Build, Compared

from ...rules import comparison, race
from ...rules.job import JobRecord
from ...store import StoreDamaged
from .turns import Turns

logger = logging.getLogger(__name__)
LOOK_SECONDS = 0.5
WHO = "its group's race"


@contextlib.contextmanager
def _minding_the_disk() -> Iterator[None]:
    try:
        yield
    except (sqlite3.OperationalError, StoreDamaged, OSError) as error:
        logger.warning("Cannot judge a race yet: %s", error)


class Referee:
    """All that it knows is in the ledger, so a checkpoint that a restart cuts short is judged again."""

    def __init__(self, turns: Turns) -> None:
        self._turns, self._ledger = turns, turns.launcher.ledger

    async def run(self) -> None:
        judging: dict[object, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as group:
            while True:
                await asyncio.sleep(LOOK_SECONDS)
                judging = {key: task for key, task in judging.items() if not task.done()}
                for key, heat in race.heats(self._ledger.jobs.values()).items():
                    if key not in judging and (checkpoint := race.checkpoint(heat)):
                        judging[key] = group.create_task(self._judge([job.id for job in heat], checkpoint))
                with _minding_the_disk():
                    for job in list(self._ledger.jobs.values()):
                        if job.race and job.race.is_judged and (job.group, job.race.heat) not in judging:
                            self._mark(job.id, is_judged=False)

    async def _judge(self, heat: list[int], checkpoint: int) -> None:
        with _minding_the_disk():
            try:
                await self._build(heat)
                results = await self._time(heat)
            except Exception as error:  # a race that cannot be judged must not end the daemon
                if not isinstance(error, TunedeckError):
                    logger.error("Cannot judge a race", exc_info=error)
                results = []
                for job in self._standing(heat):
                    self._ledger.log(job.id, "warning", f"Race: checkpoint {checkpoint} is skipped. {error}")
            with self._ledger.transaction():
                for job in self._standing(heat):
                    self._mark(job.id, checkpoints=checkpoint, is_judged=False)
                self._settle(results)

    def _mark(self, job: int, **fields: Any) -> None:
        if standing := self._ledger.jobs[job].race:
            self._ledger.update(job, race=replace(standing, **fields))

    def _standing(self, heat: Sequence[int]) -> list[JobRecord]:
        """Those that have not been paused, cancelled or removed meanwhile."""
        present = (self._ledger.jobs[job] for job in heat if job in self._ledger.jobs)
        return [job for jobs in race.heats(present).values() for job in jobs]

    async def _build(self, heat: Sequence[int]) -> None:
        ledger = self._ledger
        with ledger.transaction():
            for job in filter(race.is_running, self._standing(heat)):
                self._mark(job.id, is_judged=True)
                if all(build.job != job.id for build in ledger.pending_builds.values()):
                    build = ledger.queue_build(job.id, scheduled=True)
                    ledger.store.add_history(job.id, WHO, f"build {build.id} requested")
        awaited = {number: build.job for number, build in ledger.pending_builds.items() if build.job in heat}
        while self._standing([job for number, job in awaited.items() if number in ledger.pending_builds]):
            await asyncio.sleep(LOOK_SECONDS)

    async def _time(self, heat: Sequence[int]) -> list[tuple[JobRecord, Compared]]:
        """Each job comes as it stood at its latest build, which its best one is at least as fast as."""
        built = [(job, build) for job in self._standing(heat) if (build := self._turns.best_build(job))]
        built = sorted(built, key=lambda pair: pair[1].latency_ms or 0)[:MAX_COMPARED]
        if len(built) < 2 or not any(race.is_running(job) for job, _ in built):
            return []
        passes = await self._turns.timed([build for _, build in built], self._turns.common_gpu([j for j, _ in built]))
        timed = {job.id: own for (job, _), own in zip(built, passes, strict=True)}
        return [(_as_built(job, build), comparison.compared(job, build, timed, None)) for job, build in built]

    def _settle(self, results: list[tuple[JobRecord, Compared]]) -> None:
        ledger = self._ledger
        standing = {job.id: job for job in self._standing([job.id for job, _ in results])}
        if not (results := [pair for pair in results if pair[0].id in standing]):
            return
        leader = min((own for _, own in results), key=lambda own: own.latency_ms or 0)
        running = [(job, own) for job, own in results if race.is_running(standing[job.id])]
        losers = [job.id for job, own in running if race.has_lost(job, own, leader.latency_ms or 0)]
        left = [own for _, own in running if own.id not in losers]
        heirs = [own.id for own in left if not own.behind] or [own.id for own in left]
        for _, own in results:
            self._mark(own.id, leads=own is leader)
        for _, own in running:
            against = "it leads" if own is leader else f"{leader.name} takes {units.latency(leader.latency_ms)}"
            ledger.log(own.id, "info", f"Race: timed in turns, it takes {units.latency(own.latency_ms)}, and {against}")
        for loser in (standing[job] for job in losers):
            self._mark(loser.id, lost=True)
            ledger.store.add_history(loser.id, WHO, f"stopped, far behind {leader.name}")
            for heir, budget in zip(heirs, race.inherited([ledger.jobs[each] for each in heirs], loser), strict=True):
                ledger.update(heir, budget=budget)
                ledger.store.add_history(heir, WHO, f"given a part of {loser.name}'s budget")
                ledger.log(heir, "info", f"Race: {loser.name} has lost, and a part of its budget goes to this job")


def _as_built(job: JobRecord, best: Build) -> JobRecord:
    latest = job.last_build if job.last_build and job.last_build.verified else best
    return replace(job, trials=latest.trials or 0, tuning_seconds=latest.tuning_seconds or 0)
