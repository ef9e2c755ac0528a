"""`tunedeck daemon`."""

import shlex

import click

from protocol import Client, Home
from protocol.launch import start_daemon
from protocol.stopping import stop_daemon

from .. import text
from .lazy import LazyGroup
from .output import connected, json_option, report


@click.group(cls=LazyGroup, on_host=dict.fromkeys(("run", "restore", "install-service"), "daemon"))
def daemon() -> None:
    """The process that owns the jobs. Any command that needs it starts it."""


@daemon.command()
@json_option
def start(as_json: bool) -> None:
    """Start the daemon, detached from this login."""
    if (home := Home()).is_of_a_run():
        start_daemon(home, on_purpose=True)
    with connected() as client:
        pid = client.ping().pid
    report(as_json, {"running": True, "pid": pid}, f"The daemon is running, as process {pid}.")


@daemon.command()
@json_option
def stop(as_json: bool) -> None:
    """Stop the daemon. Its jobs go on from their last trial when it next starts."""
    told = "Stopped the daemon." if stop_daemon(Home()) else "The daemon is not running."
    report(as_json, {"running": False, "pid": None}, told)


@daemon.command()
@json_option
@click.pass_context
def restart(context: click.Context, as_json: bool) -> None:
    """Stop the daemon and start it again, after an upgrade or a change of settings."""
    stop_daemon(Home())
    context.invoke(start, as_json=as_json)


@daemon.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether the daemon is running, without starting it."""
    with Client(start=False) as client:
        info = client.ping() if client.home.daemon_pid() else None
    about = {"running": bool(info), "pid": info and info.pid, "release": info and info.release}
    told = f"running since {text.moment(info.started_at)}, as process {info.pid}" if info else "not running"
    home = client.home
    lines = [f"The daemon for {home.path} is {told}.", f"Inbox: {home.inbox}"]
    if info and info.watch_group:
        lines.append(f"The group {info.watch_group} may watch: TUNEDECK_HOME={shlex.quote(str(home.path))} tunedeck")
    report(as_json, about | {"home": str(home.path)}, "\n".join(lines))


COMMANDS = [daemon]
