#include "napi/core_lock.h"

os_mutex_t core_mutex = OS_MUTEX_INIT;
