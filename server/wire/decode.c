#include "wire/decode.h"

#include "base/utf8.h"

enum {
    SPILL_BLOCK_SIZE = 32 * 1024
};

struct decode_spill {
    struct decode_spill *previous;
    size_t total; // Bytes, with the earlier blocks.
    uint32_t references;
    alignas(max_align_t) uint8_t bytes[];
};

static bool spill(decode_arena *arena, size_t needed) {
    size_t allowed = arena->limit - arena->borrowed;
    if (needed > allowed)
        return false;
    size_t size = allowed < SPILL_BLOCK_SIZE ? allowed : SPILL_BLOCK_SIZE;
    size = needed > size ? needed : size;
    struct decode_spill *block = memory_resize(NULL, 1, sizeof *block + size);
    block->previous = arena->spill;
    arena->spill = block;
    block->total = arena->borrowed += size;
    block->references = 1;
    arena->next = block->bytes;
    arena->end = block->bytes + size;
    return true;
}

static void *arena_allocate(void *context, size_t size) {
    decode_arena *arena = context;
    size = (size + 7) & ~(size_t)7;
    if (size > (size_t)(arena->end - arena->next) && !spill(arena, size)) {
        arena->exhausted = true;
        return NULL;
    }
    arena->next += size;
    return arena->next - size;
}

static void arena_keep(void *context, void *block) {
    (void)context, (void)block;
}

size_t decode_spill_retain(struct decode_spill *spill) {
    spill->references++;
    return spill->total;
}

void decode_spill_release(struct decode_spill *spill) {
    while (spill && !--spill->references) {
        struct decode_spill *previous = spill->previous;
        free(spill);
        spill = previous;
    }
}

void decode_arena_release(decode_arena *arena) {
    decode_spill_release(arena->spill);
    arena->spill = NULL;
    arena->borrowed = 0;
    arena->exhausted = false;
    arena->next = arena->own;
    arena->end = arena->own + sizeof arena->own;
}

typedef struct cursor {
    const uint8_t *at, *end;
} cursor;

static inline bool read_varint(cursor *in, uint64_t *value) {
    *value = 0;
    for (unsigned shift = 0; shift < 70 && in->at < in->end; shift += 7) {
        uint8_t byte = *in->at++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

// Gives a varint's value, or the size of what was passed over.
static inline bool read_value(cursor *in, unsigned wire_type, uint64_t *value) {
    if (wire_type == PROTOBUF_C_WIRE_TYPE_VARINT)
        return read_varint(in, value);
    if (wire_type == PROTOBUF_C_WIRE_TYPE_64BIT || wire_type == PROTOBUF_C_WIRE_TYPE_32BIT)
        *value = wire_type == PROTOBUF_C_WIRE_TYPE_64BIT ? 8 : 4;
    else if (wire_type != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED || !read_varint(in, value))
        return false;
    if (*value > (uint64_t)(in->end - in->at))
        return false;
    in->at += *value;
    return true;
}

static const ProtobufCFieldDescriptor *field_numbered(const ProtobufCMessageDescriptor *type,
                                                      uint32_t number) {
    if (number <= type->n_fields && type->fields[number - 1].id == number)
        return &type->fields[number - 1];
    return protobuf_c_message_descriptor_get_field(type, number);
}

typedef struct worst_fault {
    decode_status status;
    problem *why;
    bool has_unread_fields;
    uint64_t fields_left;
    const uint8_t *top_field; // Where the top-level field that is being checked begins.
} worst_fault;

// True when this is the worst fault so far, which the caller then describes.
static bool worsens(worst_fault *found, decode_status status) {
    if (status <= found->status)
        return false;
    found->status = status;
    return true;
}

static bool check_fields(const ProtobufCMessageDescriptor *type, cursor in, int depth,
                         worst_fault *found);

static bool check_value(const ProtobufCFieldDescriptor *field, unsigned wire_type, uint64_t value,
                        const uint8_t *end, int depth, worst_fault *found) {
    bool delimited = wire_type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return delimited &&
               check_fields(field->descriptor, (cursor){end - value, end}, depth + 1, found);
    case PROTOBUF_C_TYPE_STRING:
        if (delimited && !utf8_is_text(end - value, value) && worsens(found, DECODE_BAD_TEXT))
            problem_set(found->why, "%s must be UTF-8 text with no NUL", field->name);
        return delimited;
    case PROTOBUF_C_TYPE_ENUM:
        if (!protobuf_c_enum_descriptor_get_value(field->descriptor, (int)value) &&
            worsens(found, DECODE_UNKNOWN_ENUM))
            problem_set(found->why, "%s has the unknown value %d", field->name, (int)value);
        return wire_type == PROTOBUF_C_WIRE_TYPE_VARINT;
    case PROTOBUF_C_TYPE_BOOL: // protobuf-c would take any wire type.
        return wire_type == PROTOBUF_C_WIRE_TYPE_VARINT;
    default:
        return true;
    }
}

// On the bytes, since protobuf-c cuts strings at NUL and recurses without limit.
static bool check_fields(const ProtobufCMessageDescriptor *type, cursor in, int depth,
                         worst_fault *found) {
    if (depth > DECODE_DEPTH_LIMIT)
        return false;
    for (uint32_t oneof_members = 0; in.at < in.end;) {
        uint64_t tag, value;
        found->top_field = depth == 1 ? in.at : found->top_field;
        if (!found->fields_left--) {
            found->status = DECODE_TOO_MANY_FIELDS;
            return false;
        }
        if (!read_varint(&in, &tag) || tag < 8 || tag > UINT32_MAX ||
            !read_value(&in, tag & 7, &value))
            return false;
        const ProtobufCFieldDescriptor *field = field_numbered(type, (uint32_t)(tag >> 3));
        found->has_unread_fields |=
            !field || (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF && ++oneof_members > 1);
        if (field && !check_value(field, tag & 7, value, in.at, depth, found))
            return false;
    }
    return true;
}

decode_status decode_message(decode_arena *arena, const ProtobufCMessageDescriptor *type,
                             wire_bytes frame, ProtobufCMessage **message, problem *why) {
    decode_arena_release(arena);
    ProtobufCAllocator allocator = {arena_allocate, arena_keep, arena};
    worst_fault found = {DECODE_OK, why, false,
                         arena->field_limit ? arena->field_limit : UINT64_MAX, NULL};
    bool well_formed = frame.size == 0 ||
                       check_fields(type, (cursor){frame.data, frame.data + frame.size}, 1, &found);
    if (frame.size > DECODE_KEPT_BYTES)
        arena->next = arena->end;
    if (found.status == DECODE_TOO_MANY_FIELDS) {
        problem_set(why,
                    "the %s has over %u fields, counting those of every point; send it in parts",
                    type->short_name, arena->field_limit);
        frame.size = (size_t)(found.top_field - frame.data);
        well_formed = true;
    }
    arena->has_unread_fields = found.has_unread_fields;
    *message =
        well_formed ? protobuf_c_message_unpack(type, &allocator, frame.size, frame.data) : NULL;
    if (*message)
        return found.status;
    if (arena->exhausted)
        problem_set(why, "the %s has too many fields; send smaller messages", type->short_name);
    else
        problem_set(why, "the frame is not a protobuf %s", type->name);
    decode_arena_release(arena);
    return DECODE_MALFORMED;
}
