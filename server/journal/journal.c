#include "journal/journal.h"

#include <string.h>

#include "base/clock.h"
#include "journal/digest.h"
#include "journal/floods.h"
#include "journal/inputs.h"
#include "journal/rules.h"
#include "journal/verdict.h"

// A room keeps no more than this for the sake of one large step.
#define KEPT_BUFFER_BYTES 4096

struct journal {
    journal_file *file;
    bool recording;
    byte_array step; // The fields of the JournalStep being made.
    uint64_t time, digest;
    uint32_t output_count;
    // If the step has a player's move: whose, and what the room made of it.
    uint32_t player_id, agent_id;
    bool changed_nothing, replaced_one, replaced_is_stored;
    verdict replaced;
    move_intent completed;
    flood_filter floods;
};

static void submit(journal *self, size_t from, uint32_t doubtful_agent) {
    wire_bytes entry = {self->step.items + from, self->step.count - from};
    self->recording = flood_hold(&self->floods, entry, doubtful_agent, self->time)
                          ? flood_release(&self->floods, self->file, self->time)
                          : journal_file_append(self->file, entry);
    self->step.count = 0;
    if (self->step.capacity > KEPT_BUFFER_BYTES)
        array_free(&self->step);
}

static journal *begin(journal_store *store, const char *room_name, const room_setup *setup,
                      uint64_t now, Navgate__V1__JournalRestart *restart) {
    journal *self = NEW(journal, 1);
    self->file = journal_file_open(store, room_name);
    Navgate__V1__JournalHeader header = NAVGATE__V1__JOURNAL_HEADER__INIT;
    header.release = NAVGATE_VERSION;
    header.room = (char *)room_name;
    header.unix_time = unix_time_ms();
    header.time = now;
    header.view_radius = setup->view_radius;
    header.team_vision = setup->team_vision;
    header.walls_block_sight = setup->walls_block_sight;
    header.seed = setup->seed;
    header.restart = restart;
    header.rules = rules_encode(setup->map, &setup->settings);
    journal_put(&self->step, ENTRY_HEADER, &header.base);
    rules_message_free(header.rules);
    self->time = now;
    submit(self, 0, 0);
    return self;
}

journal *journal_begin(journal_store *store, const char *room_name, const room_setup *setup,
                       uint64_t now) {
    return store ? begin(store, room_name, setup, now, NULL) : NULL;
}

journal *journal_begin_restored(journal_store *store, const char *room_name,
                                const room_setup *setup, const snapshot *saved,
                                room_restart restart) {
    if (!store)
        return NULL;
    byte_array sealed = {0};
    bytes_append(&sealed, saved->room.data, saved->room.size);
    snapshot_seal(&sealed, (snapshot_bytes){0});
    Navgate__V1__JournalRestart message = NAVGATE__V1__JOURNAL_RESTART__INIT;
    message.snapshot = (ProtobufCBinaryData){sealed.count, sealed.items};
    message.age = restart.age;
    message.outage = restart.outage;
    message.lost = restart.lost;
    journal *self = begin(store, room_name, setup, restart.now, &message);
    array_free(&sealed);
    return self;
}

// A step's length is known only after its verdicts, so space is left in front for it and its tag.
#define STEP_PREFIX_BYTES 6

static size_t write_step_prefix(byte_array *step) {
    uint8_t prefix[STEP_PREFIX_BYTES] = {ENTRY_STEP << 3 | LENGTH_DELIMITED};
    size_t size = 1;
    uint32_t length = step->count - STEP_PREFIX_BYTES;
    for (; length >= 0x80; length >>= 7)
        prefix[size++] = (uint8_t)(length | 0x80);
    prefix[size++] = (uint8_t)length;
    memcpy(step->items + STEP_PREFIX_BYTES - size, prefix, size);
    return STEP_PREFIX_BYTES - size;
}

static bool is_recording(const journal *self) {
    return self && self->recording;
}

static void open_step(journal *self) {
    array_reserve(&self->step, STEP_PREFIX_BYTES);
    self->step.count = STEP_PREFIX_BYTES;
}

