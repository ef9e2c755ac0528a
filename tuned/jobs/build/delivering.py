"""Putting the library that a build delivers where it stays, with its loader and its manifest."""

import asyncio
import contextlib
import shutil
import time
from pathlib import Path
from typing import Any, cast

import msgspec
from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection
from msgspec.structs import replace

from protocol.home import Home
from protocol.state import Build

from ... import durable
from ...compiler.backends.vendor.libraries import LIBRARIES
from ...rules import build_findings
from ...rules.delivery import Variant
from ...rules.job import JobRecord
from ...store.ledger import Ledger
from ...store.plan import Plan
from ...wire import ways
from .variants import Variants

PRETRAINED_FOLDER = "pretrained"  # where run.py looks
_NOT_IN_MANIFEST = (
    "id",
    "job",
    "state",
    "final",
    "scheduled",
    "is_first",
    "force_tuned",
    "error",
    "path",
    "library",
    "finished_at",
    "run",
)


async def install(ledger: Ledger, home: Home, build: Build, chosen: Variant, source: Variants) -> Build:
    """The folder appears whole or not at all."""
    plan = ledger.store.plan(build.job)
    return placed(home, plan, *await packed(ledger.jobs[build.job], plan, build, chosen, source))


async def packed(job: JobRecord, plan: Plan, build: Build, chosen: Variant, source: Variants) -> tuple[Build, Path]:
    """Gives a scratch folder that has all of the build's files."""
    serving = source.serving | {"dims": await source.checked_dims(chosen)}
    build = replace(build, findings=[*build.findings, *filter(None, [build_findings.exact_shapes_only(serving)])])
    if build.shapes:
        serving["shapes"] = [a | msgspec.to_builtins(b) for a, b in zip(serving["shapes"], build.shapes, strict=True)]
    made = chosen.folder if chosen.folder.is_relative_to(source.scratch) else await source.copied(chosen)
    about: dict[str, Any] = {
        "name": job.name,
        "engine": job.engine,
        "tvm": plan.tvm_version,
        "recipe": plan.spec.recipe_name,
        "precision": job.precision,
    }
    about |= {"file": plan.library, "target": job.target, "threads": job.threads, "device": str(job.device)}
    about |= await source.write_loader(made / plan.library, not (job.is_remote or chosen.fault))
    about["file_weights"] = await asyncio.to_thread(_weights_span, made / plan.library)
    # TVM's own runtimes for libraries keep a run's state in the module that all runs share.
    about["reentrant"] = job.target["kind"] == "llvm" and {each.library for each in build.kernels} <= {None, "openblas"}
    about["nvidia_libraries"] = _nvidia_libraries(build)
    model = {key: value for key, value in plan.model.items() if key not in ("serving", "pretrained_in")}
    if "pretrained" in model:
        await asyncio.to_thread(shutil.copytree, source.model_folder / ways.PRETRAINED, made / PRETRAINED_FOLDER)
    results = {key: value for key, value in msgspec.structs.asdict(build).items() if key not in _NOT_IN_MANIFEST}
    (made / "manifest.json").write_bytes(msgspec.json.format(msgspec.json.encode(about | model | results | serving)))
    _make_readable(made)
    await asyncio.to_thread(durable.sync_tree, made)
    return build, made


def placed(home: Home, plan: Plan, build: Build, made: Path) -> Build:
    folder = home.job_folder(build.job) / "builds" / f"{time.strftime('%Y%m%d-%H%M%S')}-{build.id}"
    folder.parent.mkdir(exist_ok=True)
    durable.sync(home.job_folder(build.job))
    durable.rename(made, folder)
    return replace(build, path=str(folder), library=str(folder / plan.library))


def _weights_span(library: Path) -> list[int] | None:
    """The start and the end of the bytes that TVM reads only while it loads the library. None unless it is ELF."""
    with library.open("rb") as file, contextlib.suppress(ELFError):
        elf = ELFFile(file)
        for table in elf.iter_sections("SHT_DYNSYM"):
            for symbol in cast(SymbolTableSection, table).iter_symbols():
                if symbol.name in ("__tvm_ffi__library_bin", "__tvm_dev_mblob"):
                    start = next(elf.address_offsets(symbol["st_value"]))
                    return [start, start + symbol["st_size"]]
    return None


def _nvidia_libraries(build: Build) -> list[dict[str, str]]:
    """Those that its layers call, and that it therefore needs wherever it runs."""
    used = {kernel.backend for kernel in build.kernels if not kernel.library}
    return [
        {"name": each.title, "file": each.file, "requirement": each.package + each.versions}
        for each in LIBRARIES.values()
        if each.name in used
    ]


def _make_readable(folder: Path) -> None:
    """`cp` keeps permissions. The home around it is what keeps others out."""
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
