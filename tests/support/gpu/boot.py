"""A worker without TVM, for tests of leases. It forks as a real one does, and its measurers only open a context."""

import contextlib
import ctypes
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[3]))
from tuned.wire.channel import Channel
from tuned.wire.orders import Order
from tuned.wire.runtime import Fork, Reap
from tuned.worker.executors.local import GpuExecutor
from tuned.worker.isolation import forks


@dataclass(frozen=True)
class OpenContext(Order[dict]):
    """It writes its process id to the file `gate`, and goes on for as long as that is there."""

    gate: Path | None


class Measurer:
    def open_context(self, order: OpenContext):
        cuda = ctypes.CDLL("libcuda.so.1")
        cuda.cudaGetErrorString.restype = ctypes.c_char_p
        if error := cuda.cudaSetDevice(0):
            raise RuntimeError(cuda.cudaGetErrorString(error).decode())
        if order.gate:
            with contextlib.suppress(FileNotFoundError), order.gate.open("r+") as file:
                file.write(str(os.getpid()))
        while order.gate and order.gate.exists():
            time.sleep(0.01)
        return {"pid": os.getpid(), "uuid": os.environ["CUDA_VISIBLE_DEVICES"]}


class Worker:
    def fork(self, order: Fork):
        return forks.fork_for_daemon(Channel.current, lambda own: own.serve(Measurer(), GpuExecutor(order.gpu).run))

    def reap(self, order: Reap):
        return forks.reap(order.pid)


if __name__ == "__main__":
    Channel(int(sys.argv[2])).serve(Worker())
