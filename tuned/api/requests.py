"""From a request's bytes to its reply. A command that changes something is acted on once for each id."""

import asyncio
import logging
import sqlite3
from collections.abc import Awaitable, Callable

import msgspec
from msgspec.structs import replace

from protocol import messages as m
from protocol.bounds import require_bounded
from protocol.errors import TunedeckError
from protocol.spec import JobSpec
from protocol.state import DaemonInfo, Snapshot
from protocol.version import PROTOCOL

from ..host import kernel_checks, logout
from ..jobs.build import carrying, kept, recording
from ..jobs.compare import comparing
from ..jobs.records import exporting, given, importing
from ..jobs.retrain import rebuilding
from ..jobs.submit import dry_run, groups, identifying, job_settings, submission
from ..jobs.tidying import delete_folders
from ..resources import in_flight
from ..rules import forecast, lifecycle
from ..rules.job import JobRecord
from .commands import Commands
from .parts import Parts
from .publisher import Publisher

logger = logging.getLogger(__name__)
MAX_SLOW = 64
REFUSAL_SECONDS = 30  # how long a refused slow command is remembered, for a copy of it that is on its way

_REQUEST = msgspec.json.Decoder(m.Request)
_COMMAND: msgspec.json.Decoder[m.Command] = msgspec.json.Decoder(m.Command)
Send = Callable[[m.Reply], None]


def _request(frame: bytes) -> m.Request:
    if len(frame) > m.MAX_REQUEST_BYTES:
        raise TunedeckError(f"The request is over the limit of {m.MAX_REQUEST_BYTES} bytes.", "too_large")
    return _REQUEST.decode(frame)


def _command(request: m.Request) -> m.Command:
    if request.v != PROTOCOL:
        advice = "Run `tunedeck daemon restart`." if request.v > PROTOCOL else "Upgrade the client."
        raise TunedeckError(f"The daemon speaks protocol {PROTOCOL}, not {request.v}. {advice}", "version")
    command = _COMMAND.decode(request.command)
    require_bounded(command)
    return command


def _ok(request: str, result: bytes) -> m.Reply:
    return m.Reply(id=request, status="ok", result=msgspec.Raw(result))


def refusal(request: str | None, error: Exception) -> m.Reply:
    if isinstance(error, TunedeckError):
        problem = m.Problem(error.code, str(error), error.flags)
    elif isinstance(error, msgspec.DecodeError | UnicodeError | RecursionError):
        problem = m.Problem("malformed", f"The daemon does not accept the request: {str(error)[:300]}")
    elif isinstance(error, sqlite3.OperationalError | OSError):
        problem = m.Problem("storage", f"The daemon cannot use its home ({error}). Check the disk.")
    else:
        logger.error("A request failed", exc_info=error)
        problem = m.Problem("internal", f"A fault in the daemon ({error!r}). Its log has the details.")
    return m.Reply(id=request, status="error", error=problem)


def _subject(command: m.Slow) -> str:
    match command:
        case m.Submit(spec) | m.DryRun(spec) | m.CheckModel(_, spec):
            return spec.model.path
        case m.BuildWithWeights():
            return command.model
        case m.SubmitGroup():
            return ", ".join(command.names)
        case m.Compare(jobs):
            return ", ".join([f"job {', '.join(map(str, jobs))}", *command.builds] if jobs else command.builds)
        case m.Import() | m.Export() | m.UseRecords() | m.UpdateRecords():
            return command.path
        case m.Repro(job) | m.MakeRuntime(job):
            return f"job {job}"
        case _:
            return ""


