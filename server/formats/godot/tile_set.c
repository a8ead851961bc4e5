#include "formats/godot/tile_set.h"

#include <string.h>

enum alternative_bits {
    ALTERNATIVE_ID = 0xfff,
    MIRRORS_X = 0x1000,
    MIRRORS_Y = 0x2000,
    SWAPS_AXES = 0x4000
};

enum shape {
    SQUARE,
    ISOMETRIC,
    HALF_OFFSET_SQUARE,
    HEXAGON,
    SHAPE_COUNT
};

enum layout {
    STACKED,
    STACKED_OFFSET,
    LAYOUT_COUNT = 6
};

typedef struct source_slot {
    godot_value reference;
    godot_tile_source *source; // Once a cell has used it.
} source_slot;

// A source or a navigation layer may be set twice; the later holds.
static void put_copy(id_map *map, uint64_t key, const void *value, size_t size) {
    free(id_map_get(map, key));
    id_map_put(map, key, memory_copy(value, 1, size));
}

static bool read_choice(const godot_property *p, int count, int *out, problem *why) {
    double number = 0;
    if (!godot_number(p->value, &number, why))
        return false;
    if (number < 0 || number >= count)
        return FAIL(why, "a tile set's %s is %g, which Godot 4 does not have", p->name, number);
    *out = (int)number;
    return true;
}

static bool read_set_property(godot_tile_set *set, const godot_property *p, problem *why) {
    uint16_t index;
    if (strcmp(p->name, "tile_size") == 0)
        return godot_numbers(p->value, set->size, 2, why);
    if (strcmp(p->name, "tile_shape") == 0)
        return read_choice(p, SHAPE_COUNT, &set->shape, why);
    if (strcmp(p->name, "tile_layout") == 0)
        return read_choice(p, LAYOUT_COUNT, &set->layout, why);
    if (strcmp(p->name, "tile_offset_axis") == 0)
        return read_choice(p, 2, &set->offset_axis, why);
    if (godot_name_matches(p->name, "sources/#", &index) && godot_is_something(p->value))
        put_copy(&set->sources, index, &(source_slot){p->value, NULL}, sizeof(source_slot));
    if (!godot_name_matches(p->name, "navigation_layer_#/layers", &index))
        return true;
    uint32_t mask = 1;
    bool ok = godot_layers(p->value, &mask, why);
    put_copy(&set->masks, index, &mask, sizeof mask);
    return ok;
}

bool godot_tile_set_read(godot_tile_library *library, const godot_resource *resource,
                         godot_tile_set **out, problem *why) {
    *out = id_map_get(&library->sets, (uintptr_t)resource);
    if (*out)
        return true;
    *out = NEW(godot_tile_set, 1);
    **out = (godot_tile_set){.resource = resource, .size = {16, 16}};
    id_map_put(&library->sets, (uintptr_t)resource, *out);
    godot_property p;
    for (godot_value rest = resource->properties; godot_next_property(&rest, &p);)
        if (!read_set_property(*out, &p, why))
            return FAIL_WITHIN(why, "the tile set in %s", resource->file->path);
    return true;
}

static uint64_t key_of(uint64_t atlas_x, uint64_t atlas_y, uint64_t alternative, uint64_t layer) {
    return atlas_x << 48 | atlas_y << 32 | alternative << 16 | layer;
}

static int compare_polygons(const void *left, const void *right) {
    const godot_tile_polygon *a = left, *b = right;
    return a->key != b->key ? ORDER(a->key, b->key) : ORDER(a->reference.start, b->reference.start);
}

static godot_tile_source *read_source(godot_tile_library *library, const godot_resource *resource) {
    godot_tile_source *source = id_map_get(&library->sources, (uintptr_t)resource);
    if (source)
        return source;
    source = NEW(godot_tile_source, 1);
    source->resource = resource;
    id_map_put(&library->sources, (uintptr_t)resource, source);
    godot_property p;
    uint16_t n[4];
    for (godot_value rest = resource->properties; godot_next_property(&rest, &p);)
        if (godot_name_matches(p.name, "#:#/#/navigation_layer_#/polygon", n) &&
            godot_is_something(p.value))
            array_push(&source->polygons,
                       {.key = key_of(n[0], n[1], n[2], n[3]), .reference = p.value});
    array_sort(&source->polygons, compare_polygons);
    return source;
}

