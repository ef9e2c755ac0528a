"""llama.cpp's side: a model in its format, its perplexity and its speed. Its programs must be on PATH."""

import json
import re
import subprocess
from pathlib import Path

from tests.benchmarks.race.stock import THREADS


def _run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    return done.stdout, done.stderr


def _describe(writer, config):
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])


def _add_tokenizer(writer, tokenizer):
    described = json.loads(tokenizer.backend_tokenizer.to_str())["model"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(described["vocab"], key=described["vocab"].get))
    writer.add_token_merges([" ".join(pair) for pair in described["merges"]])
    writer.add_add_bos_token(False)


def write_model(name, path):
    """SmolLM2 in float32. llama.cpp rotates neighbouring channels, where transformers pairs a head's halves."""
    import gguf
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained(name, dtype="float32")
    config = model.config
    writer = gguf.GGUFWriter(path, "llama")
    _describe(writer, config)
    _add_tokenizer(writer, AutoTokenizer.from_pretrained(name))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for key, parameter in model.named_parameters():
        weight = parameter.detach().numpy()
        if key.endswith(("q_proj.weight", "k_proj.weight")):
            weight = (
                weight.reshape(-1, 2, config.head_dim // 2, config.hidden_size).swapaxes(1, 2).reshape(weight.shape)
            )
        writer.add_tensor(names.get_name(key, try_suffixes=[".weight"]), weight)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def quantized(source, kind):
    if not (path := Path(source).with_name(f"{kind}.gguf")).exists():
        _run("llama-quantize", source, path, kind)
    return path


def _perplexity(model, context, *options):
    return "".join(_run("llama-perplexity", "-m", model, "-c", context, "-b", context, "-t", THREADS, *options))


def keep_logits(model, text_file, context, path):
    _perplexity(model, context, "-f", text_file, "--no-escape", "--kl-divergence-base", path)


def quality(model, context, logits):
    """Its perplexity over the second half of each chunk of the text, and its mean divergence from the kept logits."""
    printed = _perplexity(model, context, "--kl-divergence-base", logits, "--kl-divergence")
    return [float(re.search(rf"Mean +{name} *: +([\d.]+)", printed)[1]) for name in (r"PPL\(Q\)", "KLD")]


def seconds(model, prompt, new):
    """Of reading a prompt, and of the steps after it, each in the faster of its two ways of attending.

    Each has a run to warm up, and no token is sampled.
    """
    command = "llama-bench", "-m", model, "-t", THREADS, "-r", 1, "-fa", "0,1", "-o", "json"
    tests = [("-p", prompt, "-n", 0), ("-p", 0, "-n", new, "-d", prompt)]
    return [min(each["avg_ns"] for each in json.loads(_run(*command, *test)[0])) / 1e9 for test in tests]
