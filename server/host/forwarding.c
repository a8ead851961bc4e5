#include "host/forwarding.h"

#include <string.h>

#include "base/memory.h"

typedef struct forwarding_note {
    ticket_hash hash;
    struct moved_room *room;
    uint32_t forwards;
} forwarding_note;

typedef struct moved_room {
    struct moved_room *newer;
    room_addresses addresses;
    uint64_t expires;
    forwarding_note *notes;
    uint32_t note_count;
} moved_room;

static void drop_oldest(forwarding *self) {
    moved_room *moved = self->oldest;
    for (uint32_t i = 0; i < moved->note_count; i++) {
        uint64_t key = ticket_key(&moved->notes[i].hash);
        if (id_map_get(&self->notes, key) == &moved->notes[i])
            id_map_remove(&self->notes, key);
    }
    self->note_count -= moved->note_count;
    self->oldest = moved->newer;
    free((void *)moved->addresses.clients);
    free((void *)moved->addresses.websocket);
    free(moved->notes);
    free(moved);
}

void forwarding_add(forwarding *self, room_addresses addresses, const ticket_hash *hashes,
                    uint32_t count, uint64_t expires) {
    if (!count)
        return;
    while (self->oldest && self->note_count + count > FORWARDED_TICKET_LIMIT)
        drop_oldest(self);
    moved_room *moved = NEW(moved_room, 1);
    *moved = (moved_room){.addresses = {memory_format("%s", addresses.clients),
                                        memory_format("%s", addresses.websocket)},
                          .expires = expires,
                          .notes = NEW(forwarding_note, count),
                          .note_count = count};
    for (uint32_t i = 0; i < count; i++) {
        moved->notes[i] = (forwarding_note){hashes[i], .room = moved};
        id_map_put(&self->notes, ticket_key(&hashes[i]), &moved->notes[i]);
    }
    *(self->oldest ? &self->newest->newer : &self->oldest) = moved;
    self->newest = moved;
    self->note_count += count;
}

const room_addresses *forwarding_follow(forwarding *self, const ticket_hash *shown, uint64_t now) {
    forwarding_note *note = id_map_get(&self->notes, ticket_key(shown));
    if (!note || memcmp(&note->hash, shown, sizeof *shown) != 0 || now >= note->room->expires ||
        note->forwards == FORWARDS_PER_TICKET)
        return NULL;
    note->forwards++;
    return &note->room->addresses;
}

void forwarding_forget(forwarding *self, const ticket_hash *hash) {
    id_map_remove(&self->notes, ticket_key(hash));
}

void forwarding_free(forwarding *self) {
    while (self->oldest)
        drop_oldest(self);
    id_map_free(&self->notes);
}
