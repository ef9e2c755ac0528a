"""ONNX's own cases for its operators, through the front door of both TVMs."""

import re
from collections import Counter

import pytest

from tests.support import operator_cases
from tests.support.deck import ROOT

pytestmark = [pytest.mark.full, pytest.mark.timeout(7200), pytest.mark.filterwarnings("ignore")]
IN_LAYERS = (
    r"Conv|ConvInteger|QLinear\w+|\w*MatMul\w*|Gemm|\w*Pool|\w+Normalization|Reduce(Sum|Mean|Max|Min|L2)|\w*Softmax|"
    r"Attention|Clip|Pow|Where|\w*[Rr]elu|Gelu|Hard\w+|Sigmoid|Erf|Transpose|Slice|Split|Concat|Expand|Round|"
    r"\w*QuantizeLinear|ConvTranspose|Resize|LSTM|GRU|RNN"
)


@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_none_is_silently_wrong_and_the_manual_lists_those_that_do_not_work(tmp_path, engine):
    cases = operator_cases.cases()
    found = operator_cases.outcomes(cases, engine, tmp_path)
    counts = Counter(outcome for outcome, _ in found.values())
    failing = {case.operator for case in cases if found[case.name][0] != "passed"}
    print(f"\n{engine}: of {len(cases)} cases, {dict(counts)}; these do not all pass: {', '.join(sorted(failing))}")
    assert {name: why for name, (outcome, why) in found.items() if outcome == "silently wrong"} == {}
    assert counts["passed"] >= 0.9 * len(cases) > 1000
    listed = (ROOT / "docs/models.md").read_text().partition("## What does not work")[2]
    assert failing <= set(re.findall(r"`(\w+)`", listed))


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_those_that_become_layers_are_right(tmp_path, monkeypatch, request, device):
    if device == "gpu":
        request.getfixturevalue("stand_in")("NVIDIA H100", GPUS_ARCH="90")
    else:
        monkeypatch.setenv("IN_LAYERS", "1")
    cases = [case for case in operator_cases.cases() if re.fullmatch(IN_LAYERS, case.operator)]
    cases = [case for case in cases if "_expanded" not in case.name and all(each.size for each in case.outputs)]
    found = operator_cases.outcomes(cases, "metaschedule", tmp_path)
    print(f"\nin layers: {dict(Counter(outcome for outcome, _ in found.values()))}")
    assert {name: why for name, (outcome, why) in found.items() if outcome not in ("passed", "refused")} == {}
    assert len(cases) > 300
