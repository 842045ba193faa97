"""Python's side of each test in python.test.js: halves.py NAME [ARGUMENT]."""

import copy
import ctypes
import gc
import json
import pickle
import re
import struct
import sys
import weakref

import cudajs_ipc as ipc

# The driver, called as another library in the process would call it.
driver = ctypes.CDLL(ipc._driver_path())
word = ctypes.c_uint64


def call(name, *arguments):
    assert getattr(driver, name)(*arguments) == 0, name


def get(name, *arguments):
    result = word()
    call(name, ctypes.byref(result), *arguments)
    return result.value


def receive():
    return json.loads(input())


def send(text):
    print(text, flush=True)


def read(address, count):
    values = (ctypes.c_int * count)()
    call("cuMemcpyDtoH_v2", values, word(address), word(4 * count))
    return [*values]


def write(address, values):
    call("cuMemcpyHtoD_v2", word(address), (ctypes.c_int * len(values))(*values),
         word(4 * len(values)))
    call("cuCtxSynchronize")


def is_mapped(address):
    return driver.cuMemGetAddressRange_v2(ctypes.byref(word()), ctypes.byref(word()),
                                          word(address)) == 0


def refuses(kind, message, function, *arguments):
    try:
        function(*arguments)
    except kind as error:
        assert re.search(message, str(error)), error
    else:
        raise AssertionError(f"Nothing said: {message}")


class Tensor:
    """All that `export` needs of an array."""

    def __init__(self, address, **changes):
        self.__cuda_array_interface__ = {
            "version": 3, "data": (address, False), "typestr": "<i4", "shape": (2, 2), **changes
        }


class Borrower:
    """Takes a capsule as DLPack says, reading the struct by its C layout."""

    def __init__(self, capsule):
        api = ctypes.pythonapi
        api.PyCapsule_GetPointer.restype = ctypes.c_void_p
        self.at = api.PyCapsule_GetPointer(ctypes.py_object(capsule), b"dltensor")
        api.PyCapsule_SetName(ctypes.py_object(capsule), b"used_dltensor")
        layout = struct.Struct("PiiiBBHPPQPP")
        (self.data, *self.device, axes, self.code, self.bits, lanes, shape, strides, offset, _,
         self.deleter) = layout.unpack(ctypes.string_at(self.at, layout.size))
        self.shape, self.strides = (
            [*(ctypes.c_int64 * axes).from_address(at)] for at in (shape, strides)
        )
        assert (lanes, offset) == (1, 0)

    def give_back(self):
        ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self.deleter)(self.at)


def opens_a_view():
    array = ipc.open_handle(input())
    interface = array.__cuda_array_interface__
    assert (interface["shape"], interface["typestr"]) == ((2, 3), "<i4")
    address = interface["data"][0]
    assert read(address, 6) == [1, 2, 3, 4, 5, 6]
    tensor = Borrower(array.__dlpack__(stream=1, max_version=(1, 0)))
    assert (tensor.data, tensor.shape, tensor.strides) == (address, [2, 3], [3, 1])
    assert tensor.device == [*array.__dlpack_device__()] == [2, 0]
    write(address, [-1, -2, -3, -4, -5, -6])
    refuses(BufferError, "only viewed", lambda: array.__dlpack__(copy=True))
    refuses(BufferError, "only viewed", lambda: array.__dlpack__(dl_device=(1, 0)))


def describes_types():
    seen = {}
    for array in map(ipc.open_handle, receive()):
        tensor = Borrower(array.__dlpack__())
        typestr = getattr(array, "__cuda_array_interface__", {}).get("typestr")
        seen[array.dtype] = (typestr, tensor.code, tensor.bits)
        assert tensor.shape == [3]
    assert seen == {
        "int8": ("|i1", 0, 8), "int16": ("<i2", 0, 16), "int32": ("<i4", 0, 32),
        "int64": ("<i8", 0, 64), "uint8": ("|u1", 1, 8), "uint8clamped": ("|u1", 1, 8),
        "uint16": ("<u2", 1, 16), "uint32": ("<u4", 1, 32), "uint64": ("<u8", 1, 64),
        "float16": ("<f2", 2, 16), "float32": ("<f4", 2, 32), "float64": ("<f8", 2, 64),
        "bfloat16": (None, 4, 16),
    }, seen


def lends():
    handle = receive()

    def use_the_module():
        ipc.export(ipc.Event()).close()

    address = ipc.open_handle(handle).address
    assert not is_mapped(address)

    capsule = ipc.open_handle(handle).__dlpack__()
    use_the_module()
    tensor = Borrower(capsule)
    del capsule
    use_the_module()
    assert read(tensor.data, 2) == [5, 6]
    tensor.give_back()
    use_the_module()
    assert not is_mapped(tensor.data)

    array = ipc.open_handle(handle)
    address = array.address
    array.__dlpack__()
    del array
    use_the_module()
    assert not is_mapped(address)


def copies():
    array = copy.copy(copy.copy(ipc.open_handle(receive())))
    event = copy.copy(ipc.Event())
    gc.collect()
    address = array.address
    assert read(address, 2) == [5, 6]
    event.record()
    event.synchronize()
    for function in (copy.deepcopy, pickle.dumps):
        refuses(TypeError, "SharedArray .* handle's JSON", function, array)
        refuses(TypeError, "Event .* handle's JSON", function, event)
    del array
    gc.collect()
    assert not is_mapped(address)

    handle = ipc.export(event)
    assert pickle.loads(pickle.dumps(handle)) == handle
    exported = weakref.ref(event)
    del event
    copy.deepcopy(copy.copy(handle)).close()
    assert exported() is None


