// The bytes of a file in the state folder: a signature with the format's number, then records. Each
// is a header of its size, its kind and two checksums, then one message. A record counts whole or
// not at all, so adding one to a file is atomic. Any thread.
#pragma once

#include "base/problem.h"
#include "wire/frame.h"

typedef enum record_kind {
    RECORD_CHECKPOINT = 1, // A sealed snapshot.
    RECORD_CHANGE,         // A RoomRecord.
    RECORD_DAEMON,         // A DaemonRecord.
} record_kind;

typedef struct file_record {
    record_kind kind;
    wire_bytes message;
} file_record;

typedef struct record_list {
    ARRAY(file_record) live; // From the last that is no RECORD_CHANGE. The caller frees the array.
    size_t whole_size;       // What follows is a record that was cut short.
} record_list;

void records_begin(byte_array *out);
void records_add(byte_array *out, record_kind kind, wire_bytes message);
bool records_have_signature(wire_bytes bytes);
// Refuses bytes that are foreign, newer or damaged, or whose live records do not begin with one of
// that kind. The list borrows from them. Only live records are tested against their checksums.
bool records_read(wire_bytes bytes, record_kind first, record_list *out, problem *why);
// How much of a file comes before the first damaged record: a power cut may leave anything in
// place of what was added last.
size_t records_sound_size(wire_bytes bytes);

wire_bytes records_without_signature(wire_bytes file);
// A file of only the live records, made in place within the bytes that they were read from.
wire_bytes records_drop_dead(uint8_t *bytes, const record_list *records);
