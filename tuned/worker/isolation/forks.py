"""Forking from a process that has TVM loaded and has started no thread, so that no lock of OpenMP's is inherited."""

import gc
import os
import pickle
import signal
from collections.abc import Callable
from typing import Any

from ...wire.channel import Channel, die_with_parent
from ...wire.errors import RunFailed, describe, describe_exit


def fork(body: Callable[[], object]) -> int:
    if pid := os.fork():
        return pid
    try:
        gc.freeze()  # or its first full collection would walk all of TVM's objects, and copy their pages
        die_with_parent()
        body()
    finally:
        os._exit(1)


def fork_for_daemon(parent: Channel, serve: Callable[[Channel], object]) -> int:
    """The new process leads a group of its own, which the daemon stops, moves and kills."""
    link, output = parent.descriptors

    def body() -> None:
        parent.link.close()
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        serve(Channel(link))

    try:
        pid = fork(body)
    finally:
        os.close(link)
        os.close(output)
    os.setpgid(pid, pid)
    return pid


def reap(pid: int) -> int:
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def in_fork(function: Callable[[], Any], seconds: int) -> Any:
    """Its result, from a process that ends afterwards. Raises `RunFailed`."""
    reading, writing = os.pipe()

    def body() -> None:
        Channel.current = None
        signal.alarm(seconds)
        answer: tuple[Any, str | None]
        try:
            answer = function(), None
        except Exception as error:
            answer = None, describe(error)
        with open(writing, "wb") as file:
            pickle.dump(answer, file)
        os._exit(0)

    pid = fork(body)
    os.close(writing)
    with open(reading, "rb") as file:
        said = file.read()
    if (code := reap(pid)) == -signal.SIGALRM:
        raise RunFailed("timeout", f"no result within {seconds} s")
    if code:
        raise RunFailed("crash", f"the process {describe_exit(code)}")
    result, error = pickle.loads(said)
    if error:
        raise RunFailed("error", error)
    return result
