"""Writes the adapter's file, with the places of its matrices in the hub's int8 graph."""

from hashlib import sha256
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download

GRAPH = ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
GRAPH_COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"


def write_adapter(numbers: dict[str, np.ndarray], path: Path) -> None:
    """With the places known, the product needs no library to take the graph apart."""
    data = Path(hf_hub_download(*GRAPH, revision=GRAPH_COMMIT)).read_bytes()
    graph = onnx.load_from_string(data).graph
    tensors = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    places = {}
    for node in graph.node:
        if node.op_type == "MatMulInteger" and node.input[1] in tensors:
            layer = node.name.strip("/").removesuffix("/MatMul_quant").replace("/", ".")
            matrix = node.input[1].removesuffix("_quantized")
            assert not tensors[f"{matrix}_zero_point"].any()
            parts = (tensors[f"{matrix}_quantized"], tensors[f"{matrix}_scale"])
            places[layer] = [data.index(part.tobytes()) for part in parts]
    assert {f"{layer}.up" for layer in places} == {name for name in numbers if name.endswith(".up")}
    digest = sha256(data).hexdigest()
    np.savez(path, graph=digest, layers=list(places), places=list(places.values()), **numbers)
