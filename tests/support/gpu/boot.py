"""A worker without TVM, for tests of leases: the real `LocalGpus`, whose children only open a context."""

import contextlib
import ctypes
import json
import os
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[3]))
from tuned.worker.children import Failure
from tuned.worker.gpus import LocalGpus


class Service:
    def run(self, gate=None):
        """It writes its process id to the file `gate`, and goes on for as long as that is there."""
        cuda = ctypes.CDLL("libcuda.so.1")
        cuda.cudaGetErrorString.restype = ctypes.c_char_p
        if error := cuda.cudaSetDevice(0):
            raise RuntimeError(cuda.cudaGetErrorString(error).decode())
        if gate:
            with contextlib.suppress(FileNotFoundError), open(gate, "r+") as file:
                file.write(str(os.getpid()))
        while gate and os.path.exists(gate):
            time.sleep(0.01)
        return {"pid": os.getpid(), "uuid": os.environ["CUDA_VISIBLE_DEVICES"]}


def run(gate):
    result = gpus.call(("run", gate), 60, 0, "")
    return {"failure": result.text} if isinstance(result, Failure) else result


gpus = LocalGpus(Service(), Path.cwd(), False, os.environ["LEASES"], os.environ["UUIDS"].split())
with socket.socket(fileno=int(sys.argv[2])).makefile("rw") as daemon, ThreadPoolExecutor(gpus.servers()) as threads:
    for line in daemon:
        gates = json.loads(line)["args"]["gates"]
        print(json.dumps({"result": list(threads.map(run, gates))}), file=daemon, flush=True)
