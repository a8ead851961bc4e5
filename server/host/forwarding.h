// Where the rooms that have moved away went, by their tickets' hashes, for players who were between
// connections at the time. All zeros is an empty one. One thread; times are milliseconds.
#pragma once

#include "host/tickets.h"

#define FORWARDED_TICKET_LIMIT 65536 // The oldest move's give way.
// An address may lead back to this daemon, and a client follows it with no pause.
#define FORWARDS_PER_TICKET 4

typedef struct forwarding {
    id_map notes;
    struct moved_room *oldest, *newest;
    uint32_t note_count; // With those that are no longer in `notes`.
} forwarding;

typedef struct room_addresses {
    const char *clients, *websocket;
} room_addresses;

// Copies both the addresses and the hashes.
void forwarding_add(forwarding *self, room_addresses addresses, const ticket_hash *hashes,
                    uint32_t count, uint64_t expires);
// Counts as one forward. NULL if there is no note of it. Valid until the next call.
const room_addresses *forwarding_follow(forwarding *self, const ticket_hash *shown, uint64_t now);
// For a ticket whose room has come back.
void forwarding_forget(forwarding *self, const ticket_hash *hash);
void forwarding_free(forwarding *self);
