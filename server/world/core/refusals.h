// Saying why a request fails, and the checks that many requests share. The loop's thread.
#pragma once

#include "world/core/room_state.h"

static inline refusal refused_as(reason_code reason, const char *detail) {
    return (refusal){.reason = reason, .detail = detail};
}

static inline refusal not_refused(void) {
    return refused_as(REASON_NONE, "");
}

// The text lasts until the next call.
__attribute__((format(printf, 3, 4))) refusal refused_with(room *self, reason_code reason,
                                                           const char *format, ...);
refusal refused_off_mesh(const agent_profile *profile, const nav_view *view, vec3 point,
                         const char *detail);
// Refuses a position that is missing or out of range.
refusal check_position(optional_vec3 position, const char *missing);
refusal check_speed(room *self, uint32_t speed);
// Unless it `needs_centre`, a missing one is zero.
refusal read_shape(room *self, shape_field asked, bool needs_centre, nav_shape *shape);
// Looks a profile up; an empty name means "default".
refusal find_profile(room *self, const char *name, uint32_t *profile);
