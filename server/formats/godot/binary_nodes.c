// A binary scene keeps its nodes as one list of integers, which point into tables of names, values
// and paths.
#include "formats/godot/decoder.h"

#define NOTHING 0x7fffffffu // Or anything above: no parent, no type, or no instance.
// Marks a parent that is a path, an instance that is a placeholder, or a property that is a node.
#define OTHER_KIND 0x40000000u
#define NAME_MASK 0x3ffffu
#define DEPTH_LIMIT 256

typedef struct node_head {
    uint32_t parent, name;
} node_head;

typedef struct bundle {
    godot_decoder *d;
    index_array names, values, paths; // Where each lies.
    cursor records;
    uint32_t base_scene; // Among the values.
    ARRAY(node_head) heads;
} bundle;

static void expect_tag(cursor *c, godot_tag tag) {
    c->overrun |= cursor_u32(c) != tag;
}

static bool list_values(godot_decoder *d, index_array *offsets, problem *why) {
    expect_tag(&d->c, TAG_ARRAY);
    for (uint32_t left = cursor_u32(&d->c) & ~DECODER_TOP_BIT; left && !d->c.overrun; left--) {
        array_push(offsets, (uint32_t)d->c.at);
        if (!decoder_skip_value(d, why))
            return false;
    }
    return true;
}

static bool read_entry(bundle *b, problem *why) {
    cursor *c = &b->d->c;
    uint32_t tag = cursor_u32(c);
    c->overrun |= tag != TAG_STRING && tag != TAG_NAME;
    cursor key = decoder_take_string(c);
    if (decoder_string_is(key, "variants"))
        return list_values(b->d, &b->values, why);
    if (decoder_string_is(key, "node_paths"))
        return list_values(b->d, &b->paths, why);
    if (decoder_string_is(key, "names")) {
        expect_tag(c, TAG_STRINGS);
        for (uint32_t left = cursor_count(c, 4); left && !c->overrun; left--) {
            array_push(&b->names, (uint32_t)c->at);
            decoder_take_string(c);
        }
    } else if (decoder_string_is(key, "nodes")) {
        expect_tag(c, TAG_INTEGERS);
        b->records = cursor_part(c, 4 * (uint64_t)cursor_u32(c));
    } else if (decoder_string_is(key, "base_scene")) {
        expect_tag(c, TAG_INTEGER);
        b->base_scene = cursor_u32(c);
    } else {
        return decoder_skip_value(b->d, why);
    }
    return true;
}

static uint32_t offset_in(bundle *b, const index_array *table, uint32_t index) {
    b->d->c.overrun |= index >= table->count;
    return index < table->count ? table->items[index] : 0;
}

static cursor name_at(bundle *b, uint32_t index) {
    return decoder_string_at(b->d, offset_in(b, &b->names, index));
}

static void seek_value(bundle *b, uint32_t index) {
    cursor_seek(&b->d->c, offset_in(b, &b->values, index));
}

// A node whose parent is in an instanced scene names it by a path.
static void write_path(bundle *b, uint32_t node, int depth) {
    godot_decoder *d = b->d;
    if (node & OTHER_KIND) {
        cursor_seek(&d->c, offset_in(b, &b->paths, node & ~OTHER_KIND));
        expect_tag(&d->c, TAG_NODE_PATH);
        uint32_t steps = cursor_u16(&d->c);
        for (cursor_take(&d->c, 2); steps && !d->c.overrun; steps--) {
            decoder_write(d, "/");
            decoder_write_escaped(d, decoder_take_name(d));
        }
    } else if (node >= b->heads.count || depth > DEPTH_LIMIT) {
        d->c.overrun = true;
    } else if (b->heads.items[node].parent < NOTHING) {
        write_path(b, b->heads.items[node].parent, depth + 1);
        decoder_write(d, "/");
        decoder_write_escaped(d, name_at(b, b->heads.items[node].name));
    }
}

static bool write_header(bundle *b, problem *why) {
    godot_decoder *d = b->d;
    uint32_t parent = cursor_u32(&b->records);
    cursor_take(&b->records, 4); // Its owner.
    uint32_t type = cursor_u32(&b->records), name = cursor_u32(&b->records) & NAME_MASK;
    uint32_t instance = cursor_u32(&b->records);
    decoder_write(d, "[node");
    decoder_write_attribute(d, "name", name_at(b, name));
    if (type < NOTHING)
        decoder_write_attribute(d, "type", name_at(b, type));
    if (parent < NOTHING) {
        decoder_write(d, " parent=\".");
        write_path(b, parent, 0);
        decoder_write(d, "\"");
    } else if (instance >= NOTHING) {
        instance = b->base_scene;
    }
    array_push(&b->heads, {parent, name});
    if (instance >= NOTHING)
        return true;
    decoder_write(d, instance & OTHER_KIND ? " instance_placeholder=" : " instance=");
    seek_value(b, instance & ~OTHER_KIND);
    return decoder_write_value(d, why);
}

static bool write_node(bundle *b, problem *why) {
    if (!write_header(b, why))
        return false;
    decoder_write(b->d, "]\n");
    for (uint32_t left = cursor_count(&b->records, 8); left && !b->d->c.overrun; left--) {
        cursor name = name_at(b, cursor_u32(&b->records) & ~OTHER_KIND);
        seek_value(b, cursor_u32(&b->records));
        if (!decoder_write_property(b->d, name, why))
            return false;
    }
    cursor_take(&b->records, 4 * (uint64_t)cursor_u32(&b->records)); // Its groups.
    b->d->c.overrun |= b->records.overrun;
    return true;
}

bool decoder_write_nodes(godot_decoder *d, problem *why) {
    bundle b = {.d = d, .base_scene = NOTHING};
    bool ok = true;
    expect_tag(&d->c, TAG_DICTIONARY);
    for (uint32_t left = cursor_u32(&d->c) & ~DECODER_TOP_BIT; ok && left && !d->c.overrun; left--)
        ok = read_entry(&b, why);
    size_t end = d->c.at;
    while (ok && cursor_left(&b.records) && !d->c.overrun)
        ok = write_node(&b, why);
    cursor_seek(&d->c, end);
    array_free(&b.names);
    array_free(&b.values);
    array_free(&b.paths);
    array_free(&b.heads);
    return ok;
}
