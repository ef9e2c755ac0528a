"""What this runtime has, and whether it can run a job."""

import dataclasses
import difflib
import importlib
import importlib.metadata
import importlib.util
import platform
import re
import shutil
from pathlib import Path
from typing import Any

from ...compiler.backends.triton.gpu import OLDEST_ARCH
from ...wire.errors import Refusal, Verbatim, headline
from ...wire.runtime import Examine
from ...wire.ways import LOOPS
from ..compat.tvm_import import import_tvm
from ..compile import backends, targets
from ..compile.linking import Linker
from ..compile.small_kernels import gather
from ..engines import ENGINES, load_engine
from ..graph.offload import catalog
from ..setup import Setup, flattened
from ..user_code import load_function, load_setup
from . import cuda_checks

_OTHER_RUNTIME = (
    "For CUDA, leave --runtime out. Otherwise build TVM with it, add that with "
    "`tunedeck runtime add NAME --python PATH`, and submit with --runtime NAME."
)


def _version(distribution: str) -> str | None:
    try:
        return importlib.metadata.version(distribution)
    except importlib.metadata.PackageNotFoundError:
        return None


def _has(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ImportError:
        return False


def probe() -> dict[str, Any]:
    try:
        tvm = import_tvm()
        has_llvm = tvm.runtime.enabled("llvm")
    except Exception as error:
        raise Refusal(f"it cannot import TVM ({headline(error)})") from error
    lacks = [module for module in ("xgboost", "onnx") if not _has(module)]
    return {
        "python": platform.python_version(),
        "tvm": tvm.__version__,
        "torch": _version("torch"),
        "engines": [name for name, (_, needs) in ENGINES.items() if all(map(_has, needs))],
        "targets": [kind for kind in ("llvm", *targets.GPU_KINDS) if _generates(kind)],
        "lacks": lacks if has_llvm else [*lacks, "LLVM support in TVM"],
    }


def _generates(kind: str) -> bool:
    return import_tvm().get_global_func(f"target.build.{kind}", allow_missing=True) is not None


def examine(order: Examine) -> dict[str, Any]:
    link, remote, kind = order.link, order.remote, load_engine(order.engine)
    resolved = targets.resolve(order.target, order.threads, remote=remote, host=order.host, arch=order.arch)
    if not _generates(resolved["kind"]):
        raise Refusal(f"This runtime's TVM has no code generator for {resolved['kind']}. {_OTHER_RUNTIME}")
    if targets.is_local(targets.host_of(resolved)):
        Linker(**link).require_compiler()
    compiler = None
    if resolved["kind"] == "cuda":
        compiler = cuda_checks.check_compiler(resolved, order.cuda_compiler, bool(order.arch), remote)
    load_setup(order.setup)
    setup = Setup(resolved, 1, "", order.graph_tuner, order.recipe, "", engine=order.engine)
    setup = dataclasses.replace(setup, graph=order.graph, setup_file=order.setup)
    wants_layers = not setup.setting_against_layers
    # A job without layers keeps the target that released ones had, because it finds their records only under that.
    has_own_features = wants_layers or (order.engine == "metaschedule" and not setup.is_stock)
    if has_own_features and targets.read(order.target).get("mcpu") == "native":
        resolved = targets.with_own_features(resolved)
    wants_triton = wants_layers and targets.arch_of(resolved) >= OLDEST_ARCH
    why_no_triton = backends.why_no_triton() if wants_triton else None
    has_triton = wants_triton and not why_no_triton
    has_loops = wants_layers and kind.graphs == "relax" and not setup.on_gpu
    _check_graph(setup)
    libraries = [catalog.placed(each, kind.graphs, resolved, remote, has_triton) for each in order.libraries]
    for library in libraries:
        if (library["name"], kind.graphs) == ("cutlass", "relay") and Linker(**link).is_usual:
            link = link | {"compiler": shutil.which("nvcc")}  # its objects need the CUDA runtime linked in
    return {
        "target": resolved,
        "cuda_compiler": compiler and compiler.as_stored(),
        "link": vars(_settled(Linker(**link), resolved)),
        "operators": [*kind.onnx_operators(), *([LOOPS] if has_loops else [])],
        "imports_torch": kind.imports_torch,
        "has_bfloat16": targets.has_bfloat16(resolved),
        "libraries": libraries,
        "has_triton": has_triton,
        "why_no_triton": why_no_triton,
        "setting_against_layers": setup.setting_against_layers,
    }


def _check_graph(setup: Setup) -> None:
    for function in setup.graph.passes:
        load_function(function, "pass")
    known = [str(key) for key in import_tvm().transform.PassContext.list_configs()]
    for key in flattened(setup.graph.config).keys() - set(known):
        close = "".join(f" Did you mean {each!r}?" for each in difflib.get_close_matches(key, known, 1))
        raise Refusal(f"graph.config: this TVM has no pass setting {key!r}.{close}")
    try:
        setup.passes(0)
    except Exception as error:
        raise Refusal(f"graph.config: {headline(error)}") from error


def _settled(linker: Linker, whole: dict[str, Any]) -> Linker:
    """With a compiler for a foreign target and with its format, once it has linked something."""
    target = targets.host_of(whole)
    if not (linker.compiler or linker.function or targets.is_local(target)):
        usual = re.sub("-(unknown|none|pc)-", "-", target["mtriple"]) + "-g++"
        if not (found := shutil.which(usual)):
            raise Refusal(
                f"Nothing here links for {target['mtriple']}: there is no {usual}. Install it, "
                "or name a compiler or a function under [link]."
            )
        linker = dataclasses.replace(linker, compiler=found)
    if not linker.is_usual:
        try:
            linker.link(gather(whole), Path(f"trial{linker.suffix}").absolute())
        except Verbatim as error:
            raise Refusal(f"Cannot link for the target. {error}") from error
    return dataclasses.replace(linker, format=linker.suffix[1:])
