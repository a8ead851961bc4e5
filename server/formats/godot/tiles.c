// The cells of TileMap and TileMapLayer nodes.
#include <string.h>
#include <unistd.h>

#include "formats/cursor.h"
#include "formats/godot/import.h"

#define RECORD_SIZE 12
#define TILE_MAP_FORMAT 2
#define LAYER_LIMIT 1024
// In bytes of tile data, however often its scene is instanced. Each polygon of a tile counts 12.
#define WORK_LIMIT ((size_t)256 << 20)

typedef struct tile_layer {
    godot_value data, enabled, navigation_enabled;
} tile_layer;

typedef ARRAY(tile_layer) layer_array;

typedef struct listed_cell {
    godot_cell cell;
    uint32_t order;
} listed_cell;

typedef ARRAY(listed_cell) cell_array;

typedef struct tile_node {
    godot_import *im;
    uint32_t index;
    bool is_tile_map;
    godot_region usual;
    godot_tile_set *set;
    uint32_t scene_cells, unbaked_cells;
} tile_node;

static bool spend(godot_import *im, size_t work, problem *why) {
    im->tile_work += work;
    return im->tile_work <= WORK_LIMIT ||
           FAIL(why, "more than %zu MiB of tile data; split the level into several maps",
                WORK_LIMIT >> 20);
}

static bool set_layer_property(layer_array *layers, const godot_property *p, problem *why) {
    uint16_t index;
    bool is_data = godot_name_matches(p->name, "layer_#/tile_data", &index);
    bool is_enabled = godot_name_matches(p->name, "layer_#/enabled", &index);
    if (!is_data && !is_enabled &&
        !godot_name_matches(p->name, "layer_#/navigation_enabled", &index))
        return true;
    if (index >= LAYER_LIMIT)
        return FAIL(why, "it has more than %d layers; use TileMapLayer nodes", LAYER_LIMIT);
    while (layers->count <= index)
        array_push(layers, (tile_layer){0});
    tile_layer *layer = &layers->items[index];
    *(is_data      ? &layer->data
      : is_enabled ? &layer->enabled
                   : &layer->navigation_enabled) = p->value;
    return true;
}

static bool list_layers(const tile_node *t, layer_array *layers, problem *why) {
    const godot_node *node = &t->im->scene.nodes.items[t->index];
    if (!t->is_tile_map) {
        const godot_value *values = node->values;
        array_push(layers, {values[KEY_TILES], values[KEY_ENABLED], values[KEY_TILE_NAVIGATION]});
        return spend(t->im, (size_t)(values[KEY_TILES].end - values[KEY_TILES].start), why);
    }
    for (uint32_t i = 0; i < node->tile_layers.count; i++) {
        godot_value rest = node->tile_layers.items[i];
        if (!spend(t->im, (size_t)(rest.end - rest.start), why))
            return false;
        for (godot_property p; godot_next_property(&rest, &p);)
            if (!set_layer_property(layers, &p, why))
                return false;
    }
    return true;
}

static int compare_cells(const void *left, const void *right) {
    const listed_cell *a = left, *b = right;
    return a->cell.y != b->cell.y   ? ORDER(a->cell.y, b->cell.y)
           : a->cell.x != b->cell.x ? ORDER(a->cell.x, b->cell.x)
                                    : ORDER(a->order, b->order);
}

// Row by row, so that the order in which they were painted does not change the map's version.
static bool list_cells(cursor c, bool has_version, cell_array *cells, problem *why) {
    uint16_t version = has_version && c.size ? cursor_u16(&c) : 0;
    if (version)
        return FAIL(why, "its tile data is of version %d, and only 0 is read", version);
    if (c.overrun || cursor_left(&c) % RECORD_SIZE)
        return FAIL(why, "its tile data stops inside a cell" DAMAGED);
    while (cursor_left(&c)) {
        uint16_t n[RECORD_SIZE / 2];
        for (size_t i = 0; i < COUNT_OF(n); i++)
            n[i] = cursor_u16(&c);
        array_push(cells, {{(int16_t)n[0], (int16_t)n[1], n[2], n[3], n[4], n[5]}, cells->count});
    }
    array_sort(cells, compare_cells);
    return true;
}

static bool read_cells(const tile_node *t, godot_value data, cell_array *cells, problem *why) {
    byte_array bytes = {0};
    bool ok =
        godot_bytes(data, t->is_tile_map ? 4 : 1, &bytes, why) &&
        list_cells((cursor){.data = bytes.items, .size = bytes.count}, !t->is_tile_map, cells, why);
    array_free(&bytes);
    return ok;
}

// Leaves `set` NULL if the node has none to read.
static bool find_tile_set(tile_node *t, problem *why) {
    godot_project *project = t->im->scene.project;
    const godot_node *node = &t->im->scene.nodes.items[t->index];
    const godot_file *from = godot_file_of(node, KEY_TILE_SET);
    godot_value reference = node->values[KEY_TILE_SET];
    if (t->set || !godot_is_something(reference))
        return true;
    const godot_external *external = godot_find_external(project, from, reference);
    if (external && access(external->path, F_OK) != 0) {
        if (godot_is_news(project, "tile set", external->written))
            mesh_note(t->im->out,
                      "the tiles of %s are skipped: the file is missing; if they have navigation, "
                      "copy it and project.godot too",
                      external->written);
        return true;
    }
    godot_resource *resource;
    return godot_find_resource(project, from, reference, "TileSet", "tile set", &resource, why) &&
           godot_tile_set_read(&t->im->tile_library, resource, &t->set, why);
}

