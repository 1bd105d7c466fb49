"""A small transformer that predicts the next character. Its activation is a kernel in Mojo."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from progress import run_steps

import fervor as fv
from fervor import nn
from fervor.nn import optim
from fervor.ops import UnaryOperation, call_custom_kernel

HERE = Path(__file__).resolve().parent
BATCH, CONTEXT = 16, 64


class SquaredReLU(UnaryOperation):
    name = "squared_relu"

    def kernel(self, args: list[Any], kwargs: dict[str, Any]) -> list[fv.Tensor]:
        source = HERE / "kernels/activations.mojo"
        return [call_custom_kernel("squared_relu", source, args[0], args[0].type)]

    def _derivative(self, primals: fv.Tensor, output: fv.Tensor) -> fv.Tensor:
        return 2 * fv.relu(primals)


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.norm1, self.attention = (
            nn.RMSNorm(width),
            nn.MultiHeadAttention(width, heads, bias=False),
        )
        self.norm2 = nn.RMSNorm(width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x: fv.Tensor) -> fv.Tensor:
        x = x + self.attention(self.norm1(x), is_causal=True)
        (hidden,) = SquaredReLU()([self.up(self.norm2(x))])
        return fv.add(x, self.down(hidden))


class CharTransformer(nn.Module):
    def __init__(self, characters: int, width: int = 64, heads: int = 4, depth: int = 2) -> None:
        super().__init__()
        self.embedding = nn.Embedding(characters, width)
        self.positions = nn.Parameter(fv.gaussian((CONTEXT, width), std=0.5))
        self.blocks = nn.Sequential(*[Block(width, heads) for _ in range(depth)])
        self.norm, self.head = nn.RMSNorm(width), nn.Linear(width, characters)

    def forward(self, tokens: fv.Tensor) -> fv.Tensor:
        x = self.embedding(tokens) + self.positions
        logits: fv.Tensor = self.head(self.norm(self.blocks(x)))
        return logits


def sample(model: CharTransformer, window: fv.Tensor, count: int) -> list[int]:
    @fv.compile
    @fv.no_grad()
    def advance(window: fv.Tensor) -> fv.Tensor:
        logits = model(window)[-1] / 0.7
        # With Gumbel noise, the largest is a draw from the softmax.
        token = (logits - (-fv.uniform(logits.shape).log()).log()).argmax(keepdims=True)
        return fv.concatenate([window[1:], token])

    return [(window := advance(window)).tolist()[-1] for _ in range(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--text", type=Path, help="a file to learn; by default Fervor's manual")
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", type=Path, default="char_transformer_loss.png")
    parser.add_argument(
        "--checkpoint", type=Path, help="resumed if it exists, and saved at the end"
    )
    options = parser.parse_args()
    files = [options.text] if options.text else sorted((HERE.parent / "docs").glob("*.md"))
    try:
        text = "".join(file.read_text("utf-8") for file in files)
    except (OSError, UnicodeError) as error:
        parser.error(f"cannot read the text: {error}")
    if len(text) <= CONTEXT or options.steps < 1:
        parser.error(f"it needs a text of more than {CONTEXT} characters, and at least one step")
    alphabet, codes = np.unique([*map(ord, text)], return_inverse=True)
    tokens = fv.constant(codes)

    fv.seed(options.seed)
    model = CharTransformer(len(alphabet))
    optimizer = optim.AdamW(model, lr=optim.linear_schedule(0, 3e-3, 20), weight_decay=0.01)
    if options.checkpoint and options.checkpoint.exists():
        nn.load_checkpoint(options.checkpoint, model, optimizer)

    @fv.compile
    def step() -> fv.Tensor:
        starts = fv.randint(len(tokens) - CONTEXT, (BATCH, 1))
        rows = tokens[starts + fv.arange(CONTEXT + 1)]
        loss = nn.functional.cross_entropy_loss(model(rows[:, :-1]), rows[:, 1:])
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return loss

    losses = run_steps(step, options.steps, "char_transformer", options.plot)
    if options.checkpoint:
        nn.save_checkpoint(options.checkpoint, model, optimizer)
    print(f"loss after {optimizer.step_count} steps: {losses[-1]:.3f}")
    print("".join(map(chr, alphabet[sample(model, tokens[:CONTEXT], 300)])))


if __name__ == "__main__":
    main()
