"""How long before a deadline a job has to stop tuning."""

from protocol.state import JobFacts

from . import finalists

DELIVERY_SECONDS = 5.0  # to copy the build and stop
LEAST_SECONDS = 15.0
MARGIN = 1.5


def for_build(job: JobFacts) -> float:
    """Preparing has built, checked and timed the model once. A build does too, and may try runners-up."""
    once = job.spent.get("prepare", 0)
    runners_up = min(finalists.TIME_SHARE * job.tuning_seconds, (finalists.MOST_RIVALS + 1) * once)
    return DELIVERY_SECONDS + LEAST_SECONDS + MARGIN * (once + runners_up)