static bool add_cell(tile_node *t, godot_cell cell, bool is_used, godot_tile *tile, problem *why) {
    godot_import *im = t->im;
    if (!godot_tile_of(&im->tile_library, t->set, cell, tile, why) ||
        !spend(im, RECORD_SIZE * (size_t)tile->grounds.count, why))
        return false;
    t->scene_cells += tile->is_scene;
    transform local = godot_cell_placement(t->set, cell);
    transform world = transform_compose(&im->scene.nodes.items[t->index].world, &local);
    bool has_ground = false;
    for (uint32_t i = 0; i < tile->grounds.count; i++) {
        godot_tile_ground ground = tile->grounds.items[i];
        godot_region region = t->usual;
        region.layers = ground.layers;
        region.enabled = is_used && ground.layers;
        has_ground |= ground.shape != NULL;
        if (ground.shape &&
            !godot_regions_add(&im->regions, region, ground.shape, &world, im->out, why))
            return false;
    }
    t->unbaked_cells += tile->grounds.count && !has_ground;
    return true;
}

// Of two records for one cell, the later holds.
static bool add_cells(tile_node *t, const cell_array *cells, bool is_used, problem *why) {
    godot_tile tile = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < cells->count; i++) {
        const godot_cell *cell = &cells->items[i].cell;
        if (i + 1 == cells->count || cells->items[i + 1].cell.x != cell->x ||
            cells->items[i + 1].cell.y != cell->y)
            ok = add_cell(t, *cell, is_used, &tile, why);
    }
    array_free(&tile.grounds);
    return ok;
}

static bool add_layer(tile_node *t, const tile_layer *layer, uint32_t number, problem *why) {
    const godot_selection *selection = &t->im->selection;
    bool enabled = true, navigation_enabled = true;
    if (!godot_bool(layer->enabled, &enabled, why) ||
        !godot_bool(layer->navigation_enabled, &navigation_enabled, why))
        return false;
    if (!enabled || !navigation_enabled ||
        (selection->has_tile_layer && number != selection->tile_layer))
        return true;
    bool is_used = number == 0 || selection->has_tile_layer;
    uint32_t polygons_before = t->im->out->polygons.count;
    cell_array cells = {0};
    bool ok = read_cells(t, layer->data, &cells, why) &&
              (!cells.count ||
               (find_tile_set(t, why) && (!t->set || add_cells(t, &cells, is_used, why))));
    array_free(&cells);
    if (!is_used && t->im->out->polygons.count > polygons_before)
        godot_note_node(
            &t->im->scene, t->index,
            "has navigation on layer %u, which Godot keeps on a map of its own, so "
            "nothing walks on it; to use it, end a part's \"object\" with \"/layer_%u\"",
            number, number);
    return ok;
}

static void note_what_is_unseen(const tile_node *t) {
    const godot_scene *scene = &t->im->scene;
    if (godot_is_something(scene->nodes.items[t->index].values[KEY_SCRIPT]))
        godot_note_node(scene, t->index,
                        "has a script, and its tiles are read as they were saved; if the script "
                        "removes navigation, paint those cells with tiles that have none");
    if (t->scene_cells)
        godot_note_node(scene, t->index,
                        "has %u cells that are scenes, which are skipped; if they have "
                        "navigation, instance them as nodes",
                        t->scene_cells);
    if (t->unbaked_cells)
        godot_note_node(scene, t->index,
                        "has %u cells whose navigation polygon is empty or only an outline; draw "
                        "it again in the tile set",
                        t->unbaked_cells);
}

bool godot_import_tiles(godot_import *im, uint32_t node, godot_region usual, problem *why) {
    const godot_value *values = im->scene.nodes.items[node].values;
    tile_node t = {im, node, godot_is(values[KEY_TYPE], "TileMap"), usual, NULL, 0, 0};
    double format = TILE_MAP_FORMAT;
    if (t.is_tile_map && !godot_number(values[KEY_FORMAT], &format, why))
        return false;
    if (t.is_tile_map && (format != TILE_MAP_FORMAT || values[KEY_GODOT_3_TILES].start)) {
        godot_note_node(&im->scene, node,
                        "is a TileMap that Godot 4 did not save, and is skipped; if it has "
                        "navigation, save it in Godot 4, or draw a region over it");
        return true;
    }
    im->tile_nodes++;
    layer_array layers = {0};
    bool ok = list_layers(&t, &layers, why);
    for (uint32_t i = 0; ok && i < layers.count; i++)
        ok = add_layer(&t, &layers.items[i], i, why) ||
             (t.is_tile_map && FAIL_WITHIN(why, "layer %u", i));
    array_free(&layers);
    note_what_is_unseen(&t);
    return ok;
}
