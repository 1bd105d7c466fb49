"""A multi-layer perceptron that reads handwritten digits."""

from digits import train

from fervor import nn


def mlp(dropout: float = 0.1) -> nn.Module:
    return nn.Sequential(
        nn.Flatten(),
        nn.Linear(64, 128),
        nn.ReLU(),
        nn.Dropout(dropout),
        nn.Linear(128, 128),
        nn.ReLU(),
        nn.Linear(128, 10),
    )


if __name__ == "__main__":
    train(mlp, "digits_mlp")
