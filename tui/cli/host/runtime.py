"""`tunedeck runtime`, which needs no daemon."""

import os
import shutil
from pathlib import Path
from typing import Any

import click

from protocol import TunedeckError
from protocol.assignments import pairs
from tuned.processes import cuda_install, runtime_install, runtimes

from ..output import example, json_option, note, report, table


def _remarks(found: dict[str, Any]) -> str:
    remarks = []
    if found["lacks"]:
        remarks.append(f"lacks {' and '.join(found['lacks'])}")
    if found["untested"]:
        remarks.append(f"{' and '.join(found['untested'])} untested on this version")
    if found["cost_model_error"]:
        remarks.append(f"xgboost fails, so searches will be unguided: {found['cost_model_error']}")
    return "; ".join(remarks)


@click.group()
def runtime() -> None:
    """The Python interpreters that have a TVM."""


@runtime.command("list")
@json_option
def list_runtimes(as_json: bool) -> None:
    """Try each runtime, and show what it has."""
    known, described, rows = runtimes.runtimes(), [], []
    for name, each in known.items():
        try:
            found = runtimes.probe(each)
            rows.append((name, found["tvm"], ", ".join(found["engines"]), each.python, _remarks(found)))
        except TunedeckError as error:
            found = {"tvm": None, "engines": [], "error": str(error)}
            rows.append((name, "-", "-", each.python, str(error)))
        described.append({"name": name, "executable": each.python, "env": each.env, **found})
    if runtimes.MANAGED not in known:
        rows.append((runtimes.MANAGED, "-", "-", "-", f"`tunedeck runtime install {runtimes.MANAGED}` adds it"))
    report(as_json, {"runtimes": described}, table(("NAME", "TVM", "ENGINES", "PYTHON", "NOTES"), rows))


@example("tvm-0.19")
@runtime.command()
@click.argument("name", type=click.Choice(["tvm-0.19", "tvm-0.19-cuda"]), default="tvm-0.19")
@click.option(
    "--from",
    "bundle",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Install from a folder that `make bundle` wrote, with no network.",
)
@json_option
def install(name: str, bundle: Path | None, as_json: bool) -> None:
    """Install the runtime for Ansor and AutoTVM: the XTC project's third-party build of TVM 0.19.

    tvm-0.19-cuda adds CUDA to it, for this machine's driver. It needs no GPU and no toolkit.
    """
    fresh = (runtime_install if name == runtimes.MANAGED else cuda_install).install(note, bundle)
    told = f"Installed {name}." if fresh else f"{name} is installed. {runtime_install.ORIGIN}"
    report(as_json, {"name": name, "installed_now": fresh}, told)


@example("mine --python ~/venv/bin/python --env PYTHONPATH=$HOME/tvm/python")
@runtime.command()
@click.argument("name")
@click.option("--python", required=True, help="An interpreter that can import tvm. Nothing is installed into it.")
@click.option("--env", multiple=True, metavar="K=V", help="A variable that it needs, such as PYTHONPATH.")
@json_option
def add(name: str, python: str, env: tuple[str, ...], as_json: bool) -> None:
    """Add your own build of TVM."""
    path = shutil.which(os.path.expanduser(python))
    if path is None:
        raise TunedeckError(f"{python} is not a program that can be run. Give the path of a Python interpreter.")
    if name == runtimes.MANAGED:
        raise TunedeckError(f"{name} is the name of the managed runtime. Choose another.")
    # Not resolved: a venv's python is a link, and its target would not see the venv.
    found = runtimes.register(runtimes.Runtime(name, os.path.abspath(path), pairs(env, "--env PYTHONPATH=/tvm/python")))
    remarks = f" Note: {_remarks(found)}." if _remarks(found) else ""
    report(
        as_json, {"name": name, **found}, f"Added {name}: TVM {found['tvm']}, {', '.join(found['engines'])}.{remarks}"
    )
