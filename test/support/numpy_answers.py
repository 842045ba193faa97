"""Reads questions as JSON, and prints what NumPy makes of each. numpy.js asks them."""

import base64
import json
import sys

import numpy as np


def decode(array):
    values = np.frombuffer(base64.b64decode(array["bytes"]), array["dtype"])
    return values.reshape(array["shape"]).copy()


def encode(value):
    array = np.asarray(value)
    if array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], axis=-1)
    if array.dtype == bool:
        array = array.astype(np.uint8)
    text = base64.b64encode(array.tobytes()).decode()
    return {"dtype": array.dtype.name, "shape": array.shape, "bytes": text}


def answer(question):
    names = {"np": np, **dict(zip("abcdefgh", map(decode, question["inputs"])))}
    result = eval(question["expression"], names)
    return [encode(each) for each in (result if isinstance(result, (tuple, list)) else [result])]


np.seterr(all="ignore")
print(json.dumps([answer(question) for question in json.load(sys.stdin)]))
