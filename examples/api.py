"""Submit, follow and build: python examples/api.py MODEL"""

import sys

from tunedeck import Client

with Client() as client:
    job = client.submit(sys.argv[1], trials=16)
    for now in client.follow(job.id):
        print(now.state, now.trials, now.estimate_ms)
    build = client.build(job.id, wait=True)
    print(build.library, build.latency_ms, build.verified)
