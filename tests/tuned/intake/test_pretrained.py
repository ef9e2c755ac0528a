"""Many architectures as the intake wraps them, behind a build's module. torch stands in for the kernels."""

import copy
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from tests.support import pretrained
from tuned.intake.from_hub import HubModel
from tuned.wire.errors import Refusal
from tuned.wire.intake import Pretrained
from tuned.worker.serving.drop_in import PRETRAINED_FOLDER, stand_in
from tuned.worker.serving.kv_cache import KVCache

pytestmark = pytest.mark.filterwarnings("ignore:`past_key_values` is deprecated")
NARROW = {"batch": [1, 2], "seq": [1, 6], "kept": [1, 4]}
IDS = torch.randint(5, 70, (3, 15), generator=torch.Generator().manual_seed(0))
LEFT_PADDED = (torch.arange(15) >= torch.tensor([[0], [8], [3]])).long()


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """On a busy machine, torch's threads wait for each other far longer than these models run."""
    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(usual)


class InTorch:
    """It takes only the sizes that its manifest states."""

    def __init__(self, model, bounds, is_fixed):
        self._kind = kind = model.kind
        suggested = kind.suggested({})
        bounds = {} if is_fixed else suggested.bounds | bounds
        shapes = suggested.covering if is_fixed else suggested.shapes
        values = kind.values(shapes[0]["dims"])
        self.inputs = [{"name": name, "dtype": each.dtype.name, "shape": each.shape} for name, each in values.items()]
        self.outputs = [{"name": name} for name in self._run(values)]
        self.manifest = {"pretrained": model.about, "inputs": self.inputs, "shapes": shapes}
        self.manifest["bounds"] = bounds
        self.pasts = []

    def _run(self, arrays):
        found = self._kind.module(*map(torch.tensor, arrays.values()))
        return {name: each.numpy() for name, each in found.items()}

    def __call__(self, arrays):
        assert [(each["name"], each["dtype"]) for each in self.inputs] == [(k, v.dtype) for k, v in arrays.items()]
        axes = (pair for name, own in self._kind.axes.items() for pair in zip(own, arrays[name].shape, strict=True))
        sizes = {name: size for name, size in axes if isinstance(name, str)}
        bounds = self.manifest["bounds"]
        assert all(low <= sizes[name] <= high for name, (low, high) in bounds.items())
        assert bounds or sizes in [each["dims"] for each in self.manifest["shapes"]]
        self.pasts.append(arrays.get("past"))
        return self._run(arrays)

    def __deepcopy__(self, memo):
        return self

    def new_cache(self):
        return KVCache(self, self.manifest)


def opened(folder, **settings):
    return HubModel(Pretrained(str(folder), False, **settings))


def module_of(folder, bounds=None, is_fixed=False, **settings):
    model = opened(folder, **settings)
    shutil.move(model.files, (build := folder / "build") / PRETRAINED_FOLDER)
    return stand_in(InTorch(model, bounds or {}, is_fixed), build)


def both(folder, architecture, *args, **kwargs):
    model = pretrained.saved(folder, architecture)
    model.set_attn_implementation("eager")
    return model, module_of(folder, *args, **kwargs)


def assert_close(found, expected):
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    return both(tmp_path_factory.mktemp("llama"), "LlamaForCausalLM", NARROW)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return both(tmp_path_factory.mktemp("bert"), "BertForSequenceClassification", {"batch": [1, 2]})


def test_each_line_of_a_text_is_a_sample_of_an_encoder(tmp_path):
    pretrained.saved(tmp_path, "BertForSequenceClassification")
    arrays = opened(tmp_path).kind.tokenized("a b\tc\n\n d \n" + "e " * 99, 1, 8)
    assert arrays["input_ids"].tolist() == [[2, 5, 6, 3, 7, 3, 0, 0], [2, 8, 3, *[0] * 5], [2, *[9] * 6, 3]]
    assert arrays["token_type_ids"][0].tolist() == [0, 0, 0, 0, 1, 1, 0, 0]
    assert arrays["attention_mask"].sum(1).tolist() == [6, 3, 8]


