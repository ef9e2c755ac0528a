"""The commands of `tunedeck daemon` that work on the home itself."""

import click

from protocol import Home, TunedeckError
from tuned.daemon import run as run_daemon
from tuned.host import service
from tuned.host.home_lock import locked
from tuned.store.backup import restore as restore_backup

from ... import text
from ..output import json_option, note, report


@click.command()
def run() -> None:
    """Run the daemon in the foreground."""
    home = Home()
    run_daemon(home, lambda: note(f"Serving {home.path}. The daemon's own log is {home.log}."))


@click.command()
@json_option
def restore(as_json: bool) -> None:
    """Go back to the store's latest backup. The present store is set aside, not deleted."""
    home = Home()
    if home.daemon_pid():
        raise TunedeckError("The daemon is running. Run `tunedeck daemon stop` first.")
    with locked(home):
        taken, aside = restore_backup(home)
    told = f"Restored the backup of {text.moment(taken)}. The old store is in {aside}."
    report(as_json, {"backup_at": taken, "set_aside": str(aside)}, told)


@click.command("install-service")
@json_option
def install_service(as_json: bool) -> None:
    """Write a systemd user unit, so that the daemon outlives logouts and starts at boot."""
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
