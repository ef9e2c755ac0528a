"""Whether a build can run here. c/machine.h does the same for C."""

import ctypes
import os
import platform
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_SAME_PROCESSORS = {"arm64": "aarch64", "amd64": "x86_64"}
REQUEST_AMX = (158, 0x1023, 18)  # the system call with which a process asks Linux for it


def cpu_flags() -> set[str] | None:
    """None where the system does not list them."""
    listing = Path("/proc/cpuinfo")
    found = listing.exists() and re.search(r"^(?:flags|Features)\s*:(.*)$", listing.read_text(), re.MULTILINE)
    return set(found[1].split()) if found else None


def require_cpu(manifest: Mapping[str, Any]) -> None:
    target = manifest["target"].get("host", manifest["target"])
    wanted, own = (_processor(name) for name in (target["mtriple"].partition("-")[0], platform.machine()))
    if wanted != own:
        raise OSError(f"The build is for an {wanted} CPU, and this one is {own}. Tune the model for this machine.")
    flags = cpu_flags()
    if flags and (lacking := [name for name in manifest.get("cpu_features", ()) if name not in flags]):
        raise OSError(
            f"The build is for the CPU {target.get('mcpu', 'generic')}, and this one lacks {', '.join(lacking)}. "
            'Tune the model with a target that this CPU has, such as --target "llvm -mcpu=x86-64-v3".'
        )
    uses_amx = any(name.startswith("amx") for name in manifest.get("cpu_features", ()))
    if uses_amx and ctypes.CDLL(None, use_errno=True).syscall(*REQUEST_AMX):
        raise OSError(
            f"The build uses AMX, which Linux refuses to this process: {os.strerror(ctypes.get_errno())}. "
            'Tune the model with a target that has none, such as --target "llvm -mcpu=icelake-server".'
        )


def _processor(name: str) -> str:
    return "arm" if re.match(r"arm(v|$)", name) else _SAME_PROCESSORS.get(name.lower(), name)


def require_tvm(manifest: Mapping[str, Any], version: str) -> None:
    if version.split(".")[:2] != manifest["tvm"].split(".")[:2]:
        raise OSError(
            f"The build needs TVM {manifest['tvm']}, and this Python has {version}. Install that version, or fetch "
            "the build with --with-runtime."
        )


def require_gpu(manifest: Mapping[str, Any], capability: str | None) -> None:
    """A kernel runs on the later GPUs of its own generation, unless a letter ties it to one. None is no GPU."""
    arch = manifest["target"]["arch"]
    if capability is None:
        raise OSError(f"The build is for an NVIDIA GPU ({arch}), and this process sees none.")
    wanted, own = int("".join(filter(str.isdigit, arch))), int(capability.replace(".", ""))
    has_triton = any(kernel.get("backend") == "triton" for kernel in manifest.get("kernels") or ())
    has_triton |= bool(manifest.get("nvidia_libraries"))  # a library's call may have Triton's kernels around it
    is_tied = arch.endswith("a") or (has_triton and wanted >= 90)  # from there on, Triton compiles for the letter
    if own != wanted and (own < wanted or own // 10 != wanted // 10 or is_tied):
        raise OSError(f"The build is for a GPU of {arch}, and this one is sm_{own}. Tune the model on such a GPU.")
