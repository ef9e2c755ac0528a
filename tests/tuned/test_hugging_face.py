"""Models of transformers, from their names and folders to builds that stand in for them."""

import json
import runpy
import subprocess
import sys
import zipfile

import pytest
import torch
import transformers

from protocol import TunedeckError, hub_names
from protocol.jobfile import load_job
from protocol.machines.companions import files_for
from protocol.matrix import load_batch
from tests.support import pretrained
from tests.support.intakes import python_with

OLD, NEW = "a" * 40, "b" * 40
TOKEN = "hf_only_for_this_test"
PAIRS = [("how long?", "three days " * (1 + row % 3)) for row in range(11)]
PROMPTS = ["one two three four five six seven", "eight"]


def cached(home, commit, seed):
    """A model as Hugging Face's cache has it, whose branch `main` is now at this commit."""
    repository = home / "hub/models--someone--tiny.v1"
    model = pretrained.saved(repository / "snapshots" / commit, "BertForSequenceClassification", seed)
    (repository / "refs").mkdir(exist_ok=True)
    (repository / "refs/main").write_text(commit)
    return model


def run_py(folder):
    return runpy.run_path(str(folder / "run.py"))


def assert_reranks_as(model, folder):
    module = run_py(folder)["load_module"]()
    tokenizer = transformers.AutoTokenizer.from_pretrained(module.name_or_path)
    inputs = tokenizer(*map(list, zip(*PAIRS, strict=True)), padding=True, return_tensors="pt")
    torch.testing.assert_close(module(**inputs).logits, expected := model(**inputs).logits, atol=1e-4, rtol=1e-4)
    return expected


def test_a_name_is_kept_as_it_is_written(tmp_path):
    (tmp_path / "job.toml").write_text('model = "hf:someone/tiny.toml@refs/pr/1"')
    assert load_job(tmp_path / "job.toml").model.path == "hf:someone/tiny.toml@refs/pr/1"
    assert load_batch(["hf:someone/tiny.toml@v1", "hf:gpt2"]).names == ["tiny.toml", "gpt2"]
    for text in ("hf:", "hf:/tmp/model", "hf:a/b/c", "hf:a/b@", "hf:a/b@x/../y", "hf:a b"):
        with pytest.raises(TunedeckError, match="is not a model's name"):
            hub_names.parse(text)


def test_only_the_model_in_a_trainers_folder_is_sent_to_another_machine(tmp_path):
    own = {"config.json", "model.safetensors", "1_Pooling/config.json"}
    for name in own | {".git/config", "checkpoint-5/model.safetensors", "optimizer.pt"}:
        (path := tmp_path / "out" / name).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    assert set(files_for(tmp_path / "out")) == {f"out/{name}" for name in own}


def test_a_name_becomes_a_build_that_stands_in_for_the_model(deck, tmp_path):
    model = cached(tmp_path / "hf", OLD, 0)
    deck.cli("status")  # the daemon has none of the shell's variables
    deck.env |= {"HF_HOME": "hf", "HF_HUB_OFFLINE": "1", "HF_TOKEN": TOKEN}
    deck.cli("submit", "hf:someone/tiny.v1", "--set", "tune=false", cwd=tmp_path)
    job = deck.done("tiny.v1")
    assert (job.build.verified, job.bounds) == (True, {"batch": [1, 8], "seq": [1, 64]})
    assert job.build.framework_ms and not [each.text for each in deck.client.logs(job.id) if "Cannot" in each.text]
    assert deck.client.spec(job.id).model.path == f"hf:someone/tiny.v1@{OLD}"
    deck.client.fetch(job.build, built := tmp_path / "built")
    expected = assert_reranks_as(model, built)
    scores = run_py(built)["load_cross_encoder"]().predict(PAIRS, convert_to_tensor=True)
    torch.testing.assert_close(scores, expected[:, 0].sigmoid(), atol=1e-4, rtol=1e-4)
    with pytest.raises(ValueError, match="needs last_hidden_state"):
        run_py(built)["load_sentence_transformer"]()
    assert not [path for path in deck.home.path.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()]
    assert not [path for path in built.rglob("*.json") if str(tmp_path) in path.read_text()]


