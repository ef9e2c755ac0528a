import pytest

from tests.support import models
from tests.support.deck import until


def note(path, kind):
    """Its text, once it is there."""
    until((found := path.with_name(f"{path.name}.{kind}")).exists)
    return found.read_text()


def test_a_job_file_is_submitted_once_and_after_its_model(deck, dense):
    deck.home.create()
    (inbox := deck.home.inbox).mkdir()
    job, bad, model = inbox / "my job.toml", inbox / "bad.TOML", inbox / "m.onnx"
    settings = 'engine = "autotvm"\npaused = true\n[model]\npath = "m.onnx"\n'
    job.write_text(settings)
    (inbox / ".other.toml").write_text(settings)
    bad.write_text(settings.replace("paused", "pased"))
    deck.cli("daemon", "start")
    assert "m.onnx does not exist" in note(job, "waiting")
    assert "Did you mean 'paused'?" in note(bad, "rejected")

    def a_later_file_is_dealt_with(name):
        (inbox / name).write_text("no settings")
        assert "not valid TOML" in note(inbox / name, "rejected")

    with model.open("wb", buffering=0) as stalled:
        stalled.write(dense.read_bytes()[:1000])
        a_later_file_is_dealt_with("z1.toml")
        assert note(job, "waiting")
        stalled.write(dense.read_bytes()[1000:])
    assert "as job 1" in note(job, "submitted")
    assert not (inbox / "my job.toml.waiting").exists()

    (inbox / ".swap").write_text("# saved again by an editor\n" + settings)
    (inbox / ".swap").replace(job)
    deck.kill(deck.daemon())
    deck.client.ping()
    a_later_file_is_dealt_with("z2.toml")
    assert [(each.name, deck.client.history(each.id)[0].who) for each in deck.client.jobs()] == [("m", "the inbox")]


@pytest.mark.full
def test_a_file_that_comes_again_makes_a_job_if_its_model_is_another(deck, dense):
    deck.client.ping()
    until(deck.home.inbox.exists)
    job, settings = deck.home.inbox / "job.toml", f'engine = "autotvm"\npaused = true\nmodel = "{dense}"'
    for width, number in ((64, 1), (64, 1), (32, 2)):
        models.dense(dense, width=width)
        job.with_name("job.toml.submitted").unlink(missing_ok=True)
        job.write_text(settings)
        assert f"as job {number}" in note(job, "submitted")


def test_a_rejected_file_is_tried_again_when_its_model_changes(deck):
    deck.client.ping()
    until(deck.home.inbox.exists)
    job, model = deck.home.inbox / "job.toml", deck.home.inbox / "m.onnx"
    model.write_bytes(b"the first part")
    job.write_text('engine = "autotvm"\npaused = true\nmodel = "m.onnx"')
    assert "m.onnx" in note(job, "rejected")
    models.dense(model)
    assert "as job 1" in note(job, "submitted")
    assert not (deck.home.inbox / "job.toml.rejected").exists()
