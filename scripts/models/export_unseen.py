"""Exports the models that are set aside from tuning, with seeded random weights.

Usage: export_unseen.py FOLDER NAME...   writes FOLDER/NAME.onnx for each name in MODELS.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import onnx
import timm
import torch
import transformers
from convert import to_four_bits
from export import BERT_INPUTS, EXPORTERS, main
from quantize import to_dynamic_int8, to_static_int8
from torch import Tensor, nn
from torchvision import models, ops  # type: ignore[import-untyped]

VOCABULARY = 2000


class UNet(nn.Module):
    """One level, around the deeper ones."""

    def __init__(self, inputs: int, width: int, levels: int) -> None:
        super().__init__()
        self.before = self.convolutions(inputs, width)
        self.deeper = None
        if levels > 1:
            self.deeper = nn.Sequential(
                nn.MaxPool2d(2),
                UNet(width, 2 * width, levels - 1),
                nn.ConvTranspose2d(2 * width, width, 2, stride=2),
            )
            self.after = self.convolutions(2 * width, width)

    @staticmethod
    def convolutions(inputs: int, width: int) -> nn.Module:
        first, second = (nn.Conv2d(depth, width, 3, padding=1) for depth in (inputs, width))
        return nn.Sequential(first, nn.ReLU(), second, nn.ReLU())

    def forward(self, image: Tensor) -> Tensor:
        features: Tensor = self.before(image)
        if self.deeper is not None:
            features = self.after(torch.cat([features, self.deeper(features)], dim=1))
        return features


class Denoiser(nn.Module):
    """One frame of a streaming model: a gain for each frequency, and the next state."""

    def __init__(self, bins: int, width: int) -> None:
        super().__init__()
        self.encode = nn.Sequential(nn.Linear(bins, width), nn.ReLU())
        self.recur = nn.GRU(width, width, num_layers=2)
        self.decode = nn.Sequential(nn.Linear(width, bins), nn.Sigmoid())

    def forward(self, spectrum: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        features, state = self.recur(self.encode(spectrum), state)
        return self.decode(features), state


class TextEncoder(nn.Module):
    """Takes BERT's inputs. Its vocabulary is small, since that costs only bytes."""

    def __init__(self, config: transformers.PreTrainedConfig) -> None:
        super().__init__()
        config.vocab_size = VOCABULARY
        self.model = transformers.AutoModel.from_config(config)

    def forward(self, ids: Tensor, mask: Tensor, types: Tensor) -> Tensor:
        output = self.model(input_ids=(ids + types) % VOCABULARY, attention_mask=mask)
        states: Tensor = output.last_hidden_state
        return states


def randomise(model: nn.Module) -> nn.Module:
    """With some models' own initial weights, the signal fades to denormals on the way."""
    for module in model.modules():
        if isinstance(module, nn.Conv2d):
            nn.init.kaiming_normal_(module.weight)
        if isinstance(module, ops.SqueezeExcitation):
            nn.init.constant_(module.fc2.bias, 1.5)
    for parameter in model.parameters():
        if parameter.ndim == 1:
            parameter.data += 0.05 * torch.randn_like(parameter)
    return model.eval()


def write(
    model: nn.Module,
    inputs: dict[str, Tensor],
    path: Path,
    axes: dict[int, str] | None = None,
) -> None:
    torch.onnx.export(
        randomise(model),
        tuple(inputs.values()),
        path,
        input_names=list(inputs),
        dynamo=False,
        dynamic_axes=dict.fromkeys(inputs, axes) if axes else None,
        opset_version=17,
    )


def rewrite(path: Path, convert: Callable[[onnx.ModelProto], None]) -> None:
    model = onnx.load(path)
    convert(model)
    onnx.save(model, path)


def export_vision(make: Callable[[], nn.Module], height: int, width: int, path: Path) -> None:
    write(make(), {"image": torch.zeros(1, 3, height, width)}, path)


def export_static_int8(make: Callable[[], nn.Module], size: int, path: Path) -> None:
    export_vision(make, size, size, path)
    example = 2 * torch.rand(1, 3, size, size) - 1
    rewrite(path, partial(to_static_int8, feeds={"image": example.numpy()}))


def export_text(
    config: transformers.PreTrainedConfig, convert: Callable[[onnx.ModelProto], None], path: Path
) -> None:
    ids = torch.randint(VOCABULARY, (2, 16))
    mask = torch.ones_like(ids)
    mask[1, 10:] = 0  # Without padding, tracing would drop the mask from the graph.
    inputs = dict(zip(BERT_INPUTS, (ids, mask, torch.zeros_like(ids)), strict=True))
    write(TextEncoder(config), inputs, path, {0: "batch", 1: "sequence"})
    rewrite(path, convert)


def export_denoiser(path: Path) -> None:
    inputs = {"spectrum": torch.zeros(1, 1, 161), "state": torch.zeros(2, 1, 200)}
    write(Denoiser(161, 200), inputs, path)


def unet() -> nn.Module:
    return nn.Sequential(UNet(3, 12, levels=4), nn.Conv2d(12, 2, 1))


deit_tiny = partial(timm.create_model, "deit_tiny_patch16_224")

MODELS: dict[str, Callable[[Path], None]] = {
    "efficientnet-b0": partial(export_vision, models.efficientnet_b0, 224, 224),
    "shufflenet-v2": partial(export_vision, models.shufflenet_v2_x1_0, 224, 224),
    "squeezenet": partial(export_vision, models.squeezenet1_1, 227, 227),
    "regnet-y": partial(export_vision, models.regnet_y_400mf, 200, 264),
    "unet": partial(export_vision, unet, 136, 200),
    "deit-tiny": partial(export_vision, deit_tiny, 224, 224),
    "mnasnet-qdq": partial(export_static_int8, models.mnasnet0_75, 192),
    "distilbert-int8": partial(
        export_text, transformers.DistilBertConfig(n_layers=3), to_dynamic_int8
    ),
    "electra-4-bit": partial(export_text, transformers.ElectraConfig(), to_four_bits),
    "gru-denoiser": export_denoiser,
}

if __name__ == "__main__":
    EXPORTERS.update(MODELS)
    main(*sys.argv[1:])
