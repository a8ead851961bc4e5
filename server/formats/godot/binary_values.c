// Rewrites the values of a binary file as text.
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "formats/godot/decoder.h"

#define DEPTH_LIMIT 32

// Values have no length, so to get past one (a user's metadata, say) its shape must be known.
// Those with no name are never needed.
static const struct shape {
    uint8_t tag, bytes, reals;
    bool repeats;
    const char *name;
} shapes[] = {
    {1, 0, 0, false, NULL},
    {10, 0, 2, false, "Vector2"},
    {11, 0, 4, false, NULL},
    {12, 0, 3, false, "Vector3"},
    {13, 0, 4, false, NULL},
    {14, 0, 4, false, "Quaternion"},
    {15, 0, 6, false, NULL},
    {16, 0, 9, false, NULL},
    {17, 0, 12, false, "Transform3D"},
    {18, 0, 6, false, "Transform2D"},
    {20, 16, 0, false, NULL},
    {23, 4, 0, false, NULL},
    {TAG_BYTES, 1, 0, true, "PackedByteArray"},
    {TAG_INTEGERS, 4, 0, true, "PackedInt32Array"},
    {33, 4, 0, true, NULL},
    {35, 0, 3, true, "PackedVector3Array"},
    {36, 16, 0, true, NULL},
    {37, 0, 2, true, "PackedVector2Array"},
    {42, 0, 0, false, NULL},
    {43, 0, 0, false, NULL},
    {45, 8, 0, false, "Vector2i"},
    {46, 16, 0, false, NULL},
    {47, 12, 0, false, NULL},
    {48, 8, 0, true, NULL},
    {49, 8, 0, true, NULL},
    {50, 0, 4, false, NULL},
    {51, 16, 0, false, NULL},
    {52, 0, 16, false, NULL},
    {53, 0, 4, true, NULL},
};

// Many nodes can share one value, so the file's size alone bounds nothing.
static bool spend(godot_decoder *d, size_t work) {
    d->work_left -= SMALLER(work, d->work_left);
    d->c.overrun |= d->work_left == 0;
    return d->work_left;
}

static void write_bytes(godot_decoder *d, const void *bytes, size_t size) {
    if (!spend(d, size) || d->is_muted)
        return;
    array_reserve(&d->text, d->text.count + size + 1);
    memcpy(d->text.items + d->text.count, bytes, size);
    d->text.count += (uint32_t)size;
    d->text.items[d->text.count] = 0;
}

void decoder_write(godot_decoder *d, const char *format, ...) {
    char piece[101];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    write_bytes(d, piece, strlen(piece));
}

void decoder_write_escaped(godot_decoder *d, cursor string) {
    for (size_t i = 0; !d->is_muted && d->work_left && i < string.size && string.data[i]; i++) {
        write_bytes(d, "\\", string.data[i] == '"' || string.data[i] == '\\');
        write_bytes(d, &string.data[i], 1);
    }
}

static void write_quoted(godot_decoder *d, cursor string) {
    decoder_write(d, "\"");
    decoder_write_escaped(d, string);
    decoder_write(d, "\"");
}

void decoder_write_attribute(godot_decoder *d, const char *key, cursor string) {
    decoder_write(d, " %s=", key);
    write_quoted(d, string);
}

cursor decoder_string_at(const godot_decoder *d, uint32_t offset) {
    cursor c = d->c;
    cursor_seek(&c, offset);
    return decoder_take_string(&c);
}

// A place in the table, or with the top bit set, the length of a name that follows.
cursor decoder_take_name(godot_decoder *d) {
    uint32_t name = cursor_u32(&d->c);
    if (name & DECODER_TOP_BIT)
        return cursor_part(&d->c, name & ~DECODER_TOP_BIT);
    d->c.overrun |= name >= d->names.count;
    return decoder_string_at(d, d->c.overrun ? 0 : d->names.items[name]);
}

// With digits enough to be read back exactly.
static void write_real(godot_decoder *d, cursor *c, size_t size) {
    if (size == 8)
        decoder_write(d, "%.17g", cursor_f64(c));
    else
        decoder_write(d, "%.9g", cursor_f32(c));
}

static void write_numbers(godot_decoder *d, const struct shape *shape, cursor numbers) {
    decoder_write(d, "%s(", shape->name);
    while (cursor_left(&numbers) && d->work_left) {
        if (shape->reals)
            write_real(d, &numbers, d->real_size);
        else if (shape->tag == TAG_BYTES)
            decoder_write(d, "%d", cursor_u8(&numbers));
        else
            decoder_write(d, "%d", (int32_t)cursor_u32(&numbers));
        write_bytes(d, ",", cursor_left(&numbers) > 0);
    }
    decoder_write(d, ")");
}

