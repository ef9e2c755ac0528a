"""Keys that reach the TUI in one write, as over slow SSH."""

import re

from tests.support import scene
from tests.support.deck import TUNEDECK
from tests.support.terminal import Terminal

DOWN, UP, BACK_TAB, LEFT, HOME = "\x1b[B", "\x1b[A", "\x1b[Z", "\x1b[D", "\x1b[H"


def test_each_key_of_a_burst_lands_where_it_would_if_typed_slowly(deck, tmp_path):
    scene.make(deck.home)
    with Terminal(deck, f"cd {tmp_path}; exec {TUNEDECK}", (100, 30)) as terminal:
        terminal.see("resnet18-ansor")
        terminal.press(f"n\t/no/m.onnx\tansor\tmy nmae\x7f\x7f\x7fame{DOWN}12{LEFT}0\t\t7{BACK_TAB}h{HOME}2\t\t\t")
        terminal.press(f"\x1b[200~--paused\x1b[201~{UP}x=1x2\r")
        shown = terminal.see("Error: ")
        fields = dict(re.findall(r"│ (File|Engine|Name|Trials|Time|Priority|Input|Flags) +(.*?) *│", shown))
        assert [*fields.values()] == ["/no/m.onnx", "ansor", "my name", "102", "2h", "7", "x=1x2", "--paused"]
        terminal.press("\x1b")
        terminal.see("Jobs 1/3")

        # A prompt, the filter and the palette, each followed at once by keys for the screen below.
        terminal.press("e1255\x7f\r+/metx\x7fa\r-:extend\r30\r+")
        terminal.see(lambda: len(deck.client.history(2)) == 3)
    assert [[entry.what for entry in deck.client.history(job)] for job in (1, 2)] == [
        ["extended by 125 trials", "priority set to 6"],
        ["priority set to 4", "extended by 30 trials", "priority set to 5"],
    ]
