"""A disk that someone else fills, to its last byte or its last inode."""

import itertools
import os
import subprocess

import pytest

from tests.support.deck import Deck, codes, until
from tests.support.ledgers import add_job, opened
from tests.support.stores import add_trials


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=64m,nr_inodes=3000", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    (folder / "others").mkdir()
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def deck(disk):
    with Deck(disk / "home") as deck:
        deck.configure(min_free_mb=10)
        yield deck


def take_bytes(disk):
    with pytest.raises(OSError, match="No space"), (disk / "others" / "bytes").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(1 << 20))


def take_inodes(disk):
    with pytest.raises(OSError, match="No space"):
        for number in itertools.count():
            (disk / "others" / str(number)).touch()


@pytest.mark.parametrize(
    ("fill", "restart"),
    [
        (take_bytes, False),
        pytest.param(take_bytes, True, marks=pytest.mark.full),
        pytest.param(take_inodes, True, marks=pytest.mark.full),
        (take_inodes, False),
    ],
)
def test_remove_and_clean_work_however_often_it_is_filled(deck, disk, fill, restart):
    with opened(deck.home.store) as ledger:
        job = add_job(ledger, paused=True)
        add_trials(ledger, job, 3000)
    deck.client.ping()
    (deck.home.jobs / "1").mkdir()
    (deck.home.jobs / "1" / "model.onnx").write_text("a model")
    until(deck.home.reserve.exists)
    deck.cli("daemon", "restart")  # which leaves the write-ahead log no room of its own
    fill(disk)
    deck.when(job, lambda found: "disk_full" in codes(found))
    for command in (["cancel", job], ["clean"], ["remove", job]):
        if restart:
            deck.cli("daemon", "stop")
        fill(disk)
        deck.cli(*command)
    assert (deck.client.jobs(), list(deck.home.jobs.iterdir())) == ([], [])
    fill(disk)
    before = deck.home.store.stat().st_size
    deck.cli("clean", "--imports")
    assert deck.home.store.stat().st_size < before / 5


@pytest.mark.full
def test_running_out_of_inodes_pauses_jobs_until_there_are_some(deck, disk, dense):
    job = deck.submit(dense, engine="autotvm")
    deck.when(job, lambda found: found.trials)
    take_inodes(disk)
    held = deck.when(job, lambda found: found.state == "paused")
    assert "inodes" in held.findings[-1].message
    assert "is full" in deck.refusal("submit", dense)
    for name in os.listdir(disk / "others"):
        (disk / "others" / name).unlink()
    assert deck.goes_on(job).failed_trials == 0