def test_a_decoders_text_is_cut_into_pieces_and_a_picture_takes_none(tmp_path):
    pretrained.saved(tmp_path / "llama", "LlamaForCausalLM")
    ids = opened(tmp_path / "llama").kind.tokenized("a b c\nd e f g", 1, 4)["input_ids"]
    assert ids.tolist() == [[2, 5, 6, 7], [8, 9, 10, 11]]
    pretrained.saved(tmp_path / "vit", "ViTForImageClassification")
    with pytest.raises(Refusal, match="reads no text"):
        opened(tmp_path / "vit").kind.tokenized("a", 1, 1)


@pytest.mark.parametrize("is_fixed", [False, True], ids=["open", "fixed"])
@pytest.mark.parametrize("name", ["Llama", "GPT2", "Qwen2", "Mistral", "Gemma2", "OPT", "Bloom"])
def test_a_decoder_gives_torchs_logits_and_tokens_for_a_left_padded_batch(tmp_path, name, is_fixed):
    architecture = "GPT2LMHeadModel" if name == "GPT2" else f"{name}ForCausalLM"
    model, module = both(tmp_path, architecture, NARROW, is_fixed)
    found, expected = (each(IDS, attention_mask=LEFT_PADDED) for each in (module, model))
    assert type(found) is type(expected)
    assert_close(found.logits[LEFT_PADDED == 1], expected.logits[LEFT_PADDED == 1])
    tokens = [each.generate(IDS, attention_mask=LEFT_PADDED, max_new_tokens=6).tolist() for each in (module, model)]
    assert tokens[0] == tokens[1]


@pytest.mark.parametrize(
    "options",
    [
        {"do_sample": True, "top_k": 5, "num_return_sequences": 2},
        {"num_beams": 3},
        {"use_cache": False},
        {"prefill_chunk_size": 4},
    ],
    ids=lambda options: next(iter(options)),
)
def test_each_way_to_generate_gives_torchs_tokens(llama, options):
    def tokens(model):
        torch.manual_seed(0)
        return model.generate(IDS, attention_mask=LEFT_PADDED, max_new_tokens=8, **options).tolist()

    assert tokens(llama[1]) == tokens(llama[0])


def test_a_streamer_gets_each_token(llama):
    tokenizer = transformers.AutoTokenizer.from_pretrained(llama[1].name_or_path)
    streamer = transformers.TextIteratorStreamer(tokenizer, timeout=60)
    options = {"inputs": IDS[:1], "max_new_tokens": 8}
    with ThreadPoolExecutor() as pool:
        pool.submit(llama[1].generate, streamer=streamer, **options)
        assert "".join(streamer) == tokenizer.decode(llama[0].generate(**options)[0])


def test_generating_leaves_torchs_threads_as_they_were(llama):
    seen = []
    torch.set_num_threads(2)
    try:
        note = [lambda _, scores: seen.append(torch.get_num_threads()) or scores]
        llama[1].generate(IDS[:1], max_new_tokens=2, logits_processor=note)
        assert (seen, torch.get_num_threads()) == ([1, 1], 2)
    finally:
        torch.set_num_threads(1)


def test_drafted_tokens_that_are_rejected_leave_the_cache(llama):
    prompt = IDS[:1, :4].repeat(1, 4)
    found, expected = (each.generate(prompt, max_new_tokens=12, prompt_lookup_num_tokens=3) for each in llama)
    assert found.tolist() == expected.tolist()


def test_a_copy_of_a_prompts_cache_goes_on_by_itself(llama):
    model, module = llama
    module(IDS[:1, :9], past_key_values=(cache := transformers.DynamicCache()))
    for row in (1, 2):
        prompt = torch.cat([IDS[:1, :9], IDS[row, None, :3]], 1)
        found = module.generate(prompt, past_key_values=copy.deepcopy(cache), max_new_tokens=5)
        assert found.tolist() == model.generate(prompt, max_new_tokens=5).tolist()
    assert cache.get_seq_length() == 9
    with pytest.raises(ValueError, match="only the build can go on"):
        model(IDS[:1, :1], past_key_values=cache)
    with pytest.raises(ValueError, match="filled by another model"):
        module(IDS[:1, :1], past_key_values=model(IDS[:1]).past_key_values)


