"""Tiny models of transformers with random weights, saved as their users save them."""

import string

import torch
import transformers

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_lowercase, *string.digits, *".,?!"]
WORDS += [f"##{each}" for each in string.ascii_lowercase + string.digits]
_LAYERS = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
_LAYERS |= {"initializer_range": 0.2}
_TEXT = _LAYERS | {"vocab_size": len(WORDS), "max_position_embeddings": 64, "pad_token_id": 0}
_CAUSAL = _TEXT | {"bos_token_id": 2, "eos_token_id": None}
_GROUPED = _CAUSAL | {"num_key_value_heads": 2, "head_dim": 8}
_SOUND = {"conv_dim": (8, 8), "conv_stride": (10, 8), "conv_kernel": (20, 8), "vocab_size": 12}
_SOUND |= {"num_conv_pos_embeddings": 4, "num_conv_pos_embedding_groups": 2}
CONFIGS = {
    "BertForSequenceClassification": _TEXT | {"num_labels": 1},
    "BertForMaskedLM": _TEXT,
    "BertModel": _TEXT,
    "RobertaForTokenClassification": _TEXT | {"type_vocab_size": 1},
    "ViTForImageClassification": _LAYERS | {"image_size": 16, "patch_size": 8},
    "Wav2Vec2ForSequenceClassification": _LAYERS | _SOUND,
    "LlamaForCausalLM": _GROUPED | {"tie_word_embeddings": True},
    "GPT2LMHeadModel": _CAUSAL,
    "Qwen2ForCausalLM": _GROUPED,
    "MistralForCausalLM": _GROUPED | {"sliding_window": 5},
    "Gemma2ForCausalLM": _GROUPED | {"sliding_window": 5, "attn_logit_softcapping": 1.0},
    "OPTForCausalLM": _CAUSAL | {"ffn_dim": 48, "word_embed_proj_dim": 32, "init_std": 0.2},
    "BloomForCausalLM": _CAUSAL,
    "MambaForCausalLM": _CAUSAL,
    "T5ForConditionalGeneration": {"d_model": 16, "d_ff": 16, "d_kv": 4, "num_layers": 1, "vocab_size": len(WORDS)},
}


def saved(folder, architecture, seed=0, **changes):
    """Gives the model. One that reads text is saved with a tokenizer that spells its words."""
    kind = getattr(transformers, architecture)
    torch.manual_seed(seed)
    model = kind(kind.config_class(**CONFIGS[architecture] | changes)).eval().requires_grad_(False)
    model.save_pretrained(folder)
    if model.main_input_name == "input_ids":
        names = ["input_ids", "attention_mask", *(["token_type_ids"] if architecture.startswith("Bert") else [])]
        vocabulary = {word: number for number, word in enumerate(WORDS)}
        transformers.BertTokenizer(vocab=vocabulary, model_max_length=64, model_input_names=names).save_pretrained(
            folder
        )
    elif model.main_input_name == "pixel_values":
        transformers.ViTImageProcessorPil(size={"height": 16, "width": 16}).save_pretrained(folder)
    else:
        transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    return model
