// A Unity scene, a prefab and a table of areas in a project, as far as the ground that they leave.
#include <stdio.h>
#include <string.h>

#include "maps/generation.h"
#include "support/meshes/guarantees.h"
#include "support/meshes/unity_project.h"

static void overwrite(const char *path, const uint8_t *data, size_t size) {
    FILE *file = fopen(path, "wbe");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *paths[3];
    if (!paths[0]) {
        unity_project_new();
        paths[0] = unity_asset("Level.unity", GUID(c1), YAML);
        paths[1] = unity_asset("Room.prefab", GUID(b1), YAML);
        paths[2] = unity_project_path("ProjectSettings/NavMeshAreas.asset");
    }
    const char *const usual[] = {YAML, EXAMPLE_PREFAB, EXAMPLE_AREAS};
    const uint8_t *end = data + size;
    for (size_t i = 0, gap = strlen(UNITY_FILE_SEPARATOR); i < COUNT_OF(paths); i++) {
        const uint8_t *next = memmem(data, (size_t)(end - data), UNITY_FILE_SEPARATOR, gap);
        if (data == end)
            overwrite(paths[i], (const uint8_t *)usual[i], strlen(usual[i]));
        else
            overwrite(paths[i], data, (size_t)((next ? next : end) - data));
        data = next ? next + gap : end;
    }
    map_plan plan;
    problem why;
    if (!map_plan_read(paths[0], &plan, &why))
        return 0;
    if (mesh_broken_promise(map_plan_mesh(&plan, 0)))
        abort();
    nav_profile anyone = nav_profile_open();
    map_release(map_from_plan("", &plan, &anyone, 1, (map_options){.without_tables = true}, &why));
    return 0;
}
