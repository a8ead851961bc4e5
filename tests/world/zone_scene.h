// Zones on a field of 200 by 100 m, for a scene. Metres. A test program's main thread.
#pragma once

#include "scene.h"

#define CIRCLE(x, y, z, metres)                                                                    \
    ((nav_shape){.centre = AT(x, y, z).value, .radius = (uint32_t)((metres)*1000)})
// From x0 to x1, across the whole field.
#define STRIP(x0, x1)                                                                              \
    ((nav_shape){.centre = AT(((x0) + (x1)) / 2.0, 0, 50).value,                                   \
                 .width = (uint32_t)lround(((x1) - (x0)) * 1000.0),                                \
                 .length = 100000})

static inline void open_field(void) {
    scene_open(SLABS("]", {0, 0, 200, 100, 0, 0}));
}

static inline reason_code try_zone(set_zone_input zone, nav_shape shape) {
    shape_input given = {true, shape};
    zone.shape.source = &given;
    return scene_command((room_input){INPUT_SET_ZONE, .set_zone = zone});
}

#define ZONE(shape, ...)                                                                           \
    assert_int_equal(try_zone((set_zone_input){.zone_id = __VA_ARGS__}, shape), REASON_NONE)
