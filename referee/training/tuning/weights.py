"""Takes the weights of an exported network back into torch."""

from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from referee.training.arms.network import ArmNet, Block


def load_linear(net: nn.Module, exported: Path, example: Tensor) -> None:
    """The exporter keeps the names of biases, and the order of the layers."""
    graph, arrays = _read(exported)
    products = (node for node in graph.node if node.op_type in ("Gemm", "MatMul") and node.input[1] in arrays)
    kernels = [arrays[node.input[1]] if node.op_type == "Gemm" else arrays[node.input[1]].T for node in products]

    def take(layer: Any, _: object) -> None:
        layer.weight.copy_(kernels.pop(0))

    _visit(net, nn.Linear, take, example)
    net.load_state_dict({name: array for name, array in arrays.items() if name.endswith(".bias")}, strict=False)


def load_arms(net: ArmNet, exported: Path, pictures: Tensor) -> None:
    """Its batch norms were folded in, so each is set to change nothing on `pictures`."""
    graph, arrays = _read(exported)
    for node in graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in arrays:
            whole, scale, zero = (arrays[name].float() for name in node.input)
            shape = (-1, *[1] * (whole.dim() - 1))  # one scale for each output plane
            arrays[node.output[0]] = (whole - zero.view(shape)) * scale.view(shape)
    layers = [[arrays[name] for name in node.input[1:]] for node in graph.node if node.op_type == "Conv"]
    norms = {block[0]: block[1] for block in net.modules() if isinstance(block, Block)}

    def take(conv: Any, inputs: tuple[Tensor]) -> None:
        # Quantising may reorder branches.
        weight, bias = layers.pop([weight.shape for weight, _ in layers].index(conv.weight.shape))
        conv.weight.copy_(weight)
        if norm := norms.get(conv):
            variance, mean = torch.var_mean(
                functional.conv2d(*inputs, weight, None, conv.stride, conv.padding), (0, 2, 3)
            )
            norm.running_mean.copy_(mean)
            norm.running_var.copy_(variance)
            norm.weight.copy_((variance + norm.eps).sqrt())
            bias, conv = bias + mean, norm
        conv.bias.copy_(bias)

    _visit(net.eval(), nn.Conv2d, take, pictures)


def _read(exported: Path) -> tuple[Any, dict[str, Tensor]]:
    graph = onnx.load(exported).graph
    return graph, {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer}


def _visit(net: nn.Module, kind: type[nn.Module], visitor: Any, example: Tensor) -> None:
    """Calls it before each such layer, in the order in which they run."""
    hooks = [layer.register_forward_pre_hook(visitor) for layer in net.modules() if isinstance(layer, kind)]
    with torch.no_grad():
        net(example)
    for hook in hooks:
        hook.remove()