def refuses_handles():
    good = receive()
    assert ipc.open_handle("\ufeff" + json.dumps({**good, "later": 1}) + "\r\n").shape == (4,)
    for change, message in [
        ({"version": 2}, "format 2"),
        ({"version": True}, "handle.version"),
        ({"kind": []}, "handle.kind"),
        ({"handle": good["handle"][1:]}, "list of 64 bytes"),
        ({"handle": [256] * 64}, "from 0 to 255"),
        ({"deviceUuid": "GPU-0"}, "cannot see"),
        ({"dtype": "complex64"}, "handle.dtype"),
        ({"byteOffset": 2}, "multiples of 4"),
        ({"byteOffset": -4}, "handle.byteOffset"),
        ({"byteLength": 2**40}, "its allocation has"),
        ({"shape": [5]}, "must have 4 elements"),
        ({"shape": [-2, -2]}, "handle.shape"),
    ]:
        refuses(ValueError, message, ipc.open_handle, {**good, **change})
    refuses(ipc.CUDAError, "damaged", ipc.open_handle, {**good, "handle": [0] * 64})
    refuses(ValueError, "not JSON", ipc.open_handle, "[" * 60000)
    refuses(ValueError, "at most 65536", ipc.open_handle, " " * 70000)
    refuses(TypeError, "JSON or dict", ipc.open_handle, None)


def exports():
    address = get("cuMemAlloc_v2", word(4096)) + 512
    write(address, [1, 2, 3, 4])
    tensor = Tensor(address, strides=(8, 4))
    watch = weakref.ref(tensor)
    with ipc.export(tensor) as handle:
        del tensor
        send(handle)
        assert receive() == "written"
        gc.collect()
        assert watch() and read(address, 4) == [1, 2, 9, 9]
        refuses(ipc.CUDAError, "this process exported it", ipc.open_handle, handle)
    assert not watch()
    handle.close()


def refuses_arrays():
    address = get("cuMemAlloc_v2", word(4096))
    host = ctypes.create_string_buffer(16)
    for kind, message, array in [
        (TypeError, "array on the GPU.*got list", [1]),
        (TypeError, "type '<c8'", Tensor(address, typestr="<c8")),
        (TypeError, "type '>i4'", Tensor(address, typestr=">i4")),
        (ValueError, "contiguous", Tensor(address, strides=(4, 8))),
        (ValueError, "empty", Tensor(0, shape=(0, 2))),
        (ValueError, "read-only", Tensor(address, data=(address, True))),
        (ValueError, "Managed memory", Tensor(get("cuMemAllocManaged", word(16), 1))),
        (ValueError, "Host memory", Tensor(get("cuMemHostAlloc", word(16), 0))),
        (ValueError, "Host memory", Tensor(ctypes.addressof(host))),
    ]:
        refuses(kind, message, ipc.export, array)
    one_row = Tensor(address, shape=(1, 3), strides=(99, 4))
    assert json.loads(ipc.export(one_row))["byteLength"] == 12
    assert json.loads(ipc.export(Tensor(address, typestr="|b1")))["dtype"] == "uint8"


def passes_events():
    array, written = map(ipc.open_handle, receive())
    stream, answered = get("cuStreamCreateWithPriority", 1, 0), ipc.Event()
    assert not written.query()
    written.wait(stream)
    call("cuMemsetD32Async", word(array.address + 4), 6, word(1), word(stream))
    answered.record(stream)
    with ipc.export(answered) as handle:
        send(handle)
        assert receive() == "seen"
    answered.synchronize()
    assert written.query()
    refuses(TypeError, "stream must be", answered.record, "default")


def shares_with(name):
    library = __import__(name)
    shared = ipc.open_handle(input())
    if name == "torch":
        first, second = library.as_tensor(shared, device="cuda"), library.from_dlpack(shared)
        before = library.ones(1000, device="cuda")
        own = library.arange(10.0, device="cuda", requires_grad=True)
    else:
        first, second = library.asarray(shared), library.from_dlpack(shared)
        before, own = library.ones(1000), library.arange(10, dtype="float32")
    del shared
    assert first.tolist() == [[1, 2], [3, 4]]
    first *= 2
    second += 1
    refuses(ValueError, "contiguous", ipc.export, own[::2])
    refuses(ValueError, "Only memory from cudaMalloc", ipc.export, first)
    with ipc.export(own[7:]) as handle:
        send(handle)
        assert receive() == "written"
    assert own.tolist() == [0, 1, 2, 3, 4, 5, 6, -1, -1, -1] and before.sum() == 1000


def shares_with_numba():
    import numpy
    from numba import cuda

    shared = cuda.as_cuda_array(ipc.open_handle(input()))
    assert shared.copy_to_host().tolist() == [1, 2]
    own = cuda.to_device(numpy.arange(5, dtype="float32"))
    shared.copy_to_device(own[3:])
    cuda.synchronize()
    with ipc.export(own[3:]) as handle:
        send(handle)
        assert receive() == "written"
    assert own.copy_to_host().tolist() == [0, 1, 2, -1, -1]


call("cuInit", 0)
call("cuCtxSetCurrent", word(get("cuDevicePrimaryCtxRetain", 0)))
globals()[sys.argv[1]](*sys.argv[2:])
