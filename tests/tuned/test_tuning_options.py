"""A job's [tasks] and [tuning] tables."""

import itertools
import re

import pytest

from tests.support.deck import ENGINES, codes


def test_chosen_tasks_get_rounds_of_the_given_size_up_to_their_cap(shared_deck, mlp):
    settings = {"engine": "autotvm", "skip": "128→32", "round_trials": 3, "task_trials": 6, "cooldown": 0.3}
    job = shared_deck.done(shared_deck.submit(mlp, **settings))
    assert [(task.state, task.trials) for task in job.tasks] == [("capped", 6), ("skipped", 0)]
    assert (job.end_reason, job.tasks[1].untuned_ms > 0) == ("capped", True)
    assert re.findall(r"round of (\d+)", shared_deck.log(job.id)) == ["3", "3"]
    assert "uncovered_tasks" not in codes(job)
    moments = [trial.at for trial in shared_deck.client.trials(job.id)]
    assert all(later - earlier >= 0.3 for earlier, later in itertools.pairwise(moments))


@pytest.mark.full
def test_a_word_that_matches_no_task_fails_the_job_until_it_is_set_right(deck, mlp):
    job = deck.when(deck.submit(mlp, engine="autotvm", only="conv2d", trials=2), lambda found: found.ended)
    assert "No task matches 'conv2d'" in job.error
    assert "1 dense 128→32" in job.error
    deck.cli("set", job.id, "only=1")
    deck.cli("retry", job.id)
    assert [task.trials for task in deck.done(job.id).tasks] == [0, 2]


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_a_seed_repeats_the_first_candidates(shared_deck, dense, engine):
    def tried(seed):
        job = shared_deck.done(shared_deck.submit(dense, engine=engine, search="stock", seed=seed, trials=3, threads=1))
        return {trial.hash for trial in shared_deck.client.trials(job.id)}

    assert tried(1) == tried(1) != tried(2)


@pytest.mark.full
def test_time_outs(deck, faults, dense):
    (faults / "plan").write_text("ok hang\n")
    job = deck.done(deck.submit(dense, engine="autotvm", trials=3, run_timeout="1.5s"))
    assert [trial.error for trial in deck.client.trials(job.id) if trial.cause] == ["no result within 1.5 s"]
    job = deck.when(deck.submit(dense, engine="autotvm", trials=3, compile_timeout=0.01), lambda found: found.ended)
    assert job.tasks[0].failures == {"compile_timeout": 3}

    deck.cli("set", job.id, "compile_timeout=none")
    deck.cli("retry", job.id)
    job = deck.done(job.id)
    assert (job.trials, job.failed_trials, job.build.verified) == (6, 3, True)


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_a_stated_method_works_from_end_to_end(shared_deck, dense, engine):
    job = shared_deck.done(shared_deck.submit(dense, engine=engine, trials=2, number=2, repeat=2, flush_cache=True))
    assert (job.failed_trials, job.tasks[0].record_ms > 0) == (0, True)
