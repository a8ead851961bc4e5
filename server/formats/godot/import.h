// Turns the nodes of a scene into a mesh, in 2D or in 3D. It owns its regions and tile sets, and
// borrows the rest. One thread at a time.
#pragma once

#include "formats/godot/regions.h"
#include "formats/godot/scene.h"
#include "formats/godot/tile_set.h"

#define GODOT_UNBAKED                                                                              \
    "bake it in the editor and save it (a mesh baked at run time is not in the file)"

// The part of a scene that a manifest's "object" keeps.
typedef struct godot_selection {
    uint32_t top;        // This node, and those below it.
    bool has_tile_layer; // Of the TileMap `top`, only that layer.
    uint16_t tile_layer;
} godot_selection;

typedef struct godot_import {
    godot_scene scene;
    godot_selection selection;
    bool is_2d;
    godot_regions regions;
    godot_tile_library tile_library;
    size_t tile_work;
    uint32_t unbaked_regions, tile_nodes;
    mesh *out;
} godot_import;

// Sets `is_2d`, unless a selected 3D region has polygons.
bool godot_choose_dimensions(godot_import *im, problem *why);
// Adds the selected regions, tiles and links, not yet joined to each other.
bool godot_import_nodes(godot_import *im, problem *why);
// Adds the cells of a placed TileMap or TileMapLayer, each as a region like `usual`.
bool godot_import_tiles(godot_import *im, uint32_t node, godot_region usual, problem *why);
