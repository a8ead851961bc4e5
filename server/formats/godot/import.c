#include "formats/godot/import.h"

typedef enum node_kind {
    OTHER,
    REGION,
    LINK,
    TILES,
    OBSTACLE
} node_kind;

static node_kind kind_of(const godot_node *node, bool in_2d) {
    static const struct {
        const char *type;
        node_kind kind;
        bool is_2d;
    } types[] = {
        {"NavigationRegion3D", REGION, false},
        {"NavigationMeshInstance", REGION, false},
        {"NavigationLink3D", LINK, false},
        {"NavigationObstacle3D", OBSTACLE, false},
        {"NavigationObstacle", OBSTACLE, false},
        {"NavigationRegion2D", REGION, true},
        {"NavigationPolygonInstance", REGION, true},
        {"NavigationLink2D", LINK, true},
        {"NavigationObstacle2D", OBSTACLE, true},
        {"TileMap", TILES, true},
        {"TileMapLayer", TILES, true},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].is_2d == in_2d && godot_is(node->values[KEY_TYPE], types[i].type))
            return types[i].kind;
    return OTHER;
}

static const godot_map_settings *settings_of(const godot_import *im) {
    const godot_settings *settings = &im->scene.project->settings;
    return im->is_2d ? &settings->in_2d : &settings->in_3d;
}

static bool starts_a_map(const godot_node *node, bool in_2d) {
    static const char *const endings_2d[] = {"Navigation2D", "Viewport", "Window"};
    return in_2d ? godot_type_ends_with(node, endings_2d, COUNT_OF(endings_2d))
                 : godot_is(node->values[KEY_TYPE], "Navigation") ||
                       godot_is(node->values[KEY_OWN_WORLD], "true");
}

// Godot 3's Navigation nodes, and a viewport with its own world, each start a separate map.
static bool read_map(const godot_import *im, uint32_t node, godot_region *region, problem *why) {
    const godot_node *nodes = im->scene.nodes.items;
    while (node != GODOT_NO_NODE && !starts_a_map(&nodes[node], im->is_2d))
        node = nodes[node].parent;
    region->map = node;
    region->settings = *settings_of(im);
    godot_map_settings *own = &region->settings;
    return node == GODOT_NO_NODE ||
           (godot_number(nodes[node].values[KEY_EDGE_MARGIN], &own->edge_margin, why) &&
            godot_number(nodes[node].values[KEY_CELL_SIZE], &own->cell_size, why) &&
            godot_number(nodes[node].values[KEY_CELL_HEIGHT], &own->cell_height, why));
}

static bool place(godot_import *im, uint32_t node, problem *why) {
    return im->is_2d ? godot_node_place_2d(&im->scene, node, why)
                     : godot_node_place(&im->scene, node, why);
}

static bool read_cost(const godot_import *im, uint32_t node, float *out, problem *why) {
    const godot_value *values = im->scene.nodes.items[node].values;
    double enter_cost = 0, travel_cost = 1;
    if (!godot_number(values[KEY_ENTER_COST], &enter_cost, why) ||
        !godot_number(values[KEY_TRAVEL_COST], &travel_cost, why))
        return false;
    if (enter_cost != 0)
        godot_note_node(&im->scene, node,
                        "has an enter_cost, which is not imported; use its travel_cost instead");
    double cost = fmin(fmax(travel_cost, 1), MESH_COST_LIMIT);
    if (cost != travel_cost)
        godot_note_node(&im->scene, node, "has a travel_cost of %g, which is taken as %.0f%s",
                        travel_cost, cost, cost == 1 ? "; to favour it, raise the others" : "");
    *out = cost > 1 ? (float)cost : 0;
    return true;
}

// What regions and links have in common.
static bool read_usage(godot_import *im, uint32_t node, godot_region *usage, problem *why) {
    const godot_value *values = im->scene.nodes.items[node].values;
    *usage = (godot_region){.layers = 1, .enabled = true};
    if (!godot_bool(values[KEY_ENABLED], &usage->enabled, why) ||
        !godot_layers(values[KEY_LAYERS], &usage->layers, why) ||
        !read_cost(im, node, &usage->cost, why))
        return false;
    usage->enabled = usage->enabled && usage->layers;
    if (!usage->enabled)
        godot_note_node(&im->scene, node, "is disabled or on no layer, so nothing walks on it");
    return place(im, node, why);
}

static bool find_shape(const godot_import *im, const godot_node *node, bool in_2d, const mesh **out,
                       problem *why) {
    godot_key key = in_2d ? KEY_POLYGON : KEY_MESH;
    return godot_find_shape(im->scene.project, godot_file_of(node, key), node->values[key], in_2d,
                            out, why);
}

