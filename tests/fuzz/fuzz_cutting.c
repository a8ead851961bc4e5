// Obstacles come and go on small maps, with corners that often coincide. After each change the
// ground is checked against the slow reference.
#include "support/fuzzing/script.h"
#include "support/ground.h"
#include "support/obstacle_yard.h"

#define CHANGE_LIMIT 24

// One polygon; a fan of slivers; and squares that meet at corners, with a floor over them.
static const char *const maps[] = {
    "v 0 0 0\nv 0 0 8\nv 8 0 8\nv 8 0 0\nf 1 2 3 4\n",
    "v 0 0 0\nv 8 0 0\nv 8 0 0.003\nv 8 0 0.01\nv 7.999 1 3\nv 4.001 2 8\nv 4 2 8\nv 0 0 7\n"
    "f 1 2 3\nf 1 3 4\nf 1 4 5\nf 1 5 6\nf 1 6 7\nf 1 7 8\n",
    "v 0 0 0\nv 4 0 0\nv 4 0 4\nv 0 0 4\nv 8 0 4\nv 8 0 8\nv 4 0 8\nv 8 0 0\nv 1 3 1\nv 7 3 2\nv 3 "
    "3 7\n"
    "f 1 2 3 4\nf 3 5 6 7\nf 2 8 5\nf 9 10 11\n",
};

// From -1 m to 9 m: on a half metre, or a millimetre or so off one, or anywhere.
static int32_t choose_coordinate(script *choices) {
    int32_t coarse = 500 * (int32_t)script_choose(choices, 21) - 1000;
    uint32_t kind = script_choose(choices, 4);
    return kind < 2
               ? coarse
               : coarse +
                     (int32_t)script_choose(choices, kind == 2 ? 5 : 250) * (kind == 2 ? 1 : 2) - 2;
}

static nav_shape choose_shape(script *choices) {
    nav_shape shape = {.height = YARD_ALL_FLOORS};
    shape.centre.x = choose_coordinate(choices);
    shape.centre.z = choose_coordinate(choices);
    if (script_choose(choices, 6) == 5)
        shape.height = 250 * script_choose(choices, 5);
    uint32_t kind = script_choose(choices, 8);
    if (kind % 2) {
        shape.direction.x = choose_coordinate(choices) - 4000;
        shape.direction.z = choose_coordinate(choices) - 4000;
    }
    if (kind < 2) {
        shape.radius = (uint32_t)abs(choose_coordinate(choices)) / 2;
        shape.half_angle_degrees = script_choose(choices, 181);
    } else if (kind < 6) {
        shape.width = (uint32_t)abs(choose_coordinate(choices));
        shape.length = (uint32_t)abs(choose_coordinate(choices));
    } else {
        shape.point_count = 3 + script_choose(choices, 6);
    }
    for (uint32_t i = 0; i < shape.point_count; i++) {
        shape.points[i].x = choose_coordinate(choices) - shape.centre.x;
        shape.points[i].z = choose_coordinate(choices) - shape.centre.z;
    }
    return shape;
}

static void change(obstacle_yard *yard, script *choices) {
    static const uint32_t margins[] = {0, 0, 0, 1, 250, 500};
    problem why;
    if (yard->standing.count && script_choose(choices, 4) == 0) {
        yard_remove_obstacle(yard, script_choose(choices, yard->standing.count));
        return;
    }
    nav_shape shape = choose_shape(choices);
    if (nav_shape_check(&shape, &why))
        yard_try_add_obstacle(yard, &shape, margins[script_choose(choices, COUNT_OF(margins))]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static test_ground grounds[COUNT_OF(maps)];
    script choices = {.left = {data, size}};
    uint32_t map = script_choose(&choices, COUNT_OF(maps));
    if (!grounds[map].surface) {
        ground_add_obj(&grounds[map], maps[map], (point3){0, 0, 0});
        ground_build(&grounds[map]);
    }
    obstacle_yard yard = yard_open(grounds[map].surface, NULL);
    for (int i = 0; i < CHANGE_LIMIT && choices.left.size; i++) {
        change(&yard, &choices);
        yard_check_structure(&yard);
    }
    yard_check_ground(&yard, &(random_state){size});
    yard_check_history(&yard);
    yard_close(&yard);
    return 0;
}
