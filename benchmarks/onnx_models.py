"""The ONNX files of the benchmark. The peers' interpreter runs this, to fill a folder."""

import importlib
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper


class ResNet:
    """As PyTorch exports it, with batch norm folded, but with random weights."""

    def __init__(self, depth: int) -> None:
        self.growth, self.blocks = {18: (1, (2, 2, 2, 2)), 50: (4, (3, 4, 6, 3))}[depth]
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []
        self.random = np.random.default_rng(0)

    def node(self, op: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [name], **attributes))
        return name

    def weight(self, *shape: int) -> str:
        values = self.random.standard_normal(shape) * np.prod(shape[1:] or shape) ** -0.5
        name = f"weight{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(values.astype(np.float32), name))
        return name

    def conv(self, x: str, channels: int, features: int, size: int, stride: int = 1) -> str:
        weights = self.weight(features, channels, size, size), self.weight(features)
        return self.node("Conv", x, *weights, strides=[stride] * 2, pads=[size // 2] * 4)

    def block(self, x: str, channels: int, width: int, stride: int) -> str:
        features = self.growth * width
        if self.growth == 1:
            y = self.node("Relu", self.conv(x, channels, width, 3, stride))
            y = self.conv(y, width, features, 3)
        else:
            y = self.node("Relu", self.conv(x, channels, width, 1))
            y = self.node("Relu", self.conv(y, width, width, 3, stride))
            y = self.conv(y, width, features, 1)
        skip = x if channels == features else self.conv(x, channels, features, 1, stride)
        return self.node("Relu", self.node("Add", y, skip))

    def model(self) -> onnx.ModelProto:
        x, channels = self.node("Relu", self.conv("image", 3, 64, 7, 2)), 64
        x = self.node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for level, blocks in enumerate(self.blocks):
            for number in range(blocks):
                x = self.block(x, channels, 64 << level, 2 if level and not number else 1)
                channels = 64 * self.growth << level
        x = self.node("Flatten", self.node("GlobalAveragePool", x))
        x = self.node("Gemm", x, self.weight(1000, channels), self.weight(1000), transB=1)
        image = helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, ["n", 3, 224, 224])
        scores = helper.make_tensor_value_info(x, onnx.TensorProto.FLOAT, ["n", 1000])
        graph = helper.make_graph(self.nodes, "resnet", [image], [scores], self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for depth in (18, 50):
        if not (file := folder / f"ResNet-{depth}.onnx").exists():
            onnx.save(ResNet(depth).model(), file)
    if not (folder / "MiniLM.onnx").exists():
        hub = importlib.import_module("huggingface_hub")
        fetched = hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
        shutil.copy(fetched, folder / "MiniLM.onnx")


if __name__ == "__main__":
    main()
