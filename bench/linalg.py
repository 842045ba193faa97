"""Times the rows of cases/linalg.js in PyTorch and CuPy, and prints JSON."""

import cupy
import torch
from compare import Rows, pattern, print_rows, sample

SOLVE_REPEATS = 3


def transforms() -> Rows:
    for name, function, shape in [
        ("`fft` of 1024", "fft", [1024, 2]),
        ("`fft` of 2^24", "fft", [2**24, 2]),
        ("`fft` of 16384 rows of 1000", "fft", [16384, 1000, 2]),
        ("`rfftn` of 4096²", "rfftn", [4096, 4096]),
        ("`irfft` of 4096 rows of 4096", "irfft", [4096, 4096]),
    ]:
        x = pattern(shape, 20)
        if function == "irfft":
            x = torch.fft.rfft(x)
        elif function == "fft":
            x = torch.view_as_complex(x)
        same = cupy.from_dlpack(x)
        in_torch, in_cupy = getattr(torch.fft, function), getattr(cupy.fft, function)
        samples = {"PyTorch": sample(lambda: in_torch(x)), "CuPy": sample(lambda: in_cupy(same))}
        result = in_torch(x)
        yield name, samples, torch.view_as_real(result) if result.is_complex() else result


def systems() -> Rows:
    for name, shape, columns, dtype in [
        ("`solve` of 256², one column", [256, 256], 1, torch.float32),
        ("`solve` of 4096², 64 columns", [4096, 4096], 64, torch.float32),
        ("`solve` of 2048² in float64, one column", [2048, 2048], 1, torch.float64),
        ("`solve` of 16384 systems of 16²", [16384, 16, 16], 1, torch.float32),
    ]:
        n = shape[-1]
        cycle = torch.eye(n, device="cuda", dtype=dtype).roll(1, 1)
        a = pattern(shape, 21, dtype, n**-0.5) + 2 * cycle
        b = pattern([*shape[:-1], columns], 22, dtype)
        same = cupy.from_dlpack(a), cupy.from_dlpack(b)
        # Unlike solve, solve_ex does not wait to see whether a matrix was singular.
        yield name, {
            "PyTorch": sample(lambda: torch.linalg.solve_ex(a, b), SOLVE_REPEATS),
            "CuPy": sample(lambda: cupy.linalg.solve(*same), SOLVE_REPEATS),
        }, torch.linalg.solve(a, b)


def rows() -> Rows:
    yield from transforms()
    yield from systems()


if __name__ == "__main__":
    print_rows(rows())
