// When each obstacle that has a lifetime is to go.
#include "world/ground/private.h"

void lifetime_set(room *self, uint32_t id, uint32_t lifetime) {
    lifetime_end_at(self, id, lifetime ? self->now + lifetime : ROOM_NEVER);
}

void lifetime_end_at(room *self, uint32_t id, uint64_t time) {
    room_ground *own = self->ground;
    deadline *end = id_map_get(&own->lifetimes_by_id, id);
    if (!end && time != ROOM_NEVER) {
        end = NEW(deadline, 1);
        end->rank = id;
        id_map_put(&own->lifetimes_by_id, id, end);
    }
    if (!end)
        return;
    deadline_set(&own->lifetimes, end, time);
    if (time == ROOM_NEVER)
        free(id_map_remove(&own->lifetimes_by_id, id));
}

uint32_t lifetime_left(const room *self, uint32_t id) {
    const deadline *end = id_map_get(&self->ground->lifetimes_by_id, id);
    return !end ? 0 : end->at > self->now ? (uint32_t)(end->at - self->now) : 1;
}

// The heap shows only its first, so they are taken out and put back.
index_array lifetimes_ended(room *self) {
    schedule *all = &self->ground->lifetimes;
    index_array ids = {0};
    while (schedule_next(all) <= self->now) {
        array_push(&ids, schedule_first(all)->rank);
        deadline_set(all, schedule_first(all), DEADLINE_NEVER);
    }
    for (uint32_t i = 0; i < ids.count; i++)
        deadline_set(all, id_map_get(&self->ground->lifetimes_by_id, ids.items[i]), self->now);
    indices_sort_unique(&ids);
    charge(self, (uint64_t)2 * ids.count);
    return ids;
}

void lifetimes_clear(room *self) {
    room_ground *own = self->ground;
    for (uint32_t i = 0; i < own->lifetimes_by_id.capacity; i++)
        free(own->lifetimes_by_id.slots[i].value);
    id_map_free(&own->lifetimes_by_id);
    schedule_free(&own->lifetimes);
    own->lifetimes_by_id = (id_map){0};
    own->lifetimes = (schedule){0};
}
