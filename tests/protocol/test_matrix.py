"""From several models, engines and values to a group's jobs and their names."""

import pytest

from protocol import TunedeckError, load_job
from protocol.matrix import load_batch
from tui.cli.submit import batch_from


@pytest.mark.parametrize(
    ("arguments", "group", "names"),
    [
        ("/a.onnx /b.onnx --engine ansor --engine autotvm", "a+b", "a-ansor a-autotvm b-ansor b-autotvm"),
        ("/a.onnx --engine ansor,AutoTVM --name try", "try", "try-ansor try-autotvm"),
        (
            "/a.onnx --vary threads=1,2 --vary float16=true,false",
            "a",
            "a-threads1-float16 a-threads1-no-float16 a-threads2-float16 a-threads2-no-float16",
        ),
        ("/a.onnx --vary recipe=stock,2 --vary layout=NHWC", "a", "a-stock a-recipe2"),
        ("/a.onnx --vary time=90s,2h", "a", "a-time90s a-time2h"),
        ("/a.onnx --vary dims=[{batch=1},{batch=8}]", "a", "a-batch1 a-batch8"),
        ("/bert/model.onnx /gpt/model.onnx /c.onnx", "bert+2", "bert gpt c"),
        ("/nets.py:small /nets.py:large", "small+large", "small large"),
    ],
)
def test_each_job_s_name_says_what_sets_it_apart(arguments, group, names):
    batch = batch_from(arguments.split())
    assert (batch.is_group, batch.group_name, batch.names) == (True, group, names.split())
    assert len(set(map(repr, batch.specs))) == len(batch.specs)


def test_one_model_and_one_engine_is_one_job_unless_it_joins_a_group():
    assert not batch_from(["/a.onnx", "/a.onnx", "--engine", "ansor", "--engine", "ansor"]).is_group
    assert batch_from(["/a.onnx", "--group", "g"]).is_group


def test_a_job_file_s_matrix_has_paths_beside_it_and_flags_replace_its_values(tmp_path):
    (file := tmp_path / "race.toml").write_text(
        'tags = "x, y"\n[budget]\ntrials = 9\n'
        '[matrix]\nmodel = ["a.onnx", "sub/b.onnx"]\nengine = ["ansor", "autotvm"]\ntuning.seed = [1, 2]\n'
    )
    batch = load_batch([file])
    assert (len(batch.specs), batch.names[-1]) == (8, "b-autotvm-seed2")
    last = batch.specs[-1]
    assert (last.model.path, last.tuning.seed, last.budget.trials) == (str(tmp_path / "sub/b.onnx"), 2, 9)
    assert last.tags == ["x", "y"]
    assert batch_from([str(file), "--engine", "ansor", "--set", "seed=7"]).names == ["a", "b"]
    with pytest.raises(TunedeckError, match="submit_group"):
        load_job(file)


@pytest.mark.parametrize(
    ("matrix", "words"),
    [
        ("matrix = 3", "must be a table"),
        ('[matrix]\nengine = "ansor"', "must be a list"),
        ("[matrix]\nengine = []", "no values"),
        ("[matrix]\nthreads = [1, 1]", "twice"),
        ("[matrix]\nthread = [1, 2]", "Did you mean 'threads'"),
        ('[matrix]\nname = ["a", "b"]', "same for a whole group"),
        (f"[matrix]\nseed = {list(range(5000))}\ntrials = {list(range(1, 5000))}", "one submit takes 64"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_matrix_is_refused(tmp_path, matrix, words):
    (file := tmp_path / "job.toml").write_text(f'model = "m.onnx"\n{matrix}')
    with pytest.raises(TunedeckError, match=words):
        load_batch([file])
