// Pieces of the JSON that commands print.
#pragma once

#include <cjson/cJSON.h>

#include "base/geometry.h"

// [X, Y, Z] in metres.
static inline cJSON *result_point(vec3 millimetres) {
    point3 p = vec3_to_metres(millimetres);
    const double numbers[] = {p.x, p.y, p.z};
    return cJSON_CreateDoubleArray(numbers, 3);
}

// Appends an empty object to the list.
static inline cJSON *result_add_entry(cJSON *list) {
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddItemToArray(list, entry);
    return entry;
}
