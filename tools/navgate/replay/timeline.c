#include "navgate/replay/timeline.h"

#include <inttypes.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>

#include "base/id_map.h"
#include "wire/frame.h"

#define VARINT_BYTES 10

typedef struct track {
    // Of values: JSON, as `time,value,time,value`. Of records: for each, the time since the last,
    // the size of its numbers, and those.
    byte_array bytes;
    uint64_t last_time;
    uint32_t last_value; // Where it starts in `bytes`.
} track;

struct timeline {
    uint64_t start;
    id_map tracks[TRACK_KIND_COUNT];
    size_t size;
    byte_array scratch;
};

static const char *const kind_names[] = {"maps",      "grounds", "patches", "players",   "agents",
                                         "obstacles", "zones",   "moves",   "sightings", "views"};
_Static_assert(COUNT_OF(kind_names) == TRACK_KIND_COUNT, "each kind has a name");

timeline *timeline_new(uint64_t start) {
    timeline *self = NEW(timeline, 1);
    self->start = start;
    return self;
}

void timeline_free(timeline *self) {
    for (track_kind kind = 0; kind < TRACK_KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < self->tracks[kind].capacity; i++) {
            track *each = self->tracks[kind].slots[i].value;
            if (each)
                array_free(&each->bytes);
            free(each);
        }
        id_map_free(&self->tracks[kind]);
    }
    array_free(&self->scratch);
    free(self);
}

void put_text(byte_array *out, const char *text) {
    bytes_append(out, text, strlen(text));
}

void put_json(byte_array *out, cJSON *value) {
    char *text = cJSON_PrintUnformatted(value);
    if (!text)
        abort();
    const char *rest = text;
    for (const char *angle; (angle = strchr(rest, '<')); rest = angle + 1) {
        bytes_append(out, rest, (size_t)(angle - rest));
        put_text(out, "\\u003c");
    }
    put_text(out, rest);
    cJSON_free(text);
    cJSON_Delete(value);
}

static size_t written_size(track_kind kind, const track *each) {
    return kind < TRACK_MOVES ? each->bytes.count : ((size_t)each->bytes.count + 2) / 3 * 4;
}

// The track, ready to be added to. Until the caller adds it back, `size` leaves it out.
static track *open_track(timeline *self, track_key key, uint64_t time) {
    track *found = id_map_get(&self->tracks[key.kind], key.id);
    if (!found) {
        found = NEW(track, 1);
        id_map_put(&self->tracks[key.kind], key.id, found);
    }
    self->size -= written_size(key.kind, found);
    if (time < self->start)
        found->last_time = found->bytes.count = 0;
    return found;
}

static bool ends_with(const track *values, const byte_array *text) {
    return values->bytes.count - values->last_value == text->count &&
           memcmp(values->bytes.items + values->last_value, text->items, text->count) == 0;
}

void timeline_set(timeline *self, track_key key, uint64_t time, cJSON *value) {
    const track *known = id_map_get(&self->tracks[key.kind], key.id);
    if (!known && !value)
        return;
    self->scratch.count = 0;
    put_json(&self->scratch, value ? value : cJSON_CreateNull());
    if (known && ends_with(known, &self->scratch))
        return;
    track *values = open_track(self, key, time);
    char stamp[32];
    snprintf(stamp, sizeof stamp, "%s%" PRIu64 ",", values->bytes.count ? "," : "", time);
    put_text(&values->bytes, stamp);
    values->last_value = values->bytes.count;
    bytes_append(&values->bytes, self->scratch.items, self->scratch.count);
    self->size += written_size(key.kind, values);
}

// The sign is the lowest bit.
static void put_signed(byte_array *out, int64_t number) {
    array_reserve(out, (size_t)out->count + VARINT_BYTES);
    uint64_t bits = number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1;
    for (; bits >= 0x80; bits >>= 7)
        out->items[out->count++] = (uint8_t)(bits | 0x80);
    out->items[out->count++] = (uint8_t)bits;
}

void timeline_record(timeline *self, track_key key, uint64_t time, const int64_t *numbers,
                     uint32_t count) {
    self->scratch.count = 0;
    for (uint32_t i = 0; i < count; i++)
        put_signed(&self->scratch, numbers[i]);
    track *records = open_track(self, key, time);
    put_signed(&records->bytes, (int64_t)(time - records->last_time));
    put_signed(&records->bytes, self->scratch.count);
    bytes_append(&records->bytes, self->scratch.items, self->scratch.count);
    records->last_time = time;
    self->size += written_size(key.kind, records);
}

size_t timeline_size(const timeline *self) {
    return self->size;
}

static void put_track(byte_array *out, track_kind kind, const track *each) {
    if (kind < TRACK_MOVES) {
        put_text(out, "[");
        bytes_append(out, each->bytes.items, each->bytes.count);
        put_text(out, "]");
        return;
    }
    put_text(out, "\"");
    array_reserve(out, out->count + written_size(kind, each) + 1);
    out->count += (uint32_t)EVP_EncodeBlock(out->items + out->count, each->bytes.items,
                                            (int)each->bytes.count);
    put_text(out, "\"");
}

void timeline_put(const timeline *self, byte_array *out) {
    char name[32];
    for (track_kind kind = 0; kind < TRACK_KIND_COUNT; kind++) {
        snprintf(name, sizeof name, "%s\"%s\":{", kind ? "," : "{", kind_names[kind]);
        put_text(out, name);
        const id_map *tracks = &self->tracks[kind];
        for (uint32_t i = 0, count = 0; i < tracks->capacity; i++) {
            if (!tracks->slots[i].value)
                continue;
            snprintf(name, sizeof name, "%s\"%" PRIu64 "\":", count++ ? "," : "",
                     tracks->slots[i].key);
            put_text(out, name);
            put_track(out, kind, tracks->slots[i].value);
        }
        put_text(out, "}");
    }
    put_text(out, "}");
}
