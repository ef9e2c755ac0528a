"""A child that the daemon starts itself: a new Python, in a runtime or for the intake."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..resources.claims import Claim
from .child import CallFailed, Child


@dataclass(frozen=True)
class Launch:
    """How to start one. `code` is a folder that holds this package."""

    code: Path
    kind: str  # worker or intake
    python: str
    env: Mapping[str, str]
    scratch: Path
    code_is_whole: Callable[[], bool] = lambda: True


class Interpreter(Child):
    def __init__(self, launch: Launch, scratch: Path) -> None:
        self.scratch = scratch
        (link, theirs), (output, their_output) = socket.socketpair(), os.pipe()
        try:
            self._process = subprocess.Popen(
                [launch.python, str(launch.code / "boot.py"), launch.kind, str(theirs.fileno())],
                env={**launch.env, "TMPDIR": str(scratch)},
                cwd=scratch,
                stdin=subprocess.DEVNULL,
                stdout=their_output,
                stderr=their_output,
                pass_fds=[theirs.fileno()],
                process_group=0,
            )
        except OSError as error:
            link.close()
            os.close(output)
            raise CallFailed(f"cannot run {launch.python}: {error.strerror}") from error
        finally:
            theirs.close()
            os.close(their_output)
        super().__init__(self._process.pid, link, output, lambda: scratch.is_dir() and launch.code_is_whole())

    async def end(self) -> int:
        return self._kill()

    def close(self) -> None:
        self._kill()
        super().close()

    def _has_ended(self) -> bool:
        """It is left unreaped, so that its group can still be named."""
        flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
        return self._process.returncode is not None or os.waitid(os.P_PID, self.pid, flags) is not None

    def _kill(self) -> int:
        self.is_gone = True
        self.group.kill()
        return self._process.wait()


@contextlib.contextmanager
def started(launch: Launch) -> Iterator[Interpreter]:
    """With a scratch folder. Both are gone afterwards, with everything that it started."""
    scratch = Path(tempfile.mkdtemp(prefix=f"{launch.kind}-", dir=launch.scratch))
    try:
        with contextlib.closing(Interpreter(launch, scratch)) as child:
            yield child
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextlib.contextmanager
def started_under(launch: Launch, claim: Claim) -> Iterator[Interpreter]:
    with started(launch) as child, child.under(claim):
        yield child
