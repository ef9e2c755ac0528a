"""The TUI's picture of a model over its builds, and of a server with many jobs."""

import re

from msgspec.structs import replace

from protocol.machines import registry
from protocol.state import Kernel, Race
from tests.support import scene
from tests.support.ledgers import add_job, opened
from tests.support.pilot import drive


def retrained(home):
    """The scene's first job gets a slower build with other weights, in which a library has the convolution."""
    scene.make(home)
    with opened(home.store) as ledger, ledger.transaction():
        first = ledger.store.build(1)
        conv, layout = first.kernels
        pool = Kernel(name="pool", source="default", task=2, calls=1, ms=1.5)
        kernels = [replace(conv, source="library", library="openblas", ms=12.0), layout, pool]
        made = {"kernels": kernels, "run": [2, 0, 1, 0, 0], "weights": "/models/retrained.onnx", "latency_ms": 18.0}
        queued = ledger.queue_build(1)
        ledger.put_build(replace(first, id=queued.id, **made))


def test_a_slower_version_shows_and_is_compared_kernel_by_kernel(deck):
    retrained(deck.home)

    async def script(user):
        await user.see("resnet18-ansor")
        await user.press("8")
        shown = await user.see("Versions of the model 1/2")
        assert re.search(r"retrained.onnx +18 ms █+ +1.5x slower", shown)
        assert "Build 1 of resnet18-ansor: 12 ms" in shown

        await user.press("tab", "j", "space", "k", "enter")
        shown = await user.see("the kernels that changed 1/2")
        new, marks, old = re.search(r"Build 2 .*\n (.*)\n (.*)\n Build 1 .*\n (.*)\n", shown).groups()
        assert (len(new), len(old)) == (98, 49)
        assert re.fullmatch(r" {9}\^{27} {9}\^{53}", marks)
        assert re.search(r"> conv2d .* 12 ms +6 ms +\+6 ms openblas; there TVM, tuned", shown)
        assert re.search(r"max_pool2d .* 1.5 ms +- +\+1.5 ms TVM's default; there none", shown)
        assert "fused_layout_transform" not in shown

        await user.press("escape")
        await user.see("One run, and its kernels")
        await user.press("slash", *"pool", "enter", "enter")
        await user.see("[2 Tasks]")
        assert user.app.view_state.task.index == 2

    drive(deck, script, (100, 36))


def test_a_race_and_its_log_are_in_sight_above_the_jobs_that_have_ended(deck):
    deck.home.create()
    with opened(deck.home.store) as ledger, ledger.transaction():
        for _ in range(3):
            add_job(ledger, stage="done")
        lost = Race(heat="h", checkpoints=1, lost=True)
        slow = add_job(ledger, name="slow", group="g", stage="done", end_reason="lost_race", race=lost)
        quick = add_job(ledger, name="quick", group="g", paused=True, race=replace(lost, lost=False, leads=True))
        add_job(ledger, name="alone", paused=True)
        for job, words in ((quick, "first"), (slow, "second"), (quick, "third")):
            ledger.log(job, "info", words)

    async def script(user):
        shown = await user.see("alone")
        assert "Log, following" in shown
        assert re.findall(r"^[> ] +\d +(\w+) ", shown.partition("── quick")[0], re.MULTILINE) == [
            *("quick", "slow", "alone", "job1", "job2", "job3")
        ]
        assert re.search(r"> +5 +quick", shown)
        assert "a race: quick leads, next checkpoint at 50%" in shown
        assert re.search(r"slow .* lost race .* 5 +- ", shown)
        await user.press("k", "4")
        await user.see(lambda: re.search(r"quick first\n.* slow  second\n.* quick third", user.screen()))

    drive(deck, script)


def test_a_machine_that_is_added_or_removed_meanwhile_comes_and_goes(deck, tmp_path):
    (config := tmp_path / "config").write_text("ProxyCommand false\n")

    async def script(user):
        await user.see("No jobs yet")
        registry.add(deck.home, registry.Machine(name="later", destination="127.0.0.1", ssh_config=str(config)))
        await user.see("▾ later")
        await user.press("G")
        registry.remove(deck.home, "later")
        await user.see("No jobs yet")

    drive(deck, script, follows_list=True)
