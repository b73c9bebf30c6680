"""Writes an ONNX graph, one operation at a time, with its weights in int8."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Floats = NDArray[np.float32]
Value = str | NDArray[Any] | None
"""The name of an input or of an operation's result, a constant, or an input left out."""

RUNTIME = "com.microsoft"
"""The domain of ONNX Runtime's own fused operations."""


def quantized(numbers: Floats) -> tuple[NDArray[np.int8], Floats]:
    """The numbers as bytes, and the scale of each row."""
    scales = np.maximum(np.abs(numbers).max(axis=-1), 1e-12) / 127
    return np.round(numbers / scales[..., None]).astype(np.int8), scales


class Graph:
    def __init__(self) -> None:
        self._inputs: list[onnx.ValueInfoProto] = []
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def input(self, name: str, kind: type[np.generic], *shape: int | str) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._inputs.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def apply(self, operation: str, *inputs: Value, **attributes: Any) -> str:
        result = f"{operation}{len(self._nodes)}"
        names = list(map(self._name, inputs))
        while not names[-1]:  # ONNX Runtime can crash on a last input that is named as absent.
            names.pop()
        self._nodes.append(helper.make_node(operation, names, [result], **attributes))
        return result

    def linear(self, x: str, weight: Floats, bias: Floats | None = None) -> str:
        """The fastest kind, with one scale for all of `x`."""
        numbers, scales = quantized(weight)
        return self.apply("DynamicQuantizeMatMul", x, numbers.T, scales, None, bias, domain=RUNTIME)

    def rowwise_linear(self, x: str, weight: Floats, bias: Floats | None = None) -> str:
        """Where a few tokens have huge numbers, beside which the others' would round to 0."""
        largest = self.apply("ReduceMax", self.apply("Abs", x), np.array([-1]))
        scales = self.apply("Add", largest, np.array(1e-12, np.float32))
        product = self.apply("Mul", self.linear(self.apply("Div", x, scales), weight), scales)
        return product if bias is None else self.apply("Add", product, bias)

    def save(self, output: str, file: Path) -> None:
        result = helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "encoder", self._inputs, [result], self._constants)
        operations = [helper.make_opsetid("", 21), helper.make_opsetid(RUNTIME, 1)]
        onnx.save(helper.make_model(graph, opset_imports=operations, ir_version=10), file)

    def _name(self, value: Value) -> str:
        if value is None or isinstance(value, str):
            return value or ""
        self._constants.append(numpy_helper.from_array(value, f"constant{len(self._constants)}"))
        return self._constants[-1].name
