"""Completion for shells where click's own would insert a job's name as something else, or as code."""

import contextlib
import os
import re
import shlex

from click.shell_completion import BashComplete, CompletionItem, FishComplete, add_completion_class

_SPECIAL = re.compile(r"[^\w@%+=:,./-]")

_BASH = """\
%(complete_func)s() {
    local line head=${COMP_LINE:0:COMP_POINT}
    COMPREPLY=()
    while IFS= read -r line; do
        case $line in
            dir,*) compopt -o dirnames ;;
            file,*) compopt -o default ;;
            plain,*) COMPREPLY+=("${line#plain,}") ;;
        esac
    done < <(env COMP_WORDS="${COMP_WORDS[*]}" COMP_CWORD="$COMP_CWORD" COMP_HEAD="$head" COMP_REPLACED="$2" \\
        %(complete_var)s=bash_complete "${1/#\\~/$HOME}")
    return 0
}

complete -o nosort -F %(complete_func)s %(prog_name)s
"""

_FISH = """\
function %(complete_func)s
    for line in (env %(complete_var)s=fish_complete COMP_WORDS=(commandline -cp | string collect) \\
            COMP_CWORD=(commandline -ct) %(prog_name)s)
        set -l parts (string split --max 1 -- , $line)
        switch $parts[1]
            case dir
                __fish_complete_directories $parts[2]
            case file
                __fish_complete_path $parts[2]
            case plain
                printf '%%s\\n' $parts[2]
        end
    end
end

complete --no-files --command %(prog_name)s --arguments "(%(complete_func)s)"
"""


def _words(line: str) -> tuple[list[str], str]:
    """The words of an unfinished line, of which the last may be empty, and the quote that is open at its end."""
    for quote in ("", "'", '"'):
        with contextlib.suppress(ValueError):
            *before, last = shlex.split(f"{line}_{quote}")
            return [*before, last[:-1]], quote
    return [""], ""


def _escaped(text: str, quote: str) -> str:
    """So that bash takes it literally, inside that quote."""
    if not quote:
        return _SPECIAL.sub(r"\\\g<0>", text)
    if quote == '"':
        text = re.sub(r'[\\"$`]', r"\\\g<0>", text)
    # Nothing escapes these inside the quote, so it is closed around them.
    character = "!" if quote == '"' else "'"
    text = text.replace(character, f"{quote}\\{character}{quote}")
    # Readline takes a quote at the start for the one that is open, and one at the end for the one that closes.
    return (quote if text.startswith(quote) else "") + text + (quote if text.endswith(quote) else "")


class Bash(BashComplete):
    """Bash inserts a completion as it is, in place of what follows the last space, colon or open quote."""

    source_template = _BASH

    def complete(self) -> str:
        if head := os.environ.get("COMP_HEAD"):
            (*args, typed), _ = _words(head)
            (*_, kept), quote = _words(head.removesuffix(os.environ["COMP_REPLACED"]))
            items = self.get_completions(args[1:], typed)
            if typed.startswith("-") and "=" in typed:  # click completes the option's value alone
                kept = kept.partition("=")[2]
            items = [CompletionItem(_escaped(item.value[len(kept) :], quote), item.type) for item in items]
        else:  # a script that was saved from an earlier release, which quotes nothing
            items = self.get_completions(*self.get_completion_args())
            items = [item for item in items if item.type != "plain" or not _SPECIAL.search(item.value)]
        return "\n".join(map(self.format_completion, items))


class Fish(FishComplete):
    """Fish quotes by itself, but click's script cuts a name at its first comma."""

    source_template = _FISH


def register() -> None:
    add_completion_class(Bash)
    add_completion_class(Fish)
