"""The models, their requests, and each side's way from a request to its answer, as its users would call it."""

import runpy

import numpy as np

from tests.benchmarks.race.stock import THREADS


def _loader(folder, name="load"):
    return runpy.run_path(str(folder / "run.py"))[name](folder, threads=THREADS)


def _openvino_request(model):
    from openvino import Core

    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": THREADS,
        "ENABLE_HYPER_THREADING": True,
        "INFERENCE_PRECISION_HINT": "f32",
        "KV_CACHE_PRECISION": "f32",
    }
    return Core().compile_model(model, "CPU", settings).create_infer_request()


def _on_openvino(model):
    request = _openvino_request(model)
    return lambda feed: request.infer(feed, share_inputs=True, share_outputs=True)[0]


def _on_build(folder):
    model = _loader(folder)
    return lambda feed: next(iter(model(feed).values()))


def _as_tensors(feed):
    import torch

    return {name: torch.from_numpy(array) for name, array in feed.items()}


class Reranker:
    name = "cross-encoder/ms-marco-MiniLM-L6-v2"
    warms_up = True
    requests = tuple(
        {"batch": batch, "seq": seq}
        for batch, lengths in {1: (8, 13, 33, 65, 130, 257, 512), 3: (20, 100, 400), 8: (8, 50, 200, 512)}.items()
        for seq in lengths
    )

    def __init__(self):
        self.sides = {"build": _on_build, "openvino": self._openvino}

    def job(self):
        return {"model": f"hf:{self.name}"}

    def feed(self, sizes):
        ids = np.random.default_rng(0).integers(1000, 20000, (sizes["batch"], sizes["seq"]))
        return {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}

    def _module(self):
        from transformers import AutoModelForSequenceClassification

        return AutoModelForSequenceClassification.from_pretrained(self.name)

    def framework(self):
        module = self._module().requires_grad_(False)
        return lambda feed: module(**_as_tensors(feed)).logits.numpy()

    def _openvino(self, _):
        """By its own converter, as Optimum does, so that it has its fused attention."""
        import openvino

        example = _as_tensors(self.feed({"batch": 2, "seq": 9}))
        example["attention_mask"][0, -1] = 0
        return _on_openvino(openvino.convert_model(self._module(), example_input=example))


class Vocoder:
    """With the flow before it, which is the cut that a refusal of the whole voice suggests."""

    starts = ("/Add_output_0", "/Cast_2_output_0")
    warms_up = True
    requests = tuple({"length": frames} for frames in (17, 60, 131, 290, 555, 1200))

    def __init__(self):
        self.sides = {"build": _on_build, "openvino": self._openvino}

    def _path(self):
        from huggingface_hub import hf_hub_download

        return hf_hub_download("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx")

    def job(self):
        return {"model": self._path(), "starts": list(self.starts), "dims": {"batch_size": 1, "length": "1..2000"}}

    def feed(self, sizes):
        latent = np.random.default_rng(0).normal(size=(1, 192, sizes["length"])).astype("float32")
        return dict(zip(self.starts, (latent, np.ones_like(latent[:, :1])), strict=True))

    def _cut(self):
        import onnx

        from tuned.intake import onnx_graph
        from tuned.intake.inputs import Declared

        model = onnx.load(self._path())
        pairs = zip(self.starts, (192, 1), strict=True)
        onnx_graph.start_at(model, [Declared(name, [1, channels, "length"], "float32") for name, channels in pairs])
        return model.SerializeToString()

    def framework(self):
        from onnxruntime import InferenceSession

        session = InferenceSession(self._cut())
        return lambda feed: session.run(None, feed)[0]

    def _openvino(self, _):
        from openvino import Core

        return _on_openvino(Core().read_model(self._cut()))


class Decoder:
    """The answer is the greedy continuation. OpenVINO has a bare loop, and ours is timed both so and by `generate`."""

    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    warms_up = False
    requests = ({"prompt": 200, "new": 100},)
    text = "A compiler turns a program into instructions, and a tuner tries many ways of doing so to find the fastest. "

    def __init__(self):
        self.sides = {"cache": self._cache, "generate": self._generate, "openvino": self._openvino}

    def job(self):
        return {"model": f"hf:{self.name}"}

    def feed(self, sizes):
        from transformers import AutoTokenizer

        ids = AutoTokenizer.from_pretrained(self.name)(self.text * 20).input_ids[: sizes["prompt"]]
        return np.array([ids]), sizes["new"]

    def _module(self):
        from transformers import AutoModelForCausalLM

        return AutoModelForCausalLM.from_pretrained(self.name, dtype="float32")

    def _generating(self, module):
        import torch

        def answer(feed):
            ids, count = torch.from_numpy(feed[0]), feed[1]
            lengths = {"eos_token_id": [], "max_new_tokens": count}  # as the loops do, it goes on past an end
            tokens = module.generate(ids, attention_mask=torch.ones_like(ids), do_sample=False, **lengths)
            return tokens[0, -count:].numpy()

        return answer

    def _looping(self, start):
        """`start` gives a function from a new sequence's next tokens to its last logits."""

        def answer(feed):
            (ids, count), step, tokens = feed, start(), []
            for _ in range(count):
                tokens.append(step(ids).ravel().argmax())
                ids = np.array([tokens[-1:]])
            return np.array(tokens)

        return answer

    def framework(self):
        return self._generating(self._module())

    def _generate(self, folder):
        return self._generating(_loader(folder, "load_module"))

    def _cache(self, folder):
        model = _loader(folder)
        return self._looping(lambda: model.new_cache().extend)

    def _openvino(self, _):
        from tests.benchmarks.any_length.stateful import stateful_model

        request = _openvino_request(stateful_model(self._module()))
        beams = np.zeros(1, "int32")

        def start():
            request.reset_state()
            past = 0

            def step(ids):
                nonlocal past
                positions = np.arange(past, past := past + ids.shape[1])[None]
                mask = np.where(np.arange(past) <= positions.T, 0, -np.inf).astype("float32")[None, None]
                return request.infer([ids, positions, mask, beams], share_inputs=True, share_outputs=True)[0]

            return step

        return self._looping(start)


CASES = {"reranker": Reranker(), "vocoder": Vocoder(), "decoder": Decoder()}
