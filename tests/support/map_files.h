// Small maps written as a user would write them, and what can be walked on them. Metres.
// Paths and JSON stay valid until the program exits. For a test program's main thread.
#pragma once

#include <cjson/cJSON.h>

#include "maps/generation.h"
#include "maps/version.h"
#include "support/program.h"

// A scratch file of printf-formatted text, with ' for ".
__attribute__((format(printf, 2, 3))) const char *quoted_file(const char *name, const char *format,
                                                              ...);
// A manifest, beside "floor.obj": one level square with x and z from 0 to 10.
#define MANIFEST(...) (floor_file("floor.obj", 10, 10), quoted_file("map.json", __VA_ARGS__))
const char *floor_file(const char *name, double width, double depth);

// With one view, for `profile`, or for a profile that may use everything if that is NULL.
// The caller releases it.
const map_generation *must_load(const char *path, const nav_profile *profile);

#define NO_ROUTE (-1.0)
#define OFF_THE_MESH (-2.0)
// The 3D length of the route in the map's first view, or one of those two.
double walk_length(const map_generation *map, point3 from, point3 to);
#define assert_walk(map, from, to, length) assert_near(walk_length(map, from, to), length, 0.005)
#define AT(x, y, z) ((point3){x, y, z})
// The height of the open ground within 0.3 m sideways and 1 m vertically; NAN if there is none.
double ground_height(const map_generation *map, point3 near);
bool has_ground(const map_generation *map, double x, double y, double z);

// What a program that must have succeeded printed.
const cJSON *json_output(program_run run);
// `path` is keys and indices with dots between them, such as "corners.0.2". It must exist.
const cJSON *json_at(const cJSON *root, const char *path);
#define number_at(root, path) cJSON_GetNumberValue(json_at(root, path))
#define text_at(root, path) cJSON_GetStringValue(json_at(root, path))
#define count_at(root, path) cJSON_GetArraySize(json_at(root, path))

// The program must have printed no result, and an error with `part` in it.
#define assert_fails(run, status, part) check_failure(run, status, part, __FILE__, __LINE__)
void check_failure(program_run run, int status, const char *part, const char *file, int line);
// Reads only its files. Fails the test if they are refused.
map_version_text version_of(const char *path);
