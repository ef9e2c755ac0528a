"""The Python API, for a daemon on another machine."""

import contextlib
import os
import shutil
import socket
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from .. import delivered, placing
from .. import messages as m
from ..client import Client
from ..connection import Connection, user_name
from ..errors import DaemonUnavailable, TunedeckError
from ..home import Home
from ..jobfile import absolute, named_paths, with_paths
from ..spec import JobSpec
from ..state import Exported, Imported
from ..version import RELEASE
from . import frames, registry
from .link import Link, LinkDown
from .transfers import Transfers
from .tunnel import Tunnel

PATIENCE_SECONDS = 120  # for a link that has been cut to come back


class RemoteConnection(Connection):
    """A request keeps its id when it is sent over a new link, so the daemon acts on it once."""

    def __init__(self, home: Home, tunnel: Tunnel, start: bool, timeout: float, patience: float) -> None:
        super().__init__(home, start, timeout)
        self._tunnel, self._patience, self._name = tunnel, patience, tunnel.machine.name

    def apart(self, timeout: float) -> "RemoteConnection":
        return RemoteConnection(self.home, self._tunnel, False, timeout, timeout)

    def who(self) -> str:
        return f"{user_name()} from {socket.gethostname()}"[:200]

    def upgrade_advice(self) -> str:
        return (
            f"The daemon on {self._name} is release {self.daemon_release} and this client is {RELEASE}. "
            f"Install the same on both, and run `tunedeck --on {self._name} daemon restart`."
        )

    def exchange(self, frame: bytes, request_id: str, start: bool) -> m.Reply:
        def attempt(link: Link) -> bytes:
            call = frames.Call(frame, request_id, start, bool(self._under_way), self._timeout)
            return bytes(link.ask(call).result())

        try:
            reply = self._tunnel.persistently(attempt, self._patience)
        except TunedeckError as error:
            if error.code == "unavailable" and not isinstance(error, LinkDown):
                unavailable = DaemonUnavailable(f"On {self._name}: {error}")
                unavailable.names_machine = True
                raise unavailable from error
            raise
        self._under_way = True
        return msgspec.json.decode(reply, type=m.Reply)


class RemoteClient(Client):
    """Models and logs are this machine's files, and are sent there. Exports and builds come back."""

    def __init__(
        self,
        machine: str | Tunnel,
        home: Home | str | Path | None = None,
        *,
        start: bool = True,
        timeout: float = 10,
        patience: float = PATIENCE_SECONDS,
        may_prompt: bool = False,
    ) -> None:
        """A tunnel that is given stays open when the client closes."""
        home = home if isinstance(home, Home) else Home(home)
        self.tunnel = machine if isinstance(machine, Tunnel) else Tunnel(registry.find(home, machine), may_prompt)
        self._owns_tunnel, self._patience = self.tunnel is not machine, patience
        self.transfers = Transfers(self.tunnel, patience)
        self.send_too: Sequence[Path] = ()  # files that a model.py reads
        super().__init__(home, start=start, timeout=timeout)
        self.machine = self.tunnel.machine.name

    def close(self) -> None:
        if self._owns_tunnel:
            self.tunnel.close()

    def has_file(self, path: str) -> bool:
        return bool(self.transfers.ask(frames.Exists(path)))

    def job_folder(self, job: int) -> Path:
        return self.transfers.far_home() / "jobs" / str(job)

    @contextlib.contextmanager
    def fetched(self, path: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            self.transfers.fetch(path, copy := Path(folder, Path(path).name))
            yield copy

    def import_log(self, log: str | Path) -> Imported:
        self.transfers.forget()
        if (path := Path(absolute(log))).name in placing.DATABASE:  # each of the two needs the other
            path = path.parent
        return super().import_log(self._sent(str(path)))

    def export(
        self, job: m.Ref, dest: str | Path, *, best: bool = False, force: bool = False, module: str | Path | None = None
    ) -> Exported:
        found, dest, name = self.job(job), Path(absolute(dest)), uuid.uuid4().hex
        names = placing.DATABASE if found.engine == "metaschedule" else (placing.RECORDS,)
        far = self.transfers.far_home() / "uploads" / name
        with contextlib.ExitStack() as stack:
            files = stack.enter_context(placing.placed(dest, names, force))
            if module:
                files = files | stack.enter_context(placing.placed(Path(absolute(module)), ("module.json",), force))
            records = far if names[1:] else far / placing.RECORDS
            done = super().export(found.id, records, best=best, module=far / "module.json" if module else None)
            with self.fetched(str(far)) as copy:
                for each, file in files.items():
                    with (copy / each).open("rb") as made:
                        shutil.copyfileobj(made, file)
            self.transfers.ask(frames.Discard(name))
        return replace(done, path=str(dest))

    def _connect(self, start: bool, timeout: float) -> Connection:
        return RemoteConnection(self.home, self.tunnel, start, timeout, self._patience)

    def _copy_folder(self, source: str, dest: Path) -> None:
        self.transfers.fetch(source, dest)

    def _environment(self) -> None:
        return None

    def _sendable(self, specs: Sequence[JobSpec], original: JobSpec | None = None) -> list[JobSpec]:
        self.transfers.forget()
        if self.ping().read_only:
            raise TunedeckError(f"The daemon on {self.machine} is another user's, so you may only watch.", "read_only")
        there = set(named_paths(original)) if original else set()
        return [with_paths(spec, lambda path: path if path in there else self._sent(path)) for spec in specs]

    def _sendable_build(self, path: str) -> str:
        self.transfers.forget()
        return self._sent(str(delivered.read(Path(path)).path) if os.path.exists(path) else path)

    def _sent(self, path: str) -> str:
        """A path that does not exist here is taken to be one of the machine's own."""
        return self.transfers.send(Path(path), self.send_too) if os.path.exists(path) else path
