"""The manual against the code: what it names exists, and what exists is named."""

import os
import re
import shlex
import tomllib

import click
import msgspec
import pytest

from protocol import jobfile, spec, state
from protocol.causes import ADVICE
from tests.support import command_reference
from tests.support.deck import ROOT
from tui.app.actions import ACTIONS
from tui.cli import cli
from tuned.jobs.submit import job_settings
from tuned.rules import build_findings
from tuned.settings import Settings

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
TABLES = {
    "model": spec.ModelSpec,
    "budget": spec.BudgetSpec,
    "build": spec.BuildSpec,
    "graph": spec.GraphSpec,
    "tasks": spec.TasksSpec,
    "tuning": spec.TuningSpec,
    "device": spec.DeviceSpec,
    "link": spec.LinkSpec,
}


def _blocks(*languages):
    return [(page.name, code) for page in PAGES for kind, code in BLOCK.findall(page.read_text()) if kind in languages]


def _anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def _commands():
    for page, code in _blocks("sh", "console", ""):
        for line in re.findall(r"^ *(?:\$ )?tunedeck\b(?![_:])(.*)", code, re.MULTILINE):
            yield pytest.param(shlex.split(line, comments=True), id=f"{page}:{line.partition('#')[0].strip()}")


def _is_given(value):
    return isinstance(value, str | tuple | list) and len(value) > 0


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", BLOCK.sub("", page.read_text())):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in _anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text().partition("## Manual")[2]
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_command_reference_is_the_commands_own_help():
    page = ROOT / "docs/commands.md"
    expected = page.read_text().partition(command_reference.MARK)[0] + command_reference.MARK
    expected += command_reference.reference()
    if os.environ.get("UPDATE_SNAPSHOTS"):
        page.write_text(expected)
    assert page.read_text() == expected


@pytest.mark.parametrize("words", list(_commands()))
def test_a_command_in_the_manual_has_only_flags_and_arguments_that_exist(words):
    command = cli
    while isinstance(command, click.Group):
        _, words, _ = command.make_parser(click.Context(command)).parse_args(words)
        command = command.get_command(click.Context(command), words.pop(0) if words else "attach")
    values, left_over, _ = command.make_parser(click.Context(command)).parse_args(words)
    assert left_over == []
    assert [each.name for each in command.params if each.required and not _is_given(values.get(each.name))] == []


@pytest.mark.parametrize(("page", "code"), _blocks("toml"), ids=lambda text: text.split()[0])
def test_a_toml_block_is_a_job_file_or_the_settings(page, code):
    values = tomllib.loads(code)
    if values.keys() <= set(Settings.__struct_fields__):
        assert msgspec.convert(values, Settings) != Settings()
        return
    assert {jobfile.dotted(key).partition(".")[0] for key in values.pop("matrix", {})} <= set(
        spec.JobSpec.__struct_fields__
    )
    bare = {"model": {"path": "unnamed.onnx"}}
    assert msgspec.convert(bare | values, spec.JobSpec) != msgspec.convert(bare, spec.JobSpec)


def test_the_job_file_page_has_every_key_and_marks_those_that_set_takes():
    listed = {}
    for section in (ROOT / "docs/job-file.md").read_text().split("\n## ")[1:]:
        table = re.match(r"`\[(\w+)\]`", section)
        for key, mark in re.findall(r"^\| `(\w+)` \|[^|]*\|([^|]*)\|", section, re.MULTILINE):
            listed[f"{table[1]}.{key}" if table else key] = mark.strip() == "yes"
    keys = [key for key in spec.JobSpec.__struct_fields__ if key not in TABLES]
    keys += [f"{table}.{key}" for table, kind in TABLES.items() for key in kind.__struct_fields__]
    assert listed == {key: not job_settings.why_fixed(key) for key in keys}


def test_the_manual_has_every_setting_finding_key_and_field():
    manual = "\n".join(page.read_text() for page in PAGES)
    names = list(Settings.__struct_fields__)
    names += re.findall(r'(?:code=| = )"(\w+)"', (ROOT / "tuned/rules/findings.py").read_text())
    raised = re.findall(r'code="(\w+)"', (ROOT / "tuned/rules/build_findings.py").read_text())
    assert sorted(raised) == sorted(build_findings.CODES)
    names += [*raised, *ADVICE, *(f"`{action.shown.split()[0]}`" for action in ACTIONS if not action.shown.isdigit())]
    names += [f"`{field}`" for kind in vars(state).values() for field in getattr(kind, "__struct_fields__", ())]
    assert [name for name in names if name not in manual] == []
