"""Finding a model by its name or in its folder, and loading it in the class that it was saved from."""

import contextlib
import hashlib
import importlib
import json
import math
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

from ...wire.errors import Refusal, headline
from ...wire.intake import Pretrained
from ..torch_state import weight_checksums

TAKEN = "Tunedeck takes text, vision and audio encoders with their heads, and decoder-only language models"
_SENTENCE_FILES = ("modules.json", "config_sentence_transformers.json", "sentence_bert_config.json")
_PREPROCESSORS = {
    "input_ids": ("AutoTokenizer", ("tokenizer_config.json", "tokenizer.json", "vocab.txt", "vocab.json")),
    "pixel_values": ("AutoImageProcessor", ("preprocessor_config.json", "processor_config.json")),
    "input_values": ("AutoFeatureExtractor", ("preprocessor_config.json", "processor_config.json")),
    "input_features": ("AutoFeatureExtractor", ("preprocessor_config.json", "processor_config.json")),
}
# All but weights, and but what is in folders: there repositories keep their exports to other formats.
_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.jinja", "*.tiktoken", "*.codes", "*.spm"]


@dataclass(frozen=True)
class Opened:
    title: str  # as the user knows it
    folder: Path
    revision: str | None  # the commit, if it has a name on the hub
    model: Any
    preprocessor: Any  # its tokenizer, image processor or feature extractor, if it has one
    untrained: list[str]  # the weights that its files lack, which are NaN
    trusts_code: bool

    def refusal(self, reason: str) -> Refusal:
        return Refusal(f"{self.title} ({type(self.model).__name__}) {reason}")

    def digest(self) -> str:
        """The same for a name and for a copy of its folder."""
        config = (self.folder / "config.json").read_text()
        described = [type(self.model).__name__, config, weight_checksums(self.model)]
        return hashlib.sha256(json.dumps(described).encode()).hexdigest()

    def save_without_weights(self, folder: Path) -> None:
        self.model.config.save_pretrained(folder)
        if self.model.can_generate():
            self.model.generation_config.cache_implementation = None  # a build keeps its own
            self.model.generation_config.to_json_file(folder / "generation_config.json")
        if self.preprocessor is not None:
            self.preprocessor.save_pretrained(folder)
        if self.model.main_input_name != "input_ids" and _has_any(self.folder, _PREPROCESSORS["input_ids"][1]):
            _loaded("AutoTokenizer", self.folder, self.trusts_code).save_pretrained(folder)  # it spells speech
        for name in filter(lambda name: (self.folder / name).is_file(), _SENTENCE_FILES):
            shutil.copyfile(self.folder / name, folder / name)
        for name in _sentence_layers(self.folder):
            if name and (self.folder / name).is_dir():
                shutil.copytree(self.folder / name, folder / name, copy_function=shutil.copyfile)


def open_model(source: Pretrained) -> Opened:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    title = f"hf:{source.name}" if source.is_on_hub else source.name
    with _explained(title, source):
        folder = _fetched(source, ["config.json"]) if source.is_on_hub else Path(source.name)
        revision = folder.name if source.is_on_hub else None
        if source.is_on_hub:
            _fetched(source, _SMALL_FILES, revision)
        kind, config = _class_of(title, folder, source)
        if source.is_on_hub and (layers := [f"{name}/*" for name in _sentence_layers(folder) if name]):
            _fetched(source, layers, revision)
        model, found = kind.from_pretrained(
            source.name,
            revision=revision,
            config=config,
            dtype=torch.float32,
            trust_remote_code=source.trust_remote_code,
            output_loading_info=True,
        )
        if model.main_input_name not in _PREPROCESSORS:
            raise Refusal(f"{title} ({type(model).__name__}) reads {model.main_input_name}. {TAKEN}.")
        auto, files = _PREPROCESSORS[model.main_input_name]
        preprocessor = _loaded(auto, folder, source.trust_remote_code) if _has_any(folder, files) else None
    untrained = [name for name, _ in model.named_parameters() if name in found["missing_keys"]]
    model.eval().requires_grad_(False)
    for name in untrained:
        model.get_parameter(name).fill_(math.nan)
    return Opened(title, folder, revision, model, preprocessor, untrained, source.trust_remote_code)


def _has_any(folder: Path, names: tuple[str, ...]) -> bool:
    return any((folder / name).is_file() for name in names)


def _loaded(auto: str, folder: Path, trusts_code: bool) -> Any:
    return getattr(transformers, auto).from_pretrained(folder, trust_remote_code=trusts_code)


