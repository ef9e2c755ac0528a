"""A build's run.py. It is one file, because people copy it, import it by its path and run it."""

import ast
import inspect
import itertools
from types import ModuleType

from ... import cgroup
from .. import cuda_calls, cuda_graph, run_library
from . import (
    carried,
    dlpack,
    drop_in,
    gpu_arrays,
    gpu_pool,
    gpu_requests,
    installed,
    kv_cache,
    lanes,
    loader,
    machine,
    open_requests,
    private_copy,
    requests,
)

_LIBRARY = (cuda_calls, cuda_graph, run_library)
_SERVING = (
    dlpack,
    gpu_pool,
    gpu_arrays,
    requests,
    open_requests,
    gpu_requests,
    machine,
    cgroup,
    private_copy,
    lanes,
    carried,
    installed,
    kv_cache,
    drop_in,
    loader,
)


def text() -> str:
    return f'"""{loader.__doc__}"""\n\n' + _joined(*_LIBRARY, *_SERVING)


def library_text() -> str:
    """`run_library` with what it imports of ours."""
    return _joined(*_LIBRARY)


def _joined(*modules: ModuleType) -> str:
    imports, bodies = set[str](), []
    for module in modules:
        source = inspect.getsource(module)
        statements = ast.parse(source).body[1:]  # without its docstring
        head = list(itertools.takewhile(lambda each: isinstance(each, ast.Import | ast.ImportFrom), statements))
        imports.update(ast.unparse(each) for each in head if not getattr(each, "level", 0))
        bodies.append("\n".join(source.splitlines()[head[-1].end_lineno :]).strip())
    return "\n\n\n".join(["\n".join(sorted(imports)), *bodies]) + "\n"
