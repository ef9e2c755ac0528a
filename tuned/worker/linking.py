"""From compiled code to a library: with this machine's compiler, a cross compiler, or the user's own function."""

import contextlib
import os
import sys
import tempfile
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import Verbatim
from .user_code import load_function

MAX_OUTPUT_BYTES = 32 << 10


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

    def link(self, module: Any, path: Path, usual_options: Sequence[str] = ()) -> None:
        """`usual_options` are for a job that says nothing about linking."""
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
