// What the parts of the binary reader share: a place in the file, and the text written so far.
// It owns its arrays. One thread at a time.
#pragma once

#include "formats/cursor.h"
#include "formats/reader.h"

#define RESAVE_AS_TEXT "; save it as a .tscn or .tres"

typedef struct godot_decoder {
    cursor c;
    size_t real_size;
    index_array names; // Where each name of the file's table lies.
    byte_array text;
    // Text that may still be written, and values passed over. At 0, `c` is overrun too.
    size_t work_left;
    bool is_muted;
} godot_decoder;

typedef enum godot_tag {
    TAG_BOOL = 2,
    TAG_INTEGER = 3,
    TAG_REAL = 4,
    TAG_STRING = 5,
    TAG_NODE_PATH = 22,
    TAG_OBJECT = 24,
    TAG_DICTIONARY = 26,
    TAG_ARRAY = 30,
    TAG_BYTES = 31,
    TAG_INTEGERS = 32,
    TAG_STRINGS = 34,
    TAG_LONG_INTEGER = 40,
    TAG_DOUBLE = 41,
    TAG_NAME = 44,
} godot_tag;

#define DECODER_TOP_BIT 0x80000000u

static inline cursor decoder_take_string(cursor *c) {
    return cursor_part(c, cursor_u32(c));
}

static inline bool decoder_string_is(cursor string, const char *text) {
    return string.size == strlen(text) + 1 && memcmp(string.data, text, string.size) == 0;
}

// The string that lies at `offset`.
cursor decoder_string_at(const godot_decoder *d, uint32_t offset);
// Takes a property's name, or one step of a node path.
cursor decoder_take_name(godot_decoder *d);

// Writes at most 100 bytes.
__attribute__((format(printf, 2, 3))) void decoder_write(godot_decoder *d, const char *format, ...);
// With its quotes and backslashes escaped.
void decoder_write_escaped(godot_decoder *d, cursor string);
// Writes ` key="string"`.
void decoder_write_attribute(godot_decoder *d, const char *key, cursor string);
// Writes `"name" = value` on a line, taking the value. One that navigation has no use for is null.
bool decoder_write_property(godot_decoder *d, cursor name, problem *why);
bool decoder_write_value(godot_decoder *d, problem *why);
bool decoder_skip_value(godot_decoder *d, problem *why);

// Takes a PackedScene's dictionary, and writes a section for each of its nodes.
bool decoder_write_nodes(godot_decoder *d, problem *why);
