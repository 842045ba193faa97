'use strict';

const assert = require('node:assert/strict');
const cuda = require('cudajs');
const {
  MIB,
  assertSameBytes,
  hasRuntime,
  hold,
  inChild,
  itIf,
  itWithRuntime,
  letGo,
  noise,
  stall,
} = require('../support');

const { runtime: rt, driver } = cuda;

function download(address, bytes) {
  const host = new Uint8Array(bytes);
  rt.cudaMemcpy(host, address, bytes, rt.cudaMemcpyDeviceToHost);
  return host;
}

describe('runtime', () => {
  itWithRuntime('counts, describes and finds devices', () => {
    assert.equal(rt.cudaGetDeviceCount(), cuda.devices.length);
    for (const device of cuda.devices) {
      const { id } = device;
      const properties = rt.cudaGetDeviceProperties(id);
      const expected = device.getProperties();
      for (const field of [
        'name',
        'major',
        'totalGlobalMem',
        'maxThreadsDim',
        'sharedMemPerBlock',
      ]) {
        assert.deepEqual(properties[field], expected[field], field);
      }
      assert.equal(
        Buffer.from(properties.uuid.bytes).toString('hex'),
        device.uuid.replace(/GPU|-/g, ''),
      );
      assert.equal(rt.cudaGetDeviceProperties(rt.cudaChooseDevice(properties)).name, device.name);
      assert.equal(rt.cudaDeviceGetPCIBusId(32, id), device.pciBusName);
      assert.equal(rt.cudaDeviceGetByPCIBusId(device.pciBusName), id);
      assert.equal(driver.cuDeviceGetName(256, driver.cuDeviceGet(id)), device.name);
    }
  });

  itWithRuntime('sets the device and its flags', () =>
    inChild(({ cuda, assert }) => {
      const { runtime: rt, devices, CUDADevice } = cuda;
      const last = devices.length - 1;
      rt.cudaSetDevice(last);
      assert.deepEqual([rt.cudaGetDevice(), CUDADevice.current.id], [last, last]);
      assert.equal(new cuda.Int32Buffer(1).device, last);
      rt.cudaSetDeviceFlags(rt.cudaDeviceScheduleYield);
      assert.equal(rt.cudaGetDeviceFlags() & rt.cudaDeviceScheduleMask, rt.cudaDeviceScheduleYield);
      assert.equal(devices[last].getFlags(), cuda.DeviceFlags.scheduleYield);
      devices[0].activate();
      assert.equal(rt.cudaGetDevice(), 0);
    }),
  );

  itWithRuntime('refuses a device as its own peer', () => {
    assert.equal(rt.cudaDeviceCanAccessPeer(0, 0), 0);
    assert.throws(() => rt.cudaDeviceEnablePeerAccess(0, 0), {
      call: 'cudaDeviceEnablePeerAccess',
    });
    assert.throws(() => rt.cudaDeviceDisablePeerAccess(0), { call: 'cudaDeviceDisablePeerAccess' });
  });

  itIf(hasRuntime() && cuda.devices.length > 1, 'libcudart and two devices')(
    'turns peer access on and off',
    () => {
      cuda.devices[0].disablePeerAccess(1);
      assert.equal(rt.cudaDeviceCanAccessPeer(0, 1), 1);
      rt.cudaDeviceEnablePeerAccess(1, 0);
      assert.throws(() => rt.cudaDeviceEnablePeerAccess(1, 0), {
        code: 'cudaErrorPeerAccessAlreadyEnabled',
      });
      rt.cudaDeviceDisablePeerAccess(1);
      assert.throws(() => rt.cudaDeviceDisablePeerAccess(1), {
        code: 'cudaErrorPeerAccessNotEnabled',
      });
    },
  );

  itWithRuntime('allocates, fills, copies and frees', () => {
    cuda.trimMemory();
    const before = rt.cudaMemGetInfo();
    const address = rt.cudaMalloc(64 * MIB);
    // Other processes may free a GPU's memory meanwhile.
    const most = cuda.isEmulated() ? before.free : before.total;
    assert.ok(rt.cudaMemGetInfo().free <= most - 64 * MIB);
    assert.equal(
      driver.cuPointerGetAttribute(driver.CU_POINTER_ATTRIBUTE_RANGE_SIZE, address),
      64 * MIB,
    );
    assert.equal(before.total, cuda.devices[0].memoryInfo().total);
    assert.equal(
      driver.cuPointerGetAttribute(driver.CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, address + 5),
      address,
    );
    assert.equal(
      driver.cuPointerGetAttribute(driver.CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address),
      driver.CU_MEMORYTYPE_DEVICE,
    );

    const expected = noise(1000);
    rt.cudaMemcpy(address, expected, 1000, rt.cudaMemcpyHostToDevice);
    rt.cudaMemset(address + 10, 7, 20);
    assertSameBytes(download(address, 1000), expected.fill(7, 10, 30));
    rt.cudaFree(address);
    assert.throws(() => rt.cudaFree(address), { code: 'cudaErrorInvalidValue' });
  });

  itWithRuntime('copies on a stream, between pinned and registered memory', () => {
    const isHost = (memory) =>
      driver.cuPointerGetAttribute(driver.CU_POINTER_ATTRIBUTE_MEMORY_TYPE, memory) ===
      driver.CU_MEMORYTYPE_HOST;
    const [device, pinned, registered] = [
      rt.cudaMalloc(MIB),
      rt.cudaMallocHost(MIB),
      new Uint8Array(MIB),
    ];
    rt.cudaHostRegister(registered, MIB, rt.cudaHostRegisterDefault);
    assert.deepEqual([pinned, registered, device].map(isHost), [true, true, false]);

    const stream = rt.cudaStreamCreate();
    hold({ device: 0, handle: stream });
    rt.cudaMemsetAsync(device, 9, MIB, stream);
    rt.cudaMemcpyAsync(registered, device, MIB, rt.cudaMemcpyDefault, stream);
    rt.cudaMemcpyAsync(pinned, device, MIB, rt.cudaMemcpyDeviceToHost, stream);
    assert.deepEqual([rt.cudaStreamQuery(stream), registered[0]], [false, 0]);
    letGo();
    rt.cudaStreamSynchronize(stream);
    assert.deepEqual(
      [rt.cudaStreamQuery(stream), registered.at(-1), download(pinned, 1)[0]],
      [true, 9, 9],
    );

    rt.cudaStreamDestroy(stream);
    rt.cudaHostUnregister(registered);
    rt.cudaFreeHost(pinned);
    rt.cudaFree(device);
    for (const gone of [registered, pinned])
      assert.throws(() => isHost(gone), { code: 'CUDA_ERROR_INVALID_VALUE' });
  });

  itWithRuntime('times work with events, and waits for the device', () => {
    const stream = new cuda.CUDAStream();
    const [start, end] = [rt.cudaEventCreate(), rt.cudaEventCreate()];
    rt.cudaEventRecord(start, stream);
    rt.cudaEventRecord(end, hold(stall(stream, 100)));
    assert.equal(rt.cudaEventQuery(end), false);
    assert.throws(() => rt.cudaEventElapsedTime(start, end), { code: 'cudaErrorNotReady' });
    letGo();
    rt.cudaEventSynchronize(end);
    assert.ok(rt.cudaEventElapsedTime(start, end) > 50);
    rt.cudaEventDestroy(start);
    rt.cudaEventDestroy(end);

    stall(stream, 50);
    rt.cudaDeviceSynchronize();
    assert.equal(stream.query(), true);
  });

  itWithRuntime('shares memory with another process', async () => {
    const address = rt.cudaMalloc(4);
    rt.cudaMemcpy(address, Uint8Array.of(1, 2, 3, 4), 4, rt.cudaMemcpyDefault);
    await inChild(
      ({ cuda: { runtime: rt }, assert, args }) => {
        const opened = rt.cudaIpcOpenMemHandle(
          { reserved: args },
          rt.cudaIpcMemLazyEnablePeerAccess,
        );
        rt.cudaMemcpy(opened, opened + 2, 2, rt.cudaMemcpyDeviceToDevice);
        rt.cudaDeviceSynchronize();
        rt.cudaIpcCloseMemHandle(opened);
        assert.throws(() => rt.cudaIpcCloseMemHandle(opened), { name: 'CUDAError' });
      },
      { args: [...rt.cudaIpcGetMemHandle(address).reserved] },
    );
    assert.deepEqual([...download(address, 4)], [3, 4, 3, 4]);
    rt.cudaFree(address);
  });

  itWithRuntime('throws a CUDAError, and keeps it as the last error', () => {
    assert.throws(() => rt.cudaMalloc(2 ** 50), {
      name: 'CUDAError',
      code: 'cudaErrorMemoryAllocation',
      status: 2,
      call: 'cudaMalloc',
      fatal: false,
      message: RegExp(rt.cudaGetErrorString(2)),
    });
    assert.deepEqual([rt.cudaGetLastError(), rt.cudaGetLastError()], [2, rt.cudaSuccess]);
  });
});
