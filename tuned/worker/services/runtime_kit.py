"""The folder `runtime` that a build can carry: TVM's runtime, our C library over it, and their licences."""

import hashlib
import importlib.metadata
import mmap
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...wire.errors import Refusal, Verbatim
from .. import serving
from ..compat import cuda_back_end
from ..compat.tvm_import import import_tvm, is_relay_tvm
from ..compile import targets
from ..compile.cuda import toolkits
from ..compile.linking import Linker, usual_compiler
from ..run_library import WHEEL_CUDA, cuda_major_of
from ..serving.carried import CARRIED_LIST
from ..serving.private_copy import checksum

SOURCES = Path(serving.__file__).with_name("c")
_OPTIONS = ("-std=c++17", "-O1", "-w", "-shared", "-fPIC", "-s", "-DNDEBUG", "-fvisibility=hidden")
_RELAY_INCLUDES = ("include", "src", "3rdparty/dlpack/include", "3rdparty/dmlc-core/include", "3rdparty/picojson")
_RELAY_CUDA = ("cuda/cuda_device_api.cc", "cuda/cuda_module.cc")
_WITH_WHEELS = ("aarch64", "x86_64")
# glibc 2.34 moved these into libc under a new version. A call that names the old library and no version runs on any.
_MOVED = {
    "libdl.so.2": "dladdr dladdr1 dlclose dlerror dlinfo dlopen dlsym",
    "libpthread.so.0": "pthread_create pthread_once pthread_rwlock_rdlock pthread_rwlock_unlock pthread_rwlock_wrlock "
    "sem_init sem_post sem_wait",
}
_INSTEAD = "Leave out --with-runtime and --wheel, and install TVM's runtime on the device."


@dataclass(frozen=True)
class _Tvm:
    libraries: list[Path]  # each needs only those before it
    options: list[str]  # for compiling against it
    notices: list[Path]


class _Compiler:
    def __init__(self, command: Sequence[str], scratch: Path) -> None:
        self._command = command
        self._stubs = [scratch / name for name in _MOVED]
        for stub in self._stubs:
            source = stub.with_name("stub.cc")
            source.write_text("".join(f'extern "C" void {name}() {{}}\n' for name in _MOVED[stub.name].split()))
            self._run([source, "-fvisibility=default", "-nostdlib"], stub)

    def compile(self, arguments: Sequence[str | Path], library: Path) -> None:
        # An old libstdc++ starts no threads unless libpthread was loaded along with it.
        self._run([*arguments, SOURCES / "old_systems.cc", "-Wl,--no-as-needed", *self._stubs], library)

    def _run(self, arguments: Sequence[str | Path], library: Path) -> None:
        command = [*self._command, *_OPTIONS, *arguments, f"-Wl,-soname,{library.name}", "-o", library]
        if (done := subprocess.run(command, capture_output=True, text=True, errors="replace")).returncode:
            raise Verbatim(f"{command[0]} cannot compile {library.name}. It needs C++17.\n{done.stderr[-1500:]}")


def write(folder: Path, target: dict[str, Any], linker: Linker, builds: Iterable[Path]) -> None:
    """`builds` are the job's libraries."""
    if target["kind"] not in ("llvm", "cuda"):
        raise Refusal(f"A build for {target['kind']} cannot carry TVM's runtime. {_INSTEAD}")
    package = Path(import_tvm().__file__).parent
    (licences := folder / "licenses").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        tvm = _of_relay(package) if is_relay_tvm() else _of_relax(package, builds)
        if targets.is_local(targets.host_of(target)):
            compiler = _Compiler([usual_compiler()], scratch)
            libraries = tvm.libraries
        else:
            machine = _cross_machine(target)
            compiler = _Compiler(_cross_compiler(machine, linker), scratch)
            libraries = _downloaded(tvm.libraries, machine, scratch / "wheels")
        carried = [shutil.copyfile(library, folder / library.name) for library in libraries]
        version = f'-DTUNEDECK_TVM="{import_tvm().__version__}"'
        carried.append(folder / f"libtunedeck-{_digest([*carried, *sorted(SOURCES.iterdir())])}.so")
        compiler.compile([SOURCES / "runtime.cc", version, *tvm.options], carried[-1])
        if target["kind"] == "cuda":
            carried += _add_cuda(folder, package, compiler, tvm.options)
        carried.append(folder / "libtunedeck.so")
        compiler.compile([SOURCES / "tunedeck.cc"], carried[-1])
    (folder.parent / CARRIED_LIST).write_text("".join(f"{checksum_of(each)} {each.name}\n" for each in carried))
    for notice in tvm.notices:
        shutil.copyfile(notice, licences / f"{notice.parent.name}-{notice.name}")
    for name in ("tunedeck.h", "example.c"):
        shutil.copyfile(SOURCES / name, folder / name)


def checksum_of(path: Path) -> str:
    with path.open("rb") as file:
        return checksum(file)


def contains(library: Path, text: str) -> bool:
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(text.encode()) >= 0


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:12]


