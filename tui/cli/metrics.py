"""`tunedeck metrics`."""

import click

from .output import connected


@click.command()
def metrics() -> None:
    """Print the jobs, trials, latencies and devices in Prometheus's text format."""
    from protocol.metrics import exposition

    with connected() as client:
        click.echo(exposition(client.jobs(), client.devices()), nl=False)


COMMANDS = [metrics]
