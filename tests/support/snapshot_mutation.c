#include "support/snapshot_mutation.h"

#include "navgate/v1/snapshot.pb-c.h"
#include "wire/frame.h"
#include "world/core/saved.h"

typedef struct mutation {
    random_state *random;
    uint64_t seen, chosen; // Fields, at any depth.
} mutation;

static uint64_t other_number(random_state *random, uint64_t value) {
    static const uint64_t edges[] = {0,
                                     1,
                                     2,
                                     3,
                                     255,
                                     20000,
                                     2 * COORDINATE_LIMIT_MM,
                                     4 * COORDINATE_LIMIT_MM - 1,
                                     UINT32_MAX,
                                     UINT64_MAX};
    switch (random_below(random, 4)) {
    case 0:
        return edges[random_below(random, COUNT_OF(edges))];
    case 1:
        return random_next(random) >> random_below(random, 64);
    case 2:
        return random_below(random, 12);
    default:
        return value + random_below(random, 5) - 2;
    }
}

static void put_other_real(random_state *random, uint32_t number, byte_array *out) {
    static const double reals[] = {0,      0.5,   1,      -1,       5000, -5000,
                                   1e-300, 1e300, -1e300, INFINITY, NAN};
    if (number >= 16)
        return;
    array_push(out, (uint8_t)(number << 3 | WIRE_FIXED64));
    bytes_append(out, &reals[random_below(random, COUNT_OF(reals))], sizeof(double));
}

static void change_field(random_state *random, const wire_field *field, snapshot_bytes whole,
                         const ProtobufCMessageDescriptor *type, byte_array *out) {
    uint32_t choice = random_below(random, 8), next = field->number + 1;
    if (choice == 0)
        return;
    if (choice <= 2)
        bytes_append(out, whole.data, whole.size);
    if (choice == 1)
        bytes_append(out, whole.data, whole.size);
    else if (choice == 2 && protobuf_c_message_descriptor_get_field(type, next))
        save_number(out, next, other_number(random, 1));
    else if (choice > 2 && field->type == WIRE_VARINT)
        save_number(out, field->number, other_number(random, field->value));
    else if (choice > 2 && field->type == WIRE_FIXED64)
        put_other_real(random, field->number, out);
    else if (choice > 2)
        save_bytes(out, field->number, NULL, 0);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the messages are nested.
static void copy_message(mutation *self, snapshot_bytes message,
                         const ProtobufCMessageDescriptor *type, byte_array *out) {
    const uint8_t *start = message.data;
    for (field_reader reader = field_reader_of(message); reader.next.number;
         field_reader_advance(&reader)) {
        const wire_field *field = &reader.next;
        const ProtobufCFieldDescriptor *declared =
            protobuf_c_message_descriptor_get_field(type, field->number);
        snapshot_bytes whole = {start, (size_t)(reader.rest.data - start)};
        start = reader.rest.data;
        if (self->seen++ == self->chosen) {
            change_field(self->random, field, whole, type, out);
        } else if (declared && declared->type == PROTOBUF_C_TYPE_MESSAGE &&
                   field->type == WIRE_DELIMITED) {
            byte_array inner = {0};
            copy_message(self, field->bytes, declared->descriptor, &inner);
            save_bytes(out, field->number, inner.items, inner.count);
            array_free(&inner);
        } else {
            bytes_append(out, whole.data, whole.size);
        }
    }
}

void mutate_snapshot(snapshot_bytes saved, random_state *random, byte_array *out) {
    uint32_t before = out->count;
    mutation counting = {random, 0, UINT64_MAX};
    copy_message(&counting, saved, &navgate__v1__saved_room__descriptor, out);
    out->count = before;
    copy_message(&(mutation){random, 0, random_below(random, (uint32_t)counting.seen)}, saved,
                 &navgate__v1__saved_room__descriptor, out);
}
