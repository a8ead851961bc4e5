#include "support/fuzzing/script.h"

#include <math.h>
#include <string.h>

#include "base/geometry.h"

#define ONE_OF(self, values) (values)[script_choose(self, COUNT_OF(values))]

static const int32_t landmarks[][3] = {
    {5000, 0, 10000},  {15000, 0, 10000},    {6000, 3000, 25000}, {6000, 0, 25000},
    {23000, 0, 28000}, {6000, 3000, 21000},  {6000, 0, 18000},    {24000, 0, 4000},
    {26000, 0, 4000},  {25000, 0, 10000},    {29000, 0, 10000},   {36000, 0, 4000},
    {39000, 0, 15000}, {36000, 4000, 27000}, {43000, 0, 15000},   {16500, 1500, 28000},
};
static const int32_t extremes[] = {
    0,         1,        -1, COORDINATE_LIMIT_MM, -COORDINATE_LIMIT_MM, COORDINATE_LIMIT_MM + 1,
    INT32_MAX, INT32_MIN};
static const uint32_t amounts[] = {0,    5000,  1,      10,       90,        300,       1000,
                                   2500, 20000, 200000, 10000000, INT32_MAX, UINT32_MAX};
static const float fractions[] = {0, 1, 0.70710678f, -0.70710678f, 0.5f, 1e30f, INFINITY, NAN};

static const struct {
    const char *field, *values[4];
} words[] = {
    {"room", {"r", "r", "s", ""}},
    {"map", {"arena", "square", "arena", "none"}},
    {"profile", {"", "roamer", "enemy", "none"}},
    {"ignored_by", {"default", "roamer", "enemy", "roamer"}},
    {"door", {"gate", "gate", "gate", "\xff"}},
    {"part", {"platform", "platform", "arena", "none"}},
};

uint32_t script_choose(script *self, uint32_t count) {
    if (!self->left.size)
        return 0;
    self->left.size--;
    return *self->left.data++ % count;
}

wire_bytes script_take(script *self, uint32_t limit) {
    size_t size = script_choose(self, limit + 1);
    wire_bytes taken = {self->left.data, SMALLER(size, self->left.size)};
    self->left = (wire_bytes){taken.data + taken.size, self->left.size - taken.size};
    return taken;
}

// Or most messages would be refused at their first field.
static bool rarely(script *self) {
    return script_choose(self, 16) == 15;
}

static void put_varint(byte_array *out, uint64_t value) {
    for (; value > 0x7f; value >>= 7)
        array_push(out, (uint8_t)(value | 0x80));
    array_push(out, (uint8_t)value);
}

static void put_number(byte_array *out, uint32_t field, uint64_t value) {
    put_varint(out, field << 3 | PROTOBUF_C_WIRE_TYPE_VARINT);
    put_varint(out, value);
}

static void put_fixed(byte_array *out, uint32_t field, const void *four_bytes) {
    put_varint(out, field << 3 | PROTOBUF_C_WIRE_TYPE_32BIT);
    bytes_append(out, four_bytes, 4);
}

static void put_bytes(byte_array *out, uint32_t field, const void *data, size_t size) {
    put_varint(out, field << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
    put_varint(out, size);
    bytes_append(out, data, size);
}

static void write_point(script *self, byte_array *out) {
    static const int32_t origin[3], steps[] = {0, 1, 20, 200};
    uint32_t kind = script_choose(self, 4);
    const int32_t *base = kind == 0   ? ONE_OF(self, landmarks)
                          : kind == 1 ? self->agents[self->agent_id % SCRIPT_AGENTS].start
                                      : origin;
    int32_t step = ONE_OF(self, steps);
    for (uint32_t axis = 0; axis < 3; axis++) {
        int32_t value = kind == 3 ? ONE_OF(self, extremes) : base[axis];
        if (kind != 3 && step && (axis != 1 || step < 200))
            value += step * (int8_t)script_choose(self, 256);
        put_number(out, axis + 1, (uint32_t)value << 1 ^ (value < 0 ? UINT32_MAX : 0));
    }
}

static const char *choose_text(script *self, const ProtobufCFieldDescriptor *field) {
    const char *name = field->name;
    // Or hardly a move would be in the world's frame.
    if (field == protobuf_c_message_descriptor_get_field_by_name(
                     &navgate__v1__move_begin__descriptor, "part") &&
        script_choose(self, 4) != 3)
        return "";
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(name, words[i].field) == 0)
            return ONE_OF(self, words[i].values);
    return ONE_OF(self, self->map_versions);
}

