"""Exports pretrained transformers, each through both of PyTorch's exporters.

Usage: export_large.py FOLDER NAME...   writes FOLDER/NAME.onnx, where NAME is a key of MODELS
followed by -dynamo or -torchscript.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from export import EXPORTERS, main
from torch import Tensor

Axes = dict[int, str]


@dataclass
class Export:
    """A model, and a function that calls it on plain tensors as exporters need."""

    model: torch.nn.Module
    call: Callable[..., Sequence[Tensor]]
    # An example of each input, with the names of the axes that may vary.
    inputs: dict[str, tuple[Tensor, Axes]]
    outputs: list[str]


class Flattened(torch.nn.Module):
    def __init__(self, export: Export) -> None:
        super().__init__()
        self.model = export.model
        self.call = export.call

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.call(*inputs))


def cache_names(prefix: str, layers: int, part: str = "") -> list[str]:
    """The names that optimum gives to a key-value cache, and that transformers.js looks for."""
    return [f"{prefix}.{i}.{part}{kind}" for i in range(layers) for kind in ("key", "value")]


def cache_inputs(names: list[str], shape: list[int], axes: Axes) -> dict[str, tuple[Tensor, Axes]]:
    return {name: (torch.randn(shape), axes) for name in names}


def layers_of(cache: transformers.DynamicCache) -> Sequence[Any]:
    """Their declared type allows for kinds of attention that have no keys and values."""
    return cache.layers


def to_cache(tensors: Sequence[Tensor]) -> transformers.DynamicCache:
    cache = transformers.DynamicCache(zip(tensors[::2], tensors[1::2], strict=True))
    # The constructor has joined each tensor to an empty one, which is no part of the model.
    for layer, keys, values in zip(layers_of(cache), tensors[::2], tensors[1::2], strict=True):
        layer.keys, layer.values = keys, values
    return cache


def from_cache(cache: transformers.DynamicCache) -> list[Tensor]:
    return [tensor for layer in layers_of(cache) for tensor in (layer.keys, layer.values)]


def gpt2() -> Export:
    model = transformers.GPT2LMHeadModel.from_pretrained("distilbert/distilgpt2")
    layers, heads = model.config.n_layer, model.config.n_head

    def call(ids: Tensor, mask: Tensor, positions: Tensor, *past: Tensor) -> list[Tensor]:
        output = model(
            ids, attention_mask=mask, position_ids=positions, past_key_values=to_cache(past)
        )
        return [output.logits, *from_cache(output.past_key_values)]

    mask = torch.ones(2, 8, dtype=torch.int64)
    mask[1, 0] = 0  # Without padding, tracing would drop the mask from the graph.
    tokens = {0: "batch_size", 1: "sequence_length"}
    inputs = {
        "input_ids": (torch.randint(1000, (2, 3)), tokens),
        "attention_mask": (mask, {0: "batch_size", 1: "total_sequence_length"}),
        "position_ids": (torch.arange(5, 8).repeat(2, 1), tokens),
    } | cache_inputs(
        cache_names("past_key_values", layers),
        [2, heads, 5, 64],
        {0: "batch_size", 2: "past_sequence_length"},
    )
    return Export(model, call, inputs, ["logits", *cache_names("present", layers)])


def whisper() -> transformers.WhisperForConditionalGeneration:
    return transformers.WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny")


def whisper_encoder() -> Export:
    model = whisper().get_encoder()
    inputs: dict[str, tuple[Tensor, Axes]] = {"input_features": (torch.randn(1, 80, 3000), {})}
    return Export(model, lambda x: [model(x).last_hidden_state], inputs, ["last_hidden_state"])


def whisper_decoder() -> Export:
    """A later step, in which the keys and values of the audio come from the cache too."""
    model = whisper()
    layers, heads = model.config.decoder_layers, model.config.decoder_attention_heads

    def call(ids: Tensor, *past: Tensor) -> list[Tensor]:
        own, audio = to_cache(past[: 2 * layers]), to_cache(past[2 * layers :])
        output = model(
            decoder_input_ids=ids,
            # Only its presence counts, once the cache is filled.
            encoder_outputs=(torch.zeros(1, 1500, model.config.d_model),),
            past_key_values=transformers.EncoderDecoderCache(own, audio),
        )
        return [output.logits, *from_cache(own)]

    inputs = (
        {"input_ids": (torch.randint(1000, (1, 3)), {1: "sequence_length"})}
        | cache_inputs(
            cache_names("past_key_values", layers, "decoder."),
            [1, heads, 5, 64],
            {2: "past_sequence_length"},
        )
        | cache_inputs(cache_names("past_key_values", layers, "encoder."), [1, heads, 1500, 64], {})
    )
    return Export(model, call, inputs, ["logits", *cache_names("present", layers, "decoder.")])


def vit() -> Export:
    model = transformers.ViTForImageClassification.from_pretrained("google/vit-base-patch16-224")
    inputs = {"pixel_values": (torch.randn(2, 3, 224, 224), {0: "batch_size"})}
    return Export(model, lambda x: [model(x).logits], inputs, ["logits"])


def detr() -> Export:
    model = transformers.DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50")

    def call(pixels: Tensor) -> list[Tensor]:
        output = model(pixels)
        return [output.logits, output.pred_boxes]

    inputs = {"pixel_values": (torch.randn(1, 3, 160, 224), {2: "height", 3: "width"})}
    return Export(model, call, inputs, ["logits", "pred_boxes"])


MODELS: dict[str, Callable[[], Export]] = {
    "gpt2": gpt2,
    "whisper-encoder": whisper_encoder,
    "whisper-decoder": whisper_decoder,
    "vit": vit,
    "detr": detr,
}


def write(make: Callable[[], Export], path: Path, *, dynamo: bool) -> None:
    export = make()
    axes = {name: varying for name, (_, varying) in export.inputs.items()}
    torch.onnx.export(
        Flattened(export).eval(),
        tuple(example for example, _ in export.inputs.values()),
        path,
        input_names=list(export.inputs),
        output_names=export.outputs,
        dynamo=dynamo,
        dynamic_shapes=(tuple(axes.values()),) if dynamo else None,
        dynamic_axes=None if dynamo else axes,
        external_data=False,
        verbose=False,
    )


if __name__ == "__main__":
    for name, make in MODELS.items():
        EXPORTERS[f"{name}-dynamo"] = partial(write, make, dynamo=True)
        EXPORTERS[f"{name}-torchscript"] = partial(write, make, dynamo=False)
    main(*sys.argv[1:])
