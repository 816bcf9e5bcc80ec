"""Convert a SmolLM2, SmolLM3 or Granite folder from Hugging Face to a GGUF file for llama.cpp.

llama.cpp's own converter is not in its packages, and needs PyTorch.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np

ARCHITECTURES = {
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
    "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
    "granite": (gguf.MODEL_ARCH.GRANITE, "refact"),
}
# Other Llamas split text in other ways.
SMOLLM2_VOCABULARY = 49152


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config.get("rope_parameters", config)["rope_theta"])  # Transformers 5 nests it.
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path, splitter: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = {i: (text, gguf.TokenType.NORMAL) for text, i in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list([tokens[i][0] for i in range(len(tokens))])
    writer.add_token_types([tokens[i][1] for i in range(len(tokens))])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def widened(bf16: Any) -> Any:
    return (bf16.astype(np.uint32) << 16).view(np.float32)


def add_weights(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any], eight_bit: bool) -> None:
    architecture, _ = ARCHITECTURES[config["model_type"]]
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for shard in sorted(folder.glob("*.safetensors")):
        with gguf.utility.SafetensorsLocal(shard) as tensors:
            for source, tensor in tensors.items():
                name = names.get_name(source, try_suffixes=(".weight",))
                if name is None or tensor.dtype != "BF16":
                    sys.exit(f"cannot convert the {tensor.dtype} tensor {source}")
                data = tensor.mmap_bytes().view(np.uint16).reshape(tensor.shape)
                if count := heads.get(source.split(".")[-2]):
                    # llama.cpp rotates neighbouring rows, and Transformers a head's two halves.
                    halves = data.reshape(count, 2, -1, data.shape[1])
                    data = halves.swapaxes(1, 2).reshape(data.shape)
                if data.ndim == 1:
                    writer.add_tensor(name, widened(data))
                elif eight_bit:
                    kind = gguf.GGMLQuantizationType.Q8_0
                    writer.add_tensor(name, gguf.quants.quantize(widened(data), kind), raw_dtype=kind)
                else:
                    writer.add_tensor(name, data, raw_dtype=gguf.GGMLQuantizationType.BF16)


def convert(folder: Path, output: Path, eight_bit: bool) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    kind = config["model_type"]
    if kind not in ARCHITECTURES or (kind == "llama" and config["vocab_size"] != SMOLLM2_VOCABULARY):
        sys.exit(f"cannot convert this {kind} model: use convert_hf_to_gguf.py from llama.cpp's source")
    architecture, splitter = ARCHITECTURES[kind]
    unfinished = output.with_suffix(".part")
    writer = gguf.GGUFWriter(unfinished, gguf.MODEL_ARCH_NAMES[architecture])
    add_shape(writer, config)
    add_vocabulary(writer, folder, splitter)
    add_weights(writer, folder, config, eight_bit)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file(progress=True)
    writer.close()
    unfinished.replace(output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--8-bit", dest="eight_bit", action="store_true", help="write 8-bit weights, not 16-bit")
    convert(**vars(parser.parse_args()))