def test_the_cache_is_read_where_it_is_and_grows(llama, monkeypatch):
    monkeypatch.setattr("tuned.worker.serving.kv_cache._FIRST_CAPACITY", 4)
    model, module = llama
    cache = module.build.new_cache()
    module.build.pasts.clear()
    logits = np.concatenate([cache.extend(IDS[:1, at : at + 1].numpy()) for at in range(15)], 1)
    assert_close(torch.from_numpy(logits), model(IDS[:1]).logits)
    addresses = [each.ctypes.data for each in module.build.pasts]
    assert len(set(addresses)) == 3
    assert all(each.flags.c_contiguous and each.ctypes.data % 64 == 0 for each in module.build.pasts)


def test_the_cache_gives_the_logits_asked_for_and_survives_a_bad_call(llama):
    model, module = llama
    cache = module.build.new_cache()
    expected = model(IDS).logits
    assert_close(torch.from_numpy(cache.extend(IDS[:, :8].numpy(), logits_at=[7, 0, -1])), expected[:, [7, 0, 7]])
    for arguments, error in (
        ([IDS[:2]], "has 3 sequences"),
        ([IDS.repeat(1, 4)], "makes 68 tokens, and the model takes 64"),
        ([IDS, LEFT_PADDED[:, :5]], "must cover the new tokens"),
        ([IDS[0]], r"\[batch, tokens\]"),
    ):
        with pytest.raises(ValueError, match=error):
            cache.extend(*(each.numpy() for each in arguments))
    with pytest.raises(IndexError):
        cache.extend(np.array([[5] * 7 + [1000]] * 3), np.zeros((3, 16), int))
    assert_close(torch.from_numpy(cache.extend(IDS[:, 8:].numpy())), expected[:, -1:])


def test_the_context_ends_where_a_rotary_embedding_would_change(tmp_path):
    rope = {"rope_type": "longrope", "rope_theta": 100.0, "original_max_position_embeddings": 16, "factor": 4.0}
    rope |= {"short_factor": [1.5] * 4, "long_factor": [3.0] * 4}
    model = pretrained.saved(tmp_path, "LlamaForCausalLM", rope_parameters=rope)
    module = module_of(tmp_path)
    assert_close(module(IDS).logits, model(IDS).logits)
    with pytest.raises(ValueError, match="takes 16 at most"):
        module.generate(IDS, max_new_tokens=5)


def test_an_encoder_is_its_own_class_without_weights_and_fills_in_defaults(bert):
    model, module = bert
    assert isinstance(module, type(model)) and not sum(each.numel() for each in module.parameters())
    assert type(module(IDS)) is type(model(IDS))
    assert_close(module(IDS.int()).logits, model(IDS).logits)
    mask, types = LEFT_PADDED.flip(1), LEFT_PADDED
    assert_close(module(IDS, mask.bool(), types, return_dict=False), model(IDS, mask, types, return_dict=False))


def test_what_a_build_cannot_honour_raises(bert, llama, tmp_path):
    for _, module in (bert, llama):
        for options in ({"labels": IDS}, {"output_attentions": True}, {"output_hidden_states": True}):
            with pytest.raises(ValueError, match=f"cannot honour {next(iter(options))}"):
                module(IDS, **options)
        with pytest.raises(TypeError, match="float16"):
            module.half()
        with pytest.raises(TypeError, match="no torch weights"):
            module.save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="cannot honour position_ids"):
        bert[1](IDS, position_ids=IDS)
    with pytest.raises(ValueError, match="keeps its own cache"):
        llama[1].generate(IDS[:1], max_new_tokens=2, cache_implementation="static")


