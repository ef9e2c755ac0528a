"""Sending files to a machine and fetching them from it. Both go on from where a cut link left them."""

import functools
import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import TunedeckError
from . import companions, frames
from .far_files import inside, sha256
from .link import Link
from .tunnel import Tunnel

PIECES_UNDER_WAY = 8
Progress = Callable[[str, int, int], None]  # a file's name, its bytes so far and its size


class Transfers:
    def __init__(self, tunnel: Tunnel, patience: float) -> None:
        self._tunnel, self._patience = tunnel, patience
        self._sent: dict[tuple[Path, tuple[Path, ...]], str] = {}
        self.progress: Progress = lambda name, done, size: None

    def ask(self, order: frames.FileOrder) -> Any:
        return self._tunnel.persistently(lambda link: link.ask(order).result(), self._patience)

    def far_home(self) -> Path:
        return Path(self._tunnel.persistently(lambda link: link.hello.home, self._patience))

    def forget(self) -> None:
        """Files may have changed since."""
        self._sent.clear()

    def send(self, path: Path, also: Sequence[Path] = ()) -> str:
        """A file or a folder, with what it needs beside it. Gives its path there, which follows from its contents."""
        if (key := (path, tuple(also))) not in self._sent:
            try:
                files = companions.files_for(path, also)
                digests = {name: sha256(file) for name, file in files.items()}
                folder = hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()[:16]
                for name, file in files.items():
                    upload = frames.Upload(folder, name, digests[name])
                    self._tunnel.persistently(functools.partial(self._send_file, file, upload), self._patience)
            except OSError as error:
                raise TunedeckError(f"Cannot read {error.filename}: {error.strerror}.") from error
            except UnicodeEncodeError as error:
                raise TunedeckError(f"{error.object!r} is not valid UTF-8. Rename it.") from error
            name = path.parent.name if path.name == "saved_model.pb" else path.name
            self._sent[key] = str(self.far_home() / "uploads" / folder / name)
        return self._sent[key]

    def fetch(self, source: str, dest: Path) -> None:
        """A file, or a folder with all that is in it."""
        for name, size, digest, mode in self.ask(frames.Listing(source)):
            (place := inside(dest, name)).parent.mkdir(parents=True, exist_ok=True)
            with place.open("wb") as file:
                far = str(Path(source, name))
                self._tunnel.persistently(functools.partial(self._fetch_file, far, size, file), self._patience)
            if sha256(place) != digest:
                raise TunedeckError(f"{far} changed while it was being fetched. Try again.")
            place.chmod(place.stat().st_mode | mode & 0o100)

    def _send_file(self, path: Path, upload: frames.Upload, link: Link) -> None:
        if (start := link.ask(frames.Offer(upload)).result()) is None:
            return
        size = path.stat().st_size
        with path.open("rb") as file:
            file.seek(start)
            offsets = range(start, size, frames.PIECE_BYTES)
            pieces = (frames.Write(upload, offset, file.read(frames.PIECE_BYTES)) for offset in offsets)
            for offset, _ in zip(offsets, _answers(link, pieces), strict=True):
                self.progress(upload.name, min(size, offset + frames.PIECE_BYTES), size)
        link.ask(frames.Finish(upload)).result()

    def _fetch_file(self, source: str, size: int, file: BinaryIO, link: Link) -> None:
        for data in _answers(link, (frames.Read(source, at) for at in range(file.tell(), size, frames.PIECE_BYTES))):
            file.write(data)
            self.progress(Path(source).name, file.tell(), size)


def _answers(link: Link, orders: Iterable[frames.Order]) -> Iterator[Any]:
    """In their order. Several are under way at once, so that a far machine's delay is paid only once."""
    waiting: deque[Future[Any]] = deque()
    for order in orders:
        waiting.append(link.ask(order))
        if len(waiting) == PIECES_UNDER_WAY:
            yield waiting.popleft().result()
    yield from (each.result() for each in waiting)
