"""Carrying out orders in this process."""

import os
from collections.abc import Callable
from typing import Any

from ...wire.orders import Terms


class Executor:
    """On this machine's CPU."""

    def run(self, act: Callable[[], Any], terms: Terms | None) -> Any:
        return act()


class GpuExecutor(Executor):
    """On the one GPU that it sees. CUDA reads its variable at the first use."""

    def __init__(self, uuid: str) -> None:
        os.environ["CUDA_VISIBLE_DEVICES"] = uuid