def _fetched(source: Pretrained, patterns: list[str], commit: str | None = None) -> Path:
    """The revision's folder in the cache. Offline, it has whatever transformers once put there."""
    import huggingface_hub as hub

    if not commit:
        return Path(hub.hf_hub_download(source.name, *patterns, revision=source.revision)).parent
    folder = Path(hub.hf_hub_download(source.name, "config.json", revision=commit)).parent
    if not hub.is_offline_mode():
        patterns = [*patterns, *(["*.py"] if source.trust_remote_code else [])]
        ignored = [] if any("/" in each for each in patterns) else ["*/*"]
        hub.snapshot_download(source.name, revision=commit, allow_patterns=patterns, ignore_patterns=ignored)
    return folder


def _sentence_layers(folder: Path) -> dict[str, str]:
    """The class of each layer of a model from sentence-transformers, by its folder."""
    if not (listed := folder / "modules.json").is_file():
        return {}
    layers = {each["path"]: each["type"].rpartition(".")[2] for each in json.loads(listed.read_bytes())}
    if outside := [name for name in layers if Path(name).is_absolute() or ".." in Path(name).parts]:
        raise Refusal(f"{listed} names the folder {outside[0]}, which is not the model's own.")
    return layers


def _class_of(title: str, folder: Path, source: Pretrained) -> tuple[Any, Any]:
    """The class to load it with, and its config. What cannot be taken is refused before its weights are fetched."""
    saved = json.loads((folder / "config.json").read_bytes())
    own_classes = {auto: path.rpartition(".")[2] for auto, path in saved.get("auto_map", {}).items() if "Model" in auto}
    if own_classes and not source.trust_remote_code and saved.get("model_type") not in transformers.CONFIG_MAPPING:
        raise Refusal(f"{title} comes with Python code of its own. If you trust it, submit with --trust-remote-code.")
    if saved.get("quantization_config"):
        raise Refusal(f"{title} is quantized for another library's kernels. Submit the model that it was made from.")
    config = _loaded("AutoConfig", folder, source.trust_remote_code)
    embeds = "Pooling" in _sentence_layers(folder).values()  # whatever head it was trained with
    name = source.architecture or ("AutoModel" if embeds else (config.architectures or ["AutoModel"])[0])
    if source.trust_remote_code:
        name = next((auto for auto, own in own_classes.items() if own == name), name)
    kind: Any = getattr(transformers, name, None)
    if not (name.startswith("AutoModel") and kind) and not _is_model_class(kind):
        raise Refusal(
            f"transformers {transformers.__version__} has no model class called {name}. Name one for {title} with "
            "--architecture, such as AutoModel or AutoModelForSequenceClassification."
        )
    is_encoder_alone = name.endswith(("EncoderModel", "ForAudioClassification", "ForCausalLM"))
    if getattr(config, "is_encoder_decoder", False) and not is_encoder_alone:
        raise Refusal(f"{title} ({name}) is an encoder-decoder. {TAKEN}.")
    if {"text_config", "vision_config"} <= set(config.sub_configs) and not source.architecture:
        raise Refusal(f"{title} ({name}) reads both text and images. {TAKEN}. --architecture may name one part of it.")
    is_own_config = name.startswith("AutoModel") or isinstance(config, kind.config_class)
    if not is_own_config and not any(kind.config_class is type(getattr(config, each)) for each in config.sub_configs):
        raise Refusal(f"{title} is a model of the type {config.model_type}, so it cannot be a {name}.")
    return kind, config if is_own_config else None


def _is_model_class(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, transformers.PreTrainedModel)


@contextlib.contextmanager
def _explained(title: str, source: Pretrained) -> Iterator[None]:
    errors = importlib.import_module("huggingface_hub.errors")
    try:
        yield
    except Refusal:
        raise
    except errors.GatedRepoError as error:
        raise Refusal(f"{title} is gated. Accept its terms on the hub, and set HF_TOKEN.") from error
    except errors.RepositoryNotFoundError as error:
        raise Refusal(f"The hub has no model {source.name}. Check the name; a private one needs HF_TOKEN.") from error
    except errors.RevisionNotFoundError as error:
        raise Refusal(f"{title} has no revision {source.revision}. Give a branch, a tag or a commit.") from error
    except errors.LocalEntryNotFoundError as error:
        is_offline = importlib.import_module("huggingface_hub").is_offline_mode()
        cause = headline(error.__cause__ or error).partition(" for url")[0][:200]
        why = "offline mode is on" if is_offline else f"the hub does not give its config.json ({cause})"
        at = f" at {source.revision}" if source.revision else ""
        raise Refusal(f"{title}{at} is not in Hugging Face's cache, and {why}. Check the name.") from error
    except errors.EntryNotFoundError as error:
        raise Refusal(f"{title} has no config.json, so it is not a model of transformers. Submit its file.") from error
    except ImportError as error:
        needs = " ".join(str(error).split())[:300]
        raise Refusal(f"{title} needs a package that {sys.executable} lacks: {needs}") from error
    except Exception as error:
        raise Refusal(f"Cannot load {title}: {headline(error)[:400]}") from error
