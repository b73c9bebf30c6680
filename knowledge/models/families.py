"""The layers of each family of encoders, as a graph that reads one text.

Its input `words` holds the tokens' rows of the vocabulary's table, which stays outside the graph
so that processes share it and only the rows in use are in memory.
"""

from typing import Any

import numpy as np

from knowledge.models.graph import RUNTIME, Floats, Graph

LONGEST_WINDOW = 1024
"""Tokens, where a model sets no practical limit. Attention takes memory by the square of this."""


class Family:
    table: str
    """The name of the vocabulary's table among the weights."""
    positions: int

    def __init__(self, config: dict[str, Any], weights: dict[str, Floats]) -> None:
        self.config = config
        self.weights = weights
        self.graph = Graph()
        self._words = self.graph.input("words", np.float32, 1, "tokens", config["hidden_size"])

    def encode(self, first_token: bool) -> str:
        """The last layer's result for each token, or for the first alone."""
        raise NotImplementedError

    def _add(self, *terms: str) -> str:
        return self.graph.apply("Add", *terms)

    def _norm(self, x: str, name: str, epsilon: float) -> str:
        return self.graph.apply("LayerNormalization", x, *self._layer(name), epsilon=epsilon)

    def _layer(self, name: str) -> tuple[Floats, Floats | None]:
        return self.weights[f"{name}.weight"], self.weights.get(f"{name}.bias")

    def _attend(self, query: str, key: str, value: str, bias: str | None = None) -> str:
        heads = self.config["num_attention_heads"]
        return self.graph.apply(
            "MultiHeadAttention",
            query,
            key,
            value,
            None,
            None,
            bias,
            num_heads=heads,
            domain=RUNTIME,
        )

    def _activate(self, x: str, name: str) -> str:
        match name:
            case "gelu":
                return self.graph.apply("Gelu", x)
            case "gelu_new" | "gelu_pytorch_tanh":
                return self.graph.apply("Gelu", x, approximate="tanh")
            case "relu":
                return self.graph.apply("Relu", x)
            case "silu":
                return self.graph.apply("QuickGelu", x, alpha=1.0, domain=RUNTIME)
        raise ValueError(f"its activation is {name}, which does not run here")

    def _leading(self, x: str, count: int) -> str:
        return self.graph.apply("Slice", x, np.array([0]), np.array([count]), np.array([1]))

    def _count(self, x: str) -> str:
        """Of its tokens."""
        return self.graph.apply("Shape", x, start=1, end=2)


class Bert(Family):
    """Also RoBERTa and its kin."""

    table = "embeddings.word_embeddings.weight"

    def __init__(self, config: dict[str, Any], weights: dict[str, Floats]) -> None:
        super().__init__(config, weights)
        if (kind := config.get("position_embedding_type", "absolute")) != "absolute":
            raise ValueError(f"its positions are {kind}, which do not run here")
        # RoBERTa counts positions from just after its padding id.
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        self._places = weights["embeddings.position_embeddings.weight"][first:]
        self.positions = len(self._places)

    def encode(self, first_token: bool) -> str:
        graph, config, epsilon = self.graph, self.config, self.config["layer_norm_eps"]
        places = graph.apply("Slice", self._places, np.array([0]), self._count(self._words))
        typed = config["type_vocab_size"] > 1
        types = graph.input("types", np.int64, "tokens") if typed else np.array([0])
        kinds = graph.apply(
            "Gather", self.weights["embeddings.token_type_embeddings.weight"], types
        )
        x = self._add(self._add(self._words, places), kinds)
        x = self._norm(x, "embeddings.LayerNorm", epsilon)
        for number in range(config["num_hidden_layers"]):
            at = f"encoder.layer.{number}"
            asking = self._leading(x, 1) if first_token and self._is_last(number) else x
            mixed = self._attend(
                graph.linear(asking, *self._layer(f"{at}.attention.self.query")),
                graph.linear(x, *self._layer(f"{at}.attention.self.key")),
                graph.linear(x, *self._layer(f"{at}.attention.self.value")),
            )
            mixed = graph.linear(mixed, *self._layer(f"{at}.attention.output.dense"))
            x = self._norm(self._add(asking, mixed), f"{at}.attention.output.LayerNorm", epsilon)
            inner = graph.linear(x, *self._layer(f"{at}.intermediate.dense"))
            inner = self._activate(inner, config["hidden_act"])
            outer = graph.rowwise_linear(inner, *self._layer(f"{at}.output.dense"))
            x = self._norm(self._add(x, outer), f"{at}.output.LayerNorm", epsilon)
        return x

    def pooled(self) -> str:
        """What a cross-encoder's last layer reads."""
        name = "classifier.dense" if "classifier.dense.bias" in self.weights else "pooler.dense"
        dense = self.graph.rowwise_linear(self.encode(first_token=True), *self._layer(name))
        return self.graph.apply("Tanh", dense)

    def _is_last(self, layer: int) -> bool:
        return bool(layer == self.config["num_hidden_layers"] - 1)


