#include "protocol/parts.h"

#include "base/utf8.h"

#define PARTS_BYTES (64u << 10)

void *wire_take(encoder *self, size_t count, size_t size) {
    size_t needed = (count * size + 7) & ~(size_t)7;
    array_reserve(&self->parts, PARTS_BYTES);
    if (needed > self->parts.capacity - self->parts.count) {
        array_push(&self->spills, memory_resize(NULL, count, size));
        return *array_last(&self->spills);
    }
    self->parts.count += (uint32_t)needed;
    return self->parts.items + self->parts.count - needed;
}

void wire_release_parts(encoder *self) {
    self->parts.count = 0;
    while (self->spills.count)
        free(self->spills.items[--self->spills.count]);
}

wire_bytes wire_finish(encoder *self, const ProtobufCMessage *message) {
    self->frame.count = 0;
    frame_encode(&self->frame, message);
    wire_release_parts(self);
    return (wire_bytes){self->frame.items, self->frame.count};
}

void encoder_free(encoder *self) {
    array_free(&self->frame);
    array_free(&self->parts);
    array_free(&self->spills);
}

char *wire_text(encoder *self, const char *text) {
    size_t size = strlen(text);
    uint8_t *copy = memcpy(TAKE(self, uint8_t, size + 1), text, size + 1);
    for (size_t at = 0; at < size;) {
        size_t step = utf8_character_size(copy + at, size - at);
        if (!step)
            copy[at] = '?';
        at += step;
    }
    return (char *)copy;
}

Navgate__V1__Vec3 *wire_point(encoder *self, vec3 point) {
    Navgate__V1__Vec3 *out = PART(self, Vec3, VEC3);
    out->x = point.x;
    out->y = point.y;
    out->z = point.z;
    return out;
}

Navgate__V1__Vec3 *wire_optional_point(encoder *self, optional_vec3 point) {
    return point.is_set ? wire_point(self, point.value) : NULL;
}

int32_t *wire_corners(encoder *self, const vec3 *corners, uint32_t count) {
    int32_t *out = TAKE(self, int32_t, 3 * (size_t)count), *at = out;
    vec3 before = {0};
    for (uint32_t i = 0; i < count; before = corners[i++]) {
        *at++ = corners[i].x - before.x;
        *at++ = corners[i].y - before.y;
        *at++ = corners[i].z - before.z;
    }
    return out;
}

static Navgate__V1__Quaternion *wire_rotation(encoder *self, quaternion rotation) {
    Navgate__V1__Quaternion *out = PART(self, Quaternion, QUATERNION);
    out->x = (float)rotation.x;
    out->y = (float)rotation.y;
    out->z = (float)rotation.z;
    out->w = (float)rotation.w;
    return out;
}

// `glide` is NULL for a part at rest.
static Navgate__V1__Placement *wire_placement(encoder *self, const map_generation *map,
                                              uint32_t part, const part_glide *glide) {
    map_placement placement = glide ? glide->to : map_part_placement(map, part);
    Navgate__V1__Placement *out = PART(self, Placement, PLACEMENT);
    out->part = wire_text(self, map_part_name(map, part));
    out->removed = placement.removed;
    out->position = wire_point(self, point3_to_mm(placement.position));
    out->rotation = wire_rotation(self, placement.rotation);
    if (!glide)
        return out;
    out->duration = glide->duration;
    out->start_time = glide->start_time;
    out->from_position = wire_point(self, point3_to_mm(glide->from.position));
    out->from_rotation = wire_rotation(self, glide->from.rotation);
    return out;
}

Navgate__V1__RoomMap *wire_room_map(encoder *self, room_map current) {
    const map_generation *map = current.map;
    uint32_t door_count = map_door_count(map), part_count = map_part_count(map);
    Navgate__V1__RoomMap *out = PART(self, RoomMap, ROOM_MAP);
    out->map = (char *)map_name(map);
    out->map_version = (char *)map_version(map);
    out->generation = current.generation;
    out->closed_doors = TAKE(self, char *, door_count);
    for (uint32_t door = 0; door < door_count; door++)
        if (map_door_is_closed(map, door))
            out->closed_doors[out->n_closed_doors++] = (char *)map_door_name(map, door);
    out->placements = TAKE(self, Navgate__V1__Placement *, part_count);
    for (uint32_t part = 0, next = 0; part < part_count; part++) {
        bool glides = next < current.glide_count && current.glides[next].part == part;
        if (glides || map_part_is_changed(map, part))
            out->placements[out->n_placements++] =
                wire_placement(self, map, part, glides ? &current.glides[next++] : NULL);
    }
    return out;
}
