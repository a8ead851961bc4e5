// Detour's tile cache on level geometry, with the settings of Recast's demo and no compression: the
// obstacle benchmark's baseline. Metres. One thread at a time.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "formats/mesh.h"

typedef struct tile_cache tile_cache;

tile_cache *tile_cache_bake(const mesh *level);
void tile_cache_free(tile_cache *cache);
// One box at a time. Each call brings the navmesh up to date. `turn` is in radians about Y.
void tile_cache_add_box(tile_cache *cache, point3 centre, double width, double length, double turn);
void tile_cache_remove_box(tile_cache *cache);

typedef void wall_visitor(void *context, point3 from, point3 to);
void tile_cache_visit_walls(tile_cache *cache, point3 centre, double reach, wall_visitor *visit,
                            void *context);

#ifdef __cplusplus
}
#endif