static bool add_region(godot_import *im, uint32_t index, problem *why) {
    const godot_node *node = &im->scene.nodes.items[index];
    const mesh *shape;
    if (!find_shape(im, node, im->is_2d, &shape, why))
        return false;
    if (!shape) {
        im->unbaked_regions++;
        godot_note_node(&im->scene, index, "has no polygons; " GODOT_UNBAKED);
        return true;
    }
    godot_region region;
    bool edge_connections = true;
    if (!read_usage(im, index, &region, why) || !read_map(im, index, &region, why) ||
        !godot_bool(node->values[KEY_EDGE_CONNECTIONS], &edge_connections, why))
        return false;
    region.settings.edge_connections &= edge_connections;
    return godot_regions_add(&im->regions, region, shape, &node->world, im->out, why);
}

static bool read_end(const godot_import *im, const godot_node *node, godot_key key, point3 *out,
                     problem *why) {
    double n[3] = {0};
    if (!godot_numbers(node->values[key], n, im->is_2d ? 2 : 3, why))
        return false;
    point3 local = im->is_2d ? (point3){n[0], 0, n[1]} : (point3){n[0], n[1], n[2]};
    *out = godot_to_metres(&im->regions, transform_apply(&node->world, local));
    return true;
}

static bool add_link(godot_import *im, uint32_t index, problem *why) {
    const godot_node *node = &im->scene.nodes.items[index];
    double radius = settings_of(im)->link_radius / im->regions.units_per_metre;
    mesh_link link = {.reach_sideways = radius,
                      .reach_vertically = radius,
                      .reach_is_round = true,
                      .bidirectional = true};
    godot_region usage;
    if (!read_usage(im, index, &usage, why) ||
        !read_end(im, node, KEY_LINK_START, &link.start, why) ||
        !read_end(im, node, KEY_LINK_END, &link.end, why) ||
        !godot_bool(node->values[KEY_BIDIRECTIONAL], &link.bidirectional, why))
        return false;
    link.areas = usage.enabled ? usage.layers : 0;
    link.cost = usage.cost;
    return mesh_add_link(im->out, link, why);
}

static void note_other_node(godot_import *im, uint32_t index) {
    const godot_node *node = &im->scene.nodes.items[index];
    bool is_region = kind_of(node, !im->is_2d) == REGION;
    if (godot_is(node->values[KEY_CELL_NAVIGATION], "true"))
        godot_note_node(&im->scene, index,
                        "is a GridMap whose cells' navigation is not imported; bake a region "
                        "over it");
    if (is_region && im->is_2d) {
        im->unbaked_regions++;
        godot_note_node(&im->scene, index, "has no polygons; " GODOT_UNBAKED);
    } else if (is_region || kind_of(node, !im->is_2d) == TILES) {
        godot_note_node(&im->scene, index,
                        "is 2D, and is left out of a 3D map; to load it, give it as a part's "
                        "\"object\"");
    }
}

static bool add_node(godot_import *im, uint32_t index, problem *why) {
    godot_region usual = {0};
    switch (kind_of(&im->scene.nodes.items[index], im->is_2d)) {
    case REGION:
        return add_region(im, index, why);
    case LINK:
        return add_link(im, index, why);
    case TILES:
        return place(im, index, why) && read_map(im, index, &usual, why) &&
               godot_import_tiles(im, index, usual, why);
    case OBSTACLE:
        return true;
    case OTHER:
        note_other_node(im, index);
    }
    return true;
}

static bool is_selected(const godot_import *im, uint32_t node) {
    while (node > im->selection.top && !im->selection.has_tile_layer)
        node = im->scene.nodes.items[node].parent;
    return node == im->selection.top;
}

typedef bool node_visitor(godot_import *im, uint32_t node, problem *why);

static bool visit_selection(godot_import *im, node_visitor *visit, problem *why) {
    for (uint32_t i = im->selection.top; i < im->scene.nodes.count; i++) {
        if (!is_selected(im, i) || visit(im, i, why))
            continue;
        char *path = godot_node_path(&im->scene, i);
        problem_prefix(why, "node \"%s\"", path);
        free(path);
        return false;
    }
    return true;
}

static bool look_for_3d_ground(godot_import *im, uint32_t index, problem *why) {
    const godot_node *node = &im->scene.nodes.items[index];
    const mesh *shape = NULL;
    if (kind_of(node, false) == REGION && !find_shape(im, node, false, &shape, why))
        return false;
    im->is_2d &= !shape;
    return true;
}

bool godot_choose_dimensions(godot_import *im, problem *why) {
    im->is_2d = true;
    return visit_selection(im, look_for_3d_ground, why);
}

bool godot_import_nodes(godot_import *im, problem *why) {
    if (!visit_selection(im, add_node, why))
        return false;
    // Last, since every enemy may have one, and there is room for only so many notes.
    for (uint32_t i = im->selection.top; im->out->polygons.count && i < im->scene.nodes.count; i++)
        if (kind_of(&im->scene.nodes.items[i], im->is_2d) == OBSTACLE && is_selected(im, i))
            godot_note_node(&im->scene, i,
                            "is an obstacle, which is not imported; to block routes with it, bake "
                            "it in with affect_navigation_mesh, or add an obstacle to the room");
    return true;
}
