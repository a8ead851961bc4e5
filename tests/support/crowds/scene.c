#include "support/crowds/scene.h"

#include <stdio.h>

#include "base/random.h"
#include "support/testing.h"

static const vec3 hero_corners[HERO_LEGS + 1] = {{0, 0, 0},         {12000, 0, 0},
                                                 {12000, 0, 12000}, {20485, 0, 20485},
                                                 {32485, 0, 20485}, {32485, 0, 8485}};

vec3 hero_at(uint64_t time) {
    uint64_t leg = SMALLER(time / HERO_LEG_MS, HERO_LEGS - 1);
    double done = fmin(1, (double)(time - leg * HERO_LEG_MS) / HERO_LEG_MS);
    return point3_to_mm(point3_between(vec3_to_metres(hero_corners[leg]),
                                       vec3_to_metres(hero_corners[leg + 1]), done));
}

static double either_way(random_state *dice, double most) {
    return (2 * random_unit(dice) - 1) * most;
}

static vec3 metres(double x, double z) {
    return point3_to_mm((point3){x, 0, z});
}

static walker place_walker(const crowd_scene *scene, int i, int field_side) {
    walker placed = {.radius = CROWD_RADIUS, .speed = CROWD_SPEED};
    int side = i < 50 ? -1 : 1, k = i % 50, column;
    switch (scene->kind) {
    case SCENE_CIRCLE:
        placed.start = metres(20 * cos(i * M_PI / 50), 20 * sin(i * M_PI / 50));
        placed.goal = (vec3){-placed.start.x, 0, -placed.start.z};
        break;
    case SCENE_DOOR:
        column = i / 14;
        placed.goal = metres(3 + 1.9 * column, 2 * (i % 14) - 13);
        placed.start = (vec3){-placed.goal.x, 0, placed.goal.z};
        break;
    case SCENE_COUNTERFLOW:
        column = k / 4;
        placed.start = metres(side * (7.5 + column), k % 4 - 1.5);
        column = k / 8;
        placed.goal = metres(side * (2 * column - 37), 2 * (k % 8) - 7);
        break;
    case SCENE_SIEGE:
        column = i / 6;
        placed.start = metres(-6 - 2 * column, 2 * (i % 6) - 5);
        placed.goal = hero_corners[HERO_LEGS];
        break;
    default:
        column = i / field_side;
        placed.goal = placed.start =
            metres(6 * (i % field_side) - 3 * (field_side - 1), 6 * column - 3 * (field_side - 1));
    }
    return placed;
}

crowd_scene crowd_scene_make(crowd_scene_kind kind, uint64_t seed, uint32_t field_count) {
    int field_side = (int)ceil(sqrt(field_count)), field_half = 3000 * field_side + 4000;
    const crowd_scene scenes[SCENE_COUNT] = {
        {SCENE_CIRCLE, "circle", 40000, 40000, .time_limit = 120000, .count = 100},
        {SCENE_DOOR, "door", 30100, 14600, 900, 600, 240000, .count = 200},
        {SCENE_COUNTERFLOW, "counterflow", 39600, 9600, 20400, 1600, 240000, .count = 100},
        {SCENE_SIEGE, "siege", 60000, 60000, .time_limit = 40000, .count = 30},
        {SCENE_FIELD, "field", field_half, field_half, .time_limit = 60000, .count = field_count},
    };
    crowd_scene scene = scenes[kind];
    random_state dice = {scene.seed = seed};
    scene.walkers = NEW(walker, scene.count);
    double scatter = kind == SCENE_FIELD ? 2000 : 50;
    for (uint32_t i = 0; i < scene.count; i++) {
        walker *each = &scene.walkers[i];
        *each = place_walker(&scene, (int)i, field_side);
        each->start.x += round_to_int(either_way(&dice, scatter));
        each->start.z += round_to_int(either_way(&dice, scatter));
        if (kind == SCENE_FIELD)
            each->goal = each->start;
        walker *other = kind == SCENE_DOOR ? &scene.walkers[random_below(&dice, i + 1)] : each;
        vec3 goal = other->goal;
        other->goal = each->goal;
        each->goal = goal;
    }
    return scene;
}

const char *crowd_scene_file(const crowd_scene *scene) {
    double x = scene->half_length / 1000.0, z = scene->half_width / 1000.0;
    double length = scene->half_passage_length / 1000.0, width = scene->half_passage_width / 1000.0;
    const double corners[][2] = {{-x, -z},          {-x, z},         {x, z},
                                 {x, -z},           {-length, z},    {-length, width},
                                 {-length, -width}, {-length, -z},   {length, -z},
                                 {length, -width},  {length, width}, {length, z}};
    const char *path = scratch_path("crowd.obj");
    FILE *out = fopen(path, "w");
    require(out);
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        fprintf(out, "v %g 0 %g\n", corners[i][0], corners[i][1]);
    fputs(length > 0 ? "f 1 2 5 6 7 8\nf 7 6 11 10\nf 3 4 9 10 11 12\n" : "f 1 2 3 4\n", out);
    require(fclose(out) == 0);
    return path;
}
