"""Candidates in the form in which the daemon has them."""

import io
import zlib

import numpy as np

from ...wire.tuning import Proposal
from ..values import Candidate


def packed(candidate: Candidate) -> Proposal:
    features = None
    if candidate.features is not None:
        np.save(buffer := io.BytesIO(), candidate.features)
        features = zlib.compress(buffer.getvalue())
    return Proposal(candidate.hash, candidate.schedule, features, candidate.score)


def unpacked(proposal: Proposal) -> Candidate:
    features = np.load(io.BytesIO(zlib.decompress(proposal.features))) if proposal.features else None
    return Candidate(proposal.hash, proposal.schedule, features)
