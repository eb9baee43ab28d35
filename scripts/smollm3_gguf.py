"""Download a SmolLM3 repository and write it as a GGUF file, without PyTorch. smollm3.py runs this."""

import json
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

# These are installed only where this script runs. Importing ml_dtypes teaches numpy bfloat16.
gguf, hub, safetensors, _ = map(import_module, ("gguf", "huggingface_hub", "safetensors", "ml_dtypes"))

# GGUF's keys, and their names in config.json.
SIZES = {
    "block_count": "num_hidden_layers",
    "context_length": "max_position_embeddings",
    "embedding_length": "hidden_size",
    "feed_forward_length": "intermediate_size",
    "head_count": "num_attention_heads",
    "head_count_kv": "num_key_value_heads",
    "layer_norm_rms_eps": "rms_norm_eps",
    "rope_freq_base": "rope_theta",
}


def main(repository: str, target: str) -> None:
    patterns = ["*.json", "*.jinja", "*.safetensors"]
    folder = Path(hub.snapshot_download(repository, allow_patterns=patterns, ignore_patterns=["*/*"]))
    config = json.loads((folder / "config.json").read_bytes())
    head_size = config["hidden_size"] // config["num_attention_heads"]
    writer = gguf.GGUFWriter(target, "smollm3", use_temp_file=True)
    writer.add_name(repository.partition("/")[2])
    writer.add_rope_dimension_count(head_size)
    for key, name in SIZES.items():
        getattr(writer, f"add_{key}")(config[name])
    write_vocabulary(writer, folder)
    renaming = gguf.TensorNameMap(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    for shard in sorted(folder.glob("*.safetensors")):
        with safetensors.safe_open(shard, "numpy") as tensors:
            for name in sorted(tensors.keys()):
                write_tensor(
                    writer, renaming.get_name(name, [".weight"]), tensors.get_tensor(name), head_size
                )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_vocabulary(writer: Any, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    special = {token["content"]: token["special"] for token in tokenizer["added_tokens"]}
    numbers = tokenizer["model"]["vocab"] | {
        token["content"]: token["id"] for token in tokenizer["added_tokens"]
    }
    tokens = sorted(numbers, key=numbers.__getitem__)
    kinds = {None: gguf.TokenType.NORMAL, False: gguf.TokenType.USER_DEFINED, True: gguf.TokenType.CONTROL}
    writer.add_tokenizer_model("gpt2")
    # llama.cpp's name for the way in which this tokenizer splits text.
    writer.add_tokenizer_pre("smaug-bpe")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds[special.get(token)] for token in tokens])
    rest = gguf.SpecialVocab(folder, load_merges=True, special_token_types=("bos", "eos"))
    rest.add_special_token["bos"] = False
    rest.add_to_gguf(writer, quiet=True)


def write_tensor(writer: Any, name: str, values: Any, head_size: int) -> None:
    if values.ndim == 1:
        writer.add_tensor(name, values.astype(np.float32))
        return
    if name.endswith(("attn_q.weight", "attn_k.weight")):
        # Rotary positions turn row i of a head with row i + half. llama.cpp wants each pair side by side.
        row = np.arange(len(values))
        within = row % head_size
        values = values[row - within + within // 2 + within % 2 * (head_size // 2)]
    writer.add_tensor(name, values.view(np.uint8), raw_dtype=gguf.GGMLQuantizationType.BF16)


if __name__ == "__main__":
    main(*sys.argv[1:])
