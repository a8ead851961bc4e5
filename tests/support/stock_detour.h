// Loads an MSET file as a game with stock Detour does, trusting it and using none of our readers.
#pragma once

#include "support/detour_reference.h"

#ifdef __cplusplus
extern "C" {
#endif

// NULL on failure. The caller frees it.
detour_reference *stock_detour_load(const char *path);

#ifdef __cplusplus
}

// The same, as Detour's own object.
class dtNavMesh *stock_detour_read(const char *path);
#endif
