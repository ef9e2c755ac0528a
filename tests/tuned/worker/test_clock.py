import os
import signal

from tuned.worker.measure.clock import undisturbed


def test_a_timing_that_was_stopped_is_taken_again():
    calls = []

    def measure():
        calls.append(len(calls))
        if len(calls) < 3:
            os.kill(os.getpid(), signal.SIGCONT)
        return calls[-1]

    assert undisturbed(measure) == 2
