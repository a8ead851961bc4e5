// All that changes during a match, as the page reads it: the type Timeline of web/data.d.ts. It
// holds one track for each kind and id. Of what comes before its start, a track keeps only the
// last. Milliseconds, which never run backwards. The caller owns it. One thread.
#pragma once

#include <cjson/cJSON.h>

#include "base/array.h"

typedef enum track_kind {
    // For timeline_set. The first three have only the id 0.
    TRACK_MAP,
    TRACK_GROUND,
    TRACK_PATCH,
    TRACK_PLAYER,
    TRACK_AGENT,
    TRACK_OBSTACLE,
    TRACK_ZONE,
    // For timeline_record.
    TRACK_MOVES,
    TRACK_SIGHTINGS,
    TRACK_VIEW,
    TRACK_KIND_COUNT,
} track_kind;

typedef struct track_key {
    track_kind kind;
    uint32_t id;
} track_key;

typedef struct timeline timeline;

timeline *timeline_new(uint64_t start);
void timeline_free(timeline *self);
// Takes the value over, and drops it if it is the track's last again. NULL: the thing is gone.
void timeline_set(timeline *self, track_key key, uint64_t time, cJSON *value);
// For what happens millions of times: whole numbers, packed as varints.
void timeline_record(timeline *self, track_key key, uint64_t time, const int64_t *numbers,
                     uint32_t count);
// About what timeline_put would add.
size_t timeline_size(const timeline *self);
void timeline_put(const timeline *self, byte_array *out);

void put_text(byte_array *out, const char *text);
// Deletes the value. With no "<" in it, no name can end the script element that holds it.
void put_json(byte_array *out, cJSON *value);
