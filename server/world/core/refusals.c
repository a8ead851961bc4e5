#include "world/core/refusals.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define DETAIL_SIZE 320

// A cut must not leave half of a UTF-8 character.
static void drop_last_character(char *text) {
    size_t length = strlen(text);
    while (length && (text[length - 1] & 0xc0) == 0x80)
        length--;
    text[length ? length - 1 : 0] = '\0';
}

refusal refused_with(room *self, reason_code reason, const char *format, ...) {
    if (!self->detail)
        self->detail = NEW(char, DETAIL_SIZE);
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(self->detail, DETAIL_SIZE, format, arguments) >= DETAIL_SIZE)
        drop_last_character(self->detail);
    va_end(arguments);
    return refused_as(reason, self->detail);
}

refusal refused_off_mesh(const agent_profile *profile, const nav_view *view, vec3 point,
                         const char *detail) {
    return (refusal){REASON_OFF_MESH, detail, {true, point}, profile, view};
}

refusal check_position(optional_vec3 position, const char *missing) {
    if (!position.is_set)
        return refused_as(REASON_MALFORMED, missing);
    if (!vec3_in_range(position.value))
        return refused_as(REASON_OFF_MESH, "a coordinate is beyond 100 km; send millimetres");
    return not_refused();
}

refusal find_profile(room *self, const char *name, uint32_t *profile) {
    const char *wanted = *name ? name : "default";
    for (*profile = 0; *profile < self->profile_count; ++*profile)
        if (strcmp(self->profiles[*profile].name, wanted) == 0)
            return not_refused();
    return refused_with(self, REASON_NOT_FOUND,
                        "no profile is named \"%s\"; name one from the config's profiles", wanted);
}

refusal check_speed(room *self, uint32_t speed) {
    return speed <= SPEED_LIMIT
               ? not_refused()
               : refused_with(self, REASON_MALFORMED, "speed is above %d mm a second", SPEED_LIMIT);
}

refusal read_shape(room *self, shape_field asked, bool needs_centre, nav_shape *shape) {
    shape_input given;
    problem why;
    shape_field_read(asked, &given);
    *shape = given.shape;
    if (needs_centre && !given.has_centre)
        return refused_as(REASON_MALFORMED, "shape.center is missing; give one");
    bool passes = nav_shape_check(shape, &why);
    self->work += passes ? shape->point_count * shape->point_count / 8 : 0;
    return passes ? not_refused() : refused_with(self, REASON_MALFORMED, "%s", why.text);
}
