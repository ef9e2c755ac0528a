"""From a request's bytes to its reply. A command that changes something is acted on once for each id."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable

import msgspec

from protocol import messages as m
from protocol.errors import TunedeckError
from protocol.state import DaemonInfo, Device, Job, Snapshot
from protocol.version import PROTOCOL

from ..decide import forecast, lifecycle
from ..exchange import exporting, importing
from ..host import kernel_checks
from ..submitting import dry_run, job_settings, submission
from ..workshop import Workshop
from .commands import Commands
from .publisher import Publisher

logger = logging.getLogger(__name__)
MAX_SLOW = 64
MAX_LOADING = 2  # each holds a model and a framework in memory
REFUSAL_SECONDS = 30  # how long a refused slow command is remembered, for a copy of it that is on its way

_REQUEST = msgspec.json.Decoder(m.Request)
_COMMAND: msgspec.json.Decoder[m.Command] = msgspec.json.Decoder(m.Command)
Send = Callable[[m.Reply], None]


def _ok(request: str, result: bytes) -> m.Reply:
    return m.Reply(id=request, status="ok", result=msgspec.Raw(result))


def refusal(request: str | None, error: Exception) -> m.Reply:
    if isinstance(error, TunedeckError):
        problem = m.Problem(error.code, str(error))
    elif isinstance(error, msgspec.DecodeError | UnicodeError | RecursionError):
        problem = m.Problem("malformed", f"The daemon does not accept the request: {str(error)[:300]}")
    elif isinstance(error, sqlite3.OperationalError | OSError):
        problem = m.Problem("storage", f"The daemon cannot use its home ({error}). Check the disk.")
    else:
        logger.error("A request failed", exc_info=error)
        problem = m.Problem("internal", f"A fault in the daemon ({error!r}). Its log has the details.")
    return m.Reply(id=request, status="error", error=problem)


class Requests:
    def __init__(self, shop: Workshop, info: DaemonInfo, publisher: Publisher, shut_down: Callable[[], None]) -> None:
        self._shop, self._ledger, self._store = shop, shop.ledger, shop.ledger.store
        self._info, self._publisher, self._shut_down = info, publisher, shut_down
        self._slow: dict[str, asyncio.Task[m.Reply]] = {}
        self._loading = asyncio.Semaphore(MAX_LOADING)

    async def stop(self) -> None:
        for task in self._slow.values():
            task.cancel()
        await asyncio.gather(*self._slow.values(), return_exceptions=True)

    def answer(self, frame: bytes, send_later: Send) -> m.Reply:
        request_id = None
        try:
            if len(frame) > m.MAX_REQUEST_BYTES:
                raise TunedeckError(f"The request is over the limit of {m.MAX_REQUEST_BYTES} bytes.", "too_large")
            request = _REQUEST.decode(frame)
            request_id = request.id
            if request.v != PROTOCOL:
                advice = "Run `tunedeck daemon restart`." if request.v > PROTOCOL else "Upgrade the client."
                raise TunedeckError(f"The daemon speaks protocol {PROTOCOL}, not {request.v}. {advice}", "version")
            command = _COMMAND.decode(request.command)
            if isinstance(command, m.Query):
                return _ok(request.id, msgspec.json.encode(self._query(command)))
            if (earlier := self._store.answer_to(request.id)) is not None:
                return _ok(request.id, earlier)
            if isinstance(command, m.Slow):
                return self._begin(request, command, send_later)
            return self._commit(request, lambda commands: commands.apply(command))
        except Exception as error:
            return refusal(request_id, error)

    def _commit(self, request: m.Request, act: Callable[[Commands], object]) -> m.Reply:
        with self._ledger.transaction():
            result = msgspec.json.encode(act(Commands(self._shop, request.who)))
            self._store.add_answer(request.id, result)
        self._shop.cpu.schedule()  # a pause has stopped its processes before it is confirmed
        return _ok(request.id, result)

    def _query(self, command: m.Query) -> object:
        match command:
            case m.Ping():
                return self._info
            case m.Shutdown():
                self._shut_down()
                return self._info
            case m.GetSnapshot():
                return Snapshot(boot=self._info.boot, seq=self._publisher.seq, jobs=list(self._ledger.jobs.values()))
            case m.GetDevices():
                shop, leases = self._shop, self._shop.cpu.leases()
                cpu = Device(name="cpu", model=shop.cpu_model, cores=shop.cores, leases=leases)
                return [cpu, *shop.gpu_leases.listed(), *shop.remotes.listed(leases)]
            case m.GetBuild(number):
                if build := self._store.build(number):
                    return build
                raise TunedeckError(f"There is no build {number}.", "not_found")
            case _:
                return self._about(self._ledger.find(command.job), command)

    def _about(self, job: Job, command: m.JobQuery) -> object:
        match command:
            case m.GetJob():
                return job
            case m.GetSpec():
                lifecycle.require_own(job, "give the settings of")
                return job_settings.effective(job, self._store.plan(job.id))
            case m.GetBuilds():
                return self._store.builds_of(job.id)
            case m.GetLogs(_, after, limit):
                return self._store.logs.page(job.id, after, limit)
            case m.SearchLogs():
                return self._store.logs.search(job.id, command)
            case m.GetTrials(_, after, limit, task):
                return self._store.records.trials(job.id, after, limit, task)
            case m.GetCurve():
                return forecast.thinned(self._store.points(job.id), m.MAX_PAGE)
            case m.GetHistory():
                return self._store.history(job.id, m.MAX_PAGE)
            case m.GetSource(_, task):
                if source := self._store.source(job.id, task):
                    return source
                raise TunedeckError(f"{job.name} has no task {task}.", "not_found")

    def _begin(self, request: m.Request, command: m.Slow, send_later: Send) -> m.Reply:
        if request.id not in self._slow:
            if sum(not task.done() for task in self._slow.values()) >= MAX_SLOW:
                raise TunedeckError(
                    f"{MAX_SLOW} submits, imports and exports are in progress. Try again later.", "busy"
                )
            self._slow[request.id] = asyncio.create_task(self._answer_later(request, command, send_later))
        task = self._slow[request.id]
        return task.result() if task.done() else m.Reply(id=request.id, status="pending")

    async def _answer_later(self, request: m.Request, command: m.Slow, send_later: Send) -> m.Reply:
        try:
            async with self._loading:
                reply = await self._carry_out(request, command)
        except Exception as error:
            reply = refusal(request.id, error)
        send_later(reply)
        asyncio.get_running_loop().call_later(REFUSAL_SECONDS, self._slow.pop, request.id)
        return reply

    async def _carry_out(self, request: m.Request, command: m.Slow) -> m.Reply:
        result: object
        match command:
            case m.Import():
                result, _ = await importing.take_in(self._shop, command.path)
            case m.Export():
                result = await exporting.export(self._shop, command)
            case m.Repro():
                result = await exporting.repro(self._shop, command)
            case m.DryRun():
                result = await dry_run.survey(self._shop, command)
            case m.TryKernels():
                result = await kernel_checks.in_daemon(self._shop)
            case m.Submit():
                async with submission.prepared(self._shop, command) as prepared:

                    def act(commands: Commands) -> object:
                        commands.note(job := prepared.add(), "submitted")
                        return job

                    return self._commit(request, act)
        return self._commit(request, lambda _: result)
