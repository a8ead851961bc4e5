// The obstacles that `path` and `render` are given.
#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "navgate/ctl/fields.h"
#include "navgate/trip.h"
#include "protocol/decode_input.h"

#define FILE_LIMIT (16u << 20)

typedef ARRAY(map_obstacle) obstacle_array;

static bool parse_shape(const char *text, nav_shape *out) {
    double numbers[6] = {0};
    size_t count = 4;
    while (count <= COUNT_OF(numbers) && !parse_numbers(text, numbers, count))
        count++;
    point3 centre = {numbers[0], numbers[1], numbers[2]}, size = {numbers[3], 0, numbers[4]};
    if (count > COUNT_OF(numbers) || !point3_in_range(centre) || !point3_in_range(size) ||
        size.x < 0 || size.z < 0)
        return false;
    double turn = numbers[5] * M_PI / 180;
    *out = (nav_shape){.centre = point3_to_mm(centre), .length = (uint32_t)point3_to_mm(size).z};
    out->direction = (nav_xz){round_to_int(1e7 * sin(turn)), round_to_int(1e7 * cos(turn))};
    *(count == 4 ? &out->radius : &out->width) = (uint32_t)point3_to_mm(size).x;
    return true;
}

static bool add_asked(const obstacle_input *asked, const char *profile, obstacle_array *out,
                      problem *why) {
    if (!asked->has_centre)
        return FAIL(why, "obstacle %u has no shape.center; give one", asked->id);
    if (!nav_shape_check(&asked->shape, why))
        return FAIL_WITHIN(why, "obstacle %u", asked->id);
    for (size_t i = 0; i < asked->ignored_count; i++)
        if (strcmp(asked->ignored_by[i], profile) == 0)
            return true;
    array_push(out, {.id = asked->id < MAP_FIRST_OBSTACLE_ID ? out->count + 1 : asked->id,
                     .shape = asked->shape});
    return true;
}

// The file has a list, or an object with one somewhere in it.
// NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth.
static const cJSON *find_list(const cJSON *root) {
    if (cJSON_IsArray(root))
        return root;
    const cJSON *list = NULL;
    for (const cJSON *member = root->child; member && !list; member = member->next)
        if (cJSON_IsObject(member) || strcmp(member->string, "set") == 0 ||
            strcmp(member->string, "obstacles") == 0)
            list = find_list(member);
    return list;
}

static bool add_list(const cJSON *list, const char *profile, obstacle_array *out, problem *why) {
    if (!list)
        return FAIL(why, "it has no list of obstacles; see docs/obstacles.md");
    char *text = cJSON_PrintUnformatted(list), *assignment = memory_format("set=%s", text);
    ProtobufCMessage *message = message_new(&navgate__v1__obstacles__descriptor);
    bool ok = message_assign(message, assignment, why);
    obstacles_field all = obstacles_of((const Navgate__V1__Obstacles *)message);
    for (size_t i = 0; ok && i < all.count; i++) {
        obstacle_input asked;
        obstacles_field_read(&all, i, &asked);
        ok = add_asked(&asked, profile, out, why);
    }
    navgate_free(message);
    free(assignment);
    cJSON_free(text);
    return ok;
}

static bool add_file(const char *path, const char *profile, obstacle_array *out, bool *is_of_room,
                     problem *why) {
    file_bytes file;
    if (!file_read(path, FILE_LIMIT, &file, why))
        return false;
    cJSON *root = json_parse(file.data, file.size, why);
    const cJSON *list = root ? find_list(root) : NULL;
    bool ok = root && add_list(list, profile, out, why);
    *is_of_room |= list && list->string && strcmp(list->string, "obstacles") == 0;
    cJSON_Delete(root);
    free(file.data);
    return ok || FAIL_WITHIN(why, "%s", path);
}

static int read_obstacles(const invocation *call, const char *profile, obstacle_array *out,
                          bool *is_of_room) {
    problem why;
    for (uint32_t i = 0; i < call->options.count; i++) {
        given_option given = call->options.items[i];
        nav_shape shape;
        if (strcmp(given.name, "obstacles") == 0 &&
            !add_file(given.value, profile, out, is_of_room, &why))
            return command_fail(call, "%s", why.text);
        if (strcmp(given.name, "obstacle") != 0)
            continue;
        if (!parse_shape(given.value, &shape))
            return command_misuse(
                call, "--obstacle must be X,Y,Z,RADIUS or X,Y,Z,WIDTH,LENGTH[,DEGREES], not \"%s\"",
                given.value);
        if (!nav_shape_check(&shape, &why))
            return command_misuse(call, "--obstacle %s: %s", given.value, why.text);
        array_push(out, {.id = out->count + 1, .shape = shape});
    }
    return EXIT_SUCCESS;
}

static int read_removals(const invocation *call, const map_plan *plan, index_array *out) {
    for (uint32_t i = 0; i < call->options.count; i++) {
        given_option given = call->options.items[i];
        if (strcmp(given.name, "remove") != 0)
            continue;
        uint32_t before = out->count;
        for (uint32_t k = 0; k < plan->obstacles.count; k++)
            if (strcmp(plan->obstacles.items[k].source->name, given.value) == 0)
                array_push(out, MAP_FIRST_OBSTACLE_ID + k);
        if (out->count == before)
            return command_fail(
                call, "the map has no obstacle \"%s\"; navgate inspect lists its obstacles",
                given.value);
    }
    return EXIT_SUCCESS;
}

int trip_cut_obstacles(const invocation *call, trip *self) {
    const map_plan *plan = map_plan_of(self->map);
    obstacle_array all = {0};
    index_array removed = {0};
    bool is_of_room = false;
    int status = read_obstacles(call, self->profile.name, &all, &is_of_room);
    if (status == EXIT_SUCCESS)
        status = read_removals(call, plan, &removed);
    // A room lists all that stand in it, the map's among them.
    for (uint32_t i = 0; is_of_room && i < plan->obstacles.count; i++)
        array_push(&removed, MAP_FIRST_OBSTACLE_ID + i);
    if (status == EXIT_SUCCESS && (all.count || removed.count)) {
        problem why;
        obstacle_change change = {all.items, removed.items, all.count, removed.count};
        const map_generation *cut =
            map_with_obstacles(self->map, &change, &(obstacle_work){UINT64_MAX, 0}, &why);
        map_release(self->map);
        self->map = cut;
        status = cut ? EXIT_SUCCESS : command_fail(call, "%s", why.text);
    }
    array_free(&all);
    array_free(&removed);
    return status;
}
