"""`tunedeck cluster`."""

import re
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType
from typing import Any

import click

from protocol import TunedeckError
from protocol.jobfile import absolute
from protocol.machines.registry import require_destination
from protocol.spec import parse_duration
from tuned.host import logout
from tuned.processes.cluster import known
from tuned.processes.cluster.known import Cluster, Keys, Slurm
from tuned.settings import Settings

from ... import text
from ..output import example, json_option, note, report, table

MOST_NODES = 4096
SLURM_NODES, SLURM_CORES, SLURM_GB_A_CORE, SLURM_WALLTIME = 8, 8, 2, "4h"
_ONLY_FOR = {
    "ssh": ("program", "ssh_config", "share_login"),
    "slurm": ("memory", "walltime", "partition", "account", "gpus", "sbatch"),
}
_COUNT = click.IntRange(1, MOST_NODES)
_FILE = click.Path(exists=True, dir_okay=False)


def _managing() -> ModuleType:
    """Dask takes a second to import."""
    known.require_dask()
    from tuned.on_dask import managing

    return managing


@click.group()
def cluster() -> None:
    """Dask clusters, on which `submit --cluster NAME` compiles and times."""


@example("lab slurm --listen 10.0.0.5 --cores 32 --workers 16")
@cluster.command()
@click.argument("name")
@click.argument("kind", type=click.Choice(["local", "ssh", "slurm"]))
@click.argument("hosts", nargs=-1)
@click.option("--listen", metavar="ADDRESS", help="Of this machine, as nodes reach it; for local, 127.0.0.1.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The scheduler's; by default any.")
@click.option(
    "--workers", type=_COUNT, help=f"The most nodes that it grows to: 1, all hosts, or in Slurm {SLURM_NODES}."
)
@click.option("--min-workers", type=click.IntRange(0, MOST_NODES), default=0, help="Those that stay without work.")
@click.option("--cores", type=_COUNT, help=f"Of each node: its part of the machine, or in Slurm {SLURM_CORES}.")
@click.option("--interface", help="On which nodes listen; by default the one that leads to the scheduler.")
@click.option("--program", metavar="PATH", help="For ssh: the path of `tunedeck` there, if it is not on the PATH.")
@click.option("--ssh-config", type=_FILE, help="For ssh: in place of ~/.ssh/config.")
@click.option("--share-login", is_flag=True, help="For ssh: use your open logins, with whatever those forward.")
@click.option("--memory", help=f"For slurm: of each node, such as 32GB; by default {SLURM_GB_A_CORE} GB a core.")
@click.option("--walltime", metavar="TIME", help=f"For slurm: of each node's job; by default {SLURM_WALLTIME}.")
@click.option("--partition", help="For slurm.")
@click.option("--account", help="For slurm.")
@click.option("--gpus", metavar="[MODEL:]COUNT", help="For slurm: of each node.")
@click.option("--sbatch", multiple=True, metavar="OPTION", help="For slurm: any other, as in --sbatch=--constraint=x.")
@json_option
def start(name: str, kind: Any, hosts: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Start a cluster on this machine, on SSH hosts or in Slurm. It grows with the work, and stays until stopped."""
    for owner, keys in _ONLY_FOR.items():
        if kind != owner and (stray := next((key for key in keys if given.get(key)), None)):
            raise click.UsageError(f"--{stray.replace('_', '-')} is for the kind {owner}.")
    if bool(hosts) != (kind == "ssh"):
        raise click.UsageError(
            "Hosts go with the kind ssh, as in `tunedeck cluster start lab ssh gpu1 gpu2 --listen ADDRESS`."
        )
    if kind != "local" and not given["listen"]:
        raise click.UsageError("Give --listen, the address of this machine that the nodes can reach.")
    for host in hosts:
        require_destination(host)
    hosts = tuple(dict.fromkeys(hosts))
    most = given["workers"] or len(hosts) or (SLURM_NODES if kind == "slurm" else max(1, given["min_workers"]))
    if not given["min_workers"] <= most <= (len(hosts) or most):
        raise click.UsageError("--min-workers is at most --workers, and that at most the number of hosts.")
    usual_cores = {"local": max(1, len(Settings().usable_cores()) // most), "ssh": None, "slurm": SLURM_CORES}
    cores = given["cores"] or usual_cores[kind]
    made = Cluster(
        name=name,
        kind=kind,
        listen=given["listen"] or "127.0.0.1",
        port=given["port"],
        fewest=given["min_workers"],
        most=most,
        cores=cores,
        interface=given["interface"],
        hosts=list(hosts),
        program=given["program"],
        ssh_config=given["ssh_config"] and absolute(given["ssh_config"]),
        share_login=given["share_login"],
        slurm=Slurm(**_slurm(given, cores or 1)) if kind == "slurm" else None,
    )
    found = _managing().survey(_managing().start(made))
    told = f"Started {name} at {found['address']}. It grows to {text.counted(most, 'node')} as jobs need them."
    report(as_json, found, f"{told}\n`tunedeck submit MODEL --cluster {name}` uses it.")
    if risk := logout.risk():
        note(
            f"A logout would end the cluster: {risk.why}. To keep it, run `loginctl enable-linger`, and start it "
            "outside any Slurm job, with `systemd-run --user --scope` before the command."
        )


def _slurm(given: dict[str, Any], cores: int) -> dict[str, Any]:
    named = {"partition": given["partition"], "account": given["account"], "gpus-per-node": given["gpus"]}
    options = [*(f"--{key}={value}" for key, value in named.items() if value), *given["sbatch"]]
    if bad := next((each for each in options if not (each.isprintable() and each.startswith("-"))), None):
        raise click.UsageError(f"{bad!r} is not an option for sbatch.")
    walltime = given["walltime"] or SLURM_WALLTIME
    if not re.fullmatch(r"(\d+-)?\d+(:\d+){0,2}", walltime):  # as Slurm writes it
        walltime = str(max(1, round(parse_duration(walltime) / 60)))
    return {"memory": given["memory"] or f"{SLURM_GB_A_CORE * cores}GiB", "walltime": walltime, "options": options}


@example("lab tcp://127.0.0.1:8786 --no-tls")
@cluster.command()
@click.argument("name")
@click.argument("address")
@click.option("--tls-ca-file", type=_FILE, help="The certificate of the cluster's authority.")
@click.option("--tls-cert", type=_FILE, help="Your certificate.")
@click.option("--tls-key", type=_FILE, help="Its key, unless that file has it too.")
@click.option("--no-tls", is_flag=True, help="Join a cluster on which anyone who can reach it can run code.")
@json_option
def add(name: str, address: str, no_tls: bool, as_json: bool, **files: str | None) -> None:
    """Join a Dask cluster that exists, by its scheduler's address. Its nodes need this Tunedeck installed."""
    authority, certificate, key = (files[each] for each in ("tls_ca_file", "tls_cert", "tls_key"))
    if no_tls and (any(files.values()) or address.startswith("tls://")):
        raise click.UsageError("--no-tls goes with no keys, and with an address that starts with tcp://.")
    keys = None
    if not no_tls:
        if not (authority and certificate) or address.startswith("tcp://"):
            raise TunedeckError(
                "Without TLS, anyone who can reach a Dask cluster can run code on it, and on this machine through its "
                "answers. Give a tls:// address with --tls-ca-file, --tls-cert and --tls-key, or say --no-tls."
            )
        keys = Keys(absolute(authority), absolute(certificate), absolute(key or certificate))
    if not (parts := re.fullmatch(r"(?:tcp://|tls://)?((?:[\w.-]+|\[[0-9a-fA-F:]+\]):[0-9]{1,5})/?", address.strip())):
        raise TunedeckError(f"{address[:100]!r} is not a scheduler's address. Write it as tls://HOST:PORT.")
    address = f"{'tls' if keys else 'tcp'}://{parts[1]}"
    found = _managing().join(Cluster(name=name, kind="joined", address=address, keys=keys))
    told = f"Joined {name}, which has {text.counted(len(found['nodes']), 'node')}."
    report(as_json, found, f"{told} `tunedeck submit MODEL --cluster {name}` uses it.")


@cluster.command("list")
@json_option
def list_clusters(as_json: bool) -> None:
    """The clusters, whether they answer, and their nodes."""
    clusters = list(known.clusters().values())
    with ThreadPoolExecutor() as threads:
        found = list(threads.map(_managing().survey, clusters)) if clusters else []
    rows = (
        (
            *(each[key] or text.UNKNOWN for key in ("name", "kind", "address", "state")),
            str(len(each["nodes"])),
            str(sum(node["slots"] for node in each["nodes"])),
            each["problem"] or each["trouble"] or ("" if each["tls"] else "no TLS"),
        )
        for each in found
    )
    listed = table(("NAME", "KIND", "ADDRESS", "STATE", "NODES", "CORES", "NOTE"), rows)
    report(as_json, {"clusters": found}, listed if found else "No clusters. `tunedeck cluster start` makes one.")


@example("lab")
@cluster.command()
@click.argument("name")
@json_option
def stop(name: str, as_json: bool) -> None:
    """End a cluster that was started here, or forget one that was joined. Its jobs wait, and lose nothing."""
    _managing().stop(found := known.find(name))
    told = f"Forgot {name}, which goes on running." if found.kind == "joined" else f"Stopped {name}."
    report(as_json, {"name": name, "kind": found.kind}, told)


@cluster.command(hidden=True, context_settings={"ignore_unknown_options": True, "help_option_names": []})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def node(arguments: tuple[str, ...]) -> None:
    """What a cluster runs on each of its SSH hosts."""
    _managing()
    from tuned.on_dask import node_main

    node_main.main(arguments)
