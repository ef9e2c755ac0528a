"""Real keys against a real daemon."""

import re

import pytest

from tests.support import scene
from tests.support.ledgers import opened
from tests.support.pilot import drive


@pytest.fixture
def staged(deck):
    scene.make(deck.home)
    return deck


def cursor(screen):
    return next(line for line in screen.splitlines() if line.startswith(">"))


def test_a_real_job_is_submitted_watched_steered_and_built(deck, mlp, monkeypatch):
    monkeypatch.chdir(mlp.parent)

    def now():
        return deck.client.job(1)

    async def script(user):
        await user.see("No jobs yet")
        await user.press("n", "G")
        await user.see("> mlp.onnx")
        await user.press("enter")
        await user.type("autotv")
        await user.press("enter")
        await user.see("engine must be one of ansor, autotvm, metaschedule")
        await user.press("m", "tab")
        await user.type(scene.HOSTILE[:-2])
        await user.press("tab", "tab", "1", "h", "tab", "tab")
        await user.type("x=1x2")
        await user.press("enter")
        await user.see("Input x is 16x64 in the model")
        await user.press("ctrl+u", "enter")
        await user.see("Submitted job 1, [/a/b] A[vi, vk].")
        assert (now().engine, now().budget.seconds) == ("autotvm", 3600)

        await user.see("new best")
        await user.see(lambda: re.search(r"Now  Tuning dense .* \(timing\): .*\n Next dense .*: ", user.screen()))
        await user.see(lambda: re.search(r"dense 64→128 @16 +(searching|compiling|timing|learning) ", user.screen()))
        await user.press("7")
        await user.see(
            lambda: re.search(r"\[/a/b\] A\[vi, vk\]: (searching|compiling|timing) dense .*, on core \d", user.screen())
        )
        await user.see(lambda: re.search(r"Host +busy .*[▁-█] +\d+%", user.screen()))
        await user.see(lambda: re.search(r"memory [\d.]+ [MG]B, disk .*MB", user.screen()))
        await user.press("1", "p", "plus", "plus", "plus", "minus")
        await user.see("Priority 7 for [/a/b] A[vi, vk]")
        assert (now().state, now().priority) == ("paused", 7)
        await user.press("tab", "down", "p", "minus")
        await user.see(lambda: (now().tasks[1].paused, now().tasks[1].priority, now().priority) == (True, 4, 7))
        await user.press("B", "5")
        await user.see("tuned, verified (")
        await user.see("The tasks alone take")
        await user.press("y")
        assert user.app.clipboard == now().build.library
        await user.press("enter")
        await user.see(lambda: re.search(r"Build \d of .*: [\d.]+ .s\n [▁-█▒]{100,}\n", user.screen()))
        await user.press("1", "r", "q")

    drive(deck, script, (120, 36))
    assert (now().state, now().tasks[0].paused) == ("tuning", False)


def test_marked_jobs_are_steered_together_and_what_cannot_be_undone_asks_first(staged):
    def states():
        return [(job.state, job.priority, job.budget.trials) for job in staged.client.jobs()]

    async def script(user):
        await user.see("resnet18-ansor")
        await user.press("space", "j", "space", "j", "plus", "e")
        await user.type("soon")
        await user.press("enter")
        await user.see("'soon' is not a length of time")
        await user.press("ctrl+u", "5", "0", "enter")
        await user.see("Extended resnet18-ansor by 50 trials")
        assert states() == [("paused", 6, 450), ("paused", 6, 450), ("failed", 5, 1000)]
        await user.press("space", "minus")
        await user.see("Done for the other 2 jobs")
        await user.press("y")
        assert user.app.clipboard.startswith("Cannot reprioritize [/a/b]")
        await user.press("x", "enter", "x", "n", "escape", "g", "x")
        await user.see("Cancel resnet18-ansor?")
        assert states() == [("paused", 5, 450), ("paused", 5, 450), ("failed", 5, 1000)]
        await user.press("y")
        await user.see(lambda: states()[0][0] == "cancelled")
        await user.press("D")
        await user.see("This deletes 120 trials")
        await user.press("y")
        await user.see("Jobs 2/2")  # it had moved among the ended jobs, with the cursor
        assert [job.id for job in staged.client.jobs()] == [2, 3]

    drive(staged, script)


