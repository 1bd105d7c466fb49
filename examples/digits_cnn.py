"""A convolutional network that reads handwritten digits."""

from digits import train

import fervor as fv
from fervor import nn


class CNN(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(1, 16, 3, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(16)
        self.conv2 = nn.Conv2d(16, 32, 3, padding=1)
        self.head = nn.Sequential(nn.MaxPool2d(2), nn.Flatten(), nn.Linear(4 * 4 * 32, 10))

    def forward(self, images: fv.Tensor) -> fv.Tensor:
        x = fv.relu(self.norm(self.conv1(images)))
        logits: fv.Tensor = self.head(fv.relu(self.conv2(x)))
        return logits


if __name__ == "__main__":
    train(CNN, "digits_cnn")
