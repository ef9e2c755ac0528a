"""What `make bundle` and its install script accept, and how the wheels are chosen. tests/full makes real bundles."""

import ensurepip
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from tests.support.deck import ROOT
from tools import install_bundle, make_bundle, wheels

PYTHON = "{}.{}".format(*sys.version_info)
OTHER_PYTHON = "3.13" if PYTHON != "3.13" else "3.11"


@pytest.fixture
def order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: make_bundle.parse(["--folder=bundle", "--cuda=13", *arguments])


@pytest.mark.parametrize(
    ("argument", "said"),
    [
        ("--python-version=3.9", "Use one of 3.11, 3.12, 3.13"),
        ("--python-version=312", "PYTHON_VERSION=312 is not supported"),
        ("--cuda=11", "Use 13 or 12"),
        ("--extras=examples,cudnn", "names cudnn, but the extras are .*examples"),
        ("--have=absent.txt", "HAVE: Cannot read absent.txt"),
        ("--folder=", "FOLDER is empty"),
    ],
)
def test_a_bad_variable_is_named(order, argument, said):
    with pytest.raises(SystemExit, match=said):
        order(argument)


def test_only_cuda_13_adds_the_extra(order):
    assert order("--extras=examples, bench").extras == ["bench", "cuda", "examples"]
    assert (order("--cuda=12").extras, order("--cuda=12").cuda) == ([], "12")
    assert (order("--cuda=none").extras, order("--cuda=none").cuda) == ([], None)


def test_the_python_is_this_one_unless_it_is_chosen(order):
    assert (order().python, order("--python-version=3.12.3").python) == (PYTHON, "3.12")


def test_a_folder_of_other_files_is_not_written_over(order, tmp_path):
    (tmp_path / "bundle/wheels").mkdir(parents=True)
    with pytest.raises(SystemExit, match="neither empty nor an earlier bundle"):
        order()
    (tmp_path / "bundle/bundle.json").write_text('{"name": "another tool\'s"}')
    with pytest.raises(SystemExit, match="neither empty nor an earlier bundle"):
        order()
    (tmp_path / "bundle/bundle.json").write_text('{"uses_server_packages": false}')
    assert order().folder == tmp_path / "bundle"


