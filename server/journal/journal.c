#include "journal/journal.h"

#include <string.h>
#include <time.h>

#include "journal/digest.h"
#include "journal/inputs.h"
#include "journal/rules.h"
#include "journal/verdict.h"

// A room keeps no more than this for the sake of one large step.
#define KEPT_BUFFER_BYTES 4096

struct journal {
    journal_file *file;
    bool recording;
    byte_array step; // The fields of the JournalStep being made.
    uint64_t digest;
};

static uint64_t unix_time_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void submit(journal *self, size_t from) {
    wire_bytes entry = {self->step.items + from, self->step.count - from};
    self->recording = journal_file_append(self->file, entry);
    self->step.count = 0;
    if (self->step.capacity > KEPT_BUFFER_BYTES)
        array_free(&self->step);
}

journal *journal_begin(journal_store *store, const char *room_name, const room_setup *setup,
                       uint64_t now) {
    if (!store)
        return NULL;
    journal *self = NEW(journal, 1);
    self->file = journal_file_open(store, room_name);
    Navgate__V1__JournalHeader header = NAVGATE__V1__JOURNAL_HEADER__INIT;
    header.release = NAVGATE_VERSION;
    header.room = (char *)room_name;
    header.unix_time = unix_time_ms();
    header.time = now;
    header.view_radius = setup->view_radius;
    header.seed = setup->seed;
    header.rules = rules_encode(setup->map, &setup->settings);
    journal_put(&self->step, ENTRY_HEADER, &header.base);
    rules_message_free(header.rules);
    submit(self, 0);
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

void journal_apply(journal *self, room *target, uint64_t now, const decoded_input *input) {
    if (!self || !self->recording) {
        room_apply(target, now, &input->input);
        return;
    }
    array_reserve(&self->step, STEP_PREFIX_BYTES);
    self->step.count = STEP_PREFIX_BYTES;
    Navgate__V1__JournalStep opening = NAVGATE__V1__JOURNAL_STEP__INIT, closing = opening;
    opening.time = now;
    input_put(&self->step, opening, input);
    self->digest = 0;
    room_apply(target, now, &input->input);
    closing.digest = digest_stored(self->digest);
    journal_pack(&self->step, &closing.base);
    submit(self, write_step_prefix(&self->step));
}

void journal_note(journal *self, const room_output *output, wire_bytes frame) {
    if (!self || !self->recording)
        return;
    self->digest = digest_add(self->digest, output, frame);
    verdict said;
    if (verdict_of(output, &said))
        verdict_put(&self->step, &said);
}

void journal_end(journal *self) {
    if (!self)
        return;
    journal_file_close(self->file);
    array_free(&self->step);
    free(self);
}
