// How long a scene takes to load in a large Unity project.
#include <stdio.h>
#include <time.h>

#include "maps/generation.h"
#include "support/meshes/unity_project.h"
#include "support/testing.h"

#define ASSET_COUNT 50000
#define ASSETS_PER_FOLDER 25

static void time_load(const char *what, const char *path) {
    nav_profile anyone = nav_profile_open();
    problem why;
    clock_t start = clock();
    const map_generation *map = map_load("map", path, &anyone, 1, &why);
    if (!map)
        fail_msg("%s", why.text);
    printf("| %s | %.2f |\n", what, (double)(clock() - start) / CLOCKS_PER_SEC);
    fflush(stdout);
    map_release(map);
}

int main(void) {
    static const char *const kinds[] = {"png", "mat", "prefab", "fbx", "asset"};
    unity_project_new();
    unity_asset("Room.prefab", GUID(b1), EXAMPLE_PREFAB);
    for (unsigned i = 0; i < ASSET_COUNT; i++) {
        char name[64], guid[33];
        snprintf(name, sizeof name, "Art/%u/%u.%s", i / ASSETS_PER_FOLDER, i,
                 kinds[i % COUNT_OF(kinds)]);
        snprintf(guid, sizeof guid, "f%031x", i);
        unity_asset(name, guid, YAML);
    }
    printf("| Among %d assets | Load, s |\n|---|---|\n", ASSET_COUNT);
    time_load("A scene", unity_asset("Level.unity", GUID(c1), EXAMPLE_SCENE));
    time_load("One with a missing prefab, so that every `.meta` is read",
              unity_asset("Broken.unity", GUID(c2), EXAMPLE_SCENE INSTANCE(900, ee, 0)));
    time_load("A bare `.asset`, whose users are looked for",
              unity_project_path("Assets/Bakes/Floor.asset"));
    return 0;
}
