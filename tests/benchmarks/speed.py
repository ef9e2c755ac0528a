"""Stock TVM against Tunedeck on three small models. SEEDS, MODELS and ENGINES in the environment narrow it."""

from tests.benchmarks.race.models import SMALL
from tests.benchmarks.race.series import series
from tests.support.deck import ENGINES


def main():
    return series("speed", SMALL, ENGINES, (1, 2, 3))
