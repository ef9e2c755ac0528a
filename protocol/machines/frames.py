"""What a client and a bridge say to each other, and how that lies on a stream of bytes."""

import struct
import threading
import zlib
from typing import IO, Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from ..state import Job

T = TypeVar("T")
GREETING = b"tunedeck-bridge "  # starts the bridge's first line; a login script may have printed others before it
VERSION = 1
BEAT_SECONDS = 1.0
PIECE_BYTES = 256 << 10
MAX_FRAME_BYTES = 256 << 20
_HEADER = struct.Struct("!?I")  # whether it is compressed, and its length


class Hello(Struct, frozen=True):
    version: int
    release: str
    home: str
    has_daemon: bool = True  # when the link was made


class Tagged(Struct, frozen=True, tag=True, omit_defaults=True):
    pass


class Call(Tagged, frozen=True):
    """A request for the daemon, as it goes on the daemon's socket. The answer is the reply."""

    frame: bytes
    id: str
    start: bool
    under_way: bool
    timeout: float


class Follow(Tagged, frozen=True):
    """Send updates from now on, or if they come already, send the next one at once."""


class Upload(Struct, frozen=True):
    folder: str  # in the home's uploads
    name: str  # in that folder
    sha256: str


class Offer(Tagged, frozen=True):
    """The answer is how many of its bytes are there, or None if it is whole."""

    file: Upload


class Write(Tagged, frozen=True):
    file: Upload
    offset: int
    data: bytes


class Finish(Tagged, frozen=True):
    file: Upload


class Exists(Tagged, frozen=True):
    path: str


class Listing(Tagged, frozen=True):
    """The answer has each file's name, size, digest and mode. A path that is itself a file has the name ""."""

    path: str


class Read(Tagged, frozen=True):
    path: str
    offset: int


class Discard(Tagged, frozen=True):
    folder: str  # in the home's uploads


FileOrder = Offer | Write | Finish | Exists | Listing | Read | Discard
Order = Call | Follow | FileOrder


class Asked(Struct, frozen=True):
    number: int
    order: Order


class Answer(Tagged, frozen=True):
    number: int
    value: Any = None
    error: tuple[str, str] | None = None  # a message and a code


class Beat(Tagged, frozen=True):
    pass


class Update(Tagged, frozen=True):
    """How the daemon's jobs differ from those of the last update."""

    daemon: str = "serving"  # or stopped, or silent
    release: str = ""  # the daemon's, when it is new
    is_read_only: bool = False
    has_missed: bool = False  # events
    whole: list[Job] = []
    changed: dict[int, dict[str, Any]] = {}  # fields, by job
    tasks: dict[int, dict[int, dict[str, Any]]] = {}  # fields, by job and task
    removed: list[int] = []
    log_ends: dict[int, int] = {}


News = Answer | Beat | Update


class Writer:
    """One compressor serves all frames, so that the names and texts that they repeat cost next to nothing."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._compressor, self._lock = stream, zlib.compressobj(), threading.Lock()

    def send(self, message: Struct, compress: bool = True) -> int:
        """Returns the bytes that it took. Weights do not compress, and trying is slower than most links."""
        body = msgspec.msgpack.encode(message)
        with self._lock:
            if compress:
                body = self._compressor.compress(body) + self._compressor.flush(zlib.Z_SYNC_FLUSH)
            self._stream.write(_HEADER.pack(compress, len(body)) + body)
            self._stream.flush()
        return _HEADER.size + len(body)


class Reader(Generic[T]):
    def __init__(self, decoder: msgspec.msgpack.Decoder[T]) -> None:
        self._decoder, self._decompressor, self._buffer = decoder, zlib.decompressobj(), bytearray()

    def feed(self, data: bytes) -> list[T]:
        """The messages that are now complete. Raises `ValueError` for a stream that is not ours."""
        self._buffer += data
        found = []
        while len(self._buffer) >= _HEADER.size:
            is_compressed, size = _HEADER.unpack_from(self._buffer)
            if size > MAX_FRAME_BYTES:
                raise ValueError("a frame is too large")
            if len(self._buffer) < (end := _HEADER.size + size):
                break
            body = bytes(self._buffer[_HEADER.size : end])
            del self._buffer[:end]
            try:
                body = self._decompressor.decompress(body, MAX_FRAME_BYTES) if is_compressed else body
                found.append(self._decoder.decode(body))
            except (zlib.error, msgspec.DecodeError) as error:
                raise ValueError(str(error)) from error
        return found
