#include "support/map_files.h"

#include <stdio.h>
#include <string.h>

#include "nav/locate.h"
#include "nav/route.h"
#include "support/navgated.h"

const char *quoted_file(const char *name, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    require(size >= 0);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    const char *path = scratch_file(name, text);
    free(text);
    return path;
}

const char *floor_file(const char *name, double width, double depth) {
    return quoted_file(name, "v 0 0 0\nv 0 0 %g\nv %g 0 %g\nv %g 0 0\nf 1 2 3 4\n", depth, width,
                       depth, width);
}

const map_generation *must_load(const char *path, const nav_profile *profile) {
    nav_profile open = nav_profile_open();
    problem why;
    const map_generation *map = map_load("test", path, profile ? profile : &open, 1, &why);
    if (!map)
        print_error("%s\n", why.text);
    require(map);
    return map;
}

static bool sample(const map_generation *map, point3 near, nav_spot *out) {
    return nav_sample(map_view(map, 0), point3_to_mm(near), 300, 1000, out);
}

double walk_length(const map_generation *map, point3 from, point3 to) {
    nav_request request = {.budget = NAV_BUDGET_FULL};
    if (!sample(map, from, &request.from) || !sample(map, to, &request.to))
        return OFF_THE_MESH;
    nav_scratch *scratch = nav_scratch_new();
    nav_path path = {0};
    nav_outcome outcome = nav_route(map_view(map, 0), scratch, &request, &path);
    double length = nav_path_length(&path) / 1000;
    array_free(&path);
    nav_scratch_free(scratch);
    require(outcome == NAV_COMPLETE || outcome == NAV_UNREACHABLE);
    return outcome == NAV_COMPLETE ? length : NO_ROUTE;
}

double ground_height(const map_generation *map, point3 near) {
    nav_spot spot;
    return sample(map, near, &spot) ? spot.position.y / 1000.0 : NAN;
}

bool has_ground(const map_generation *map, double x, double y, double z) {
    return !isnan(ground_height(map, AT(x, y, z)));
}

const cJSON *json_output(program_run run) {
    assert_status(run, 0);
    cJSON *result = cJSON_Parse(run.out);
    require(result);
    return keep_until_exit(result);
}

const cJSON *json_at(const cJSON *root, const char *path) {
    for (const char *step = path; root && *step;) {
        size_t length = strcspn(step, ".");
        char *key = memory_format("%.*s", (int)length, step);
        root = cJSON_IsArray(root) ? cJSON_GetArrayItem(root, (int)strtol(key, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(root, key);
        free(key);
        step += length + (step[length] == '.');
    }
    if (!root)
        print_error("there is no %s\n", path);
    require(root);
    return root;
}

void check_failure(program_run run, int status, const char *part, const char *file, int line) {
    check_status(run, status, file, line);
    check_contains(run.err, part, file, line);
    _assert_string_equal(run.out, "", file, line);
}

map_version_text version_of(const char *path) {
    map_plan plan;
    problem why;
    if (!map_plan_read(path, &plan, &why))
        fail_msg("%s", why.text);
    map_version_text version = map_plan_version(&plan);
    map_plan_free(&plan);
    return version;
}
