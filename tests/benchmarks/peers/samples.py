"""Real samples for the models, from what is at hand without a data set."""

import json
import re
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from tests.support.deck import ROOT

COUNT = 32
TOKENIZERS = {"minilm": "sentence-transformers/all-MiniLM-L6-v2", "gpt2": "openai-community/gpt2"}
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


def _passages():
    """From the manual's prose."""
    lines = (line for path in sorted(Path(ROOT, "docs").glob("*.md")) for line in path.read_text().splitlines())
    words = " ".join(re.sub(r"\]\(.*?\)|[`\[]", "", line) for line in lines if line[:1].isalpha()).split()
    return [" ".join(words[start : start + 200]) for start in np.linspace(0, len(words) - 200, COUNT, dtype=int)]


def _tokens(name):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(TOKENIZERS[name])(
        _passages(), truncation=True, max_length=128, return_tensors="np"
    )


def _images():
    """Crops of the two photographs that come with scikit-learn, at several scales."""
    from PIL import Image
    from sklearn.datasets import load_sample_images

    draw, photos, crops = np.random.default_rng(0), load_sample_images().images, []
    for _ in range(COUNT):
        photo, side = photos[draw.integers(2)], draw.integers(150, 427)
        top, left = (draw.integers(size - side) for size in photo.shape[:2])
        crops.append(Image.fromarray(photo[top : top + side, left : left + side]).resize((224, 224)))
    return np.stack(crops).transpose(0, 3, 1, 2) / 127.5 - 1


def _speech():
    """Ten seconds each, which a Piper voice makes of the passages' letters as if they were phonemes."""
    from onnxruntime import InferenceSession

    voice = InferenceSession(hf_hub_download("rhasspy/piper-voices", VOICE))
    known = json.loads(Path(hf_hub_download("rhasspy/piper-voices", f"{VOICE}.json")).read_text())["phoneme_id_map"]
    clips = []
    for passage in _passages()[::2]:
        ids = [each for letter in f"^{passage.lower()[:200]}$" if letter in known for each in (*known[letter], 0)]
        feed = {"input": [ids], "input_lengths": [len(ids)], "scales": np.array([0.667, 1, 0.8], "float32")}
        sound = voice.run(None, feed)[0].ravel()
        clip = np.resize(np.interp(np.arange(0, len(sound), 22050 / 16000), np.arange(len(sound)), sound), 160_000)
        clips.append((clip - clip.mean()) / clip.std())
    return np.stack(clips)


def write(name, inputs, path):
    """`inputs` are the model's names."""
    arrays = _tokens(name) if name in TOKENIZERS else {inputs[0]: _speech() if name == "wav2vec2" else _images()}
    np.savez(path, **{each: arrays[each] for each in inputs})
    return path