static uint32_t first_from(const godot_tile_source *source, uint64_t key) {
    uint32_t low = 0, high = source->polygons.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (source->polygons.items[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool list_grounds(godot_project *project, const godot_tile_set *set,
                         godot_tile_source *source, godot_cell cell, godot_tile *out,
                         problem *why) {
    uint64_t key = key_of(cell.atlas_x, cell.atlas_y, cell.alternative & ALTERNATIVE_ID, 0);
    for (uint32_t i = first_from(source, key);
         i < source->polygons.count && source->polygons.items[i].key >> 16 == key >> 16; i++) {
        godot_tile_polygon *polygon = &source->polygons.items[i];
        const uint32_t *mask = id_map_get(&set->masks, polygon->key & UINT16_MAX);
        if (mask && !polygon->is_read &&
            !godot_find_shape(project, source->resource->file, polygon->reference, true,
                              &polygon->shape, why))
            return FAIL_WITHIN(why, "tile %d:%d of source %d", cell.atlas_x, cell.atlas_y,
                               cell.source);
        polygon->is_read |= mask != NULL;
        array_push(&out->grounds, {mask ? polygon->shape : NULL, mask ? *mask : 0});
    }
    return true;
}

bool godot_tile_of(godot_tile_library *library, godot_tile_set *set, godot_cell cell,
                   godot_tile *out, problem *why) {
    out->is_scene = false;
    out->grounds.count = 0;
    source_slot *slot = id_map_get(&set->sources, cell.source);
    if (!slot)
        return true;
    if (!slot->source) {
        godot_resource *resource;
        if (!godot_find_resource(library->project, set->resource->file, slot->reference, "TileSet",
                                 "tile source", &resource, why))
            return false;
        slot->source = read_source(library, resource);
    }
    out->is_scene = godot_is(slot->source->resource->type, "TileSetScenesCollectionSource");
    return list_grounds(library->project, set, slot->source, cell, out, why);
}

// In tiles, before rows overlap: how far along the offset axis the cell lies, and how far across.
static void lay_out(const godot_tile_set *set, godot_cell cell, double *along, double *across) {
    // What a step in X and in Y adds along, then across; by offset axis and layout.
    static const double steps[2][LAYOUT_COUNT][4] = {
        {{1, 0, 0, 1},
         {1, 0, 0, 1},
         {1, 0.5, 0, 1},
         {0.5, 0, 1, 2},
         {0.5, 0.5, -1, 1},
         {0.5, -0.5, 1, 1}},
        {{0, 1, 1, 0},
         {0, 1, 1, 0},
         {0, 0.5, 2, 1},
         {0.5, 1, 1, 0},
         {-0.5, 0.5, 1, 1},
         {0.5, 0.5, 1, -1}},
    };
    const double *step = steps[set->offset_axis][set->layout];
    *along = step[0] * cell.x + step[1] * cell.y;
    *across = step[2] * cell.x + step[3] * cell.y;
    bool is_odd_row = (set->offset_axis ? cell.x : cell.y) % 2;
    if (set->layout == (is_odd_row ? STACKED : STACKED_OFFSET))
        *along += 0.5;
}

transform godot_cell_placement(const godot_tile_set *set, godot_cell cell) {
    double place[2] = {cell.x, cell.y};
    if (set->shape != SQUARE) {
        double *across = &place[!set->offset_axis];
        lay_out(set, cell, &place[set->offset_axis], across);
        *across *= set->shape == ISOMETRIC ? 0.5 : set->shape == HEXAGON ? 0.75 : 1;
    }
    transform t = {.rows = {[1] = {0, 1, 0}},
                   .offset = {(place[0] + 0.5) * set->size[0], 0, (place[1] + 0.5) * set->size[1]}};
    bool swaps = cell.alternative & SWAPS_AXES;
    t.rows[0][swaps ? 2 : 0] = cell.alternative & MIRRORS_X ? -1 : 1;
    t.rows[2][swaps ? 0 : 2] = cell.alternative & MIRRORS_Y ? -1 : 1;
    return t;
}

static void free_with_values(id_map *map) {
    for (uint32_t i = 0; i < map->capacity; i++)
        free(map->slots[i].value);
    id_map_free(map);
}

void godot_tile_library_free(godot_tile_library *library) {
    for (uint32_t i = 0; i < library->sets.capacity; i++) {
        godot_tile_set *set = library->sets.slots[i].value;
        if (set) {
            free_with_values(&set->masks);
            free_with_values(&set->sources);
        }
    }
    for (uint32_t i = 0; i < library->sources.capacity; i++) {
        godot_tile_source *source = library->sources.slots[i].value;
        if (source)
            array_free(&source->polygons);
    }
    free_with_values(&library->sets);
    free_with_values(&library->sources);
}
