"""Checks of this machine, each with its fix."""

import asyncio
import contextlib
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from protocol import Client
from protocol.errors import TunedeckError
from protocol.home import Home
from protocol.state import Check

from ..processes import runtimes
from ..resources import disk, nvml
from ..resources.machine_locks import MachineLocks
from ..settings import Settings, load_settings
from ..store.database import check_header
from . import kernel_checks, logout

BUSY = 50  # percent


def checks(home: Home, on_waiting: Callable[[str], None]) -> Iterator[Check]:
    settings = Settings()
    try:
        home.check()
        settings = load_settings(home)
        check_header(home.store)
        yield Check("home", "ok", str(home.path))
    except TunedeckError as error:
        yield Check("home", "problem", "The daemon cannot start.", str(error))
    yield _cpu(settings, home)
    for gpu in nvml.read():
        yield Check(f"GPU {gpu.index}", "ok", f"{gpu.model}, {gpu.arch}, {gpu.uuid}")
    yield from _runtimes()
    yield from _kernels(home, on_waiting)
    yield from _frozen_daemons()
    existing = next(folder for folder in (home.path, *home.path.parents) if folder.exists())
    yield _disk(existing, settings)
    yield filesystem(existing, [(each.mountpoint, each.fstype) for each in psutil.disk_partitions(all=True)])
    if risk := logout.risk(home.daemon_pid()):
        yield Check("logout", "warning", f"A logout would end the daemon: {risk.why}.", risk.fix)
    else:
        yield Check("logout", "ok", "The daemon outlives a logout.")


def _runtimes() -> Iterator[Check]:
    known = runtimes.runtimes()
    for name, runtime in known.items():
        try:
            found = runtimes.probe(runtime)
        except TunedeckError as error:
            yield Check(f"runtime {name}", "problem", "It does not work.", str(error))
            continue
        about = f"TVM {found['tvm']}: {', '.join(found['engines'])}; for {', '.join(found['targets'])}"
        if found["lacks"]:
            yield Check(f"runtime {name}", "problem", about, f"Add {' and '.join(found['lacks'])} to it.")
        elif failure := found["cost_model_error"]:
            yield Check(f"runtime {name}", "problem", f"Its cost model fails: {failure}", "Reinstall xgboost in it.")
        else:
            yield Check(f"runtime {name}", "ok", about)
    if runtimes.MANAGED not in known:
        fix = f"Run `tunedeck runtime install {runtimes.MANAGED}`."
        yield Check(f"runtime {runtimes.MANAGED}", "warning", "Not installed; Ansor and AutoTVM need it.", fix)


def _kernels(home: Home, on_waiting: Callable[[str], None]) -> list[Check]:
    if not home.daemon_pid():
        return asyncio.run(kernel_checks.without_daemon())
    try:
        with Client(home, start=False) as client:
            client.connection.on_waiting = on_waiting
            return client.try_kernels()
    except TunedeckError as error:
        return [Check("kernels", "warning", "The daemon tried neither its compiler nor a kernel.", str(error))]


def _frozen_daemons() -> list[Check]:
    with contextlib.closing(MachineLocks()) as locks:
        frozen = [daemon for daemon in locks.other_daemons() if daemon.is_frozen]
    fix = "Nothing waits for it. Its owner can continue it with `kill -CONT`, or end it."
    return [Check("other daemon", "warning", f"Frozen: {daemon}.", fix) for daemon in frozen]


def _cpu(settings: Settings, home: Home) -> Check:
    cores = settings.usable_cores()
    loads = psutil.cpu_percent(0.3, percpu=True)
    busy = sum(loads[core] for core in cores if core < len(loads)) / len(cores)
    about = f"This machine's CPU: {len(cores)} cores, {busy:.0f}% busy."
    if busy > BUSY and not home.daemon_pid():
        return Check(
            "device", "warning", about, "Other load spoils timings. Set `cores` in settings.toml to free ones."
        )
    return Check("device", "ok", about)


def _disk(folder: Path, settings: Settings) -> Check:
    if lack := disk.lack_of_inodes(folder):
        return Check("disk", "problem", f"It has {lack}.", "Delete some files: jobs pause until then.")
    free_mb = shutil.disk_usage(folder).free >> 20
    about, fix = f"{free_mb / 1024:.1f} GB free.", f"Free some space: jobs pause below {settings.min_free_mb} MB."
    if free_mb < 8 * settings.min_free_mb:
        return Check("disk", "problem" if free_mb < settings.min_free_mb else "warning", about, fix)
    return Check("disk", "ok", about)


def filesystem(folder: Path, mounts: list[tuple[str, str]]) -> Check:
    holding = [(len(point), kind) for point, kind in mounts if folder.is_relative_to(point)]
    _, kind = max(reversed(holding), key=lambda mount: mount[0], default=(0, "unknown"))
    if kind.startswith(("nfs", "cifs", "smb", "lustre", "fuse.sshfs")):
        fix = "Set TUNEDECK_HOME to a folder on a local disk."
        return Check("filesystem", "warning", f"The home is on {kind}, where every trial waits for the server.", fix)
    return Check("filesystem", "ok", f"The home is on {kind}.")
