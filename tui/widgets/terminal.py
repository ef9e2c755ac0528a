"""Two ways in which Textual 8 takes a terminal on trust."""

import codecs
import functools
import select
import sys

from textual.drivers import linux_driver


def has_died() -> bool:
    """Without a SIGHUP, Textual's reader spins on a dead terminal for ever."""
    poller = select.poll()
    poller.register(sys.__stdin__ or 0, select.POLLHUP)
    return bool(poller.poll(0))


def tolerate_any_bytes() -> None:
    """One key from a terminal that is not UTF-8 would end Textual's reader."""
    lenient = functools.partial(codecs.getincrementaldecoder("utf-8"), errors="replace")
    vars(linux_driver)["getincrementaldecoder"] = lambda _: lenient
