"""Turns an encoder's safetensors into an int8 ONNX model, without PyTorch."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from knowledge.models.families import FAMILIES, Bert
from knowledge.models.graph import Floats, quantized
from knowledge.models.tokenizing import SENTENCEPIECE_FILE, XLMR_SPECIALS

Weights = dict[str, Floats]


def convert(source: Path, target: Path, name: str) -> None:
    """Write the model, its tokenizer and `card.json`. Raises ValueError for other families."""
    config = _json(source / "config.json")
    if (family := config.get("model_type")) not in FAMILIES:
        raise ValueError(f"its type is {family}, and only {', '.join(FAMILIES)} models run here")
    weights = _weights(source / "model.safetensors")
    model, head = FAMILIES[family](config, weights), _head(weights)
    window = _json(source / "sentence_bert_config.json").get("max_seq_length", model.positions)
    pooling = _json(source / "1_Pooling" / "config.json")
    first_token = pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
    if head is None:
        output = model.encode(first_token)
    elif isinstance(model, Bert):
        output = model.pooled()
    else:
        raise ValueError(f"a {family} model runs here only for embeddings")
    model.graph.save(output, target / "model.onnx")
    words, scales = quantized(weights[model.table])
    np.save(target / "words.npy", words)
    np.save(target / "scales.npy", scales)
    tokenizer = _json(source / "tokenizer.json")
    lighter = _is_xlmrs(tokenizer) and (source / SENTENCEPIECE_FILE).exists()
    kept = SENTENCEPIECE_FILE if lighter else "tokenizer.json"
    (target / kept).write_bytes((source / kept).read_bytes())

    card = {
        "vocabulary": _vocabulary(tokenizer),
        "window": min(window, model.positions),
        "dimensions": config["hidden_size"],
        "first_token": first_token,
        "typed_tokens": config.get("type_vocab_size", 1) > 1,
        "prefixes": _prefixes(source, name),
        "head": head,
    }
    with (source / "model.safetensors").open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(json.dumps(card).encode())
    (target / "card.json").write_text(json.dumps({**card, "identity": digest.hexdigest()}))


def _is_xlmrs(tokenizer: dict[str, Any]) -> bool:
    """Other models have a SentencePiece file of that name too, but number its pieces otherwise."""
    pieces = tokenizer["model"]["vocab"]
    return isinstance(pieces, list) and [piece for piece, _ in pieces[:4]] == XLMR_SPECIALS


def _vocabulary(tokenizer: dict[str, Any]) -> str:
    """The same for models that can share one tokenizer.

    Copies of one SentencePiece model differ only in how they treat runs of white space, and the
    encoder collapses those itself.
    """
    pieces = tokenizer["model"]["vocab"]
    deciding = [pieces, tokenizer["post_processor"]] if isinstance(pieces, list) else tokenizer
    return hashlib.sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()


def _json(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes()) if file.exists() else {}


def _weights(file: Path) -> Weights:
    """Numpy knows bfloat16 because onnx has been imported."""
    return {
        key.removeprefix("bert.").removeprefix("roberta.").removeprefix("model."): tensor.astype(
            np.float32, copy=False
        )
        for key, tensor in load_file(file).items()
    }


def _head(weights: Weights) -> list[float] | None:
    """A reranker's last layer: its weights, then its bias."""
    for name in ("classifier.out_proj", "classifier"):
        if len(weights.get(f"{name}.bias", ())) == 1:
            return [*weights[f"{name}.weight"][0].tolist(), *weights[f"{name}.bias"].tolist()]
    return None


def _prefixes(source: Path, name: str) -> tuple[str, str]:
    """What the model expects before a question and before a passage."""
    prompts = _json(source / "config_sentence_transformers.json").get("prompts", {})
    if prompts.get("query"):
        return prompts["query"], prompts.get("passage") or prompts.get("document", "")
    words = Path(name).name.lower().replace("_", "-").split("-")
    if "e5" in words:
        return "query: ", "passage: "
    if "bge" in words and "zh" in words:
        return "为这个句子生成表示以用于检索相关文章：", ""
    if "bge" in words and "en" in words:
        return "Represent this sentence for searching relevant passages: ", ""
    return "", ""
