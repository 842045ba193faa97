// What Node's sockets lack: descriptors as control, and the peer's user. Addresses are in Linux's
// abstract namespace, so they end with their process. Nothing here blocks, and a failure is
// returned as a negative errno.

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "napi/binding.h"

#define MAX_DESCRIPTORS 64

typedef union {
  struct cmsghdr header;
  char bytes[CMSG_SPACE(MAX_DESCRIPTORS * sizeof(int))];
} control_message_t;

static napi_value make_outcome(call_t *call, ssize_t result) {
  return make_number(call, result < 0 ? -errno : (double)result);
}

// socketOpen(name, listens): a descriptor that is bound to the name, or connected to it.
static napi_value open_socket(call_t *call) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  char *name = address.sun_path + 1;
  arg_string(call, 0, name, sizeof address.sun_path - 1);
  bool listens = arg_bool(call, 1);
  if (call->failed) return NULL;

  socklen_t length = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name);
  int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (descriptor < 0) return make_outcome(call, -1);
  int status = listens ? bind(descriptor, (struct sockaddr *)&address, length)
                       : connect(descriptor, (struct sockaddr *)&address, length);
  napi_value outcome = make_outcome(call, status < 0 ? status : descriptor);
  if (status < 0) close(descriptor);
  return outcome;
}

// socketPeerUser(socket)
static napi_value peer_user(call_t *call) {
  int descriptor = arg_int(call, 0);
  if (call->failed) return NULL;

  struct ucred peer = {0};
  socklen_t length = sizeof peer;
  bool is_known = getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0;
  return make_outcome(call, is_known ? (ssize_t)peer.uid : -1);
}

// socketSend(socket, bytes, descriptors): how many bytes went.
static napi_value send_message(call_t *call) {
  int descriptor = arg_int(call, 0);
  bytes_t bytes = arg_bytes(call, 1);
  bytes_t descriptors = arg_bytes(call, 2);
  if (descriptors.length > MAX_DESCRIPTORS * sizeof(int)) {
    fail(call, FAILURE_RANGE, "A message carries at most %d descriptors", MAX_DESCRIPTORS);
  }
  if (call->failed) return NULL;

  control_message_t control = {.bytes = {0}};
  struct iovec data = {bytes.data, bytes.length};
  struct msghdr message = {.msg_iov = &data, .msg_iovlen = 1};
  if (descriptors.length > 0) {
    control.header.cmsg_len = CMSG_LEN(descriptors.length);
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    memcpy(control.bytes + CMSG_LEN(0), descriptors.data, descriptors.length);
    message.msg_control = &control;
    message.msg_controllen = CMSG_SPACE(descriptors.length);
  }
  return make_outcome(call, sendmsg(descriptor, &message, MSG_DONTWAIT | MSG_NOSIGNAL));
}

// socketReceive(socket, bytesOut, descriptorsOut): how many bytes came. The descriptors are added
// to an empty array, and the caller closes them.
static napi_value receive_message(call_t *call) {
  int descriptor = arg_int(call, 0);
  bytes_t bytes = arg_bytes(call, 1);
  if (call->failed) return NULL;

  control_message_t control = {.bytes = {0}};
  struct iovec data = {bytes.data, bytes.length};
  struct msghdr message = {
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  napi_value outcome =
      make_outcome(call, recvmsg(descriptor, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC));
  bool has_descriptors =
      control.header.cmsg_level == SOL_SOCKET && control.header.cmsg_type == SCM_RIGHTS;
  for (size_t i = 0; has_descriptors && CMSG_LEN((i + 1) * sizeof(int)) <= control.header.cmsg_len;
       i++) {
    int received;
    memcpy(&received, control.bytes + CMSG_LEN(i * sizeof(int)), sizeof received);
    array_set(call, call->args[2], i, make_number(call, received));
  }
  return outcome;
}

// fs.closeSync would warn, in a Worker, of a descriptor that it did not open.
static napi_value close_descriptor(call_t *call) {
  int descriptor = arg_int(call, 0);
  if (!call->failed) close(descriptor);
  return NULL;
}

const binding_t socket_bindings[] = {
    {"socketOpen", open_socket},           {"socketPeerUser", peer_user},
    {"socketSend", send_message},          {"socketReceive", receive_message},
    {"closeDescriptor", close_descriptor}, {0},
};
