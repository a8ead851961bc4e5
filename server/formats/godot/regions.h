// Places Godot's regions in a mesh and joins them as its navigation server does. It owns its
// arrays. One thread at a time.
#pragma once

#include "formats/godot/settings.h"
#include "formats/joins.h"

typedef struct godot_region {
    uint32_t map; // Regions of different maps never join.
    uint32_t layers;
    float cost; // As a polygon's.
    bool enabled;
    godot_map_settings settings;           // Its map's, unless it turns edge connections off.
    uint32_t first_polygon, polygon_count; // Set when it is added.
} godot_region;

typedef struct godot_regions {
    double units_per_metre; // Set before the first is added.
    ARRAY(godot_region) regions;
    seam_edge_array open_edges; // Grouped by region.
} godot_regions;

static inline point3 godot_to_metres(const godot_regions *all, point3 p) {
    return (point3){p.x / all->units_per_metre, p.y / all->units_per_metre,
                    p.z / all->units_per_metre};
}

// Joins its own polygons too, where their edges have the very same ends.
bool godot_regions_add(godot_regions *all, godot_region region, const mesh *shape,
                       const transform *world, mesh *out, problem *why);
// Joins the edges that are still open, within regions and between them.
bool godot_regions_join(godot_regions *all, mesh *out, problem *why);
void godot_regions_free(godot_regions *all);
