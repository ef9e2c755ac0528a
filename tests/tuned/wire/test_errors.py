import signal

from tuned.wire.errors import describe_exit


def test_an_exit_is_described_even_if_its_signal_has_no_name():
    assert describe_exit(3) == "exited with status 3"
    assert describe_exit(-signal.SIGSEGV) == "was killed by SIGSEGV (Segmentation fault)"
    assert describe_exit(-(number := signal.SIGRTMIN + 1)).startswith(f"was killed by signal {number} (")
