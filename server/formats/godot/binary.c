#include "formats/godot/binary.h"

#include <inttypes.h>
#include <zstd.h>

#include "formats/godot/decoder.h"
#include "formats/godot/text.h"

#define METHOD_ZSTANDARD 2
#define BLOCK_LIMIT (1u << 20)

enum flag {
    FLAG_NAMED_IDS = 1,
    FLAG_UIDS = 2,
    FLAG_DOUBLES = 4,
    FLAG_SCRIPT_CLASS = 8
};

typedef struct header {
    cursor type;
    uint32_t flags;
    uint64_t uid;
} header;

bool godot_binary_recognizes(const mesh_source *source) {
    return mesh_source_starts_with(source, "RSRC") || mesh_source_starts_with(source, "RSCC");
}

// A file that has none gives 0, or all ones.
static uint64_t take_uid(cursor *c) {
    uint64_t uid = cursor_u64(c);
    return uid <= INT64_MAX ? uid : 0;
}

static header read_header(cursor *c) {
    c->big_endian = cursor_u32(c);
    cursor_take(c, 16); // An unused flag, the engine's version and the format's.
    header h = {.type = decoder_take_string(c)};
    cursor_take(c, 8);
    h.flags = cursor_u32(c);
    h.uid = take_uid(c);
    return h;
}

static bool is_navigation_type(cursor type) {
    const char *name = (const char *)type.data;
    return type.size && godot_is_navigation_type((godot_value){name, name + type.size - 1});
}

static void write_externals(godot_decoder *d, uint32_t flags) {
    for (uint32_t i = 0, count = cursor_count(&d->c, 8); i < count && !d->c.overrun; i++) {
        decoder_take_string(&d->c); // Its type.
        decoder_write(d, "[ext_resource id=%u", i);
        decoder_write_attribute(d, "path", decoder_take_string(&d->c));
        decoder_write(d, " uid=%" PRIu64 "]\n", flags & FLAG_UIDS ? take_uid(&d->c) : 0);
    }
}

static bool write_properties(godot_decoder *d, bool is_scene, problem *why) {
    for (uint32_t left = cursor_count(&d->c, 8); left && !d->c.overrun; left--) {
        cursor name = decoder_take_name(d);
        if (!(!is_scene                             ? decoder_write_property(d, name, why)
              : decoder_string_is(name, "_bundled") ? decoder_write_nodes(d, why)
                                                    : decoder_skip_value(d, why)))
            return false;
    }
    return true;
}

// Values name an embedded resource by its place in the table, or in Godot 3 by its "local://N".
static bool write_embedded(godot_decoder *d, uint32_t flags, uint32_t index, cursor path,
                           problem *why) {
    cursor type = decoder_take_string(&d->c);
    if (!is_navigation_type(type))
        return true;
    decoder_write(d, "[sub_resource");
    decoder_write_attribute(d, "type", type);
    if (flags & FLAG_NAMED_IDS) {
        decoder_write(d, " id=%u", index);
    } else {
        cursor_take(&path, strlen("local://"));
        decoder_write_attribute(d, "id", cursor_part(&path, cursor_left(&path)));
    }
    decoder_write(d, "]\n");
    return write_properties(d, false, why);
}

// The main resource is the last.
static bool write_resources(godot_decoder *d, const header *h, bool is_scene, problem *why) {
    uint32_t count = cursor_count(&d->c, 12);
    cursor table = d->c;
    for (uint32_t i = 0; i < count && !d->c.overrun; i++) {
        cursor path = decoder_take_string(&table);
        cursor_seek(&d->c, cursor_u64(&table));
        d->c.overrun |= table.overrun;
        if (i + 1 < count && !write_embedded(d, h->flags, i, path, why))
            return false;
    }
    cursor type = decoder_take_string(&d->c);
    d->c.overrun |=
        !type.size || type.size != h->type.size || memcmp(type.data, h->type.data, type.size) != 0;
    decoder_write(d, is_scene ? "\n" : "[resource]\n");
    return write_properties(d, is_scene, why);
}

