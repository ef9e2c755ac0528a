"""Running a Tunedeck job against the clock, and noting which records it would have built from at each moment."""

import contextlib
import json
import os
import sqlite3
import time

from tests.benchmarks.race.stock import THREADS

POLL_SECONDS = 0.25
GRAPH = {"layers": os.environ.get("LAYERS") != "false"}
SPACING = 1.3  # between the moments that get a library


class Ours:
    """The clock starts before the daemon does, and stands while the job is paused for judging."""

    def __init__(self, deck, engine, model):
        self._deck, self._bests, start = deck, [], time.monotonic()
        self._id = deck.submit(model, engine=engine, time="1d", graph=GRAPH)
        self.seconds, self.first_estimate = time.monotonic() - start, None

    def run(self, finished):
        """Until `finished(self)`. The daemon is stopped afterwards, so that nothing of it runs or holds the store."""
        start = time.monotonic() - self.seconds
        self.job = self._deck.client.job(self._id)
        while not (self.job.ended or finished(self)):
            time.sleep(POLL_SECONDS)
            self.job, self.seconds = self._deck.client.job(self._id), time.monotonic() - start
            if self.job.estimate_ms is not None:
                self.first_estimate = self.first_estimate or self.seconds
            best = {t.index: t.best_record for t in self.job.tasks if t.best_record and t.best_ms == t.record_ms}
            if best and (not self._bests or best != self._bests[-1][1]):
                self._bests.append((self.seconds, best))
        assert not self.job.error, self.job.error
        self._deck.cli("daemon", "stop")

    def order(self):
        """What the judge needs to build this job's libraries."""
        kept = []
        for point in self._bests:
            if not kept or point[0] >= SPACING * kept[-1][0] or point is self._bests[-1]:
                kept.append(point)
        with contextlib.closing(sqlite3.connect(self._deck.home.store)) as store:
            schedules = {row[0]: row[1:] for row in store.execute("SELECT id, hash, schedule FROM records")}
            plan = json.loads(store.execute("SELECT plan FROM jobs").fetchone()[0])
        setup = {"target": self.job.target, "search_threads": THREADS, "tuner": "xgb", "graph_tuner": False}
        setup["graph"] = GRAPH
        job = {"folder": str(self._deck.home.jobs / str(self._id)), "engine": self.job.engine}
        job |= {"tvm_version": plan["tvm_version"], "settings": setup | {"recipe": self.job.recipe, "search": "fast"}}
        job |= {"link": {}, "tolerance": None, "cuda_compiler": None, "has_driver": False}
        points = [
            (
                at,
                [
                    {"task": t, "hash": schedules[r][0], "schedule": schedules[r][1], "seconds": 1.0}
                    for t, r in best.items()
                ],
            )
            for at, best in kept
        ]
        return {"job": job, "points": points}
