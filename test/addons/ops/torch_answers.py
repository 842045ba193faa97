"""Reads [{inputs, expression}] as JSON, and prints what PyTorch makes of each, in float64."""

import json
import sys

import torch


def to_tensor(given):
    is_float = "float" in given["dtype"]
    dtype = torch.float64 if is_float else getattr(torch, given["dtype"])
    return torch.tensor(given["values"], dtype=dtype).view(given["shape"]).requires_grad_(is_float)


def answer(case):
    names = dict(zip("abcdef", map(to_tensor, case["inputs"])), torch=torch, F=torch.nn.functional)
    found = eval(case["expression"], names)
    return [
        {"shape": each.shape, "values": each.double().flatten().tolist()}
        for each in (found if isinstance(found, tuple) else [found])
    ]


json.dump([answer(case) for case in json.load(sys.stdin)], sys.stdout)