static bool write_file(godot_decoder *d, problem *why) {
    cursor *c = &d->c;
    header h = read_header(c);
    bool is_scene = decoder_string_is(h.type, "PackedScene");
    if (!c->overrun && !is_scene && !is_navigation_type(h.type))
        return FAIL(why, "a Godot resource of type \"%.*s\"; give a scene or its navigation mesh",
                    (int)SMALLER(h.type.size, 60), h.type.data);
    d->real_size = h.flags & FLAG_DOUBLES ? 8 : 4;
    if (h.flags & FLAG_SCRIPT_CLASS)
        decoder_take_string(c);
    cursor_take(c, 44);
    for (uint32_t left = cursor_count(c, 4); left && !c->overrun; left--) {
        array_push(&d->names, (uint32_t)c->at);
        decoder_take_string(c);
    }
    decoder_write(d, is_scene ? "[gd_scene" : "[gd_resource");
    decoder_write_attribute(d, "type", h.type);
    decoder_write(d, "]\n");
    write_externals(d, h.flags);
    if (!write_resources(d, &h, is_scene, why))
        return false;
    if (!d->work_left)
        return FAIL(why, "it unpacks to too much; give a scene with only the navigation");
    const uint8_t *closing = cursor_take(c, 4);
    return (closing && memcmp(closing, "RSRC", 4) == 0) ||
           FAIL(why, "its tables and values do not end where they should" DAMAGED);
}

typedef struct block_table {
    uint32_t block_size, total;
    uint64_t size; // Of the list of compressed sizes that follows.
} block_table;

static bool read_block_table(cursor *c, block_table *out, problem *why) {
    uint32_t method = cursor_u32(c), block_size = cursor_u32(c), total = cursor_u32(c);
    if (c->overrun || block_size == 0 || block_size > BLOCK_LIMIT || total > MESH_FILE_LIMIT)
        return FAIL(why, "its table of compressed blocks is not valid" DAMAGED);
    if (method != METHOD_ZSTANDARD)
        return FAIL(why, "compression method %u is not supported" RESAVE_AS_TEXT, method);
    *out = (block_table){block_size, total, 4 * ((uint64_t)total / block_size + 1)};
    return true;
}

// The output grows block by block, so a false total allocates nothing.
static bool decompress(cursor *c, bool first_block_only, byte_array *plain, problem *why) {
    block_table table;
    if (!read_block_table(c, &table, why))
        return false;
    cursor sizes = cursor_part(c, table.size);
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (!context)
        abort();
    bool ok = true;
    while (ok && cursor_left(&sizes) && !(first_block_only && plain->count)) {
        cursor block = cursor_part(c, cursor_u32(&sizes));
        uint32_t wanted = SMALLER(table.total - plain->count, table.block_size);
        array_reserve(plain, plain->count + wanted);
        ok = ZSTD_decompressDCtx(context, plain->items + plain->count, wanted, block.data,
                                 block.size) == wanted;
        plain->count += wanted;
    }
    ZSTD_freeDCtx(context);
    return (ok && cursor_take(c, 4)) || FAIL(why, "a compressed block does not unpack" DAMAGED);
}

static cursor past_signature(const mesh_source *source) {
    return (cursor){.data = source->data, .size = source->size, .at = 4};
}

// Points `out` at the header, in the source or else in `plain`, which the caller frees.
static bool open_file(const mesh_source *source, bool head_only, byte_array *plain, cursor *out,
                      problem *why) {
    *out = past_signature(source);
    if (mesh_source_starts_with(source, "RSRC"))
        return true;
    bool ok = decompress(out, head_only, plain, why);
    *out = (cursor){.data = plain->items, .size = plain->count};
    return ok;
}

bool godot_binary_rewrite(const mesh_source *source, size_t size_limit, godot_rewrite *out,
                          problem *why) {
    godot_decoder d = {.work_left = size_limit};
    byte_array plain = {0};
    bool ok = open_file(source, false, &plain, &d.c, why) && write_file(&d, why);
    *out = (godot_rewrite){d.text, d.real_size == 8};
    array_free(&d.names);
    array_free(&plain);
    return ok;
}

size_t godot_binary_head_size(const mesh_source *head) {
    cursor c = past_signature(head);
    block_table table;
    if (!mesh_source_starts_with(head, "RSCC") || !read_block_table(&c, &table, &(problem){0}))
        return head->size;
    uint64_t size = c.at + table.size + 4;
    return SMALLER(size + cursor_u32(&c), 2 * BLOCK_LIMIT);
}

uint64_t godot_binary_uid(const mesh_source *head) {
    cursor c;
    byte_array plain = {0};
    uint64_t uid = open_file(head, true, &plain, &c, &(problem){0}) ? read_header(&c).uid : 0;
    array_free(&plain);
    return uid;
}