static bool write_shaped(godot_decoder *d, uint32_t tag, problem *why) {
    for (const struct shape *s = shapes; s < shapes + COUNT_OF(shapes); s++) {
        if (s->tag != tag)
            continue;
        uint64_t count = s->repeats ? cursor_u32(&d->c) : 1;
        cursor numbers = cursor_part(&d->c, count * (s->bytes + s->reals * d->real_size));
        cursor_take(&d->c, -numbers.size % 4);
        if (s->name && !d->is_muted)
            write_numbers(d, s, numbers);
        else
            decoder_write(d, "null");
        return true;
    }
    return d->c.overrun || FAIL(why, "it holds a value of unknown type %u" RESAVE_AS_TEXT, tag);
}

static void write_node_path(godot_decoder *d) {
    uint32_t steps = cursor_u16(&d->c), properties = cursor_u16(&d->c) & 0x7fffu;
    decoder_write(d, "\".");
    for (uint32_t i = 0; i < steps + properties && !d->c.overrun; i++) {
        decoder_write(d, i < steps ? "/" : ":");
        decoder_write_escaped(d, decoder_take_name(d));
    }
    decoder_write(d, "\"");
}

static void skip_strings(godot_decoder *d, uint32_t count) {
    for (uint32_t i = 0; i < count && !d->c.overrun && spend(d, 1); i++)
        decoder_take_string(&d->c);
    decoder_write(d, "null");
}

// None, a type and a path as before Godot 3, or a place in one of the file's two tables.
static void write_object(godot_decoder *d) {
    uint32_t kind = cursor_u32(&d->c);
    if (kind > 1)
        decoder_write(d, "%sResource(%u)", kind == 2 ? "Sub" : "Ext", cursor_u32(&d->c));
    else
        skip_strings(d, 2 * kind);
}

static bool write_value(godot_decoder *d, int depth, problem *why);

// A dictionary comes out as a list too, of its keys and values in turn.
static bool write_list(godot_decoder *d, uint32_t per_item, int depth, problem *why) {
    if (depth == DEPTH_LIMIT)
        return FAIL(why, "its values nest more than %d deep" RESAVE_AS_TEXT, DEPTH_LIMIT);
    decoder_write(d, "[");
    for (uint32_t left = (cursor_u32(&d->c) & ~DECODER_TOP_BIT) * per_item; left && !d->c.overrun;
         left--) {
        if (!write_value(d, depth + 1, why))
            return false;
        decoder_write(d, ",");
    }
    decoder_write(d, "]");
    return true;
}

static bool write_value(godot_decoder *d, int depth, problem *why) {
    cursor *c = &d->c;
    uint32_t tag = cursor_u32(c);
    switch (tag) {
    case TAG_BOOL:
        decoder_write(d, cursor_u32(c) ? "true" : "false");
        return true;
    case TAG_INTEGER:
    case TAG_LONG_INTEGER:
        decoder_write(d, "%" PRId64,
                      tag == TAG_INTEGER ? (int32_t)cursor_u32(c) : (int64_t)cursor_u64(c));
        return true;
    case TAG_REAL:
    case TAG_DOUBLE:
        write_real(d, c, tag == TAG_REAL ? d->real_size : 8);
        return true;
    case TAG_STRING:
    case TAG_NAME:
        write_quoted(d, decoder_take_string(c));
        return true;
    case TAG_STRINGS:
        skip_strings(d, cursor_u32(c));
        return true;
    case TAG_NODE_PATH:
        write_node_path(d);
        return true;
    case TAG_OBJECT:
        write_object(d);
        return true;
    case TAG_DICTIONARY:
    case TAG_ARRAY:
        return write_list(d, tag == TAG_ARRAY ? 1 : 2, depth, why);
    default:
        return write_shaped(d, tag, why);
    }
}

bool decoder_write_value(godot_decoder *d, problem *why) {
    return write_value(d, 0, why);
}

bool decoder_skip_value(godot_decoder *d, problem *why) {
    d->is_muted = true;
    bool ok = write_value(d, 0, why);
    d->is_muted = false;
    return ok;
}

bool decoder_write_property(godot_decoder *d, cursor name, problem *why) {
    write_quoted(d, name);
    decoder_write(d, " = ");
    bool ok = write_value(d, 0, why);
    decoder_write(d, "\n");
    return ok;
}