static uint32_t choose_number(script *self, const char *name) {
    if (strcmp(name, "id") == 0 || strcmp(name, "sequence") == 0)
        return self->serial;
    if (strcmp(name, "epoch") == 0)
        return self->agents[self->agent_id % SCRIPT_AGENTS].epoch - rarely(self);
    if (strcmp(name, "team") == 0)
        return script_choose(self, 34);
    if (strcmp(name, "target_agent") == 0)
        return rarely(self) ? script_choose(self, SCRIPT_AGENTS) : 0;
    if (strcmp(name, "grant_id") == 0)
        return script_choose(self, 2) ? script_choose(self, 4) : 0;
    if (strcmp(name, "agent_id") == 0 && self->own_agents[0] && !rarely(self))
        return self->agent_id = ONE_OF(self, self->own_agents);
    if (!strstr(name, "_id") && strcmp(name, "removed") != 0 && strcmp(name, "owner") != 0)
        return ONE_OF(self, amounts);
    uint32_t id = script_choose(self, SCRIPT_AGENTS + 1);
    id = id < SCRIPT_AGENTS ? id : UINT32_MAX;
    if (strcmp(name, "agent_id") == 0)
        self->agent_id = id;
    return id;
}

static void write_message(script *self, const ProtobufCMessageDescriptor *type, uint32_t body,
                          byte_array *out);

static void write_field(script *self, const ProtobufCFieldDescriptor *field, byte_array *out) {
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        byte_array inner = {0};
        write_message(self, field->descriptor, 0, &inner);
        put_bytes(out, field->id, inner.items, inner.count);
        array_free(&inner);
    } else if (field->type == PROTOBUF_C_TYPE_STRING) {
        const char *text = choose_text(self, field);
        put_bytes(out, field->id, text, strlen(text));
    } else if (field->type == PROTOBUF_C_TYPE_BYTES) {
        static const uint8_t filler[65], sizes[] = {1, 16, 64, 65};
        put_bytes(out, field->id, filler, rarely(self) ? ONE_OF(self, sizes) : 0);
    } else if (field->type == PROTOBUF_C_TYPE_FLOAT) {
        put_fixed(out, field->id, &ONE_OF(self, fractions));
    } else if (field->type == PROTOBUF_C_TYPE_FIXED32) {
        put_fixed(out, field->id, &(uint32_t){script_choose(self, 256)});
    } else if (field->type == PROTOBUF_C_TYPE_ENUM) {
        const ProtobufCEnumDescriptor *values = field->descriptor;
        put_number(out, field->id,
                   rarely(self) ? values->n_values : script_choose(self, values->n_values));
    } else {
        put_number(out, field->id,
                   field->type == PROTOBUF_C_TYPE_BOOL ? script_choose(self, 2)
                                                       : choose_number(self, field->name));
    }
}

// Most pairs of these are refused, so a move seldom has more than one.
static bool makes_an_order(const ProtobufCFieldDescriptor *field) {
    static const char *const names[] = {"waypoints", "loop", "flee", "stop_on_contact"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(field->name, names[i]) == 0)
            return true;
    return field == protobuf_c_message_descriptor_get_field_by_name(
                        &navgate__v1__move_begin__descriptor, "range");
}

static uint32_t times_to_write(script *self, const ProtobufCFieldDescriptor *field, uint32_t body) {
    if (makes_an_order(field) && !rarely(self))
        return 0;
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
        return field->id == body;
    if (field->label == PROTOBUF_C_LABEL_REPEATED)
        return script_choose(self, 4);
    return field->type != PROTOBUF_C_TYPE_MESSAGE || script_choose(self, 3) != 2;
}

// Or hardly a shape would be of one kind.
static bool suits_shape(const char *name, uint32_t kind) {
    static const char *const foreign[] = {"width length points", "radius half_angle_degrees points",
                                          "radius half_angle_degrees width length"};
    return kind == COUNT_OF(foreign) || !strstr(foreign[kind], name);
}

static void write_shape(script *self, byte_array *out) {
    const ProtobufCMessageDescriptor *type = &navgate__v1__shape__descriptor;
    uint32_t kind = rarely(self) ? 3 : script_choose(self, 3);
    for (const ProtobufCFieldDescriptor *field = type->fields;
         field < type->fields + type->n_fields; field++) {
        uint32_t times = field->label == PROTOBUF_C_LABEL_REPEATED ? 3 + script_choose(self, 3) : 1;
        while (suits_shape(field->name, kind) && times--)
            write_field(self, field, out);
    }
}

static void write_message(script *self, const ProtobufCMessageDescriptor *type, uint32_t body,
                          byte_array *out) {
    if (type == &navgate__v1__shape__descriptor) {
        write_shape(self, out);
        return;
    }
    if (type == &navgate__v1__vec3__descriptor) {
        write_point(self, out);
        return;
    }
    for (uint32_t i = 0; i < type->n_fields; i++)
        for (uint32_t times = times_to_write(self, &type->fields[i], body); times; times--)
            write_field(self, &type->fields[i], out);
}

void script_write_frame(script *self, const ProtobufCMessageDescriptor *type, uint32_t body,
                        byte_array *out) {
    byte_array message = {0};
    self->serial++;
    write_message(self, type, body ? body : type->fields[script_choose(self, type->n_fields)].id,
                  &message);
    put_varint(out, message.count);
    bytes_append(out, message.items, message.count);
    array_free(&message);
}
