import pytest

from tests.support.deck import ENGINES


@pytest.mark.full
@pytest.mark.timeout(900)
def test_the_demo_without_a_terminal_waits_for_one_job_of_each_engine(deck):
    printed = deck.cli("demo").stdout
    jobs = deck.client.jobs()
    assert [(job.engine, job.state, job.build.verified) for job in jobs] == [(e, "done", True) for e in ENGINES]
    assert all(f"{job.name}: done, {job.trials} trials" in printed for job in jobs)
