"""From what a job says as `target` to the attributes that both TVM versions accept."""

import json
import os
import platform
import shlex
from typing import Any

from ...compiler.backends.cpu.code import units
from ...compiler.backends.cpu.design import Cpu
from ...compiler.backends.triton.gpu import OLDEST_ARCH
from ...wire.errors import Refusal, headline
from ..compat.tvm_import import import_tvm
from ..search import registers

BOARD_THREADS = 4
GPU_KINDS = ("cuda", "metal", "opencl")
# What a kernel may use on every CUDA architecture, without asking for dynamic shared memory.
CUDA_LIMITS = {
    "max_threads_per_block": 1024,
    "max_shared_memory_per_block": 49152,
    "registers_per_block": 65536,
    "thread_warp_size": 32,
}
_LIST_OPTIONS = {"mattr", "keys", "libs", "cl-opt"}
_MACHINES = {"arm64": "aarch64", "amd64": "x86_64"}
_X86_FLAGS = (
    "ssse3 sse4a popcnt movbe avx avx2 fma f16c bmi2 gfni avx512f avx512bw avx512cd avx512dq avx512vl avx512vbmi"
)
# By LLVM's names. These are the features that it generates code for without being asked.
_CPU_FLAGS = {
    "x86_64": {name: name for name in _X86_FLAGS.split()}
    | {"sse4.1": "sse4_1", "sse4.2": "sse4_2", "bmi": "bmi1", "lzcnt": "abm", "avxvnni": "avx_vnni"}
    | {f"avx512{name}": f"avx512_{name}" for name in ("vnni", "bf16", "fp16", "vbmi2")}
    | {f"amx-{name}": f"amx_{name}" for name in ("bf16", "int8")},
    "aarch64": {"dotprod": "asimddp", "fullfp16": "asimdhp"} | {name: name for name in ("i8mm", "bf16", "sve", "sve2")},
}

Given = str | dict[str, Any]


def resolve(
    target: Given, threads: int | None, remote: bool = False, host: Given | None = None, arch: str | None = None
) -> dict[str, Any]:
    """`arch` is the local GPU's. Without `threads`, a remote device gets those that the target names, or a guess."""
    attributes = read(target)
    if attributes["kind"] == "llvm":
        if host:
            raise Refusal("host goes with a GPU's target. For a CPU, give only the target.")
        return _cpu(attributes, target, threads, remote)
    if attributes["kind"] not in GPU_KINDS:
        _accepted(attributes, target)
        raise Refusal(f'Tunedeck does not tune for {target!r}. Use "native", llvm, {", ".join(GPU_KINDS)}.')
    if attributes["kind"] == "cuda":
        attributes = CUDA_LIMITS | ({"arch": arch} if arch else {}) | attributes
        if "arch" not in attributes:
            raise Refusal('A remote GPU\'s target must name its architecture, as in "cuda -arch=sm_87".')
    elif not remote:
        raise Refusal(
            f"{attributes['kind']} runs through an RPC server, which may be on this machine. "
            "Give its tracker and key in the job file's [device] table."
        )
    host = host or attributes.get("host") or ("llvm" if remote else "native")
    if (beside := read(host))["kind"] != "llvm":
        raise Refusal(f"The host {host!r} is no CPU. Use an llvm target.")
    attributes["host"] = _cpu(beside, host, threads, remote)
    _accepted(attributes, target)
    return attributes


def read(target: Given) -> dict[str, Any]:
    try:
        attributes = _parse(target) if isinstance(target, str) else dict(target)
        return attributes | {"kind": str(attributes["kind"])}
    except Exception as error:
        raise _refusal(target, error) from error


def is_gpu(attributes: dict[str, Any]) -> bool:
    return bool(attributes["kind"] != "llvm")


def host_of(attributes: dict[str, Any]) -> dict[str, Any]:
    return dict(attributes["host"]) if is_gpu(attributes) else attributes


def _refusal(given: Given, error: Exception) -> Refusal:
    return Refusal(
        f'TVM does not accept the target {given!r:.300}: {headline(error)[:200]}. Use "native" for this machine\'s CPU.'
    )


def _accepted(attributes: dict[str, Any], given: Given) -> None:
    try:
        import_tvm().target.Target(attributes)
    except Exception as error:
        raise _refusal(given, error) from error


