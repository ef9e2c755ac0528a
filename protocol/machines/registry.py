"""The machines that the user has named."""

import contextlib
import fcntl
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import Annotated

import msgspec
import tomli_w
from msgspec import Meta

from ..errors import TunedeckError
from ..home import Home
from ..placing import placed
from ..spec import Strict
from ..tomlfile import convert, read_toml

LOCAL = "local"
_NAME = r"[A-Za-z][A-Za-z0-9_.-]{0,39}"
# Whatever the user's config says, this login forwards no agent, Kerberos ticket, display, port or tunnel.
_NO_FORWARDING = ("-a", "-k", "-x", "-oClearAllForwardings=yes")
_ONLY_OUR_COMMAND = ("-T", "-oRemoteCommand=none", "-oPermitLocalCommand=no")
CONNECT_SECONDS = 10


class Machine(Strict, frozen=True, kw_only=True):
    name: Annotated[str, Meta(pattern=f"^{_NAME}$")]
    destination: Annotated[str, Meta(pattern=r"^[^-\s][^\s]*$")]
    program: str | None = None  # the path of `tunedeck` there
    home: str | None = None  # its TUNEDECK_HOME
    ssh_config: str | None = None
    share_login: bool = False  # through the config's ControlPath

    def command(self, arguments: Sequence[str], may_prompt: bool) -> list[str]:
        """What runs `tunedeck` there. The far shell gets one line, in which every word is quoted."""
        words = [_on_far_side(self.program or "tunedeck"), *map(shlex.quote, arguments)]
        home = f"export TUNEDECK_HOME={_on_far_side(self.home)}; " if self.home else ""
        script = f'{home}PATH="$PATH:$HOME/.local/bin"; exec {" ".join(words)}'
        options = [f"-oConnectTimeout={CONNECT_SECONDS}", *(["-F", self.ssh_config] if self.ssh_config else [])]
        # A shared login keeps all that it forwards for as long as we use it.
        options += [] if self.share_login else ["-oControlPath=none"]
        # No login of the user's may come to depend on one that we kill.
        options += [] if may_prompt else ["-oBatchMode=yes", "-oControlMaster=no"]
        return [
            "ssh",
            *_NO_FORWARDING,
            *_ONLY_OUR_COMMAND,
            *options,
            "--",
            self.destination,
            f"sh -c {shlex.quote(script)}",
        ]


class _File(Strict, frozen=True, kw_only=True):
    machine: list[Machine] = []  # noqa: RUF012  (msgspec copies it)


def machines(home: Home) -> dict[str, Machine]:
    if home.is_watched or not home.machines.exists():
        return {}
    return {each.name: each for each in convert(read_toml(home.machines), _File, str(home.machines)).machine}


def find(home: Home, name: str) -> Machine:
    if found := machines(home).get(name):
        return found
    raise TunedeckError(f"There is no machine {name!r}. `tunedeck machine add NAME HOST` names one.", "not_found")


def add(home: Home, machine: Machine) -> None:
    """With the same name and destination, it replaces a machine's other settings."""
    if machine.name == LOCAL or not re.fullmatch(_NAME, machine.name):
        raise TunedeckError(
            f"{machine.name[:100]!r} cannot name a machine. Use a letter and then up to 39 letters, digits, dots, "
            f"hyphens or underscores; {LOCAL} is this machine."
        )
    require_destination(machine.destination)
    with _editing(home) as known:
        if (same := known.get(machine.name, machine)).destination != machine.destination:
            raise TunedeckError(f"{same.name} already names {same.destination}. Remove it first.", "exists")
        known[machine.name] = machine


def require_destination(text: str) -> None:
    if not re.fullmatch(r"[^-\s]\S{0,254}", text) or not text.isprintable():
        raise TunedeckError(
            f"{text[:100]!r} is not a destination. Give what you give ssh: a host of your config, user@host, or "
            "ssh://user@host:port."
        )


def remove(home: Home, name: str) -> Machine:
    with _editing(home) as known:
        found = find(home, name)
        del known[name]
    (home.last_seen / name).unlink(missing_ok=True)
    return found


@contextlib.contextmanager
def _editing(home: Home) -> Iterator[dict[str, Machine]]:
    home.require_own()
    home.create()
    with home.machines.with_suffix(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield (known := machines(home))
        with placed(home.machines, ("machines",), force=True) as files:
            os.fchmod(files["machines"].fileno(), 0o600)  # it lies beside the default home, not in it
            tomli_w.dump(msgspec.to_builtins(_File(machine=list(known.values()))), files["machines"])


def _on_far_side(path: str) -> str:
    return f'"$HOME"/{shlex.quote(path[2:])}' if path.startswith(f"~{os.sep}") else shlex.quote(path)
