#include "emulator/emulator.h"

os_mutex_t emulator_mutex = OS_MUTEX_INIT;
