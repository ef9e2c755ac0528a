"""TVM's RPC server for a board, to run in a loop: while :; do python server.py KEY; done

When a kernel crashes its session, `python -m tvm.exec.rpc_server` stays but serves no more. This one exits.
"""

import argparse
import os
import sys

sys.modules["torch"] = None  # TVM 0.27 would import it, for nothing

from tvm.rpc.server import PopenRPCServerState  # noqa: E402

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("key")
parser.add_argument("--host", default="127.0.0.1", help="to listen on, or the proxy's")
parser.add_argument("--port", type=int, default=9091, help="the first to try, or the proxy's")
parser.add_argument("--tracker", default="127.0.0.1:9190")
parser.add_argument("--proxy", action="store_true", help="connect to a proxy, which speaks to the tracker")
given = parser.parse_args()
host, _, port = given.tracker.rpartition(":")
tracker = (host, int(port))
PopenRPCServerState(given.host, given.port, given.port + 100, given.proxy, tracker, given.key).thread.join()
os._exit(1)
