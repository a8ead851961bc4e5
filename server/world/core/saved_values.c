// The tables of plain values that several subsystems save.
#include "nav/polygon.h"
#include "world/core/saved.h"

#define UNIT_TOLERANCE 1e-6

bool placement_is_sound(const map_placement *placement) {
    return fabs(quaternion_dot(placement->rotation, placement->rotation) - 1) <= UNIT_TOLERANCE;
}

// clang-format off
#define SAVED_STRUCT vec3
SAVED_TYPE(saved_point, "SavedPoint", NULL,
    SAVE(1, x, AS_COORDINATE),
    SAVE(2, y, AS_COORDINATE),
    SAVE(3, z, AS_COORDINATE));
#undef SAVED_STRUCT

#define SAVED_STRUCT nav_xz
SAVED_TYPE(saved_xz, "SavedXz", NULL,
    SAVE(1, x, AS_COORDINATE),
    SAVE(2, z, AS_COORDINATE));
#undef SAVED_STRUCT

#define SAVED_STRUCT nav_point
SAVED_TYPE(saved_flat_point, "SavedFlatPoint", NULL,
    SAVE(1, x, AS_REAL(4 * COORDINATE_LIMIT_MM)),
    SAVE(2, z, AS_REAL(4 * COORDINATE_LIMIT_MM)));
#undef SAVED_STRUCT

#define SAVED_STRUCT map_placement
SAVED_TYPE(saved_placement, "SavedPlacement", NULL,
    SAVE(1, position.x, AS_REAL(COORDINATE_LIMIT_MM / 1000)),
    SAVE(2, position.y, AS_REAL(COORDINATE_LIMIT_MM / 1000)),
    SAVE(3, position.z, AS_REAL(COORDINATE_LIMIT_MM / 1000)),
    SAVE(4, rotation.x, AS_REAL(2)),
    SAVE(5, rotation.y, AS_REAL(2)),
    SAVE(6, rotation.z, AS_REAL(2)),
    SAVE(7, rotation.w, AS_REAL(2)),
    SAVE(8, removed, AS_FLAG));
#undef SAVED_STRUCT
// clang-format on

static void shape_restored(loading *from, void *shape) {
    problem why;
    load_requires(from, nav_shape_check(shape, &why), why.text);
}

// clang-format off
#define SAVED_STRUCT nav_shape
SAVED_TYPE(saved_outline, "SavedShape", shape_restored,
    SAVE(1, centre, AS_POINT),
    SAVE(2, direction, AS_XZ),
    SAVE(3, height, AS_U32),
    SAVE(4, radius, AS_U32),
    SAVE(5, half_angle_degrees, AS_U32),
    SAVE(6, width, AS_U32),
    SAVE(7, length, AS_U32),
    SAVE_COUNTED(8, point_count, points, AS_XZ));
// clang-format on
