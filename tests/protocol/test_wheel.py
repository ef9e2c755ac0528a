import pytest
from packaging.version import Version

from protocol.state import Build
from protocol.wheel import default_version


def test_a_later_build_has_a_later_version_whatever_its_number():
    midnight = 1_798_761_600  # at the turn of a year
    moments = [midnight + seconds for seconds in (-1, -0.01, 0, 0.09, 0.1, 1, 9 * 3600, 10 * 3600, 40 * 86400)]
    builds = [Build(id=100 - number, job=1, finished_at=at) for number, at in enumerate(moments)]
    versions = [Version("1000000"), *(Version(default_version(build)) for build in builds)]
    assert versions == sorted(set(versions))


@pytest.mark.parametrize("command", ["fetch", "build", "run"])
def test_a_bad_version_is_refused_before_any_work(deck, tmp_path, command):
    refusal = deck.refusal(command, "model", "-o", tmp_path / "out", "--wheel", "w", "--wheel-version", "last-week")
    assert "cannot be a wheel's version" in refusal and not (tmp_path / "out").exists()
