"""The source of classifier.onnx: a network whose batch is declared free, but frozen by a reshape."""

import torch
from torch import nn


class Classifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv2d(3, 16, 3, stride=2)
        self.head = nn.Linear(16, 10)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        x = self.conv(image).relu().mean((2, 3), keepdim=True)
        x = x.reshape(1, 16)
        return self.head(x)


if __name__ == "__main__":
    torch.onnx.export(
        Classifier().eval(),
        (torch.zeros(1, 3, 32, 32),),
        "classifier.onnx",
        input_names=["image"],
        output_names=["scores"],
        dynamic_shapes={"image": {0: "batch"}},
        external_data=False,
    )
