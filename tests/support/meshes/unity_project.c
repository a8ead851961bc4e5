#include "support/meshes/unity_project.h"

#include <stdio.h>

#include "support/meshes/reading.h"

static unsigned project_count;

static const char *name_in_project(const char *folder, const char *name, const char *ending) {
    static char path[256];
    snprintf(path, sizeof path, "project %u/%s%s%s", project_count, folder, name, ending);
    return path;
}

const char *unity_project_path(const char *name) {
    return scratch_path(name_in_project("", name, ""));
}

const char *unity_asset_bytes(const char *name, const char *guid, file_writer file) {
    file_writer meta = {0};
    put_text(&meta, "fileFormatVersion: 2\nguid: %s\n", guid);
    saved(name_in_project("Assets/", name, ".meta"), meta);
    return saved(name_in_project("Assets/", name, ""), file);
}

const char *unity_asset(const char *name, const char *guid, const char *text) {
    file_writer file = {0};
    put_text(&file, "%s", text);
    return unity_asset_bytes(name, guid, file);
}

static void add_square(const char *name, const char *guid, uint8_t area, int32_t type,
                       float radius) {
    const tile_sketch tile = {.strips = 1, .area = area};
    const unity_sketch square = {23800000,          "Square", &tile, 1, .agent_radius = radius,
                                 .agent_type = type};
    unity_asset_bytes(name, guid, unity_text_file(&square, 1, 0));
}

const char *unity_project_new(void) {
    project_count++;
    add_square("Bakes/Floor.asset", GUID(a1), 0, 0, 0.5f);
    add_square("Bakes/Ogres.asset", GUID(a2), 0, 7, 1);
    add_square("Bakes/Pond.asset", GUID(a3), 3, 0, 0.5f);
    scratch_file(name_in_project("ProjectSettings/", "NavMeshAreas.asset", ""), EXAMPLE_AREAS);
    return unity_project_path("");
}
