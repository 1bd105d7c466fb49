"""The networks for the peers. Weights have the names that they have in Fervor's modules."""

from types import SimpleNamespace
from typing import Any

from training_workloads import CHARACTERS


class Network:
    """Without `params` it notes the shape of each weight, so one run lists them all."""

    def __init__(self, library: SimpleNamespace, params: dict[str, Any], stats: Any) -> None:
        self.library, self.params, self.stats = library, params, stats
        self.shapes: dict[str, tuple[int, ...]] = {}

    def get(self, name: str, *shape: int) -> Any:
        self.shapes[name] = shape
        return self.params[name] if self.params else self.library.zeros(shape)

    def linear(self, name: str, x: Any, width: int, bias: bool = True) -> Any:
        weight = self.get(f"{name}.weight", x.shape[-1], width)
        return (
            self.library.affine(x, weight, self.get(f"{name}.bias", width)) if bias else x @ weight
        )

    def rms_norm(self, name: str, x: Any) -> Any:
        return self.library.rms_norm(x, self.get(f"{name}.weight", x.shape[-1]))

    def scale_and_bias(self, name: str, x: Any) -> tuple[Any, Any]:
        return self.get(f"{name}.weight", x.shape[-1]), self.get(f"{name}.bias", x.shape[-1])

    def layer_norm(self, name: str, x: Any) -> Any:
        return self.library.layer_norm(x, *self.scale_and_bias(name, x))

    def conv(self, name: str, x: Any, width: int) -> Any:
        return self.library.conv(x, self.get(f"{name}.weight", 3, 3, x.shape[-1], width))

    def attention(self, name: str, x: Any, heads: int, is_causal: bool, bias: bool) -> Any:
        width = x.shape[-1]
        q, k, v = (
            self.linear(f"{name}.{each}_proj", x, width, bias).reshape(*x.shape[:2], heads, -1)
            for each in "qkv"
        )
        mixed = self.library.attention(q, k, v, is_causal=is_causal)
        return self.linear(f"{name}.out_proj", mixed.reshape(x.shape), width, bias)

    def mlp(self, x: Any, widths: tuple[int, ...], names: tuple[int, ...] = (0, 2, 4)) -> Any:
        for name, width in zip(names, widths[1:], strict=True):
            x = self.linear(str(name), x if name == names[0] else self.library.relu(x), width)
        return x

    def digits_mlp(self, x: Any, _: object) -> Any:
        return self.mlp(x.reshape(-1, 64), (64, 128, 128, 10), (1, 4, 6))

    def digits_cnn(self, x: Any, _: object) -> Any:
        library, x = self.library, self.conv("conv1", x, 16)
        x, self.stats = library.batch_norm(x, *self.scale_and_bias("norm", x), self.stats)
        x = library.relu(self.conv("conv2", library.relu(x), 32) + self.get("conv2.bias", 32))
        return self.linear("head.2", library.max_pool(x).reshape(len(x), -1), 10)

    def char_transformer(self, tokens: Any, _: object) -> Any:
        x = self.get("embedding.weight", CHARACTERS, 64)[tokens] + self.get("positions", 64, 64)
        for name in ("blocks.0", "blocks.1"):
            normed = self.rms_norm(f"{name}.norm1", x)
            x = x + self.attention(f"{name}.attention", normed, 4, is_causal=True, bias=False)
            hidden = self.linear(f"{name}.up", self.rms_norm(f"{name}.norm2", x), 256)
            x = x + self.linear(f"{name}.down", self.library.relu(hidden) ** 2, 64)
        return self.linear("head", self.rms_norm("norm", x), CHARACTERS)

    def block(self, x: Any, sizes: tuple[int, ...]) -> Any:
        normed, width = self.layer_norm("norm1", x), x.shape[-1]
        x = x + self.attention("self_attn", normed, sizes[0], is_causal=False, bias=True)
        hidden = self.linear("linear1", self.layer_norm("norm2", x), 4 * width)
        return x + self.linear("linear2", self.library.gelu(hidden), width)
