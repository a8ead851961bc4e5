// What a TileSet says about navigation: where each cell lies, and which polygons each tile has.
// Pixels. A library owns its tile sets, reads each part once and when first needed, and borrows
// from the project. One thread at a time.
#pragma once

#include "formats/godot/project.h"

// One record of a tile layer's data.
typedef struct godot_cell {
    int16_t x, y;
    uint16_t source, atlas_x, atlas_y, alternative;
} godot_cell;

// A tile's polygon for one of the tile set's navigation layers.
typedef struct godot_tile_polygon {
    uint64_t key; // Atlas X and Y, alternative and navigation layer, in 16 bits each.
    godot_value reference;
    bool is_read;
    const mesh *shape;
} godot_tile_polygon;

typedef struct godot_tile_source {
    const godot_resource *resource;
    ARRAY(godot_tile_polygon) polygons; // By key.
} godot_tile_source;

typedef struct godot_tile_set {
    const godot_resource *resource;
    double size[2];
    int shape, layout, offset_axis;
    id_map masks;   // Of uint32_t, by navigation layer.
    id_map sources; // By id.
} godot_tile_set;

typedef struct godot_tile_library {
    godot_project *project;
    id_map sets, sources; // By the address of their resource.
} godot_tile_library;

typedef struct godot_tile_ground {
    const mesh *shape; // NULL if it has only outlines, or the tile set lacks its navigation layer.
    uint32_t layers;
} godot_tile_ground;

typedef struct godot_tile {
    bool is_scene; // It stands for a whole scene, and has no ground of its own.
    ARRAY(godot_tile_ground) grounds;
} godot_tile;

bool godot_tile_set_read(godot_tile_library *library, const godot_resource *resource,
                         godot_tile_set **out, problem *why);
// Replaces what `out` holds. A cell whose source or tile is absent has no ground.
bool godot_tile_of(godot_tile_library *library, godot_tile_set *set, godot_cell cell,
                   godot_tile *out, problem *why);
// From its tile's polygons to its layer's space.
transform godot_cell_placement(const godot_tile_set *set, godot_cell cell);
void godot_tile_library_free(godot_tile_library *library);
