// The tables that rooms are saved by, held to the structs on one side and snapshot.proto on the
// other.
#include "navgate/v1/snapshot.pb-c.h"
#include "support/testing.h"
#include "world/room/saved.h"

// Those that room/snapshot.c writes by hand.
#define FIELDS_OF_NO_SECTION 8

static bool has_type(const saved_field *field, ProtobufCType type) {
    switch ((saved_kind)field->kind) {
    case SAVED_FLAG:
    case SAVED_VIEW:
        return type == PROTOBUF_C_TYPE_BOOL;
    case SAVED_NUMBER:
        return type == (field->most > UINT32_MAX ? PROTOBUF_C_TYPE_UINT64 : PROTOBUF_C_TYPE_UINT32);
    case SAVED_INDEX:
    case SAVED_FRAME:
    case SAVED_ANY_FRAME:
    case SAVED_PART:
    case SAVED_PROFILE:
    case SAVED_AGENT:
        return type == PROTOBUF_C_TYPE_UINT32;
    case SAVED_COORDINATE:
        return type == PROTOBUF_C_TYPE_SINT32;
    case SAVED_REAL:
    case SAVED_EXTENT:
        return type == PROTOBUF_C_TYPE_DOUBLE;
    case SAVED_TIME:
    case SAVED_PAST:
    case SAVED_DEADLINE:
        return type == PROTOBUF_C_TYPE_SINT64;
    case SAVED_TEXT:
        return type == PROTOBUF_C_TYPE_STRING;
    case SAVED_BYTES:
        return type == PROTOBUF_C_TYPE_BYTES;
    case SAVED_POINT:
    case SAVED_MESSAGE:
        return type == PROTOBUF_C_TYPE_MESSAGE;
    }
    return false;
}

static bool fits_its_member(const saved_field *field) {
    size_t size = field->value_size;
    if (field->shape == SHAPE_OPTIONAL || field->shape == SHAPE_REQUIRED)
        return field->size == sizeof(void *);
    if (field->type)
        return size == field->type->size || (field->adapter && field->adapter->make);
    if (field->kind >= SAVED_TIME && field->kind <= SAVED_DEADLINE)
        return size == sizeof(uint64_t);
    return field->kind >= SAVED_TEXT || size == 8 || (size == 4 && field->most <= UINT32_MAX) ||
           (size == 1 && field->most <= UINT8_MAX);
}

// Gives how many fields it has. Each has a higher number than `*last`.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables are nested.
static uint32_t check_against(const saved_type *type, const ProtobufCMessageDescriptor *message,
                              uint32_t *last) {
    uint32_t count = 0;
    assert_string_equal(type->name, message->short_name);
    for (const saved_field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        if (!field->number)
            continue;
        const ProtobufCFieldDescriptor *declared =
            protobuf_c_message_descriptor_get_field(message, field->number);
        if (field->number <= *last || field != &type->fields[count++] || !fits_its_member(field))
            fail_msg("row %u of %s is out of order, or of another type than its member",
                     field->number, type->name);
        if (!declared || !has_type(field, declared->type) ||
            (declared->label == PROTOBUF_C_LABEL_REPEATED) != (field->limit > 0))
            fail_msg("field %u of %s is not as in snapshot.proto", field->number, type->name);
        require(declared);
        *last = field->number;
        const ProtobufCMessageDescriptor *inner = declared->descriptor;
        if (field->type && check_against(field->type, inner, &(uint32_t){0}) != inner->n_fields)
            fail_msg("snapshot.proto has a field of %s that no row has", field->type->name);
    }
    return count;
}

TEST(the_tables_have_the_fields_of_the_proto_file) {
    uint32_t count = FIELDS_OF_NO_SECTION, last = 0;
    for (const saved_section *section = saved_sections; section->type; section++)
        count += check_against(section->type, &navgate__v1__saved_room__descriptor, &last);
    assert_int_equal(count, navgate__v1__saved_room__descriptor.n_fields);
}

// GCC 12 misplaces the padding that follows a long array of structs, so these have theirs counted.
static uint32_t counted_padding(const saved_type *type) {
    static const struct {
        const char *name;
        uint32_t bytes;
    } types[] = {{"SavedObstacle", 14}, {"SavedBody", 27}, {"SavedZone", 9}};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(type->name, types[i].name) == 0)
            return types[i].bytes;
    return 0;
}

// The bytes of its members that have no row.
static int forgotten_bytes(const saved_type *type) {
    uint8_t *bytes = memset(NEW(uint8_t, type->size), 1, type->size);
    int count = -(int)counted_padding(type);
    if (!count)
        type->clear_padding(bytes);
    for (const saved_field *row = type->fields; row < type->fields + type->field_count; row++) {
        memset(bytes + row->offset, 0, row->size);
        memset(bytes + row->other_offset, 0, row->other_size);
    }
    for (uint32_t i = 0; i < type->size; i++)
        count += bytes[i];
    free(bytes);
    return count;
}

// Gives how many structs have such members.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables are nested.
static uint32_t count_incomplete(const saved_type *type) {
    uint32_t count = forgotten_bytes(type) != 0;
    if (count)
        print_error("the struct of %s (from field %u) has %d bytes with no row; save its new "
                    "member, or list it as UNSAVED\n",
                    type->name, type->fields->number, forgotten_bytes(type));
    for (uint32_t i = 0; i < type->field_count; i++)
        count += type->fields[i].type ? count_incomplete(type->fields[i].type) : 0;
    return count;
}

typedef struct grown {
    uint32_t saved;
    bool is_saved, is_new; // In what was padding.
} grown;

#define SAVED_STRUCT grown
SAVED_TYPE(saved_grown, "Grown", NULL, SAVE(1, saved, AS_U32), SAVE(2, is_saved, AS_FLAG));

TEST(every_member_is_saved_or_said_not_to_be) {
    if (!__has_builtin(__builtin_clear_padding))
        skip_because("this compiler cannot tell padding from members");
    assert_int_equal(forgotten_bytes(&saved_grown), sizeof(bool));
    uint32_t incomplete = 0;
    for (const saved_section *section = saved_sections; section->type; section++)
        incomplete += count_incomplete(section->type);
    assert_int_equal(incomplete, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tables_have_the_fields_of_the_proto_file),
        cmocka_unit_test(every_member_is_saved_or_said_not_to_be),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