@pytest.mark.full
def test_revisions_are_told_apart_and_a_new_one_gives_new_weights(deck, tmp_path):
    old, new = cached(tmp_path, OLD, 0), cached(tmp_path, NEW, 1)
    deck.env |= {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    for name in ("hf:someone/tiny.v1@v2", "hf:someone/other"):
        assert "offline mode is on" in deck.cli("submit", name, status=1).stderr
    deck.cli("submit", f"hf:someone/tiny.v1@{OLD}", "--set", "tune=false", "--dim", "seq=4..48")
    job = deck.done("tiny.v1")
    assert job.bounds["seq"] == [4, 48]
    for model, commit, weights in ((old, OLD, []), (new, NEW, ["--weights", "hf:someone/tiny.v1"])):
        deck.cli("build", job.id, *weights, "-o", built := tmp_path / commit)
        assert_reranks_as(model, built)
        assert json.loads((built / "manifest.json").read_text())["pretrained"]["revision"] == commit


@pytest.mark.full
def test_a_sentence_model_keeps_its_layers_and_run_knows_it_again(deck, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense

    pretrained.saved(tmp_path / "bert", "BertModel")
    model = SentenceTransformer(str(tmp_path / "bert"), device="cpu").append(Dense(32, 6))
    model.save(str(tmp_path / "embedder"), create_model_card=False)
    command = ("run", tmp_path / "embedder", "--set", "tune=false", "-o", built := tmp_path / "built")
    deck.cli(*command)
    found, expected = (each.encode(PROMPTS) for each in (run_py(built)["load_sentence_transformer"](), model))
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
    assert "Going on" in deck.cli(*command).stderr
    pretrained.saved(tmp_path / "embedder", "BertModel", seed=1)
    assert "another embedder" in deck.cli(*command, status=1).stderr


@pytest.mark.full
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_a_decoder_generates_the_tokens_that_torch_does(deck, tmp_path, engine):
    model = pretrained.saved(tmp_path / "llama", "LlamaForCausalLM", num_hidden_layers=1)
    job = deck.done(deck.submit(tmp_path / "llama", engine=engine, tune=False, dims={"seq": "1..16"}))
    assert job.build.verified and bool(job.bounds) == (engine == "metaschedule")
    deck.client.fetch(job.build, built := tmp_path / "built")
    tokenizer = transformers.AutoTokenizer.from_pretrained(built / "pretrained", padding_side="left")
    inputs = tokenizer(PROMPTS, padding=True, return_tensors="pt")
    expected = model.generate(**inputs, max_new_tokens=12).tolist()
    if engine == "metaschedule":
        module = run_py(built)["load_module"]()
        assert module.generate(**inputs, max_new_tokens=12).tolist() == expected
        beams = [each.generate(**inputs, max_new_tokens=6, num_beams=5).tolist() for each in (module, model)]
        assert beams[0] == beams[1]
        return
    deck.cli("fetch", job.id, "-o", tmp_path / "dist", "--wheel", "tiny")
    zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))).extractall(tmp_path / "site")
    script = (
        "import tiny; assert tiny.load_module; cache = tiny.load().new_cache()\n"
        f"logits = cache.extend({inputs['input_ids'].tolist()}, {inputs['attention_mask'].tolist()})\n"
        "for _ in range(12): print(*logits.argmax(-1)[:, 0]); logits = cache.extend(logits.argmax(-1))"
    )
    python = python_with(tmp_path / "venv", "numpy")
    printed = subprocess.run([python, "-c", script], cwd=tmp_path / "site", stdout=subprocess.PIPE, check=True).stdout
    assert list(map(int, printed.split())) == torch.tensor(expected)[:, -12:].T.flatten().tolist()


@pytest.mark.full
def test_a_python_without_transformers_is_told_what_to_install(deck, tmp_path):
    python = python_with(tmp_path / "venv", "numpy")
    told = deck.cli("submit", "hf:someone/tiny", "--python", python, status=1).stderr
    assert f"{python} -m pip install" in told and sys.executable not in told
