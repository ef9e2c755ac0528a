import numpy as np

from tuned.worker.search.cost_model import CostModel
from tuned.worker.values import Candidate, Outcome


def schedules(random, count):
    """Features of two rows, and a time that is a sum over the rows."""
    features = [random.random((2, 5), dtype="float32") for _ in range(count)]
    return features, np.array([1 + (rows[:, 0] * 3 + rows[:, 1]).sum() for rows in features])


def history(features, seconds):
    return [Outcome(Candidate("", "", rows), float(cost)) for rows, cost in zip(features, seconds, strict=True)]


def test_it_learns_to_rank_across_tasks_of_different_scales():
    random, model = np.random.default_rng(0), CostModel(1)
    features, seconds = schedules(random, 400)
    model.fit([history(features[:200], seconds[:200]), history(features[200:], seconds[200:] * 1000)])
    unseen, truth = schedules(random, 100)
    chosen = np.argsort(-model.predict(unseen))[:10]
    assert truth[chosen].mean() < np.quantile(truth, 0.2)


def test_it_retrains_only_when_the_records_have_grown():
    features, seconds = schedules(np.random.default_rng(0), 120)
    records, model = history(features, seconds), CostModel(1)
    model.fit([records[:3]])
    assert not model.trained
    model.fit([records[:100]])
    first = model.predict(features)
    model.fit([records[:105]])
    assert np.array_equal(model.predict(features), first)
    model.fit([records])
    assert not np.array_equal(model.predict(features), first)
