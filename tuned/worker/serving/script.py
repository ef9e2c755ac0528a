"""A build's run.py. It is one file, because people copy it, import it by its path and run it."""

import ast
import inspect
import itertools

from .. import run_library
from . import carried, loader, machine, requests


def text() -> str:
    imports, bodies = set[str](), []
    for module in (run_library, requests, machine, carried, loader):
        source = inspect.getsource(module)
        statements = ast.parse(source).body[1:]  # without its docstring
        head = list(itertools.takewhile(lambda each: isinstance(each, ast.Import | ast.ImportFrom), statements))
        imports.update(ast.unparse(each) for each in head if not getattr(each, "level", 0))
        bodies.append("\n".join(source.splitlines()[head[-1].end_lineno :]).strip())
    return "\n\n\n".join([f'"""{loader.__doc__}"""\n\n' + "\n".join(sorted(imports)), *bodies]) + "\n"
