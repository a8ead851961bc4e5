// Holds requests back while a room places a part, as a host does. An input's pointers must outlive
// the wait. All zeros is a new one; free it with array_free. One thread.
#pragma once

#include "world/room.h"

typedef ARRAY(room_input) held_requests;

// Whether it had to be kept.
static inline bool hold_request(held_requests *held, const room *target, const room_input *input) {
    bool waits = is_request(input->kind) && room_is_placing(target);
    if (waits)
        array_push(held, *input);
    return waits;
}

// The oldest, once the room can take it.
static inline bool release_request(held_requests *held, const room *target, room_input *out) {
    if (!held->count || room_is_placing(target))
        return false;
    *out = held->items[0];
    for (uint32_t i = 1; i < held->count; i++)
        held->items[i - 1] = held->items[i];
    held->count--;
    return true;
}
