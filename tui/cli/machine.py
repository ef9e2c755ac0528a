"""`tunedeck machine`, `--on`, and the bridge that answers them."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import click
import msgspec

from protocol import Home, TunedeckError
from protocol.jobfile import absolute
from protocol.machines import registry
from protocol.machines.link import LinkDown, require_ssh
from protocol.machines.registry import Machine
from protocol.machines.remote_client import RemoteClient
from protocol.machines.tunnel import Tunnel
from protocol.version import RELEASE

from .output import example, json_option, report, table

# They work on a machine's own files and programs, so `--on` runs them there. The others reach its daemon from here.
RUN_THERE = (
    "clean",
    "cluster",
    "daemon",
    "demo",
    "disk",
    "doctor",
    "inspect",
    "machine",
    "runtime",
    "selftest",
    "watch",
)
LIST_SECONDS = 4
SSH_FAILED = 255


def run_there(name: str, arguments: list[str]) -> int:
    machine = registry.find(Home(), name)
    require_ssh(machine)
    status = subprocess.run(machine.command(arguments, sys.stdin.isatty()), stdin=subprocess.DEVNULL).returncode
    if status == SSH_FAILED:
        raise LinkDown(machine, "ssh failed, for the reason above.")
    return status


def _checked(home: Home, tunnel: Tunnel) -> dict[str, Any]:
    """It starts no daemon."""
    found: dict[str, Any] = {"state": "up", "release": None, "detail": ""}
    is_stopped = False
    try:
        found["release"] = (hello := tunnel.link().hello).release
        is_stopped = not hello.has_daemon
        info = RemoteClient(tunnel, home, start=False, timeout=2, patience=0).ping()
        found["release"] = info.release if found["release"] == RELEASE else found["release"]
        found["detail"] = "read-only" if info.read_only else ""
    except LinkDown as down:
        found |= {"state": "other release" if down.code == "version" else "down", "detail": down.reason}
    except TunedeckError as error:
        found |= {"detail": "its daemon is not running"} if is_stopped else {"state": "slow", "detail": str(error)}
        found |= {"state": "down", "detail": str(error)} if error.code == "forbidden" else {}
    finally:
        tunnel.close()
    if found["state"] == "up" and found["release"] != RELEASE:
        found |= {"state": "other release", "detail": f"it has {found['release']}, and this machine {RELEASE}"}
    return msgspec.structs.asdict(tunnel.machine) | found


@click.group()
def machine() -> None:
    """Other servers, reached over SSH. `tunedeck --on NAME` sends a command to one, and the TUI shows them all."""


@example("gpu1 gpu1.example.org --program '~/tunedeck/.venv/bin/tunedeck'")
@machine.command()
@click.argument("name")
@click.argument("destination", metavar="SSH_DESTINATION")
@click.option("--program", metavar="PATH", help="Its `tunedeck`, if a plain `ssh HOST tunedeck` does not find that.")
@click.option("--home", metavar="PATH", help="Its TUNEDECK_HOME, if that is not the default.")
@click.option("--ssh-config", type=click.Path(exists=True, dir_okay=False), help="In place of ~/.ssh/config.")
@click.option("--share-login", is_flag=True, help="Use your open login (ControlPath), with whatever that forwards.")
@json_option
def add(name: str, ssh_config: str | None, as_json: bool, **given: Any) -> None:
    """Name a server. Your own ssh reaches it, with your config, keys and jump hosts."""
    config = absolute(ssh_config) if ssh_config else None
    added = Machine(name=name, ssh_config=config, **given)
    registry.add(Home(), added)
    found = _checked(Home(), Tunnel(added, may_prompt=sys.stdin.isatty()))
    trouble = f"Added {name}, but it is marked {found['state']}: {found['detail']}"
    report(as_json, found, f"Added {name}. Try `tunedeck --on {name} status`." if found["state"] == "up" else trouble)


@machine.command("list")
@json_option
def list_machines(as_json: bool) -> None:
    """List the machines, and try them all at once."""
    home, pool = Home(), ThreadPoolExecutor(64)
    tunnels = [Tunnel(each) for each in registry.machines(home).values()]
    checks = [pool.submit(_checked, home, tunnel) for tunnel in tunnels]
    done, _ = wait(checks, LIST_SECONDS)
    slow: dict[str, Any] = {"state": "slow", "release": None, "detail": f"no answer within {LIST_SECONDS} s"}
    found = [
        check.result() if check in done else msgspec.structs.asdict(tunnel.machine) | slow
        for tunnel, check in zip(tunnels, checks, strict=True)
    ]
    for tunnel in tunnels:
        tunnel.close()
    rows = [
        (each["name"], each["destination"], each["state"], each["release"] or "-", each["detail"]) for each in found
    ]
    listed = table(("NAME", "DESTINATION", "STATE", "RELEASE", "NOTE"), rows)
    report(as_json, {"machines": found}, listed if found else "None. `tunedeck machine add NAME HOST` names one.")


@example("gpu1")
@machine.command()
@click.argument("name")
@json_option
def remove(name: str, as_json: bool) -> None:
    """Forget a machine. Its jobs go on."""
    report(as_json, registry.remove(Home(), name), f"Removed {name}. Its jobs go on.")


@click.command(hidden=True)
def bridge() -> None:
    """What `--on` and the TUI run on a machine, through ssh."""
    from protocol.machines.bridge import serve

    if os.isatty(0):
        raise TunedeckError("This is what `tunedeck --on NAME` talks to, and is not for a terminal.")
    serve(Home())


COMMANDS = [machine, bridge]
