"""The TUI with groups, and with machines behind a real sshd."""

import re

import pytest

from protocol.machines import registry
from tests.support import scene
from tests.support.daemons import add_paused_jobs
from tests.support.deck import TUNEDECK
from tests.support.ledgers import opened
from tests.support.pilot import drive
from tests.support.terminal import Terminal


def test_the_list_grows_and_groups_fold_and_are_steered_as_one(deck):
    add_paused_jobs(deck.home, *(f"first{number}" for number in range(6)), group="first")
    add_paused_jobs(deck.home, *(f"second{number}" for number in range(5)), group="second")

    async def script(user):
        assert len(re.findall(r"\d +(first|second)\d ", await user.see("second4"))) == 11
        await user.press("f")
        assert "first0  " not in (await user.see("> ▸ first  6 paused")).partition("Group first")[0]
        await user.press("plus")
        await user.see(lambda: [job.priority for job in deck.client.jobs()] == [6] * 6 + [5] * 5)
        await user.press("F")
        await user.see("▸ second")
        await user.press("colon")
        await user.type("second3")
        await user.press("enter")
        await user.see(lambda: re.search(r"> 10 +second3", user.screen()))

    drive(deck, script)


def test_every_marked_job_s_curve_is_on_one_plot(deck):
    deck.home.create()
    with opened(deck.home.store) as ledger, ledger.transaction():
        for number in range(20):
            scene.tune(ledger, f"run{number}", "ansor", 8 + number)

    async def script(user):
        await user.see("run19")
        await user.press("g", *["space", "j"] * 20, "c")
        await user.see(
            lambda: (
                set("abcdefghijklmnopqrst") <= set(re.sub(r".*[┤│]|^[^┤│]*$|torch.*ms", "", user.screen(), flags=re.M))
            )
        )
        assert "Latency of 20 jobs" in user.screen()
        assert all(f" run{number} " in user.screen() for number in range(20))

    drive(deck, script, (200, 60))


@pytest.mark.full
def test_the_keys_for_set_retry_clone_and_drain(deck, stand_in, dense):
    stand_in("NVIDIA H100")
    deck.submit(dense, engine="autotvm", paused=True)

    async def script(user):
        await user.see("dense")
        await user.press("o")
        await user.type("engine=ansor")
        await user.press("enter")
        await user.see("Cannot set engine")
        await user.press("o")
        await user.type("trials=7 note='two words'")
        await user.press("enter")
        await user.see("Labels two words")
        await user.press("x", "y")
        await user.see("Cancelled dense")
        await user.press("R", "p")
        await user.see("Paused dense")
        await user.press("C")
        await user.type("paused=true trials=3")
        await user.press("enter")
        await user.see("Cloned dense as job 2, dense-2")
        assert [(job.state, job.budget.trials) for job in deck.client.jobs()] == [("paused", 7), ("paused", 3)]
        await user.press("7", "d", "0", "enter")
        await user.see("GPU 0: NVIDIA H100, drained")
        await user.press("d", "0", "enter")
        await user.see("GPU 0: NVIDIA H100, free")

    drive(deck, script)


def test_all_machines_jobs_are_shown_and_steered_while_one_is_frozen_or_cut_off(deck, server):
    one, two = server("one"), server("two")
    scene.make(one.home)
    add_paused_jobs(two.home, "on-two")
    add_paused_jobs(deck.home, "at-home")
    one.client.ping(), two.client.ping()
    machines = list(registry.machines(deck.home).values())

    def priorities():
        return [each.client.job(1).priority for each in (deck, one, two)]

    async def script(user):
        await user.see(lambda: all(each in user.screen() for each in ("at-home", "resnet18-ansor", "on-two")))
        await user.press("space", "j", "j", "space", "G", "space", "plus", "escape")
        await user.see(lambda: priorities() == [6, 6, 6])
        await user.press("escape")

        two.wire.blocked.add("down")
        await user.see("two  SLOW")
        await user.press("plus")
        await user.see("two is marked 'slow', so nothing was changed")
        await user.press("escape", "g", "j", "j", "j", "minus")
        await user.see("On one: Priority 5 for resnet18-ansor")
        await user.press("5")
        await user.see("fused_layout_transform")
        await user.press("7")
        await user.see(lambda: user.screen().count("cpu: ") == 2 and "two  SLOW" in user.screen())
        two.wire.blocked.clear()

        await user.press("4")
        await user.see("Priority set to 5")
        one.wire.refuses = True
        one.wire.cut()
        await user.see("(stale)")
        one.client.set_priority(1, 9)
        one.client.remove(3)
        one.wire.refuses = False
        shown = await user.see("Priority set to 9")
        assert len(re.findall(r"\d\d Priority set to", shown)) == 3
        await user.press("1")
        await user.see(lambda: "Jobs 2/4 " in user.screen() and "[/a/b]" not in user.screen())
        assert priorities() == [6, 9, 6]

    async def next_time(user):
        assert "resnet18-ansor" in await user.see("one !  DOWN")
        await user.see("No word yet from one.")

    drive(deck, script, (100, 45), machines=machines)
    assert {path.stat().st_mode & 0o777 for path in (deck.home.machines, deck.home.last_seen / "one")} == {0o600}
    one.wire.refuses = True
    drive(deck, next_time, (100, 45), machines=machines)


def test_a_question_of_ssh_s_waits_until_the_screen_has_made_way(deck, server, tmp_path):
    far = server("one", UserKnownHostsFile=tmp_path / "known", StrictHostKeyChecking="ask")
    add_paused_jobs(far.home, "far-job")
    far.client.ping()
    with Terminal(deck, f"exec {TUNEDECK} --on one") as terminal:
        terminal.see("NEEDS A LOGIN")
        assert b"authenticity" not in terminal.output
        terminal.press("L")
        terminal.see("continue connecting")
        terminal.press("\x03")
        terminal.see("Did not log in")
        asked = terminal.output.count(b"continue connecting")
        terminal.press("L")
        terminal.see(lambda: terminal.output.count(b"continue connecting") > asked)
        terminal.press("yes\r")
        assert "authenticity" not in terminal.see("far-job")
        terminal.press("+")
        terminal.see("Priority 6")
        terminal.press("q")
        terminal.see(lambda: terminal.process.poll() == 0)