def test_a_freeze_is_read_as_pip_writes_it(order, tmp_path, capsys):
    lines = ["# Editable install", "-e /src/mine", "torch==2.11.0+cu130", "", "ML_dtypes==0.5.4", "apt===1ubuntu2"]
    (tmp_path / "have").write_text("\r\n".join([*lines, "peft @ git+file:///src/peft#egg=peft"]))
    assert order("--have=have").have == {"torch": "2.11.0+cu130", "ml-dtypes": "0.5.4"}
    assert "no usable version of apt, peft" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"Package Version\n------- -------\ntorch   2.11.0\n", "line 1: 'Package Version' is not NAME==VERSION"),
        (b"numpy==2.0.0\ntorch>=2.11\n", "line 2"),
        (b"numpy==2.0.0\ntorch @ file:///conda/work\n", "does not give torch's version"),
        (b"\n", "lists no package"),
        ("torch==2.11.0".encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_is_no_freeze_is_refused(order, tmp_path, content, said):
    (tmp_path / "have").write_bytes(content)
    with pytest.raises(SystemExit, match=f"{said}.*pip list --format=freeze"):
        order("--have=have")


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Puts an empty wheel in the only place where pip looks."""
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    for name, value in {"CONFIG_FILE": os.devnull, "NO_INDEX": "1", "FIND_LINKS": str(tmp_path)}.items():
        monkeypatch.setenv(f"PIP_{name}", value)

    def publish(name, version, *needs, tag="py3-none-any"):
        metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        metadata += [f"Requires-Dist: {need}" for need in needs]
        with zipfile.ZipFile(tmp_path / f"{name}-{version}-{tag}.whl", "w") as wheel:
            wheel.writestr(f"{name}-{version}.dist-info/METADATA", "\n".join(metadata))
            wheel.writestr(f"{name}-{version}.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}")
            wheel.writestr(f"{name}-{version}.dist-info/RECORD", "".join(f"{each},,\n" for each in wheel.namelist()))
        return wheel.filename

    return publish


def test_the_servers_versions_stay_where_they_will_do_and_the_rest_are_locked(publish):
    publish("app", "1", "fits>=1", "stale>=2", "absent")
    for name in ("fits", "stale", "absent"):
        publish(name, "2")
        publish(name, "3")
    locked, have = {"fits": "2", "stale": "2", "absent": "2"}, {"fits": "1+cu130", "stale": "1"}
    assert wheels.needed(["app"], PYTHON, locked, have) == {"app": "1", "stale": "2", "absent": "2"}


def test_wheels_and_dependencies_are_those_of_the_chosen_python(publish, tmp_path):
    publish("app", "1", f"backport; python_version == '{OTHER_PYTHON}'", "unasked; extra == 'more'")
    tags = [f"cp{python.replace('.', '')}-none-any" for python in (PYTHON, OTHER_PYTHON)]
    for tag in tags:
        publish("backport", "1", tag=tag)
    wheels.download(wheels.needed(["app"], OTHER_PYTHON, {}, {}), OTHER_PYTHON, tmp_path / "got")
    assert sorted(os.listdir(tmp_path / "got")) == ["app-1-py3-none-any.whl", f"backport-1-{tags[1]}.whl"]


@pytest.fixture
def refusal(tmp_path):
    """What the install script of a bundle that has no wheels says."""
    (bundle := tmp_path / "bundle").mkdir()
    shutil.copy(ROOT / "tools/install_bundle.py", bundle / "install.py")

    def refusal(venv, **changes):
        (bundle / "bundle.json").write_text(json.dumps({"python": PYTHON, "machine": platform.machine()} | changes))
        done = subprocess.run([sys.executable, bundle / "install.py", venv], capture_output=True, text=True)
        assert done.returncode == 1
        (line,) = done.stderr.splitlines()
        return line

    return refusal


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"python": OTHER_PYTHON}, f"Run it with python{OTHER_PYTHON}"),
        ({"machine": "riscv64"}, "This bundle is for riscv64"),
        ({}, "Copy the whole bundle again"),
    ],
)
def test_a_bundle_that_does_not_fit_installs_nothing(refusal, tmp_path, changes, said):
    assert said in refusal(tmp_path / "venv", **changes)
    assert not (tmp_path / "venv").exists()


def test_only_an_earlier_install_is_replaced(refusal, tmp_path):
    (tmp_path / "pyvenv.cfg").touch()
    assert "neither empty nor an earlier install" in refusal(tmp_path)
    assert "neither empty nor an earlier install" in refusal(tmp_path / "bundle")
    assert "holds the Python that runs this" in refusal(sys.prefix)
    (tmp_path / "bundle.json").touch()
    assert "installed for another Python" in refusal(tmp_path)


def test_an_upgrade_removes_only_what_a_bundle_brought_and_nothing_needs(tmp_path):
    for name, needs in {"kept": "", "dropped": "", "needed": "", "My_Own": "Requires-Dist: Needed>=1"}.items():
        (info := install_bundle.packages_folder(tmp_path) / f"{name}-1.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n{needs}")
    (tmp_path / "bundle.json").write_text(json.dumps({"packages": ["kept==1", "dropped==1", "needed==1"]}))
    assert install_bundle.to_remove(tmp_path, ["kept==2"]) == ["dropped"]
    with pytest.raises(SystemExit, match="would replace my-own==1"):
        install_bundle.to_remove(tmp_path, ["my-own==2"])


@pytest.mark.full
def test_an_upgrade_keeps_the_users_packages_and_files(publish, tmp_path):
    def install(*pins):
        bundle = Path(tempfile.mkdtemp(dir=tmp_path))
        shutil.copytree(Path(ensurepip.__file__).with_name("_bundled"), bundle / "wheels")
        for name, version in (pin.split("==") for pin in pins):
            shutil.move(publish(name, version), bundle / "wheels")
        manifest = {"python": PYTHON, "machine": platform.machine(), "extras": "", "packages": pins, "runtimes": []}
        (bundle / "bundle.json").write_text(json.dumps(manifest | {"uses_server_packages": False}))
        shutil.copy(ROOT / "tools/install_bundle.py", bundle / "install.py")
        subprocess.run([sys.executable, bundle / "install.py", venv], check=True)

    venv = tmp_path / "venv"
    install("tunedeck==1", "dropped==1")
    wheels.pip("--python", str(venv), "install", str(publish("mine", "1")))
    (venv / "bin/my-script").write_text("mine")
    install("tunedeck==2", "added==1")
    assert set(install_bundle.installed_in(venv)) == {"tunedeck==2", "added==1", "mine==1"}
    assert (venv / "bin/my-script").read_text() == "mine"


@pytest.mark.parametrize("lists_wheels", [True, False])
def test_a_new_bundle_replaces_only_the_earlier_ones_wheels(order, tmp_path, monkeypatch, lists_wheels):
    def fetch(_, __, folder):
        folder.mkdir()
        (folder / "some_app-2-py3-none-any.whl").touch()
        return {"some-app": "2"}

    monkeypatch.setattr(make_bundle, "_fetch_tunedeck", fetch)
    monkeypatch.setattr(wheels, "needed", lambda *_: {})
    (folder := tmp_path / "bundle/wheels").mkdir(parents=True)
    for name in ("some_app-1-py3-none-any.whl", "mine-1-py3-none-any.whl"):
        (folder / name).touch()
    earlier = {"wheels": ["some_app-1-py3-none-any.whl"]} if lists_wheels else {"packages": ["some-app==1"]}
    (folder.parent / "bundle.json").write_text(json.dumps(earlier | {"uses_server_packages": False}))
    make_bundle.write(order())
    assert sorted(os.listdir(folder)) == ["mine-1-py3-none-any.whl", "some_app-2-py3-none-any.whl"]
