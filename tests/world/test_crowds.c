// Whole crowds, seeded: the benchmark's scenes, and mixed crowds on real ground.
#include <glob.h>

#include "support/crowds/in_a_room.h"
#include "support/map_files.h"
#include "support/navgated.h"
#include "support/testing.h"

#define SMALL_FIELD 100
#define WORST_OVERLAP 0.15

static void assert_sound(room_result run) {
    assert_true(run.passes || run.seen.worst_overlap <= WORST_OVERLAP);
    assert_int_equal(run.seen.never_arrived, 0);
    assert_int_equal(run.seen.late_moves, 0);
    assert_int_equal(run.extra_arrivals, 0);
}

TEST(in_each_scene_all_arrive_and_keep_apart_with_few_moves) {
    for (crowd_scene_kind kind = 0; kind < SCENE_COUNT; kind++) {
        crowd_scene scene = crowd_scene_make(kind, 1, SMALL_FIELD);
        room_result run = crowd_play_scene(&scene);
        assert_sound(run);
        assert_int_equal(run.passes, 0);
        assert_true(run.seen.moves_per_agent_second < (kind < SCENE_SIEGE ? 1.5 : 0.6));
        free(scene.walkers);
    }
}

// Gives how many crowds were played.
static uint32_t play_on(const char *path, uint64_t seeds, uint32_t *last_resorts) {
    problem why;
    nav_profile ground = nav_profile_open();
    const map_generation *map = map_load("map", path, &ground, 1, &why);
    uint32_t played = 0;
    for (uint64_t seed = 1; map && seed <= seeds; seed++) {
        room_result run;
        if (!crowd_play_on_map(map, seed, &run))
            continue;
        assert_sound(run);
        *last_resorts += run.passes > 0;
        played++;
    }
    map_release(map);
    return played;
}

TEST(mixed_crowds_cross_the_arena) {
    uint32_t last_resorts = 0;
    assert_int_equal(play_on("navdata/arena.json", 20, &last_resorts), 20);
    assert_in_range(last_resorts, 0, 1);
}

TEST(mixed_crowds_cross_the_sample_meshes) {
    const char *pattern =
        keep_until_exit(memory_format("%s/../{detour,unity,godot}/*", sample_path("detour")));
    glob_t files;
    uint32_t played = 0, last_resorts = 0;
    assert_int_equal(glob(pattern, GLOB_BRACE, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        played += play_on(files.gl_pathv[i], 2, &last_resorts);
    globfree(&files);
    assert_true(played >= 40);
    assert_in_range(last_resorts, 0, played / 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_each_scene_all_arrive_and_keep_apart_with_few_moves),
        cmocka_unit_test(mixed_crowds_cross_the_arena),
        cmocka_unit_test(mixed_crowds_cross_the_sample_meshes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
