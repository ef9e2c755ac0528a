"""The part of docs/commands.md that is made from the commands' own help."""

import click

from tui.cli import cli

MARK = "<!-- The rest is made from the commands' help. CONTRIBUTING.md says how to write it anew. -->\n"
SHARED = ("as_json", "help")  # the page's introduction explains these


def commands_of(group, prefix=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        if isinstance(command := group.get_command(context, name), click.Group):
            yield from commands_of(command, f"{name} ")
        elif not command.hidden:
            yield prefix + name, command


def _cell(text):
    return " ".join(text.split()).replace("|", "\\|")


def _options(command):
    return [each for each in command.params if isinstance(each, click.Option) and not each.hidden]


def _row(option, context):
    flags = option.get_help_record(context)[0]
    return f"| `{_cell(flags)}` | {_cell(option.help)}{' Required.' if option.required else ''} |"


def _section(name, command):
    context = click.Context(command, info_name=name)
    usage = " ".join([name, *(each for each in command.collect_usage_pieces(context) if each != "[OPTIONS]")])
    options = [each for each in _options(command) if each.name not in SHARED]
    parts = [f"### `{usage}`", *(" ".join(each.split()) for each in command.help.split("\n\n"))]
    if name != "submit" and set(options) & set(submits := _options(cli.commands["submit"])):
        lacking = [f"`{each.opts[0]}`" for each in submits if each not in options and each.name not in SHARED]
        parts.append(f"It takes the flags of `submit`, except {', '.join(lacking)}.")
        options = [each for each in options if each not in submits]
    if (example := command.epilog.partition("Example: ")[2]) != f"tunedeck {name}":
        parts.append(f"```sh\n{example}\n```")
    if options:
        parts.append("\n".join(["| Flag | Means |", "|---|---|", *(_row(each, context) for each in options)]))
    return "\n\n".join(parts)


def reference():
    return "\n" + "\n\n".join(_section(name, command) for name, command in commands_of(cli)) + "\n"
