"""Exports the ONNX models that tests and benchmarks use.

Usage: export.py FOLDER NAME...   writes FOLDER/NAME.onnx for each name in EXPORTERS.
"""

import logging
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import timm
import torch
from transformers import BertConfig, BertModel

BERT_INPUTS = ["input_ids", "attention_mask", "token_type_ids"]
BERT_OUTPUTS = ["last_hidden_state", "pooler_output"]


def export_classifier(hub_name: str, path: Path) -> None:
    """An ImageNet classifier with its pretrained weights."""
    model = timm.create_model(hub_name, pretrained=True).eval()
    torch.onnx.export(
        model,
        (torch.zeros(1, 3, 224, 224),),
        path,
        input_names=["image"],
        output_names=["logits"],
        external_data=False,
        verbose=False,
    )


class BertEncoder(torch.nn.Module):
    """A small BERT with random weights, taking and returning plain tensors as exporters need."""

    def __init__(self) -> None:
        super().__init__()
        config = BertConfig(
            hidden_size=96, num_hidden_layers=2, num_attention_heads=4, intermediate_size=384
        )
        self.bert = BertModel(config)
        # Fresh biases are zero, gains are one and attention is nearly uniform, which would hide
        # mistakes in all three.
        for parameter in self.parameters():
            parameter.data += 0.1 * torch.randn_like(parameter)

    def forward(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor, token_type_ids: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        output = self.bert(
            input_ids=input_ids, attention_mask=attention_mask, token_type_ids=token_type_ids
        )
        return output.last_hidden_state, output.pooler_output


def export_bert(path: Path, *, dynamo: bool) -> None:
    """BERT with a dynamic batch and sequence, through either of PyTorch's exporters."""
    ids = torch.randint(1000, 2000, (2, 16))
    mask = torch.ones_like(ids)
    mask[1, 10:] = 0  # Without padding, tracing would drop the mask from the graph.
    axes = {0: "batch", 1: "sequence"}
    torch.onnx.export(
        BertEncoder().eval(),
        (ids, mask, torch.zeros_like(ids)),
        path,
        input_names=BERT_INPUTS,
        output_names=BERT_OUTPUTS,
        dynamo=dynamo,
        dynamic_shapes=dict.fromkeys(BERT_INPUTS, axes) if dynamo else None,
        dynamic_axes=None if dynamo else dict.fromkeys(BERT_INPUTS, axes),
        external_data=False,
        verbose=False,
    )


def export_gemm(size: int, path: Path) -> None:
    """One square MatMul whose right operand is a constant."""
    weights = np.random.default_rng(0).standard_normal((size, size), dtype=np.float32)
    a, c = (
        onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [size, size])
        for name in "ac"
    )
    node = onnx.helper.make_node("MatMul", ["a", "b"], ["c"], name="gemm")
    b = onnx.numpy_helper.from_array(weights, "b")
    graph = onnx.helper.make_graph([node], "gemm", [a], [c], [b])
    opsets = [onnx.helper.make_opsetid("", 17)]
    onnx.save(onnx.helper.make_model_gen_version(graph, opset_imports=opsets), path)


EXPORTERS: dict[str, Callable[[Path], None]] = {
    "mobilenet-v2": partial(export_classifier, "mobilenetv2_100.ra_in1k"),
    "resnet-18": partial(export_classifier, "resnet18.a1_in1k"),
    "resnet-50": partial(export_classifier, "resnet50.a1_in1k"),
    "bert-dynamo": partial(export_bert, dynamo=True),
    "bert-torchscript": partial(export_bert, dynamo=False),
    "gemm": partial(export_gemm, 256),
}


def main(folder: str, *names: str) -> None:
    # The exporters warn at length about their own deprecations.
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    for name in names:
        torch.manual_seed(0)
        # Renamed when whole, so that an interrupted export leaves nothing that looks finished.
        unfinished = Path(folder, f"{name}.partial.onnx")
        EXPORTERS[name](unfinished)
        unfinished.replace(Path(folder, f"{name}.onnx"))


if __name__ == "__main__":
    main(*sys.argv[1:])
