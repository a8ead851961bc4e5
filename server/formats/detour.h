// Detour's tiles in their usual containers: mesh sets, bare tiles, .mmtile and .mmap. See reader.h.
#pragma once

#include "formats/tiles/tile.h"

typedef struct detour_set {
    bool has_grid; // A lone tile has none.
    float origin[3], tile_size[2];
    tile_array tiles;
    ARRAY(char *) tile_files; // An .mmap's.
    size_t unread_bytes;      // After the last tile.
} detour_set;

bool detour_recognizes(const mesh_source *source);
bool detour_read(const mesh_source *source, mesh *out, problem *why);
// The checked tiles themselves. The caller frees `out`, even after a failure.
bool detour_read_set(const mesh_source *source, detour_set *out, problem *why);
void detour_set_free(detour_set *set);
