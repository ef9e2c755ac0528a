"""`tunedeck daemon`."""

import shlex

import click

from protocol import Client, Home, TunedeckError
from protocol.launch import start_daemon
from protocol.stopping import stop_daemon

from .. import text
from .output import connected, json_option, note, report


@click.group()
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


@daemon.command()
def run() -> None:
    """Run the daemon in the foreground."""
    from tuned.daemon import run as run_daemon

    home = Home()
    run_daemon(home, lambda: note(f"Serving {home.path}. The daemon's own log is {home.log}."))


@daemon.command()
@json_option
def restore(as_json: bool) -> None:
    """Go back to the store's latest backup. The present store is set aside, not deleted."""
    from tuned.host.home_lock import locked
    from tuned.store.backup import restore as restore_backup

    home = Home()
    if home.daemon_pid():
        raise TunedeckError("The daemon is running. Run `tunedeck daemon stop` first.")
    with locked(home):
        taken, aside = restore_backup(home)
    told = f"Restored the backup of {text.moment(taken)}. The old store is in {aside}."
    report(as_json, {"backup_at": taken, "set_aside": str(aside)}, told)


@daemon.command("install-service")
@json_option
def install_service(as_json: bool) -> None:
    """Write a systemd user unit, so that the daemon outlives logouts and starts at boot."""
    from tuned.host import service

    path, earlier = service.install_unit(Home())
    kept = f" The unit that was there is now {earlier.name}." if earlier else ""
    told = (
        f"Wrote {path}.{kept} To use it:\n\n"
        "  tunedeck daemon stop\n"
        "  systemctl --user daemon-reload\n"
        f"  systemctl --user enable --now {service.UNIT}\n"
        "  loginctl enable-linger\n\n"
        "Without lingering, systemd stops your services at your last logout and starts them only at a login.\n"
        "If the last command is refused, ask an administrator to run `loginctl enable-linger YOUR_NAME`."
    )
    report(as_json, {"unit": str(path), "earlier": earlier and str(earlier)}, told)


COMMANDS = [daemon]
