"""From what a job says as `target` to the attributes that both TVM versions accept."""

import json
import os
import platform
import shlex
from typing import Any

from .errors import Refusal, headline
from .search import registers
from .tvm_import import import_tvm

BOARD_THREADS = 4
_LIST_OPTIONS = {"mattr", "keys", "libs", "cl-opt"}
_MACHINES = {"arm64": "aarch64", "amd64": "x86_64"}


def resolve(target: str | dict[str, Any], threads: int | None, remote: bool = False) -> dict[str, Any]:
    """Without `threads`, a remote device gets those that the target names, or else a guess."""
    tvm = import_tvm()
    codegen = tvm.target.codegen
    try:
        attributes = _parse(target) if isinstance(target, str) else dict(target)
        if attributes.get("kind") == "llvm":
            # Both versions quietly take "native" to mean a generic CPU.
            if attributes.get("mcpu") == "native":
                attributes["mcpu"] = str(codegen.llvm_get_system_cpu())
            attributes.setdefault("mtriple", str(codegen.llvm_get_system_triple()))
            usual = len(os.sched_getaffinity(0)) if is_local(attributes) else BOARD_THREADS
            attributes["num-cores"] = threads or attributes.get("num-cores") or usual
        parsed = tvm.target.Target(attributes)
    except Exception as error:
        raise Refusal(
            f'TVM does not accept the target {target!r}: {headline(error)[:200]}. Use "native" for this machine\'s CPU.'
        ) from error
    if parsed.kind.name != "llvm":
        raise Refusal(f'Tunedeck tunes for CPUs only, and {target!r} is none. Use "native" or an llvm target.')
    if not remote and not is_local(attributes):
        raise Refusal(
            f"The target {target!r} does not run on this machine's {platform.machine()} CPU. "
            'Name the [device] that it runs on, or use "native".'
        )
    cpu = attributes.get("mcpu", "generic")
    generic = tvm.target.Target({"kind": "llvm", "mtriple": attributes["mtriple"]})
    if cpu != "generic" and cpu not in [str(name) for name in codegen.llvm_get_cpu_archlist(generic)]:
        raise Refusal(f'This runtime\'s LLVM knows no CPU called {cpu!r}. Correct mcpu, or use "native".')
    return attributes


def is_local(attributes: dict[str, Any]) -> bool:
    """Whether this machine's compiler links for it."""
    machine, _, system = attributes["mtriple"].partition("-")
    foreign_system = any(name in system for name in ("android", "apple", "windows"))
    return _MACHINES.get(machine, machine) == platform.machine() and not foreign_system


def vectors(attributes: dict[str, Any]) -> registers.Vectors:
    tvm = import_tvm()
    target = tvm.target.Target(attributes)
    for feature, found in (("avx512f", registers.AVX512), ("avx", registers.AVX)):
        if "x86" in attributes["mtriple"] and tvm.target.codegen.llvm_cpu_has_features(feature, target):
            return found
    return registers.SSE if "x86" in attributes["mtriple"] else registers.NEON


def _parse(text: str) -> dict[str, Any]:
    """TVM 0.27 refuses "llvm -mcpu=..." strings, which is how most people write targets."""
    if text.lstrip().startswith("{"):
        return dict(json.loads(text))
    kind, *options = shlex.split(text)
    if kind == "native":
        kind, options = "llvm", ["-mcpu=native", *options]
    attributes: dict[str, Any] = {"kind": kind}
    name = ""
    for option in options:
        if option.startswith("-"):
            name, has_value, value = option.lstrip("-").partition("=")
        else:  # the second half of "-num-cores 4"
            has_value, value = "=", option
        if name in _LIST_OPTIONS:
            attributes[name] = value.split(",")
        else:
            attributes[name] = (int(value) if value.isdigit() else value) if has_value else True
    return attributes
