"""Daemons in unusual places: of the released version, in another namespace, or on a small disk."""

import subprocess
import sys

import pytest

from tests.support.deck import ROOT
from tests.support.ledgers import add_job, opened

RELEASED = "5d5a91e"


def released_tree(folder, commit=RELEASED):
    """The released code, out of git."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout has no history")
    folder.mkdir()
    subprocess.run(["tar", "x"], cwd=folder, input=archive.stdout, check=True)
    return folder


def start_released(deck, folder):
    return subprocess.Popen([sys.executable, "-m", "tuned"], cwd=released_tree(folder), env=deck.env)


def unshared(*namespaces):
    """The start of a command that runs in new namespaces."""
    command = ["unshare", "--user", "--map-root-user", *namespaces]
    if subprocess.run(["env", *command, "true"], capture_output=True).returncode:
        pytest.skip("this machine allows no new namespaces")
    return command


def add_paused_jobs(home, *names, **fields):
    """Jobs that never end and need no worker, in a home whose daemon is not running."""
    home.create()
    with opened(home.store) as ledger:
        return [add_job(ledger, name=name, paused=True, **fields) for name in names]
