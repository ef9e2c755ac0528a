"""Progress where there is no terminal."""

import re
import time

import pytest

from tests.support.deck import until
from tui.cli import progress


@pytest.fixture
def written(capsys, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "LINE_SECONDS", 0.1)
    lines = []

    def so_far():
        out, err = capsys.readouterr()
        assert not out
        lines.extend(re.sub(r"^\d\d:\d\d:\d\d ", "", line) for line in err.splitlines())
        return lines

    return so_far


def test_a_log_gets_a_line_for_each_step_and_more_while_it_lasts(written):
    with progress.ticking(False, "Loading") as show:
        until(lambda: written()[1:], timeout=10)
        show("Timing", time.time())
    assert (written()[0], written()[1].startswith("Loading, for "), "Timing" in written()) == ("Loading", True, True)


def test_json_has_no_progress(written):
    with progress.ticking(True, "Loading") as show:
        show("Timing", time.time())
    assert not written()
