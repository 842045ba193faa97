// Bindings for devices. Those that only describe one make no context.

#include "device/context.h"
#include "napi/binding.h"

static napi_value count(call_t *call) {
  return make_number(call, device_count);
}

static napi_value current(call_t *call) {
  return make_number(call, context_current_ordinal());
}

// deviceIdentity(device, uuidOut)
static napi_value identity(call_t *call) {
  device_t *device = arg_device(call, 0);
  bytes_t uuid = arg_bytes(call, 1);
  if (uuid.length != sizeof(CUuuid)) fail(call, FAILURE_RANGE, "A UUID has 16 bytes");
  if (call->failed) return NULL;

  char name[256];
  char bus[32];
  size_t total;
  if (!CU(call, cuDeviceGetName, name, sizeof name, device->handle) ||
      !CU(call, cuDeviceGetPCIBusId, bus, sizeof bus, device->handle) ||
      !CU(call, cuDeviceGetUuid, (CUuuid *)uuid.data, device->handle) ||
      !CU(call, cuDeviceTotalMem, &total, device->handle)) {
    return NULL;
  }
  napi_value result = make_object(call);
  set_property(call, result, "name", make_string(call, name));
  set_property(call, result, "pciBusName", make_string(call, bus));
  set_number(call, result, "totalMemory", (double)total);
  return result;
}

// deviceAttribute(device, attribute). One that is newer than the driver reads as 0.
static napi_value attribute(call_t *call) {
  device_t *device = arg_device(call, 0);
  CUdevice_attribute name = (CUdevice_attribute)arg_uint(call, 1);
  if (call->failed) return NULL;

  int value;
  if (CU(call, cuDeviceGetAttribute, &value, name, device->handle)) return make_number(call, value);
  if (call->status == CUDA_ERROR_INVALID_VALUE) call_clear_failure(call);
  return make_number(call, 0);
}

static napi_value by_pci_bus_id(call_t *call) {
  char bus[64];
  arg_string(call, 0, bus, sizeof bus);
  CUdevice handle;
  if (call->failed || !CU(call, cuDeviceGetByPCIBusId, &handle, bus)) return NULL;
  int ordinal = 0;
  while (ordinal < device_count && devices[ordinal].handle != handle) ordinal++;
  return make_number(call, ordinal);
}

static napi_value get_flags(call_t *call) {
  device_t *device = arg_device(call, 0);
  unsigned flags;
  int active;
  if (!device || !CU(call, cuDevicePrimaryCtxGetState, device->handle, &flags, &active))
    return NULL;
  return make_number(call, flags);
}

static napi_value set_flags(call_t *call) {
  device_t *device = arg_device(call, 0);
  // Every primary context maps host memory, and the driver refuses the flag that asks for that.
  uint32_t flags = arg_uint(call, 1) & ~(uint32_t)CU_CTX_MAP_HOST;
  if (!call->failed) CU(call, cuDevicePrimaryCtxSetFlags, device->handle, flags);
  return NULL;
}

static napi_value memory_info(call_t *call) {
  size_t available;
  size_t total;
  if (!arg_context(call, 0) || !CU(call, cuMemGetInfo, &available, &total)) return NULL;
  napi_value result = make_object(call);
  set_number(call, result, "free", (double)available);
  set_number(call, result, "total", (double)total);
  return result;
}

// Reads a device ordinal and gives its context, without making it current.
static context_t *arg_idle_context(call_t *call, int index) {
  device_t *device = arg_device(call, index);
  return device ? context_get(call, device) : NULL;
}

static napi_value activate(call_t *call) {
  context_t *context = arg_idle_context(call, 0);
  if (context) CU(call, cuCtxSetCurrent, context->handle);
  return NULL;
}

static napi_value push(call_t *call) {
  context_t *context = arg_idle_context(call, 0);
  if (context) CU(call, cuCtxPushCurrent, context->handle);
  return NULL;
}

static napi_value pop(call_t *call) {
  CUcontext popped;
  CU(call, cuCtxPopCurrent, &popped);
  return NULL;
}

static napi_value synchronize(call_t *call) {
  if (arg_context(call, 0)) check_cuda(call, "cuCtxSynchronize", driver.cuCtxSynchronize());
  return NULL;
}

static napi_value can_access_peer(call_t *call) {
  device_t *device = arg_device(call, 0);
  device_t *peer = arg_device(call, 1);
  int can;
  if (call->failed || !CU(call, cuDeviceCanAccessPeer, &can, device->handle, peer->handle)) {
    return NULL;
  }
  return make_bool(call, can);
}

// deviceSetPeerAccess(device, peer, enabled). Asking for what is already so does nothing.
static napi_value set_peer_access(call_t *call) {
  context_t *peer = arg_idle_context(call, 1);
  bool enabled = arg_bool(call, 2);
  context_t *context = arg_context(call, 0);
  if (!context) return NULL;

  if (enabled) {
    CU(call, cuCtxEnablePeerAccess, peer->handle, 0);
  } else {
    CU(call, cuCtxDisablePeerAccess, peer->handle);
  }
  if (call->status == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED ||
      call->status == CUDA_ERROR_PEER_ACCESS_NOT_ENABLED) {
    call_clear_failure(call);
  }
  if (!call->failed) context->peers[peer->ordinal] = enabled ? peer : NULL;
  return NULL;
}

const binding_t device_bindings[] = {
    {"deviceCount", count},
    {"deviceCurrent", current},
    {"deviceIdentity", identity},
    {"deviceAttribute", attribute},
    {"deviceByPciBusId", by_pci_bus_id},
    {"deviceGetFlags", get_flags},
    {"deviceSetFlags", set_flags},
    {"deviceMemoryInfo", memory_info},
    {"deviceActivate", activate},
    {"devicePush", push},
    {"devicePop", pop},
    {"deviceSynchronize", synchronize},

    {"deviceCanAccessPeer", can_access_peer},
    {"deviceSetPeerAccess", set_peer_access},
    {0},
};
