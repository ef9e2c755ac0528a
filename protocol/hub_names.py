"""Models by their names on Hugging Face: hf:OWNER/NAME, or hf:OWNER/NAME@REVISION."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from .errors import TunedeckError
from .paths import located

PREFIX = "hf:"
_PART = r"\w[\w.-]{0,95}"
_NAMED = re.compile(rf"({_PART}(?:/{_PART})?)(?:@(\w[\w./+-]{{0,199}}))?", re.ASCII)
_PATH_VARIABLES = ("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_TOKEN_PATH", "HF_MODULES_CACHE")


class HubName(NamedTuple):
    name: str
    revision: str | None

    def __str__(self) -> str:
        return PREFIX + self.name + (f"@{self.revision}" if self.revision else "")


def is_on_hub(model: object) -> bool:
    return str(model).startswith(PREFIX)


def is_pretrained(model: str) -> bool:
    """Whether it is such a name, or a folder that `save_pretrained` wrote."""
    has_config, is_saved_model = (os.path.isfile(f"{model}/{name}") for name in ("config.json", "saved_model.pb"))
    return is_on_hub(model) or (has_config and not is_saved_model)


def parse(text: str) -> HubName:
    if not (found := _NAMED.fullmatch(text.removeprefix(PREFIX))) or ".." in text:
        raise TunedeckError(
            f"{text!r:.200} is not a model's name. Write it as hf:OWNER/NAME, or as hf:OWNER/NAME@REVISION."
        )
    return HubName(found[1], found[2])


def short_name(text: str) -> str:
    """For a job."""
    return parse(text).name.rpartition("/")[2]


def with_absolute_paths(env: Mapping[str, str]) -> dict[str, str]:
    """The process that loads a model has another working folder."""
    paths = {key: os.path.expandvars(env[key]) for key in _PATH_VARIABLES if env.get(key)}
    return {**env, **{key: str(located(path)) for key, path in paths.items()}}
