"""What is wrong with a remote device, from what its tracker says."""

from ..wire.tracker import Servers
from .job import RpcDevice

Answer = dict[str, Servers] | str  # or why there was none
LISTED_KEYS = 20


def problem(device: RpcDevice, answer: Answer, starved: bool, unmatched_version: str | None) -> str | None:
    """`starved`: a job waits for a server, and no job has one. `unmatched_version`: that of a job which one refused."""
    key, tracker = device.key, device.tracker
    if isinstance(answer, str):
        return f"No RPC tracker answers at {tracker}: {answer}."
    if unmatched_version:
        return (
            f"A server with the key {key!r} runs the wrong TVM version: it does not understand the job's, "
            f"TVM {unmatched_version}."
        )
    servers = answer.get(key, Servers())
    if servers.seen or (servers.proxied and not starved):
        return None
    others = [repr(other[:80]) for other, found in answer.items() if other != key and (found.seen or found.proxied)]
    existing = f"It has {', '.join(others[:LISTED_KEYS])}." if others else "It has no other keys."
    lack = "no free server behind its proxy" if servers.proxied else "no server"
    return f"The tracker at {tracker} has {lack} with the key {key!r}. {existing}"