class ModernBert(Family):
    table = "embeddings.tok_embeddings.weight"

    def __init__(self, config: dict[str, Any], weights: dict[str, Floats]) -> None:
        super().__init__(config, weights)
        self.positions = min(config["max_position_embeddings"], LONGEST_WINDOW)
        self._reach = config["local_attention"] // 2
        places = np.arange(self.positions)
        near = np.abs(places[:, None] - places) <= self._reach
        self._band = self.graph.apply(
            "Identity", np.where(near, 0, -1e9).astype(np.float32)[None, None]
        )

    def encode(self, first_token: bool) -> str:
        graph, config, epsilon = self.graph, self.config, self.config["norm_eps"]
        x = self._norm(self._words, "embeddings.norm", epsilon)
        for number, needed in enumerate(self._needed(first_token)):
            at, local = f"layers.{number}", self._is_local(number)
            normed = self._norm(x, f"{at}.attn_norm", epsilon) if number else x
            query, key, value = self._parts(normed, f"{at}.attn.Wqkv", 3)
            if needed < self.positions:
                x, query = self._leading(x, needed), self._leading(query, needed)
            query, key = self._rotate(query, local), self._rotate(key, local)
            mixed = self._attend(query, key, value, self._nearby(query, key) if local else None)
            x = self._add(x, graph.linear(mixed, *self._layer(f"{at}.attn.Wo")))
            inner, gate = self._parts(self._norm(x, f"{at}.mlp_norm", epsilon), f"{at}.mlp.Wi", 2)
            inner = graph.apply("Mul", self._activate(inner, config["hidden_activation"]), gate)
            x = self._add(x, graph.rowwise_linear(inner, *self._layer(f"{at}.mlp.Wo")))
        return self._norm(x, "final_norm", epsilon)

    def _needed(self, first_token: bool) -> list[int]:
        """For each layer, the leading tokens whose results count. A local layer sees few."""
        needed = [1 if first_token else self.positions]
        for number in range(self.config["num_hidden_layers"] - 1, 0, -1):
            needed.append(needed[-1] + (self._reach if self._is_local(number) else self.positions))
        return needed[::-1]

    def _is_local(self, layer: int) -> bool:
        if kinds := self.config.get("layer_types"):
            return bool(kinds[layer] == "sliding_attention")
        return bool(layer % self.config["global_attn_every_n_layers"])

    def _parts(self, x: str, name: str, count: int) -> list[str]:
        """Splitting the weights once is cheaper than splitting each result."""
        weight, bias = self._layer(name)
        biases = [None] * count if bias is None else np.split(bias, count)
        pairs = zip(np.split(weight, count), biases, strict=True)
        return [self.graph.linear(x, *pair) for pair in pairs]

    def _rotate(self, x: str, local: bool) -> str:
        config, heads = self.config, self.config["num_attention_heads"]
        if bases := config.get("rope_parameters"):  # as Transformers 5 writes them
            base = bases["sliding_attention" if local else "full_attention"]["rope_theta"]
        else:
            base = (local and config["local_rope_theta"]) or config["global_rope_theta"]
        pairs = config["hidden_size"] // heads // 2
        angles = np.outer(np.arange(self.positions), base ** (-np.arange(pairs) / pairs))
        turns = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        start = np.array([0])
        return self.graph.apply(
            "RotaryEmbedding", x, start, *turns, num_heads=heads, domain=RUNTIME
        )

    def _nearby(self, query: str, key: str) -> str:
        """The bias that keeps a local layer's attention to the tokens on either side."""
        ends = self.graph.apply("Concat", self._count(query), self._count(key), axis=0)
        return self.graph.apply("Slice", self._band, np.array([0, 0]), ends, np.array([2, 3]))


FAMILIES: dict[str, type[Family]] = {
    **dict.fromkeys(("bert", "roberta", "xlm-roberta", "camembert"), Bert),
    "modernbert": ModernBert,
}
