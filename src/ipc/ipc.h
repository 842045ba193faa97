// Memory and events shared between processes.
#pragma once

typedef struct share share_t;

// Call when an object retires, with its `import`, which may be null.
void ipc_forget_import(share_t *import);
