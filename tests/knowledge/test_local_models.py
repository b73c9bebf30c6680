"""Tiny random models, checked against BERT and ModernBERT written out in numpy."""

import json
import os
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from huggingface_hub import hf_hub_download
from safetensors.numpy import save_file

from config.errors import SetupError
from config.retrieval import LOCAL_EMBEDDER, LOCAL_RERANKER
from knowledge.models import encoder
from knowledge.models.conversion import convert
from knowledge.models.tokenizing import SENTENCEPIECE_FILE, open_tokenizer
from knowledge.opening import open_knowledge
from tests.knowledge.company import Company

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "query", "passage", ":", "red", "green", "blue"]
WIDTH, WINDOW = 32, 16
LAYER = "encoder.layer.0"


def write_model(folder, family="bert", first_token=False, head=False):
    random = np.random.default_rng(1)
    rows = {"word": len(WORDS), "position": WINDOW + (family != "bert"), "token_type": 2}
    weights = {
        f"embeddings.{k}_embeddings.weight": random.normal(size=(n, WIDTH)) for k, n in rows.items()
    }
    linears = [f"{LAYER}.attention.self.{part}" for part in ("query", "key", "value")]
    linears += [f"{LAYER}.{part}.dense" for part in ("attention.output", "intermediate", "output")]
    for name in [*linears, "pooler.dense", *["classifier"] * head]:
        outputs = 1 if name == "classifier" else WIDTH
        weights[f"{name}.weight"] = random.normal(0, 0.2, (outputs, WIDTH))
        weights[f"{name}.bias"] = random.normal(0, 0.2, outputs)
    for name in ("embeddings", f"{LAYER}.attention.output", f"{LAYER}.output"):
        weights[f"{name}.LayerNorm.weight"] = random.normal(1, 0.2, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = random.normal(0, 0.2, WIDTH)
    config = {
        "model_type": family,
        "hidden_size": WIDTH,
        "hidden_act": "relu",
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "max_position_embeddings": rows["position"],
        "type_vocab_size": 2,
        "pad_token_id": 0,
        "layer_norm_eps": 1e-12,
    }
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    pooling = {"pooling_mode_cls_token": first_token}
    files = {"config.json": config, "tokenizer.json": tokenizer, "1_Pooling/config.json": pooling}
    Company(folder).write({name: json.dumps(content) for name, content in files.items()})
    save_file({k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors")
    return weights


def linear(weights, name, x):
    return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]


def reference(weights, tokens, types=0, first_position=0):
    def norm(name, x):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    ids = [WORDS.index(token) for token in tokens.split()]
    rows = {"word": ids, "position": np.arange(len(ids)) + first_position, "token_type": types}
    x = norm(
        "embeddings", sum(weights[f"embeddings.{k}_embeddings.weight"][r] for k, r in rows.items())
    )
    q, k, v = (linear(weights, f"{LAYER}.attention.self.{p}", x) for p in ("query", "key", "value"))
    attention = np.exp(q @ k.T / WIDTH**0.5)
    mixed = attention / attention.sum(1, keepdims=True) @ v
    x = norm(
        f"{LAYER}.attention.output", x + linear(weights, f"{LAYER}.attention.output.dense", mixed)
    )
    inner = np.maximum(linear(weights, f"{LAYER}.intermediate.dense", x), 0)
    return norm(f"{LAYER}.output", x + linear(weights, f"{LAYER}.output.dense", inner))


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize(("family", "first_token"), [("bert", False), ("xlm-roberta", True)])
def test_embeddings_match_the_reference(tmp_path, family, first_token):
    weights = write_model(tmp_path / "source", family, first_token)
    convert(tmp_path / "source", tmp_path, "tiny")
    tokens = reference(weights, "[CLS] red blue [SEP]", first_position=int(family != "bert"))
    [vector] = encoder.embed(tmp_path, ["red blue"], "")
    assert cosine(vector, tokens[0] if first_token else tokens.mean(0)) > 0.999


def write_modernbert(folder, first_token):
    """Returns the last layer's result for some tokens, as ModernBERT's authors define it."""
    write_model(folder, first_token=first_token)
    random, heads = np.random.default_rng(2), 2
    weights = {"embeddings.tok_embeddings.weight": random.normal(size=(len(WORDS), WIDTH))}
    norms = ["embeddings.norm", "final_norm", "layers.1.attn_norm"]
    for at in ("layers.0", "layers.1"):
        norms.append(f"{at}.mlp_norm")
        for name, times in {"attn.Wqkv": 3, "attn.Wo": 1, "mlp.Wi": 2, "mlp.Wo": 1}.items():
            weights[f"{at}.{name}.weight"] = random.normal(0, 0.2, (times * WIDTH, WIDTH))
    weights |= {f"{name}.weight": random.normal(1, 0.2, WIDTH) for name in norms}
    config = {
        "model_type": "modernbert",
        "hidden_size": WIDTH,
        "hidden_activation": "silu",
        "num_hidden_layers": 2,
        "num_attention_heads": heads,
        "max_position_embeddings": WINDOW,
        "norm_eps": 1e-5,
        "global_attn_every_n_layers": 2,
        "local_attention": 4,
        "global_rope_theta": 1000,
        "local_rope_theta": 3,
    }
    (folder / "config.json").write_text(json.dumps(config))
    save_file({k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors")

    def norm(name, x):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.weight"]

    def rotated(x, base):
        half = x.shape[-1] // 2
        turns = np.exp(1j * np.outer(np.arange(x.shape[1]), base ** -(np.arange(half) / half)))
        turned = (x[..., :half] + 1j * x[..., half:]) * turns
        return np.concatenate([turned.real, turned.imag], -1)

    def read(tokens):
        ids = [WORDS.index(token) for token in tokens.split()]
        x = norm("embeddings.norm", weights["embeddings.tok_embeddings.weight"][ids])
        apart = abs(np.arange(len(ids))[:, None] - np.arange(len(ids)))
        for at, base, reach in (("layers.0", 1000, WINDOW), ("layers.1", 3, 2)):
            normed = x if at == "layers.0" else norm(f"{at}.attn_norm", x)
            parts = (normed @ weights[f"{at}.attn.Wqkv.weight"].T).reshape(len(ids), 3, heads, -1)
            q, k, v = parts.transpose(1, 2, 0, 3)
            attention = np.exp(rotated(q, base) @ rotated(k, base).mT / q.shape[-1] ** 0.5)
            attention *= apart <= reach
            mixed = (attention / attention.sum(-1, keepdims=True) @ v).transpose(1, 0, 2)
            x = x + mixed.reshape(x.shape) @ weights[f"{at}.attn.Wo.weight"].T
            both = norm(f"{at}.mlp_norm", x) @ weights[f"{at}.mlp.Wi.weight"].T
            inner, gate = np.split(both, 2, 1)
            x = x + (inner / (1 + np.exp(-inner)) * gate) @ weights[f"{at}.mlp.Wo.weight"].T
        return norm("final_norm", x)

    return read


@pytest.mark.parametrize("first_token", [False, True])
def test_modernbert_matches_the_reference(tmp_path, first_token):
    read = write_modernbert(tmp_path / "source", first_token)
    convert(tmp_path / "source", tmp_path, "tiny")
    text = "red blue green query passage : green red"
    tokens = read(f"[CLS] {text} [SEP]")
    [vector] = encoder.embed(tmp_path, [text], "")
    assert cosine(vector, tokens[0] if first_token else tokens.mean(0)) > 0.999


def test_the_runtime_is_told_to_report_nothing():
    environment = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"}
    check = "import knowledge, os, sys; sys.exit(os.environ['ORT_DISABLE_TELEMETRY'] != '1')"
    subprocess.run([sys.executable, "-c", check], env=environment, check=True)


def test_reranker_scores_match_the_reference(tmp_path):
    weights = write_model(tmp_path / "source", head=True)
    convert(tmp_path / "source", tmp_path, "tiny")
    tokens = reference(weights, "[CLS] red [SEP] blue green [SEP]", types=[0, 0, 0, 1, 1, 1])
    expected = linear(weights, "classifier", np.tanh(linear(weights, "pooler.dense", tokens[0])))
    assert encoder.score(tmp_path, "red", ["blue green"]) == pytest.approx(expected, abs=0.05)


def test_text_beyond_the_window_still_counts(tmp_path):
    write_model(tmp_path / "source")
    convert(tmp_path / "source", tmp_path, "tiny")
    green, blue = encoder.embed(
        tmp_path, ["red " * 40 + f"{end} " * 20 for end in ("green", "blue")], ""
    )
    assert cosine(green, blue) < 0.99


async def test_a_folder_is_a_model_and_e5_gets_its_prefix(company, tmp_path):
    weights = write_model(company.root / "tiny-e5-base")
    company.write({".env": f"XDG_CACHE_HOME={tmp_path}"})
    async with open_knowledge(company.workspace(embeddings="tiny-e5-base")) as knowledge:
        [vector] = await knowledge.embed(["red"])
    assert cosine(np.array(vector), reference(weights, "[CLS] query : red [SEP]").mean(0)) > 0.999


async def test_a_mirror_is_asked_and_its_failure_explained(company, tmp_path, monkeypatch):
    asked = []

    async def refuse(request):
        asked.append(request.path)
        raise web.HTTPNotFound

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", refuse)
    async with TestServer(app) as mirror:
        monkeypatch.setenv("HF_ENDPOINT", str(mirror.make_url("")))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        async with open_knowledge(company.workspace(embeddings="acme/none")) as knowledge:
            with pytest.raises(
                SetupError, match=r"retrieval\.embeddings: acme/none .* HF_ENDPOINT"
            ):
                await knowledge.reindex()
    assert any("acme/none" in path for path in asked)


async def test_a_model_of_the_wrong_kind_is_refused(company):
    async with open_knowledge(company.workspace(reranker=LOCAL_EMBEDDER)) as knowledge:
        with pytest.raises(SetupError, match="is not a cross-encoder"):
            await knowledge.reindex()


def test_models_with_one_vocabulary_share_a_tokenizer(tmp_path):
    for name in ("embedder", "reranker"):
        write_model(tmp_path / name, head=name == "reranker")
        convert(tmp_path / name, tmp_path / name, name)
    first, second = (encoder.tokenizer_of(tmp_path / name) for name in ("embedder", "reranker"))
    assert first is second


def test_a_worker_embeds_without_the_tokenizer(tmp_path, monkeypatch):
    write_model(tmp_path)
    convert(tmp_path, tmp_path, "embedder")
    texts = ["red blue", "green"]
    expected, windows = encoder.embed(tmp_path, texts, ""), encoder.windows_of(tmp_path, texts, "")
    monkeypatch.setattr(encoder, "_loaded", {})
    (tmp_path / "tokenizer.json").unlink()
    assert (encoder.vectors_of(tmp_path, windows) == expected).all()


def test_the_lighter_tokenizer_gives_the_tokens_of_the_models_own(tmp_path):
    for name, file in {"own": "tokenizer.json", "lighter": SENTENCEPIECE_FILE}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / file).symlink_to(hf_hub_download(LOCAL_RERANKER, file))
    own, lighter = (open_tokenizer(tmp_path / name) for name in ("own", "lighter"))
    texts = [
        "Is the XR-200 €1,299.50?",
        "年假有几天？ＡＢＣ 𠀀𓀀",
        "<b>a</b>",
        "a long one " * 9 + ".",
    ]
    for longest, first, second in product((None, 20), texts, [None, *texts]):
        read = [first, second] if second else [first]
        assert lighter.framed(*read, longest=longest) == own.framed(*read, longest=longest)
