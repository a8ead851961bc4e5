// How long a Godot scene takes to load in a large project, with and without a search for uids.
#include <stdio.h>

#include "bench/maps/staging.h"
#include "support/meshes/files.h"

#define ASSET_COUNT 50000
#define ROUNDS 5

static const char *level_that_asks_for(const char *path) {
    return quoted_file("game/level.tscn",
                       "[gd_scene format=3]\n[ext_resource uid='uid://mesh' path='%s' id='1']\n"
                       "[node name='Level' type='NavigationRegion3D']\n"
                       "navigation_mesh = ExtResource('1')\n",
                       path);
}

static double seconds_to_load(const char *path) {
    double times[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_microseconds();
        map_release(must_load(path, NULL));
        times[round] = (cpu_microseconds() - start) / 1e6;
    }
    return quantile_of(times, ROUNDS, 0.5);
}

int main(void) {
    scratch_file("game/project.godot", "");
    quoted_file("game/nav/mesh.tres",
                "[gd_resource type='NavigationMesh' uid='uid://mesh']\n[resource]\n" GODOT_SQUARE);
    // Every asset is a resource, so that a search has to open them all.
    for (int i = 0; i < ASSET_COUNT; i++) {
        char name[64];
        snprintf(name, sizeof name, "game/assets/%d/%d.tres", i / 100, i);
        quoted_file(name, "[gd_resource type='Curve' format=3 uid='uid://b%o']\n[resource]\n", i);
    }
    printf("| The navmesh, among %d resources | Load, s |\n|---|---|\n", ASSET_COUNT);
    printf("| At its path | %.3f |\n", seconds_to_load(level_that_asks_for("res://nav/mesh.tres")));
    printf("| Moved | %.3f |\n", seconds_to_load(level_that_asks_for("res://mesh.tres")));
    return 0;
}
