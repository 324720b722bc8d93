"""DINOv2-small on one thread of onnxruntime. Its makers publish no ONNX file, so the graph is built from the weights.

With `torch` and `transformers` installed, this compares it with theirs: python -m benchmarks.trials.dinov2 PICTURE
"""

import sys
from functools import cache

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from PIL import Image
from safetensors.numpy import load_file

MODEL = "facebook/dinov2-small"
LAYERS, HEADS, WIDTH, PATCH, TRAINED_GRID = 12, 6, 384, 14, 37
ROWS, COLUMNS = 12, 16  # patches
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def tokens_of(picture: Image.Image) -> np.ndarray:
    """Returns the vector of the whole picture, and then those of its patches, row by row."""
    return session().run(None, {"pixels": _pixels(picture)})[0]


def _pixels(picture: Image.Image) -> np.ndarray:
    """The picture is not cropped as the model's own processor would, since the object is often near an edge."""
    resized = np.asarray(picture.convert("RGB").resize((COLUMNS * PATCH, ROWS * PATCH), Image.Resampling.BICUBIC))
    return ((resized / 255 - MEAN) / DEVIATION).astype(np.float32).transpose(2, 0, 1)[None]


@cache
def session() -> onnxruntime.InferenceSession:
    weights, nodes, constants = load_file(hf_hub_download(MODEL, "model.safetensors")), [], []

    def named(value: object) -> str:
        if isinstance(value, str):
            return value
        constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(constants)}"))
        return constants[-1].name

    def node(kind: str, *inputs: object, **attributes: object) -> str:
        nodes.append(helper.make_node(kind, list(map(named, inputs)), [f"node{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def linear(x: str, name: str) -> str:
        return node("Add", node("MatMul", x, weights[f"{name}.weight"].T), weights[f"{name}.bias"])

    def norm(x: str, name: str) -> str:
        return node("LayerNormalization", x, weights[f"{name}.weight"], weights[f"{name}.bias"], epsilon=1e-6)

    def attention(x: str, name: str) -> str:
        query, key, value = (
            node("Transpose", node("Reshape", linear(x, f"{name}.attention.{part}"), [0, HEADS, -1]), perm=order)
            for part, order in [("query", [1, 0, 2]), ("key", [1, 2, 0]), ("value", [1, 0, 2])]
        )
        shares = node("Softmax", node("Div", node("MatMul", query, key), np.float32(np.sqrt(WIDTH / HEADS))))
        joined = node("Reshape", node("Transpose", node("MatMul", shares, value), perm=[1, 0, 2]), [-1, WIDTH])
        return linear(joined, f"{name}.output.dense")

    places, projection = weights["embeddings.position_embeddings"][0], "embeddings.patch_embeddings.projection"
    grid = places[1:].T.reshape(1, WIDTH, TRAINED_GRID, TRAINED_GRID)
    x = node("Conv", "pixels", weights[f"{projection}.weight"], weights[f"{projection}.bias"], strides=[PATCH, PATCH])
    x = node("Add", x, node("Resize", grid, "", "", [1, WIDTH, ROWS, COLUMNS], mode="cubic"))
    x = node("Transpose", node("Reshape", x, [WIDTH, -1]))
    x = node("Concat", weights["embeddings.cls_token"][0] + places[0], x, axis=0)
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        change = attention(norm(x, f"{layer}.norm1"), f"{layer}.attention")
        x = node("Add", x, node("Mul", change, weights[f"{layer}.layer_scale1.lambda1"]))
        change = linear(node("Gelu", linear(norm(x, f"{layer}.norm2"), f"{layer}.mlp.fc1")), f"{layer}.mlp.fc2")
        x = node("Add", x, node("Mul", change, weights[f"{layer}.layer_scale2.lambda1"]))
    pixels = helper.make_tensor_value_info("pixels", TensorProto.FLOAT, [1, 3, ROWS * PATCH, COLUMNS * PATCH])
    tokens = helper.make_tensor_value_info(norm(x, "layernorm"), TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "dinov2", [pixels], [tokens], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


if __name__ == "__main__":
    import torch
    from transformers import Dinov2Model

    given = Image.open(sys.argv[1])
    theirs = Dinov2Model.from_pretrained(MODEL)(torch.tensor(_pixels(given))).last_hidden_state[0].detach().numpy()
    print(f"Values of up to {np.abs(theirs).max():.1f} differ by at most {np.abs(tokens_of(given) - theirs).max():.1g}")
