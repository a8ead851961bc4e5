// Players and the hashes of their tickets, to and from state.proto.
#include <string.h>

#include "host/private.h"

// Longer than any limit on a ticket's life.
#define AGE_LIMIT_MS ((uint64_t)1 << 32)

static ProtobufCBinaryData hash_if(bool is_good, const struct ticket *ticket) {
    return (ProtobufCBinaryData){is_good ? sizeof ticket->hash : 0, (uint8_t *)ticket->hash.bytes};
}

static Navgate__V1__PlayerRecord record_of_player(const hosted_player *player) {
    const struct ticket *tickets = player->tickets.tickets;
    int64_t now = (int64_t)host_now(player->hosted->host);
    Navgate__V1__PlayerRecord out = NAVGATE__V1__PLAYER_RECORD__INIT;
    out.player_id = player->id;
    out.admission = hash_if(tickets[TICKET_ADMISSION].is_good ||
                                (player->peer && player->peer->has_first_welcome_unsent),
                            &tickets[TICKET_ADMISSION]);
    out.resume = hash_if(tickets[TICKET_RESUME].is_good, &tickets[TICKET_RESUME]);
    out.earlier_resume =
        hash_if(tickets[TICKET_EARLIER_RESUME].is_good, &tickets[TICKET_EARLIER_RESUME]);
    out.admitted_ago = (uint64_t)(now - player->admitted_at);
    out.connected = player->peer != NULL;
    out.left_ago = out.connected ? 0 : (uint64_t)(now - player->left_at);
    return out;
}

static byte_array pack(const host *self, Navgate__V1__RoomRecord *record) {
    byte_array out = {0};
    record->unix_time = self->unix_time;
    array_reserve(&out, navgate__v1__room_record__get_packed_size(record));
    out.count = (uint32_t)navgate__v1__room_record__pack(record, out.items);
    return out;
}

void record_seal(const hosted_room *hosted, byte_array *saved) {
    Navgate__V1__RoomRecord record = NAVGATE__V1__ROOM_RECORD__INIT;
    Navgate__V1__PlayerRecord *players = NEW(Navgate__V1__PlayerRecord, hosted->players.count);
    record.players = NEW(Navgate__V1__PlayerRecord *, hosted->players.count);
    record.snapshot_age = host_now(hosted->host) - room_time(hosted->room);
    record.crash_count = hosted->host->crash_count;
    record.lost_time = hosted->lost_time;
    record.is_mending = is_mending(hosted);
    for (uint32_t slot = 0; slot < hosted->players.capacity; slot++) {
        if (!hosted->players.slots[slot].value)
            continue;
        players[record.n_players] = record_of_player(hosted->players.slots[slot].value);
        record.players[record.n_players] = &players[record.n_players];
        record.n_players++;
    }
    byte_array packed = pack(hosted->host, &record);
    snapshot_seal(saved, (snapshot_bytes){packed.items, packed.count});
    array_free(&packed);
    free(record.players);
    free(players);
}

byte_array record_of_change(const host *self, const hosted_player *player, wire_bytes request) {
    Navgate__V1__RoomRecord record = NAVGATE__V1__ROOM_RECORD__INIT;
    Navgate__V1__PlayerRecord changed, *list = &changed;
    if (player) {
        changed = record_of_player(player);
        record.players = &list;
        record.n_players = 1;
    }
    record.request = (ProtobufCBinaryData){request.size, (uint8_t *)request.data};
    return pack(self, &record);
}

static bool is_hash(ProtobufCBinaryData bytes) {
    return bytes.len == 0 || bytes.len == sizeof(ticket_hash);
}

const Navgate__V1__RoomRecord *record_open(decode_arena *arena, wire_bytes bytes, problem *why) {
    ProtobufCMessage *message;
    bool ok = decode_message(arena, &navgate__v1__room_record__descriptor, bytes, &message, why) ==
              DECODE_OK;
    const Navgate__V1__RoomRecord *record = (const Navgate__V1__RoomRecord *)message;
    ok = ok && record->n_players <= ROOM_PLAYER_LIMIT;
    for (size_t i = 0; ok && i < record->n_players; i++) {
        const Navgate__V1__PlayerRecord *player = record->players[i];
        ok = player->player_id && is_hash(player->admission) && is_hash(player->resume) &&
             is_hash(player->earlier_resume);
    }
    if (!ok)
        problem_set(why, "damaged: its players cannot be read; use another copy");
    return ok ? record : NULL;
}

uint64_t record_age(const host *self, const Navgate__V1__RoomRecord *record, uint64_t earlier_by) {
    uint64_t now = self->unix_time, since = now > record->unix_time ? now - record->unix_time : 0;
    return SMALLER(since, AGE_LIMIT_MS) + SMALLER(earlier_by, AGE_LIMIT_MS);
}

// A ticket that another room here has, as the original of a copy does, stays with that room.
static void put_hash(hosted_player *player, ticket_use use, ProtobufCBinaryData bytes) {
    ticket_hash hash;
    if (!bytes.len)
        return;
    memcpy(&hash, bytes.data, sizeof hash);
    forwarding_forget(&player->hosted->host->moved_tickets, &hash);
    tickets_put(&player->hosted->host->tickets, &player->tickets, use, &hash);
}

void record_give_players(const Navgate__V1__RoomRecord *record, hosted_room *hosted) {
    int64_t now = (int64_t)host_now(hosted->host);
    for (size_t i = 0; i < record->n_players; i++) {
        const Navgate__V1__PlayerRecord *saved = record->players[i];
        hosted_player *player = hosted_player_of(hosted, saved->player_id);
        tickets_void_all(&hosted->host->tickets, &player->tickets);
        put_hash(player, TICKET_ADMISSION, saved->admission);
        put_hash(player, TICKET_RESUME, saved->resume);
        put_hash(player, TICKET_EARLIER_RESUME, saved->earlier_resume);
        player->admitted_at = now - (int64_t)record_age(hosted->host, record, saved->admitted_ago);
        player->left_at = saved->connected
                              ? now
                              : now - (int64_t)record_age(hosted->host, record, saved->left_ago);
    }
}
