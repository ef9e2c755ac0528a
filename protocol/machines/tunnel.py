"""A machine's link, made again whenever it has been cut."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from .link import GREETING_SECONDS, PROMPT_SECONDS, Link, LinkDown
from .registry import Machine

T = TypeVar("T")
FIRST_WAIT, LONGEST_WAIT = 0.5, 5.0


class Tunnel:
    def __init__(self, machine: Machine, may_prompt: bool = False) -> None:
        self.machine, self._may_prompt = machine, may_prompt
        self._link: Link | None = None
        self._lock, self._has_worked, self._is_closed = threading.Lock(), False, False

    def link(self, may_prompt: bool = False) -> Link:
        with self._lock:
            if self._is_closed:
                raise LinkDown(self.machine, "the link has been closed.", "cancelled")
            if not self._link or self._link.failure:
                may_prompt |= self._may_prompt
                self._link = Link(self.machine, may_prompt)
                self._link.connect(PROMPT_SECONDS if may_prompt else GREETING_SECONDS)
                self._has_worked = True
            return self._link

    def persistently(self, attempt: Callable[[Link], T], patience: float) -> T:
        """Try again while the link is cut, for up to that many seconds in a row. `attempt` must be safe to repeat."""
        wait, deadline, has_begun = FIRST_WAIT, time.monotonic() + patience, False
        while True:
            try:
                link, began = self.link(), time.monotonic()
                has_begun = True
                try:
                    return attempt(link)
                finally:
                    if link.heard_at - began > LONGEST_WAIT:  # it worked for a while, so this is a new cut
                        wait, deadline = FIRST_WAIT, time.monotonic() + patience
            except LinkDown as down:
                if down.code == "unavailable" and self._has_worked and time.monotonic() < deadline:
                    time.sleep(wait)
                    wait = min(LONGEST_WAIT, 2 * wait)
                elif has_begun:
                    doubt = "What was under way there may have gone on: check with `status` before you repeat it."
                    raise LinkDown(self.machine, f"{down.reason} {doubt}", down.code) from down
                else:
                    raise

    def close(self) -> None:
        self._is_closed = True
        if self._link:
            self._link.close()
