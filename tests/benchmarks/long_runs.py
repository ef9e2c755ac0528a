"""Stock TVM against Tunedeck on ResNet-18 and MiniLM, once each. MODELS narrows it, and ENGINES names other engines."""

from tests.benchmarks.race.large_models import LARGE
from tests.benchmarks.race.series import series


def main():
    return series("long-runs", LARGE, ["metaschedule"], [1])