def _cpu(attributes: dict[str, Any], given: Given, threads: int | None, remote: bool) -> dict[str, Any]:
    tvm = import_tvm()
    codegen = tvm.target.codegen
    # Both versions quietly take "native" to mean a generic CPU.
    if attributes.get("mcpu") == "native":
        attributes["mcpu"] = str(codegen.llvm_get_system_cpu())
    attributes["mtriple"] = str(attributes.get("mtriple") or codegen.llvm_get_system_triple())
    usual = len(os.sched_getaffinity(0)) if is_local(attributes) else BOARD_THREADS
    attributes["num-cores"] = threads or attributes.get("num-cores") or usual
    _accepted(attributes, given)
    if not remote and not is_local(attributes):
        raise Refusal(
            f"The target {given!r} does not run on this machine's {platform.machine()} CPU. "
            'Name the [device] that it runs on, or use "native".'
        )
    model = attributes.get("mcpu", "generic")
    generic = tvm.target.Target({"kind": "llvm", "mtriple": attributes["mtriple"]})
    if model != "generic" and model not in [str(name) for name in codegen.llvm_get_cpu_archlist(generic)]:
        raise Refusal(f'This runtime\'s LLVM knows no CPU called {model!r}. Correct mcpu, or use "native".')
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


def cpu(attributes: dict[str, Any]) -> Cpu:
    """For constructed kernels. Only Linux has the call that asks for AMX."""
    tvm, triple, found = import_tvm(), attributes["mtriple"], vectors(attributes)
    names = units.FEATURES.get(triple.partition("-")[0], ())
    usable = (name for name in names if "linux" in triple or not name.startswith("amx"))
    features = (
        name for name in usable if tvm.target.codegen.llvm_cpu_has_features(name, tvm.target.Target(attributes))
    )
    return Cpu(found.lanes, found.registers, int(attributes["num-cores"]), frozenset(features))


def cpu_flags(attributes: dict[str, Any]) -> list[str]:
    """What code for this CPU may use, as /proc/cpuinfo calls it."""
    tvm = import_tvm()
    target, known = tvm.target.Target(attributes), _CPU_FLAGS.get(attributes["mtriple"].partition("-")[0], {})
    return [flag for name, flag in known.items() if tvm.target.codegen.llvm_cpu_has_features(name, target)]


def with_own_features(attributes: dict[str, Any]) -> dict[str, Any]:
    """A virtual machine may give an older model's number, from which LLVM would miss the CPU's dot products."""
    if "mattr" in attributes or not attributes["mtriple"].startswith("x86_64"):
        return attributes
    own = import_tvm().get_global_func("tvm.codegen.llvm.GetHostCPUFeatures")()
    missed = [f"+{name}" for name in units.FEATURES["x86_64"] if own.get(name) and name not in cpu(attributes).features]
    return attributes | {"mattr": missed} if missed else attributes


def for_any_maker(attributes: dict[str, Any]) -> dict[str, Any]:
    """Without the instructions that only AMD has. They gain nothing, and would keep a build off Intel's CPUs."""
    if is_gpu(attributes):
        return attributes | {"host": for_any_maker(attributes["host"])}
    asked = list(attributes.get("mattr", ()))
    if "sse4a" not in cpu_flags(attributes) or "+sse4a" in asked:
        return attributes
    return attributes | {"mattr": [*asked, "-sse4a", "-tbm"]}  # XOP and FMA4 go with the first


def arch_of(attributes: dict[str, Any]) -> int:
    """Gives 90 for an NVIDIA GPU of sm_90, and 0 for any other kind of device."""
    return int("".join(filter(str.isdigit, attributes["arch"]))) if attributes["kind"] == "cuda" else 0


def has_bfloat16(attributes: dict[str, Any]) -> bool:
    """Whether kernels of ours can multiply in it."""
    if is_gpu(attributes):
        return arch_of(attributes) >= OLDEST_ARCH
    return units.has_bfloat16(cpu(attributes))


def _plain(value: Any) -> Any:
    """A tag's attributes without TVM's types, and without those that TVM works out."""
    if hasattr(value, "items"):
        worked_out = ("tag", "features", "feature.")
        return {str(key): _plain(each) for key, each in value.items() if not str(key).startswith(worked_out)}
    if isinstance(value, str):
        return "".join(value)
    return [_plain(each) for each in value] if hasattr(value, "__len__") else getattr(value, "value", value)


def _parse(text: str) -> dict[str, Any]:
    """TVM 0.27 refuses "llvm -mcpu=..." strings, which is how most people write targets."""
    if text.lstrip().startswith("{"):
        return dict(json.loads(text))
    kind, *options = shlex.split(text)
    if kind == "native":
        kind, options = "llvm", ["-mcpu=native", *options]
    attributes: dict[str, Any] = _plain(import_tvm().target.Target(kind).export()) if "/" in kind else {"kind": kind}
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
