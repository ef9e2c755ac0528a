"""In real shells, Tab inserts a job's name so that the command gets exactly that name."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.daemons import add_paused_jobs
from tests.support.deck import TUNEDECK, Deck
from tests.support.terminal import Terminal

HOSTILE = "$(touch x) `touch x`;*,'q' \"d\" \\ !! &|<>~#{1,2}[a]"
TYPED = {
    "a": f"a{HOSTILE}",
    "'b": f"b{HOSTILE}'",
    '"c': f'c{HOSTILE}"',
    "d:e": "d:e$(touch x)",
    "f\\ g": "f g$(touch x)",
    "'h": "h'$(touch x)",
    "m": "model file.onnx",
}
# Each shell, and what makes it complete and then write down the command's last word in place of running it.
SHELLS = {
    "bash": ("bash --norc", 'eval "$(tunedeck completion bash)"; keep() { printf "%s\\n" "${@:3}" >> got; }'),
    "zsh": (
        "zsh -f",
        'bindkey -e; autoload compinit; compinit -uD; eval "$(tunedeck completion zsh)"; '
        'keep() { printf "%s\\n" "${@:3}" >> got; }',
    ),
    "fish": (
        "fish --no-config --private",
        "tunedeck completion fish | source; function keep; printf '%s\\n' $argv[3..] >> got; end",
    ),
}


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    with Deck(tmp_path_factory.mktemp("home")) as deck:
        add_paused_jobs(deck.home, *list(TYPED.values())[:-1], "plain-name")
        deck.client.ping()
        yield deck


@pytest.mark.parametrize("shell", ["bash", *(pytest.param(name, marks=pytest.mark.full) for name in ("zsh", "fish"))])
def test_a_completed_name_is_never_run_or_changed(named, tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    start, setup = SHELLS[shell]
    (tmp_path / "model file.onnx").touch()
    (got := tmp_path / "got").touch()
    env = {"PATH": f"{Path(TUNEDECK).parent}:{named.env['PATH']}", "HOME": str(tmp_path)}
    with Terminal(named, f"cd {tmp_path}; exec {start}", (200, 50), **env) as terminal:
        terminal.press(f"{setup}; touch ready\r")
        terminal.see((tmp_path / "ready").exists)
        for number, (typed, name) in enumerate(TYPED.items()):
            terminal.press(f"tunedeck build {typed}\t\x01keep \x05; touch {number}\r")
            terminal.see((tmp_path / str(number)).exists)
            assert got.read_text().splitlines()[number:] == [name]
    assert not (tmp_path / "x").exists()


def test_a_saved_script_of_the_released_version_is_offered_only_what_needs_no_quoting(named):
    env = named.env | {"_TUNEDECK_COMPLETE": "bash_complete", "COMP_WORDS": "tunedeck\npause\n", "COMP_CWORD": "2"}
    assert subprocess.run([TUNEDECK], env=env, capture_output=True, text=True).stdout == "plain,plain-name\n"
