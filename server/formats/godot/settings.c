#include "formats/godot/settings.h"

#include <string.h>

#include "formats/godot/text.h"

#define SETTINGS_LIMIT ((size_t)16 << 20)

godot_settings godot_default_settings(void) {
    return (godot_settings){.in_2d = {1, 1, 1, 1, 4, true},
                            .in_3d = {0.25, 0.25, 1, 0.25, 1, true}};
}

static bool read_setting(const char *name, godot_value value, godot_map_settings *map,
                         problem *why) {
    const struct {
        const char *name;
        double *number;
    } numbers[] = {
        {"default_cell_size", &map->cell_size},
        {"default_cell_height", &map->cell_height},
        {"merge_rasterizer_cell_scale", &map->cell_scale},
        {"default_edge_connection_margin", &map->edge_margin},
        {"default_link_connection_radius", &map->link_radius},
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (strcmp(name, numbers[i].name) == 0)
            return godot_number(value, numbers[i].number, why);
    return strcmp(name, "use_edge_connections") != 0 ||
           godot_bool(value, &map->edge_connections, why);
}

static bool read_section(void *context, const godot_section *section, problem *why) {
    godot_settings *settings = context;
    if (!godot_is(section->tag, "navigation"))
        return true;
    godot_property p;
    for (godot_value rest = section->properties; godot_next_property(&rest, &p);) {
        godot_map_settings *map = strncmp(p.name, "2d/", 3) == 0   ? &settings->in_2d
                                  : strncmp(p.name, "3d/", 3) == 0 ? &settings->in_3d
                                                                   : NULL;
        if (map && !read_setting(p.name + 3, p.value, map, why))
            return false;
    }
    return true;
}

bool godot_read_settings(const char *path, godot_settings *settings, problem *why) {
    file_bytes bytes;
    if (!file_read(path, SETTINGS_LIMIT, &bytes, why))
        return false;
    mesh_source source = mesh_source_of(path, bytes.data, bytes.size, NULL);
    bool ok = mesh_source_is_pulled(&source, why) &&
              godot_text_visit(&source, read_section, settings, why);
    free(bytes.data);
    return ok || FAIL_WITHIN(why, "%s", path);
}