def test_filtering_sorting_the_mouse_and_the_palette(staged):
    async def script(user):
        await user.see("resnet18-ansor")
        await user.press("slash")
        await user.type("META")
        await user.press("enter", "plus")
        await user.see("Jobs 1/1 matching /META/ of 3")
        await user.see(lambda: staged.client.job(2).priority == 6)
        await user.press("slash", "x", "enter", "plus")
        await user.see("No job is selected")
        await user.press("escape", "escape", "S")
        assert "resnet18-me…chedule" in cursor(await user.see("Jobs 2/3, by ID ▼"))

        await user.pilot.click(offset=(user.screen().splitlines()[2].index("PRI"), 2))
        await user.see("Jobs 1/3, by PRI ▼")
        await user.press("k")
        staged.client.set_priority(1, 10)
        await user.see(" ansor    10 ")
        assert "Jobs 1/3" in user.screen()  # the row is not taken from under the cursor
        await user.pilot.click(offset=(10, 4), times=2)
        assert "resnet18-ansor" in await user.see("[2 Tasks]")
        await user.pilot.click(offset=(user.screen().index("Findings"), 0))
        await user.see("Findings of all jobs")

        await user.press("1", "colon")
        await user.type("go [/a")
        await user.see("Go to job 3, [/a/b] A[vi, vk]")
        await user.press("enter")
        await user.see("Now  Failed: ld")
        await user.press("ctrl+p")
        await user.type("show devices")
        await user.see("Show the devices")
        await user.press("enter")
        await user.see("[7 Devices]")

    drive(staged, script)


def test_the_log_is_followed_scrolled_searched_and_filtered(staged):
    with opened(staged.home.store, log_lines=10**6) as ledger, ledger.transaction():
        ledger.store.database.run("DELETE FROM logs")
        for number in range(1, 30_001):
            level = {5: "error", 7: "warning"}.get(number, "info")
            ledger.store.logs.add(1, level, 1 if number in (9, 29_000) else None, f"entry {number}.", 10**6)
        ledger.store.logs.add(1, "info", None, "\x1b[2J\u6f22[b]" * 100_000, 10**6)

    async def script(user):
        await user.press("4")
        assert "entry 30000." in await user.see("\\x1b[2J\u6f22[b]")
        staged.client.set_priority(1, 2)
        await user.see("Priority set to 2")
        await user.press(*["pageup"] * 20)
        held = cursor(await user.see("Log, line 29722"))
        staged.client.set_priority(1, 3)
        await user.see(lambda: user.app.view_state.jobs[1].priority == 3)
        assert cursor(user.screen()) == held
        await user.press("g")
        await user.see("entry 1.")
        await user.press("G", "v")
        assert "entry 30000." not in await user.see("warning: entry 7.")
        await user.press("v")
        await user.see(lambda: "entry 5." in user.screen() and "entry 7." not in user.screen())
        await user.press("v", "2", "G", "4", "t")
        assert "entry 29000." in await user.see("entry 9.")
        await user.press("t", "slash")
        await user.type("re:(y")
        await user.see("not a regular expression")
        await user.press("ctrl+u")
        await user.type('ENTRY "Y 123."')
        await user.press("enter")
        await user.see("Line 123,")
        await user.press("enter")
        assert "entry 124." in await user.see("entry 122.")

    drive(staged, script)


def test_without_its_daemon_it_says_so_keeps_its_place_and_comes_back(staged):
    async def script(user):
        await user.see("resnet18-ansor")
        await user.press("j", "enter", "j", "j")
        staged.kill(staged.daemon())
        assert "Tasks 3/3" in await user.see("NO DAEMON")
        await user.press("r")
        assert "(stale)" in await user.see("nothing was changed")
        staged.client.set_priority(2, 9, task=1)
        await user.see(lambda: "stale" not in user.screen() and " 9 " in cursor(user.screen()))
        assert "dense 512→1000" in cursor(user.screen())

    drive(staged, script)


def test_read_only_changes_nothing(staged):
    before = staged.client.jobs()

    async def script(user):
        assert "resume" not in await user.see("read-only")
        await user.press(*"rpbBenxD", "plus", "minus", "y", "tab", "p", "question_mark")
        assert "Resume" not in await user.see("Keys and columns")

    drive(staged, script, read_only=True)
    assert staged.client.jobs() == before


def test_on_attach_a_line_says_what_changed(staged):
    async def first(user):
        assert "Since you left" not in await user.see("resnet18-ansor")

    async def second(user):
        await user.see("ago: resnet18-ansor cancelled, 1 removed job.")

    drive(staged, first)
    staged.client.cancel(1)
    staged.client.remove(3)
    drive(staged, second)


def test_a_build_s_correction_of_the_estimate_moves_the_whole_curve(staged):
    with opened(staged.home.store) as ledger:
        ledger.update(1, rest_ms=100.0, untuned_ms=None, framework_ms=None)
        ledger.store.remove_build(1)

    async def script(user):
        await user.press("3")
        scale = [float(ms) for ms in re.findall(r"([\d.]+) ms┤", await user.see("estimated"))]
        assert 105 < min(scale) < max(scale) < 125

    drive(staged, script)
