"""From compiled code to a library: with this machine's compiler, a cross compiler, or the user's own function."""

import contextlib
import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...wire.errors import Refusal, Verbatim
from ..user_code import load_function

MAX_OUTPUT_BYTES = 32 << 10
_COMPILERS = ("g++", "gcc", "clang++", "clang", "c++", "cc")  # in the order in which TVM looks for them
COMPILER_FIX = "Install g++, or set CXX. Then run `tunedeck daemon restart` from a shell that has it."


def usual_compiler() -> str:
    """The one that TVM links with. Where there is none, TVM itself only says that None is not a path."""
    named = next((name for name in ("CXX", "CC") if os.environ.get(name)), None)
    if found := next(filter(shutil.which, [os.environ[named]] if named else _COMPILERS), None):
        return found
    path = f"the daemon's PATH ({os.environ.get('PATH', 'it has none')[:300]})"
    if named:
        raise Refusal(f"{named} is {os.environ[named]!r}, which is no program on {path}. {COMPILER_FIX}")
    raise Refusal(f"TVM links with a C++ compiler, and there is none on {path}. {COMPILER_FIX}")


def load_stub(source: str, name: str, mode: int = os.RTLD_LOCAL) -> None:
    """Compile a few lines of C++, and load them into this process as a library of that name."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["-shared", "-fPIC", "-nostdlib", f"-Wl,-soname,{name}", "-o", f"{folder}/stub.so"]
        subprocess.run([usual_compiler(), *options, "-x", "c++", "-"], input=source, text=True, check=True)
        ctypes.CDLL(f"{folder}/stub.so", mode)


@dataclass(frozen=True)
class Linker:
    compiler: str | None = None
    options: Sequence[str] = ()
    function: str | None = None  # file.py:name
    format: str | None = None

    @property
    def is_usual(self) -> bool:
        return not (self.compiler or self.options or self.function)

    @property
    def suffix(self) -> str:
        declared = self.function and getattr(load_function(self.function, "link"), "output_format", None)
        return f".{self.format or declared or 'so'}"

    def require_compiler(self) -> None:
        if not (self.compiler or self.function or self.format == "tar"):  # TVM packs an archive by itself
            usual_compiler()

    def link(self, module: Any, path: Path, usual_options: Sequence[str] = ()) -> None:
        """`usual_options` are for a job that says nothing about linking."""
        self.require_compiler()
        if self.is_usual:
            module.export_library(str(path), options=list(usual_options))
            return
        settings: dict[str, Any] = {"options": list(self.options)} if self.options else {}
        settings |= {"fcompile": load_function(self.function, "link")} if self.function else {"cc": self.compiler}
        with _reported(self.function or self.compiler or "The compiler"):
            module.export_library(str(path), **settings)
            if not path.exists():
                raise FileNotFoundError(f"it returned without writing {path.name}")


@contextlib.contextmanager
def _reported(who: str) -> Iterator[None]:
    """A failure comes with all that was printed meanwhile, which is where a linker or a signer says why."""
    with tempfile.TemporaryFile(buffering=0) as printed:
        saved = {number: os.dup(number) for number in (1, 2)}
        for number in saved:
            os.dup2(printed.fileno(), number)
        try:
            yield
        except (Exception, SystemExit) as error:
            sys.stdout.flush()
            printed.seek(0)
            captured = (printed.read(MAX_OUTPUT_BYTES), getattr(error, "stdout", ""), getattr(error, "stderr", ""))
            texts = [each.decode(errors="replace") if isinstance(each, bytes) else each for each in captured if each]
            said = "".join(traceback.format_exception_only(error))
            raise Verbatim("\n".join(text.strip() for text in (f"{who} failed: {said}", *texts))) from error
        finally:
            sys.stdout.flush()
            for number, copy in saved.items():
                os.dup2(copy, number)
                os.close(copy)
