"""Every screen at both sizes. `UPDATE_SNAPSHOTS=1` writes them anew; look at what changed before you commit."""

import os
import time
from pathlib import Path

import pytest
from rich.cells import cell_len

from tests.support import scene
from tests.support.pilot import drive

SNAPSHOTS = Path(__file__).with_name("snapshots")

# name: the keys that lead to it from the one before, and words that show that its data has come
TOUR = {
    "jobs": ([], ["Log, following", "no record"]),
    "tasks": (["enter"], ["[2 Tasks]"]),
    "task": (["enter"], ["correlation", "like this", "# The computation"]),
    "curve": (["3"], ["◆ built", "untuned 20 ms"]),
    "log": (["4"], ["[4 Log]", "Line "]),
    "builds": (["5"], ["fused_layout_transform"]),
    "findings": (["6"], ["noisy_timings"]),
    "model": (["8"], ["One run, and its kernels", "Versions of the model 1/1"]),
    "overlay": (["1", "space", "j", "escape", "k", "space", "j", "c"], ["Latency of 2 jobs", "after 120 trials"]),
    "question": (["1", "escape", "j", "D"], ["This deletes"]),
    "help": (["n", "question_mark"], ["Keys and columns"]),
    "palette": (["escape", "colon", *"go", "space", *"job"], ["Go to job 3"]),
}


@pytest.fixture
def utc(monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize("size", [(80, 24), (200, 60)], ids=str)
def test_every_screen(deck, utc, size):
    scene.make(deck.home)

    async def script(user):
        await user.see("resnet18-ansor")
        for name, (keys, words) in TOUR.items():
            await user.press(*keys)
            for each in words:
                await user.see(each, 20)
            path = SNAPSHOTS / f"{name}-{size[0]}x{size[1]}.txt"
            if os.environ.get("UPDATE_SNAPSHOTS"):
                await user.pilot.pause(1)
                path.write_text(user.screen())
            shown = await user.see(lambda path=path: user.screen() == path.read_text(), 10)
            assert max(map(cell_len, shown.splitlines())) <= size[0]
            assert "0.00" not in shown

    drive(deck, script, size)


@pytest.mark.parametrize("size", [(1, 1), (20, 5), (40, 12), (150, 20), (100, 45)], ids=str)
def test_no_size_breaks_a_view(deck, size):
    scene.make(deck.home)

    async def script(user):
        await user.see(lambda: user.app.view_state.jobs)
        await user.press(*"12345678c", "tab", "2", "enter", "tab", "z", "j", "1", "G", *"2345", "tab")
        await user.pilot.resize_terminal(80, 24)
        await user.press("1")
        await user.see("Failed: ld: cannot find [bold]\\x1b[2J\\x07")

    drive(deck, script, size)


def test_the_devices_view_shows_where_each_job_s_time_has_gone(deck):
    scene.make(deck.home)

    async def script(user):
        await user.see("resnet18-ansor")
        await user.press("7")
        shown = await user.see("prepare 2%, search 20%, compile 39%, time 36%, learn 4%")
        assert "resnet18-metaschedule" in shown

    drive(deck, script, (80, 24))