@pytest.mark.parametrize(
    ("architecture", "task", "given", "parts"),
    [
        ("BertForMaskedLM", "fill-mask", "one [MASK] two", "tokenizer"),
        ("RobertaForTokenClassification", "token-classification", "one two", "tokenizer"),
        ("ViTForImageClassification", "image-classification", Image.radial_gradient("L"), "image_processor"),
        ("Wav2Vec2ForSequenceClassification", "audio-classification", np.sin(np.arange(4000.0)), "feature_extractor"),
        ("LlamaForCausalLM", "text-generation", "one two", "tokenizer"),
    ],
    ids=["masks", "tokens", "image", "audio", "generation"],
)
def test_it_gives_what_the_model_gives_in_a_pipeline(tmp_path, architecture, task, given, parts):
    model, module = both(tmp_path, architecture)
    own = getattr(transformers, f"Auto{parts.title().replace('_', '')}").from_pretrained(module.name_or_path)
    options = {"max_new_tokens": 5, "do_sample": False} if task == "text-generation" else {}
    found, expected = (
        transformers.pipeline(task, model=each, **{parts: own})(given, **options) for each in (module, model)
    )
    assert expected and [pytest.approx(each, abs=1e-4) for each in found] == expected


def test_sizes_come_from_the_config_and_the_users_are_held_to_its_limit(tmp_path):
    pretrained.saved(tmp_path, "RobertaForTokenClassification")
    kind = opened(tmp_path).kind
    assert kind.suggested({}).bounds == {"batch": [1, 8], "seq": [1, 63]}
    assert {each["dims"]["seq"] for each in kind.suggested({"seq": [30, 40]}).shapes} == {30, 40}
    with pytest.raises(Refusal, match="takes seq up to 63, not 64"):
        kind.suggested({"seq": [1, 64]})
    with pytest.raises(Refusal, match=r"no dimension called 'tokens'\. Its own are: batch, seq"):
        kind.suggested({"tokens": [1, 8]})
    ids = kind.values({"batch": 2, "seq": 20})["input_ids"]
    assert [pretrained.WORDS[each] for each in ids[0, [0, 1, 2, -1]]] == ["[CLS]", "##o", "##w", "[SEP]"]


def test_an_output_whose_weights_the_checkpoint_lacks_is_left_out_or_refused(tmp_path):
    model = pretrained.saved(tmp_path, "BertForMaskedLM")
    found = module_of(tmp_path, architecture="AutoModel")(IDS)
    assert list(found) == ["last_hidden_state"]
    assert_close(found.last_hidden_state, model.bert(IDS).last_hidden_state)
    with pytest.raises(Refusal, match="has no weights for"):
        opened(tmp_path, architecture="AutoModelForSequenceClassification")


@pytest.mark.parametrize(
    ("architecture", "settings", "words"),
    [
        ("T5ForConditionalGeneration", {}, r"\(T5ForConditionalGeneration\) is an encoder-decoder"),
        ("MambaForCausalLM", {}, r"\(MambaForCausalLM\) cannot be given a KV cache"),
        ("BertModel", {"architecture": "pipeline"}, "no model class called pipeline"),
        ("BertModel", {"architecture": "ViTModel"}, "cannot be a ViTModel"),
    ],
)
def test_other_models_are_refused_by_name(tmp_path, architecture, settings, words):
    pretrained.saved(tmp_path, architecture)
    with pytest.raises(Refusal, match=words):
        opened(tmp_path, **settings)


def test_a_folder_without_its_weights_is_refused(tmp_path):
    pretrained.saved(tmp_path, "BertModel")
    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(Refusal, match=r"Cannot load .*model\.safetensors"):
        opened(tmp_path)


def test_remote_code_runs_only_when_asked_and_never_in_the_build(tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    model = pretrained.saved(folder := tmp_path / "model", "BertModel")
    (folder / "own.py").write_text(
        f"import transformers\nopen({str(tmp_path / 'ran')!r}, 'w').close()\n"
        "class OwnConfig(transformers.BertConfig):\n    model_type = 'own'\n"
        "class OwnModel(transformers.BertModel):\n    config_class = OwnConfig\n"
    )
    config = json.loads((folder / "config.json").read_text()) | {"model_type": "own", "architectures": ["OwnModel"]}
    config["auto_map"] = {"AutoConfig": "own.OwnConfig", "AutoModel": "own.OwnModel"}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(Refusal, match="--trust-remote-code"):
        opened(folder)
    assert not (tmp_path / "ran").exists()
    module = module_of(folder, trust_remote_code=True)
    assert (tmp_path / "ran").exists() and type(module).__bases__[1] is transformers.PreTrainedModel
    shutil.rmtree(tmp_path / "modules")
    assert_close(module(IDS).pooler_output, model(IDS).pooler_output)
