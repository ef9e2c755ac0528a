"""The TUI in real terminals."""

import base64
import re

import pytest

from tests.support import scene
from tests.support.deck import TUNEDECK
from tests.support.terminal import Terminal


def test_a_job_outlives_the_terminal_that_submitted_it(deck, dense):
    with Terminal(deck, f"{TUNEDECK} submit {dense} --engine autotvm --time 10m && exec {TUNEDECK}") as terminal:
        terminal.see("new best")
        pid = deck.home.daemon_pid()
        terminal.die()
    seen = deck.client.job(1).trials
    deck.when(1, lambda job: job.trials > seen)
    assert deck.home.daemon_pid() == pid
    with Terminal(deck, f"exec {TUNEDECK}") as terminal:
        assert re.search(r"Since you left .*\d+ trial", terminal.see("Since you left"))


def test_two_terminals_agree_and_each_leaves_in_its_own_way(deck):
    scene.make(deck.home)
    with Terminal(deck, f"exec {TUNEDECK}") as one, Terminal(deck, f"exec {TUNEDECK}", hangs_up=False) as other:
        one.see("resnet18-ansor")
        one.press("++")
        other.see("ansor     7")
        one.press("y")
        one.see("Copied")
        assert b"\x1b]52;c;" + base64.b64encode(b"/builds/1/model.so") in one.output
        one.press("\x03")
        one.see(lambda: one.process.poll() is not None)
        other.die()
        assert (one.process.returncode, other.process.returncode) == (0, 0)
    assert deck.client.job(1).state == "paused"


@pytest.mark.parametrize(
    "env", [{"LC_ALL": "C"}, {"LC_ALL": "", "LANG": "C", "NO_COLOR": "1"}, {"TERM": "linux"}], ids=str
)
def test_it_keeps_to_what_the_terminal_has(deck, env):
    scene.make(deck.home)
    deck.env.pop("LC_CTYPE", None)
    with Terminal(deck, f"exec {TUNEDECK}", **env) as terminal:
        terminal.see("resnet18-ansor")
        for keys, words in (
            ("3", "untuned 20 ms"),
            (b"\xe9", "estimated"),
            ("2\r", "# The comp"),
            ("n", "File"),
            ("\x1b", "Source"),
            (":", "Show the keys"),
        ):
            terminal.press(keys)
            terminal.see(words)
        output = bytes(terminal.output)
    codes = {int(code) for found in re.findall(rb"\x1b\[([\d;]+)m", output) for code in found.split(b";")}
    colours = {code for code in codes if code >= 30} - {39, 49}
    assert output.isascii() == ("TERM" not in env)
    assert bool(colours) == ("NO_COLOR" not in env)
    # The sixteen, never on a background of ours, and no black or white: any background will do.
    assert colours <= {31, 32, 33, 34, 35, 36, 90, 91, 92, 94, 95, 96}


def test_read_only_counts_before_the_command_too(deck):
    scene.make(deck.home)
    with Terminal(deck, f"exec {TUNEDECK} --read-only attach") as terminal:
        terminal.see("resnet18-ansor")
        terminal.press("+")
        terminal.see("This TUI is read-only")


def test_keys_that_arrive_in_one_burst_act_in_order(deck):
    scene.make(deck.home)
    with Terminal(deck, f"exec {TUNEDECK}") as terminal:
        terminal.see("resnet18-ansor")
        terminal.press("j+kxne125\r")
        terminal.see("Extended resnet18-ansor by 125 trials")
        terminal.press("/paused r-")
        terminal.see("matching /paused r-/")
    told = [[entry.what for entry in deck.client.history(job)] for job in (1, 2)]
    assert told == [["extended by 125 trials"], ["priority set to 6"]]
