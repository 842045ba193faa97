"""Saves a narrow ResNet-18 with random weights, a small input, and the logits that NumPy gives it.

It is small enough for the emulator, and needs no PyTorch.
"""

import argparse

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import save_file

WIDTH, SIDE, CLASSES = 4, 48, 10

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", help="the safetensors file to write")
args = parser.parse_args()

random = np.random.default_rng(1)
tensors = {}


def keep(name, values):
    """Notes a tensor for the file, and gives what that will hold, as float64."""
    tensors[name] = np.ascontiguousarray(values, np.float32)
    return tensors[name].astype(np.float64)


def windows(x, size, stride, fill):
    margin = (size // 2, size // 2)
    padded = np.pad(x, [(0, 0), (0, 0), margin, margin], constant_values=fill)
    return sliding_window_view(padded, (size, size), axis=(2, 3))[:, :, ::stride, ::stride]


def convolve(x, conv, norm, outputs, size, stride):
    shape = (outputs, x.shape[1], size, size)
    taps = keep(f"{conv}.weight", random.normal(0, np.prod(shape[1:]) ** -0.5, shape))
    weight, variance = (
        keep(f"{norm}.{name}", random.uniform(0.5, 1.5, outputs))
        for name in ("weight", "running_var")
    )
    bias, mean = (
        keep(f"{norm}.{name}", random.normal(0, 0.1, outputs)) for name in ("bias", "running_mean")
    )
    y = np.einsum("ncyxij,ocij->nyxo", windows(x, size, stride, 0), taps)
    return np.moveaxis((y - mean) / np.sqrt(variance + 1e-5) * weight + bias, -1, 1)


def block(x, name, stride):
    outputs = x.shape[1] * stride
    inner = np.maximum(convolve(x, f"{name}.conv1", f"{name}.bn1", outputs, 3, stride), 0)
    if stride > 1:
        x = convolve(x, f"{name}.downsample.0", f"{name}.downsample.1", outputs, 1, stride)
    return np.maximum(convolve(inner, f"{name}.conv2", f"{name}.bn2", outputs, 3, 1) + x, 0)


x = keep("sample.input", random.normal(size=(1, 3, SIDE, SIDE)))
x = np.maximum(convolve(x, "conv1", "bn1", WIDTH, 7, 2), 0)
x = windows(x, 3, 2, -np.inf).max(axis=(4, 5))
for layer in range(1, 5):
    x = block(block(x, f"layer{layer}.0", min(layer, 2)), f"layer{layer}.1", 1)
weight = keep("fc.weight", random.normal(0, 0.2, (CLASSES, x.shape[1])))
bias = keep("fc.bias", random.normal(0, 0.1, CLASSES))
keep("sample.logits", x.mean(axis=(2, 3)) @ weight.T + bias)
save_file(tensors, args.file)
