#include "formats/godot/godot.h"

#include <string.h>

#include "formats/godot/binary.h"
#include "formats/godot/import.h"

#define DEFAULT_PIXELS_PER_METRE 100

bool godot_recognizes(const mesh_source *source) {
    return godot_binary_recognizes(source) || godot_text_recognizes(source);
}

// A node's path, or a TileMap's with "/layer_N" after it. False if the scene has no such node.
static bool select_object(godot_import *im, const char *object) {
    godot_selection *selection = &im->selection;
    *selection = (godot_selection){.top = object ? godot_scene_find(&im->scene, object) : 0};
    if (!object || selection->top != GODOT_NO_NODE)
        return true;
    const char *slash = strrchr(object, '/'), *last = slash ? slash + 1 : object;
    char *above = memory_format("%.*s", (int)(last - object), object);
    selection->top = godot_scene_find(&im->scene, above);
    free(above);
    selection->has_tile_layer = godot_name_matches(last, "layer_#", &selection->tile_layer);
    return selection->has_tile_layer && selection->top != GODOT_NO_NODE &&
           godot_is(im->scene.nodes.items[selection->top].values[KEY_TYPE], "TileMap");
}

// A text scene that has 3D ground of its own never opens a binary one: its map version is fixed as
// that of the text alone.
static bool build_scene(godot_import *im, godot_project *project, godot_file *file,
                        const char *object, bool opens_binary, problem *why) {
    if (!godot_scene_build(&im->scene, project, file, opens_binary, why))
        return false;
    bool has_object = select_object(im, object);
    if (has_object && !godot_choose_dimensions(im, why))
        return false;
    if ((!has_object || im->is_2d) && im->scene.unopened.count) {
        godot_scene_free(&im->scene);
        return build_scene(im, project, file, object, true, why);
    }
    for (uint32_t i = 0; i < im->scene.unopened.count; i++)
        godot_note_skipped(&im->scene, im->scene.unopened.items[i],
                           "it is binary; if it has navigation, save it as a .tscn");
    return has_object || FAIL(why,
                              "it has no node \"%.100s\"; set \"object\" to a node's path from the "
                              "root, such as \"Level/Region\"",
                              object);
}

static void set_units(godot_import *im, const mesh_source *source) {
    double pixels =
        source->pixels_per_metre > 0 ? source->pixels_per_metre : DEFAULT_PIXELS_PER_METRE;
    im->regions.units_per_metre = im->is_2d ? pixels : 1;
    im->out->is_in_pixels = im->is_2d;
    im->out->is_hashed_whole = im->is_2d || im->scene.opens_binary;
}

// The notes about nodes, from `first_own_note` on, come nearer the cause than those about files.
static bool explain_emptiness(const godot_import *im, uint32_t first_own_note, problem *why) {
    const char *note = first_own_note < im->out->notes.count ? im->out->notes.items[first_own_note]
                       : first_own_note                      ? im->out->notes.items[0]
                                                             : NULL;
    if (im->tile_nodes)
        return FAIL(why,
                    "none of its tiles has navigation that is switched on; paint navigation "
                    "polygons in the tile set, or bake a region over the tiles%s%s",
                    note ? ". Also, " : "", note ? note : "");
    if (im->unbaked_regions)
        return FAIL(why, "its navigation mesh is missing or has no polygons; " GODOT_UNBAKED);
    if (note)
        return FAIL(why, "no navigation region was found, and %s", note);
    return FAIL(why, "it has no navigation region or tiles; give the scene that has them");
}

static bool add_scene(godot_import *im, godot_project *project, godot_file *file,
                      const mesh_source *source, problem *why) {
    if (!build_scene(im, project, file, source->object, file->is_binary, why))
        return false;
    set_units(im, source);
    uint32_t first_own_note = im->out->notes.count;
    return godot_import_nodes(im, why) &&
           (im->out->polygons.count || explain_emptiness(im, first_own_note, why));
}

static bool add_resource(godot_import *im, const godot_project *project, godot_resource *resource,
                         const mesh_source *source, problem *why) {
    if (!resource)
        return FAIL(why, "a Godot resource with no NavigationMesh or NavigationPolygon; give one "
                         "of those, or a scene");
    im->is_2d = godot_is(resource->type, "NavigationPolygon");
    if (!im->is_2d && !godot_is(resource->type, "NavigationMesh"))
        return FAIL(why, "a Godot tile set, which places no tiles; give the scene that uses it");
    if (source->object)
        return FAIL(why, "a Godot resource holds one mesh; leave out \"object\"");
    const mesh *shape;
    if (!godot_shape_of(resource, &shape, why))
        return false;
    if (shape->polygons.count == 0)
        return FAIL(why, "the navigation mesh has no polygons; " GODOT_UNBAKED);
    set_units(im, source);
    const godot_settings *settings = &project->settings;
    const godot_region region = {
        .layers = 1, .enabled = true, .settings = im->is_2d ? settings->in_2d : settings->in_3d};
    const transform identity = transform_identity();
    return godot_regions_add(&im->regions, region, shape, &identity, im->out, why);
}

bool godot_read(const mesh_source *source, mesh *out, problem *why) {
    godot_project project;
    godot_file *file;
    godot_import im = {.tile_library = {.project = &project}, .out = out};
    bool ok = godot_project_open(&project, source, out, &file, why) &&
              (file->is_scene ? add_scene(&im, &project, file, source, why)
                              : add_resource(&im, &project, file->main_resource, source, why)) &&
              godot_regions_join(&im.regions, out, why);
    godot_regions_free(&im.regions);
    godot_tile_library_free(&im.tile_library);
    godot_scene_free(&im.scene);
    godot_project_free(&project);
    return ok;
}