class Requests:
    def __init__(self, parts: Parts, info: DaemonInfo, publisher: Publisher, shut_down: Callable[[], None]) -> None:
        self._parts, self._launcher = parts, parts.launcher
        self._home, self._ledger, self._store = parts.launcher.home, parts.ledger, parts.ledger.store
        self._info, self._publisher, self._shut_down = info, publisher, shut_down
        self._slow: dict[str, asyncio.Task[m.Reply]] = {}
        self._withdrawn: dict[str, str] = {}  # requests that were cancelled before they had begun, and by whom

    async def stop(self) -> None:
        for task in self._slow.values():
            task.cancel()
        await asyncio.gather(*self._slow.values(), return_exceptions=True)

    def answer_watcher(self, frame: bytes, _: Send) -> m.Reply:
        """For the socket that another user can reach. Only what is listed as a look gets through."""
        request_id = None
        try:
            request_id = (request := _request(frame)).id
            if not isinstance(command := _command(request), m.Look):
                raise TunedeckError("This daemon is another user's, so you may only watch its jobs.", "read_only")
            result = self._query(command, request.who)
            if isinstance(result, DaemonInfo):
                result = replace(result, read_only=True)
            elif isinstance(result, JobSpec):  # a notify command often holds a token
                result = replace(result, notify=None)
            return _ok(request.id, msgspec.json.encode(result))
        except Exception as error:
            return refusal(request_id, error)

    def answer(self, frame: bytes, send_later: Send) -> m.Reply | None:
        """None if the only reply comes later: clients need not expect `pending` to `remove` or `clean`."""
        request_id = None
        try:
            request_id = (request := _request(frame)).id
            command = _command(request)
            if isinstance(command, m.Query):
                return _ok(request.id, msgspec.json.encode(self._query(command, request.who)))
            if (earlier := self._store.answer_to(request.id)) is not None:
                return _ok(request.id, earlier)
            if isinstance(command, m.Slow):
                return self._begin(request, command, send_later)
            reply = self._commit(request, lambda commands: commands.apply(command))
            if not isinstance(command, m.Remove):
                return reply
            self._keep(request.id, self._when_files_have_gone(reply), send_later)
            return None
        except Exception as error:
            return refusal(request_id, error)

    def _commit(self, request: m.Request, act: Callable[[Commands], object]) -> m.Reply:
        def transaction() -> bytes:
            with self._ledger.transaction():
                result = msgspec.json.encode(act(self._parts.commands(request.who)))
                self._store.add_answer(request.id, result)
            return result

        result = self._parts.reserve.write(transaction)
        self._launcher.cpu.heed_weights()  # a pause has stopped its processes before it is confirmed
        return _ok(request.id, result)

    def _query(self, command: m.Query, who: str) -> object:
        match command:
            case m.Ping():
                risk = logout.risk()
                warning = risk and f"A logout would end the daemon: {risk.why}. {risk.fix}"
                return replace(self._info, outlives_logout=not risk, logout_warning=warning)
            case m.Shutdown():
                self._shut_down()
                return self._info
            case m.CancelWork(work):
                if isinstance(work, str):  # it comes over another connection, and may be ahead of the request itself
                    self._withdrawn[work] = who
                    asyncio.get_running_loop().call_later(REFUSAL_SECONDS, self._withdrawn.pop, work, None)
                return self._parts.in_flight.cancel(work, who)
            case m.GetSnapshot():
                kept.look_for(self._ledger, self._home, [job.build for job in self._ledger.jobs.values()])
                jobs, pieces = list(map(self._ledger.view, self._ledger.jobs)), self._parts.in_flight.listed()
                return Snapshot(boot=self._info.boot, seq=self._publisher.seq, jobs=jobs, in_flight=pieces)
            case m.GetDevices():
                return self._parts.devices()
            case m.GetUsage():
                return self._parts.meter.usage()
            case m.GetBuild(number):
                kept.look_for(self._ledger, self._home, [self._store.build(number)])
                if build := self._store.build(number):
                    return build
                raise TunedeckError(f"There is no build {number}.", "not_found")
            case _:
                return self._about(self._ledger.find(command.job), command)

    def _about(self, job: JobRecord, command: m.JobQuery) -> object:
        match command:
            case m.GetJob():
                kept.look_for(self._ledger, self._home, [job.build])
                return self._ledger.view(job.id)
            case m.GetSpec():
                lifecycle.require_own(job, "give the settings of")
                return job_settings.effective(job, self._store.plan(job.id))
            case m.GetBuilds():
                kept.look_for(self._ledger, self._home, self._store.builds_of(job.id))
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

    def _begin(self, request: m.Request, command: m.Slow, send_later: Send) -> m.Reply | None:
        if request.id not in self._slow:
            if sum(not task.done() for task in self._slow.values()) >= MAX_SLOW:
                advice = "`tunedeck status` lists them, and `tunedeck cancel --work N` ends one."
                raise TunedeckError(f"{MAX_SLOW} submits, imports and exports are in progress. {advice}", "busy")
            self._keep(request.id, self._in_flight(request, command), send_later)
            if isinstance(command, m.Clean):
                return None
        task = self._slow[request.id]
        if task.done():
            return task.result()
        if work := self._parts.in_flight.of_request(request.id):
            return m.Reply(id=request.id, status="pending", waiting_for=work.waiting_for, step=work.step)
        return m.Reply(id=request.id, status="pending")

    def _keep(self, request: str, work: Awaitable[m.Reply], send_later: Send) -> None:
        async def answer_later() -> m.Reply:
            try:
                reply = await work
            except Exception as error:
                reply = refusal(request, error)
            send_later(reply)
            asyncio.get_running_loop().call_later(REFUSAL_SECONDS, self._slow.pop, request, None)
            return reply

        self._slow[request] = asyncio.create_task(answer_later())

    async def _when_files_have_gone(self, removed: m.Reply) -> m.Reply:
        await delete_folders(map(self._home.job_folder, msgspec.json.decode(removed.result, type=list[int])))
        return removed

    async def _in_flight(self, request: m.Request, command: m.Slow) -> m.Reply:
        if request.id in self._withdrawn:
            raise in_flight.cancelled(self._withdrawn[request.id])
        kind = str(command.__struct_config__.tag)
        async with self._parts.in_flight.running(kind, _subject(command), request.who, request.id):
            return await self._carry_out(request, command)

    async def _carry_out(self, request: m.Request, command: m.Slow) -> m.Reply:
        launcher, work, disk = self._launcher, self._parts.in_flight, self._parts.disk
        result: object
        match command:
            case m.Import():
                result, _ = await importing.take_in(self._ledger, launcher.cpu, disk, command.path)
            case m.Export():
                result = await exporting.export(launcher, work, command)
            case m.UseRecords():
                result = await given.use(self._ledger, self._home, command)
            case m.UpdateRecords():
                result = await recording.update(launcher, work, disk, command)
            case m.Repro():
                result = await exporting.repro(launcher, work, command)
            case m.MakeRuntime():
                result = await carrying.runtime_folder(launcher, work, command)
            case m.DryRun():
                result = await dry_run.survey(launcher, work, disk, command)
            case m.CheckModel():
                result = await identifying.difference(launcher, work, command) or ""
            case m.BuildWithWeights():
                result = await rebuilding.build(launcher, work, disk, command, self._parts.keep_builds)
            case m.TryKernels():
                result = await kernel_checks.in_daemon(launcher, work)
            case m.Clean():
                result = await self._parts.tidier.clean(command.imports)
            case m.Compare():
                result = await comparing.compare(self._parts.turns, command)
            case m.SubmitGroup():
                async with groups.prepared(launcher, work, disk, command) as members:
                    return self._commit(request, lambda commands: commands.submitted_group(members.add()))
            case m.Submit():
                async with submission.prepared(launcher, work, disk, command) as prepared:
                    return self._commit(request, lambda commands: commands.submitted(prepared.add()))
        return self._commit(request, lambda _: result)
