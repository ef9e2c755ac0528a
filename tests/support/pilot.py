"""The TUI without a terminal, driven by real keys."""

import asyncio
import time

from tui.app.application import TunedeckApp
from tui.cli.submit import batch_from


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.press = pilot, pilot.app, pilot.press

    def screen(self):
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips()) + "\n"

    async def type(self, words):
        await self.press(*("space" if each == " " else each for each in words))

    async def see(self, wanted, timeout=120):
        """The screen, once it has these words or this function is true."""
        deadline = time.monotonic() + timeout
        while not (wanted() if callable(wanted) else wanted in self.screen()):
            assert time.monotonic() < deadline, f"{wanted} never came:\n{self.screen()}"
            await self.pilot.pause(0.05)
        return self.screen()


def drive(deck, script, size=(80, 24), **options):
    async def run():
        async with TunedeckApp(deck.home, batch_from, **options).run_test(size=size) as pilot:
            await script(User(pilot))

    deck.client.ping()
    asyncio.run(run())
