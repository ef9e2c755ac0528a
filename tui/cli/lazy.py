"""A group some of whose commands are in `host`, and are imported only when they are asked for."""

import importlib
from collections.abc import Mapping
from typing import Any

import click

from protocol import TunedeckError
from protocol.launch import CLIENT_ALONE, has_daemon

from .completion import equip

PROGRAM = "tunedeck"


class LazyGroup(click.Group):
    def __init__(self, *args: Any, on_host: Mapping[str, str], **settings: Any) -> None:
        """`on_host` has the module of each such command."""
        super().__init__(*args, **settings)
        self._on_host = on_host

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *(self._on_host if has_daemon() else ())})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self._on_host and cmd_name not in self.commands:
            if not has_daemon():
                raise TunedeckError(CLIENT_ALONE, "unavailable")
            module = importlib.import_module(f"{__package__}.host.{self._on_host[cmd_name]}")
            self.add_command(command := getattr(module, cmd_name.replace("-", "_")))
            equip(command, "" if self.name == PROGRAM else f"{self.name} ")
        return super().get_command(ctx, cmd_name)