// A step with no input, for what no stored step carries.
static void submit_note(journal *self) {
    Navgate__V1__JournalStep note = NAVGATE__V1__JOURNAL_STEP__INIT;
    note.time = self->time;
    journal_pack(&self->step, &note.base);
    submit(self, write_step_prefix(&self->step), 0);
}

static void give_to_room(room *target, uint64_t time, uint64_t wall_clock,
                         const room_input *input) {
    if (wall_clock)
        room_skip_until(target, wall_clock);
    if (input->kind == INPUT_ADVANCE)
        return;
    room_catch_up(target, time, UINT64_MAX);
    room_take(target, input);
}

// Only now is it known whether the request that it replaced, and may repeat, is stored.
static void put_move(journal *self, Navgate__V1__JournalStep step, const decoded_input *input) {
    if (self->changed_nothing)
        self->agent_id = 0;
    if (flood_settle(&self->floods, self->agent_id, self->replaced_one) && self->replaced_one) {
        flood_count(&self->floods, self->player_id);
        self->replaced_is_stored = false;
        input_put_completed(&self->step, step, input, &self->completed);
    } else {
        input_put(&self->step, step, input);
    }
}

void journal_begin_step(journal *self, room *target, uint64_t time, uint64_t wall_clock,
                        const decoded_input *decoded) {
    const room_input *input = &decoded->input;
    if (!is_recording(self)) {
        give_to_room(target, time, wall_clock, input);
        return;
    }
    open_step(self);
    if (flood_put_counts(&self->floods, &self->step, time, input->kind == INPUT_CLOSE)) {
        submit_note(self);
        open_step(self);
    }
    bool is_move = input->kind == INPUT_CLIENT_MOVE;
    Navgate__V1__JournalStep step = NAVGATE__V1__JOURNAL_STEP__INIT;
    step.time = self->time = time;
    step.wall_clock = wall_clock;
    self->digest = self->output_count = 0;
    self->changed_nothing = self->replaced_one = false;
    self->player_id = input->player_id;
    self->agent_id = is_move ? input->move.agent_id : 0;
    if (!is_move)
        input_put(&self->step, step, decoded);
    give_to_room(target, time, wall_clock, input);
    if (is_move)
        put_move(self, step, decoded);
}

void journal_end_step(journal *self) {
    if (!is_recording(self))
        return;
    Navgate__V1__JournalStep closing = NAVGATE__V1__JOURNAL_STEP__INIT;
    closing.digest = digest_stored(self->digest);
    journal_pack(&self->step, &closing.base);
    bool is_flood = (self->changed_nothing || self->replaced_one) && self->output_count == 1 &&
                    !flood_allows(&self->floods, self->player_id, self->step.count, self->time);
    bool keeps_refusal = self->replaced_one && self->replaced_is_stored;
    if (is_flood && self->changed_nothing) {
        flood_count(&self->floods, self->player_id);
        return;
    }
    if (keeps_refusal && !is_flood)
        verdict_put(&self->step, &self->replaced);
    submit(self, write_step_prefix(&self->step), is_flood ? self->agent_id : 0);
    if (keeps_refusal && is_flood) {
        open_step(self);
        verdict_put(&self->step, &self->replaced);
        submit_note(self);
    }
}

void journal_note(journal *self, const room_output *output, wire_bytes frame) {
    if (!is_recording(self))
        return;
    self->digest = digest_add(self->digest, output, frame);
    self->output_count++;
    verdict said;
    if (!verdict_of(output, &said))
        return;
    const move_rejected *rejected = output->kind == OUTPUT_REJECTED ? output->rejected : NULL;
    if (rejected && rejected->successor && rejected->agent_id == self->agent_id &&
        !self->replaced_one) {
        self->replaced_one = self->replaced_is_stored = true;
        self->replaced = said;
        self->completed = *rejected->successor;
        return;
    }
    self->changed_nothing |= rejected && rejected->changed_nothing;
    verdict_put(&self->step, &said);
}

void journal_end(journal *self) {
    if (!self)
        return;
    flood_release(&self->floods, self->file, UINT64_MAX);
    flood_filter_free(&self->floods);
    journal_file_close(self->file);
    array_free(&self->step);
    free(self);
}
