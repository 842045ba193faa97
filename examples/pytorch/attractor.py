"""Lets a million points fall onto the Lorenz attractor, in a tensor that Node draws."""

import sys

import cudajs_ipc
import torch

points = torch.rand(1_000_000, 3, device="cuda") * 40 - 20
written = cudajs_ipc.Event()

with cudajs_ipc.export(points) as points_handle, cudajs_ipc.export(written) as event_handle:
    x, y, z = points.unbind(1)
    for _ in range(3000):
        points += 0.003 * torch.stack([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z], 1)
    written.record(torch.cuda.current_stream())
    print(f"[{points_handle}, {event_handle}]", flush=True)
    # Node closes this pipe once it no longer needs the memory.
    sys.stdin.read()