def _found(name: str, *folders: Path) -> Path:
    if path := next((each / name for each in folders if (each / name).exists()), None):
        return path
    raise Refusal(f"This TVM has no {name} in {folders[0]}, so a build cannot carry its runtime.")


def _of_relax(package: Path, builds: Iterable[Path]) -> _Tvm:
    import tvm_ffi

    ffi = Path(tvm_ffi.__file__).parent
    libraries = [_found("libtvm_ffi.so", ffi / "lib"), _found("libtvm_runtime.so", package / "lib")]
    if any(contains(each, "tvm.contrib.") for each in builds):  # as a model does that sorts
        libraries += package.glob("lib/libtvm_runtime_extra.so")
    notices = [*ffi.glob("3rdparty/*/LICENSE"), *package.glob("licenses/*fp16*")]
    return _Tvm(libraries, [f"-I{ffi / 'include'}", f"-I{package / 'include'}"], notices)


def _of_relay(package: Path) -> _Tvm:
    root = _found("include", package, package.parents[1]).parent  # a wheel's, or a source tree's
    options = [*(f"-I{root / each}" for each in _RELAY_INCLUDES), "-DTUNEDECK_RELAY"]
    options.append("-DDMLC_USE_LOGGING_LIBRARY=<tvm/runtime/logging.h>")
    patterns = ("dlpack/LICENSE", "dmlc-core/LICENSE", "libbacktrace/LICENSE", "picojson/picojson.h")
    notices = [each for pattern in patterns for each in root.glob(f"3rdparty/{pattern}")]
    return _Tvm([_found("libtvm_runtime.so", package, root / "build")], options, notices)


def _cross_machine(target: dict[str, Any]) -> str:
    triple: str = targets.host_of(target)["mtriple"]
    machine = triple.partition("-")[0]
    if target["kind"] != "llvm" or machine not in _WITH_WHEELS or not triple.endswith(("linux", "linux-gnu")):
        raise Refusal(
            "A cross build can carry TVM's runtime only for the CPU of an aarch64 or x86_64 Linux with glibc, for "
            f"which TVM has wheels. {_INSTEAD}"
        )
    return machine


def _cross_compiler(machine: str, linker: Linker) -> list[str]:
    if linker.compiler:
        return [linker.compiler, *linker.options]
    if not shutil.which(usual := f"{machine}-linux-gnu-g++"):
        raise Refusal(f"The job names no compiler under [link], and there is no {usual} here. Install that.")
    return [usual]


def _downloaded(libraries: Sequence[Path], machine: str, folder: Path) -> list[Path]:
    """The same libraries for another processor, from its wheels of the packages that this runtime has."""
    installed = importlib.metadata.packages_distributions()
    names = {name for package in ("tvm", "tvm_ffi") for name in installed.get(package, ())}
    wanted = [f"{name}=={importlib.metadata.version(name)}" for name in sorted(names)]
    if not wanted:
        raise Refusal(f"This TVM did not come from a wheel, so there is none for {machine}. {_INSTEAD}")
    platforms = [f"--platform=manylinux{tag}_{machine}" for tag in ("_2_28", "_2_27", "2014")]
    command = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile", "--only-binary=:all:"]
    done = subprocess.run([*command, *platforms, "-t", folder, *wanted], capture_output=True, text=True)
    if done.returncode:
        raise Verbatim(f"pip cannot get {' and '.join(wanted)} for {machine}.\n{done.stderr[-1500:]}")
    return [_found(each.name, folder / "tvm", *folder.glob("tvm*/lib")) for each in libraries]


def _add_cuda(folder: Path, package: Path, compiler: _Compiler, options: Sequence[str]) -> list[Path]:
    """With NVIDIA's runtime, so that a service needs only the driver. A TVM that was built for CUDA has its own."""
    if is_relay_tvm() and not cuda_back_end.plugin():
        return []
    name = f"libcudart.so.{cuda_major_of(plugin) if (plugin := cuda_back_end.plugin()) else WHEEL_CUDA}"
    toolkit = next((each for each in toolkits.find() if each.library(name) and each.header("cuda.h")), None)
    if not (toolkit and (installed := toolkit.library(name))):
        raise Refusal(f"There is no CUDA toolkit with {name} here. `tunedeck doctor` says how to install one.")
    runtime = shutil.copyfile(installed, folder / name)
    for notice in (
        *toolkit.root.glob("EULA.txt"),
        *toolkit.root.parents[1].glob("nvidia_cuda_runtime*/**/Licen[sc]e*"),
    ):
        shutil.copyfile(notice, folder / "licenses" / "cuda-LICENSE")
    back_end = folder / "libtvm_runtime_cuda.so"
    if plugin:
        sources = [package / "src/runtime" / each for each in _RELAY_CUDA]
        includes = (f"-I{each}" for each in (Path(cuda_back_end.__file__).with_name("include"), *toolkit.includes))
        compiler.compile([*sources, *includes, *options, runtime, "-Wl,-z,lazy,-rpath,$ORIGIN"], back_end)
    else:
        shutil.copyfile(package / "lib" / back_end.name, back_end)
    return [runtime, back_end]
