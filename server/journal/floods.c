#include "journal/floods.h"

#include <string.h>

#include "journal/format.h"

// For each player: hundreds of requests at once, and a few a second for ever.
#define ALLOWANCE_BYTES 16384
#define MS_PER_BYTE 5
#define COUNT_INTERVAL_MS 1000

typedef struct player_flood {
    uint64_t paid_at; // When the steps that it has stored are paid for.
    uint64_t count;
} player_flood;

typedef struct held_step {
    struct held_step *next;
    uint64_t time;
    uint32_t doubtful_agent;
    size_t size; // 0: dropped.
    uint8_t bytes[];
} held_step;

static player_flood *flood_of(flood_filter *self, uint32_t player_id) {
    player_flood *found = id_map_get(&self->players, player_id);
    if (!found)
        id_map_put(&self->players, player_id, found = NEW(player_flood, 1));
    return found;
}

bool flood_allows(flood_filter *self, uint32_t player_id, size_t size, uint64_t now) {
    player_flood *player = flood_of(self, player_id);
    uint64_t paid_at = LARGER(player->paid_at, now) + size * MS_PER_BYTE;
    if (paid_at > now + ALLOWANCE_BYTES * MS_PER_BYTE)
        return false;
    player->paid_at = paid_at;
    return true;
}

void flood_count(flood_filter *self, uint32_t player_id) {
    if (flood_of(self, player_id)->count++ == 0)
        array_push(&self->counted, player_id);
}

bool flood_put_counts(flood_filter *self, byte_array *step, uint64_t now, bool is_last) {
    if (!self->counted.count || (!is_last && now < self->counts_written + COUNT_INTERVAL_MS))
        return false;
    self->counts_written = now;
    while (self->counted.count) {
        Navgate__V1__JournalUnstored unstored = NAVGATE__V1__JOURNAL_UNSTORED__INIT;
        unstored.player_id = self->counted.items[--self->counted.count];
        player_flood *player = flood_of(self, unstored.player_id);
        unstored.count = player->count;
        player->count = 0;
        journal_put(step, STEP_UNSTORED, &unstored.base);
    }
    return true;
}

bool flood_hold(flood_filter *self, wire_bytes step, uint32_t doubtful_agent, uint64_t now) {
    if (!self->first && !doubtful_agent)
        return false;
    held_step *held = (held_step *)NEW(uint8_t, sizeof *held + step.size);
    held->time = now;
    held->doubtful_agent = doubtful_agent;
    held->size = step.size;
    memcpy(held->bytes, step.data, step.size);
    *(self->first ? &self->last->next : &self->first) = held;
    self->last = held;
    if (doubtful_agent)
        id_map_put(&self->doubtful, doubtful_agent, held);
    return true;
}

bool flood_settle(flood_filter *self, uint32_t agent_id, bool drops) {
    held_step *held = id_map_remove(&self->doubtful, agent_id);
    if (!held)
        return false;
    held->doubtful_agent = 0;
    held->size = drops ? 0 : held->size;
    return true;
}

bool flood_release(flood_filter *self, journal_file *file, uint64_t now) {
    bool is_recording = true;
    for (held_step *held; (held = self->first); free(held)) {
        if (held->doubtful_agent && now - held->time < JOURNAL_FLUSH_MS)
            break;
        if (held->doubtful_agent)
            flood_settle(self, held->doubtful_agent, false);
        if (held->size)
            is_recording = journal_file_append(file, (wire_bytes){held->bytes, held->size});
        self->first = held->next;
    }
    return is_recording;
}

void flood_filter_free(flood_filter *self) {
    for (uint32_t i = 0; i < self->players.capacity; i++)
        free(self->players.slots[i].value);
    id_map_free(&self->players);
    id_map_free(&self->doubtful);
    array_free(&self->counted);
}
