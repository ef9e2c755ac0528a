"""The threads on which an installed TVM runs a build. c/model.h, c/threads.h and c/fork_gate.h do the same for C."""

import os
import queue
import sys
import threading
import weakref
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from ...cgroup import cpu_limit

_Result = TypeVar("_Result")
_ONE_CORE_EACH, _ALL_CORES = -2, -3  # TVM's ways to bind a pool's threads


class _ForkGate:
    """A fork waits until no thread is inside it, because the child would inherit TVM's locks held."""

    def __init__(self) -> None:
        self._reset()
        if sys.platform != "win32":
            os.register_at_fork(before=self._close, after_in_parent=self._open, after_in_child=self._reset)

    def _reset(self) -> None:
        self._door = threading.Lock()
        self._changed = threading.Condition(threading.Lock())
        self._inside = 0

    def _close(self) -> None:
        self._door.acquire()
        with self._changed:
            self._changed.wait_for(lambda: not self._inside)

    def _open(self) -> None:
        self._door.release()

    def __enter__(self) -> None:
        with self._door, self._changed:
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._inside -= 1
            self._changed.notify()


FORK_GATE = _ForkGate()


def _allowed_cpus() -> list[str]:
    return list(map(str, sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else range(os.cpu_count() or 1)))


def default_threads(manifest: Mapping[str, Any], concurrency: int) -> int:
    if (given := os.environ.get("TVM_NUM_THREADS", "")).isdecimal() and int(given):
        return int(given)
    cores = len(_allowed_cpus())
    return max(1, min(int(manifest["threads"]), min(cores, cpu_limit() or cores) // concurrency))


def _start_thread_pool(threads: int) -> None:
    """Give the calling thread a pool. TVM sizes it by the first list of CPUs, and the second lets it use them all."""
    import tvm

    mode = _ONE_CORE_EACH if os.environ.get("TVM_BIND_THREADS") == "1" else _ALL_CORES
    cpus = _allowed_cpus()
    for listed in (cpus[:1] * threads, cpus):
        tvm.get_global_func("runtime.config_threadpool")(mode, threads, listed)


class Lanes:
    """TVM has a pool of threads for each thread that calls it, which a fork would leave without its workers.

    So no thread of the caller's may ever run a kernel. Each process starts its own lanes, and only then asks how many
    `threads` they get, as a server may give each of its workers cores of its own.
    """

    def __init__(self, count: int, threads: Callable[[], int]) -> None:
        self._count = count
        self._threads = threads
        self._queues: dict[int, queue.SimpleQueue[Any]] = {}  # by process

    def run(self, work: Callable[[int], _Result]) -> _Result:
        """Call it on the first lane that is free, with that lane's number."""
        reply: queue.SimpleQueue[_Result | BaseException] = queue.SimpleQueue()  # gevent may have replaced the class
        (self._queues.get(os.getpid()) or self._started()).put((work, reply))
        if isinstance(result := reply.get(), BaseException):
            raise result
        return result

    def _started(self) -> "queue.SimpleQueue[Any]":
        requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threads = self._threads()
        if self._queues.setdefault(os.getpid(), requests) is requests:
            for lane in range(self._count):
                threading.Thread(target=_serve, args=(requests, lane, threads), daemon=True).start()
                weakref.finalize(self, requests.put, None).atexit = False
        return self._queues[os.getpid()]


def _serve(requests: "queue.SimpleQueue[Any]", lane: int, threads: int) -> None:
    has_pool = False
    while request := requests.get():
        work, reply = request
        try:
            with FORK_GATE:
                if not has_pool:
                    _start_thread_pool(threads)
                    has_pool = True
                result = work(lane)
        except BaseException as error:
            result = error
        del request, work  # an idle lane must not keep the model alive
        reply.put(result)
        del reply, result
