from collections.abc import Sequence

MAX_LINE_CHARS = 800


class TunedeckError(Exception):
    """Something that the user can act on. The message names the cause and the fix."""

    def __init__(self, message: str, code: str = "invalid", flags: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.flags = list(flags)  # of `submit`, with which a part of a refused model would be taken
        self.names_machine = False  # the message says which other machine it is about


class DaemonUnavailable(TunedeckError):
    def __init__(self, message: str) -> None:
        super().__init__(message, "unavailable")


def shortened(message: str) -> str:
    """Without its middle if it is long: the cause comes first, and the fix last."""
    half = MAX_LINE_CHARS // 2
    return message if len(message) <= MAX_LINE_CHARS else f"{message[: half - 5]} ... {message[-half:]}"
