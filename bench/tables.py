"""Times the rows of cases/tables.js in PyTorch and CuPy, and prints JSON."""

import json
import sys
from typing import Any

import cupy
import numpy
import torch
from compare import Rows, pattern, print_rows, sample

ORDERS, CUSTOMERS, PRODUCTS, CATEGORIES, DAYS = 100_000_000, 5_000_000, 100_000, 20, 365
LOADING = {"repeats": 1, "warm_ups": 2, "rounds": 7}

Table = dict[str, Any]


def below(rows: int, seed: int, limit: int, dtype: Any = torch.int64) -> Any:
    return ((pattern([rows], seed, torch.float64) + 1) * (limit / 2)).to(dtype)


def keys_of(positions: Any) -> Any:
    return ((positions + 1) * 0x2C1B3C6D).to(torch.int32)


def revenue_by_category(library: Any, orders: Table, products: Table) -> Any:
    day = orders["day"]
    # Finding the rows once is quicker than giving the mask to each column.
    rows = library.where((day >= 151) & (day <= 242) & (orders["quantity"] > 0))[0]
    order = library.argsort(products["id"])
    found = order[library.searchsorted(products["id"][order], orders["product"][rows])]
    amounts = orders["quantity"][rows] * orders["price"][rows]
    weights = library.asarray(amounts, dtype=library.float64)
    return library.bincount(products["category"][found], weights, CATEGORIES)


def best_customers(library: Any, orders: Table) -> Any:
    customers, groups = library.unique(orders["customer"], return_inverse=True)
    weights = library.asarray(orders["quantity"] * orders["price"], dtype=library.float64)
    spent = library.bincount(groups, weights, len(customers))
    best = torch.topk(spent, 5).indices if library is torch else cupy.argsort(-spent)[:5]
    return customers[best], spent[best]


def tables() -> Rows:
    orders = {
        "product": keys_of(below(ORDERS, 30, PRODUCTS)),
        "customer": keys_of(below(ORDERS, 131, CUSTOMERS)),
        "day": below(ORDERS, 232, DAYS, torch.int16),
        "quantity": below(ORDERS, 333, 10, torch.uint8),
        "price": pattern([ORDERS], 434, torch.float32, 100).abs(),
    }
    products = {
        "id": keys_of(torch.arange(PRODUCTS, device="cuda")),
        "category": below(PRODUCTS, 35, CATEGORIES, torch.uint8),
    }
    same = [{name: cupy.from_dlpack(x) for name, x in t.items()} for t in (orders, products)]
    yield "100 million rows: filter, join, 20 groups", {
        "PyTorch": sample(lambda: revenue_by_category(torch, orders, products), 1),
        "CuPy": sample(lambda: revenue_by_category(cupy, *same), 1),
    }, revenue_by_category(torch, orders, products)
    yield "100 million rows: 5 million groups, top 5", {
        "PyTorch": sample(lambda: best_customers(torch, orders), 1),
        "CuPy": sample(lambda: best_customers(cupy, same[0]), 1),
    }, best_customers(torch, orders)[1]


def mapped(path: str) -> list[Any]:
    """The float16 tensors of a safetensors file, in order, as views of the file."""
    data = numpy.memmap(path, numpy.uint8, "c")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    header = json.loads(data[8:start].tobytes())
    header.pop("__metadata__", None)
    ranges = sorted(entry["data_offsets"] for entry in header.values())
    return [data[start + begin:start + end].view(numpy.float16) for begin, end in ranges]


def files(path: str) -> Rows:
    def in_torch() -> list[Any]:
        return [torch.from_numpy(x).cuda() for x in mapped(path)]

    yield "Load 1 GiB of safetensors", {
        "PyTorch": sample(in_torch, **LOADING),
        "CuPy": sample(lambda: [cupy.asarray(x) for x in mapped(path)], **LOADING),
    }, torch.stack(in_torch())


if __name__ == "__main__":
    print_rows(files(sys.argv[2]) if sys.argv[1] == "files" else tables())
