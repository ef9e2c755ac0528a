"""Ways in which Textual 8 takes a terminal on trust."""

import codecs
import contextlib
import functools
import select
import signal
import sys
from collections.abc import Iterator

from textual.drivers import linux_driver


def has_died() -> bool:
    """Without a SIGHUP, Textual's reader spins on a dead terminal for ever."""
    poller = select.poll()
    poller.register(sys.__stdin__ or 0, select.POLLHUP)
    return any(event & (select.POLLHUP | select.POLLERR) for _, event in poller.poll(0))


def tolerate_any_bytes() -> None:
    """One key from a terminal that is not UTF-8 would end Textual's reader."""
    lenient = functools.partial(codecs.getincrementaldecoder("utf-8"), errors="replace")
    vars(linux_driver)["getincrementaldecoder"] = lambda _: lenient


@contextlib.contextmanager
def interruptible() -> Iterator[None]:
    """While the app is suspended, Ctrl-C is a signal again, which asyncio would take to end the whole app."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
