#include "navgate/ctl/fields.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <openssl/crypto.h>
#include <string.h>

#include "base/utf8.h"
#include "navgate/command.h"

// Metres with any decimals; any other unit whole, in decimal or in hexadecimal after 0x.
static bool parse_magnitude(const char *text, unit in, uint64_t max, uint64_t *out) {
    if (unit_scale(in) != 1) {
        double metres;
        if (!parse_numbers(text, &metres, 1) || metres < 0 || metres * unit_scale(in) >= 0x1p63)
            return false;
        *out = (uint64_t)llround(metres * unit_scale(in));
        return *out <= max;
    }
    char *end;
    errno = 0;
    *out = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    return isdigit((unsigned char)*text) && !errno && !*end && *out <= max;
}

static bool parse_integer(const char *text, unit in, bool is_signed, size_t size, void *out) {
    bool is_negative = is_signed && *text == '-';
    uint64_t max = size == sizeof(uint64_t) ? UINT64_MAX : UINT32_MAX, number;
    if (!parse_magnitude(text + is_negative, in, is_signed ? max / 2 + is_negative : max, &number))
        return false;
    if (is_negative)
        number = -number;
    if (size == sizeof(uint64_t))
        *(uint64_t *)out = number;
    else
        *(uint32_t *)out = (uint32_t)number;
    return true;
}

static bool parse_real(const char *text, unit in, size_t size, void *out) {
    double number;
    if (!parse_numbers(text, &number, 1))
        return false;
    number *= unit_scale(in);
    if (fabs(number) > (size == sizeof(double) ? DBL_MAX : FLT_MAX))
        return false;
    if (size == sizeof(double))
        *(double *)out = number;
    else
        *(float *)out = (float)number;
    return true;
}

static bool parse_enum(const ProtobufCEnumDescriptor *type, const char *text, int *out) {
    for (const ProtobufCEnumValue *value = type->values; value < type->values + type->n_values;
         value++) {
        *out = value->value;
        if (strcasecmp(text, enum_short_name(type, value)) == 0 || strcmp(text, value->name) == 0)
            return true;
    }
    return false;
}

static bool parse_vector(const ProtobufCMessageDescriptor *type, const char *text, void **out) {
    double n[4];
    navgate_free(*out);
    *out = NULL;
    if (type == &navgate__v1__vec3__descriptor && parse_numbers(text, n, 3) &&
        point3_in_range((point3){n[0], n[1], n[2]})) {
        vec3 point = point3_to_mm((point3){n[0], n[1], n[2]});
        *out = navgate_copy(NAVGATE_VEC3(point.x, point.y, point.z));
    } else if (type == &navgate__v1__quaternion__descriptor && parse_numbers(text, n, 4) &&
               fabs(n[0]) + fabs(n[1]) + fabs(n[2]) + fabs(n[3]) < 1e9) {
        *out = navgate_copy(NAVGATE_QUATERNION((float)n[0], (float)n[1], (float)n[2], (float)n[3]));
    }
    return *out;
}

static bool parse_bytes(const char *text, ProtobufCBinaryData *out) {
    out->data = memory_resize(out->data, strlen(text), 1);
    return OPENSSL_hexstr2buf_ex(out->data, strlen(text), &out->len, text, '\0');
}

static bool parse_text(const ProtobufCFieldDescriptor *field, const char *text, char **out) {
    if (*out != field->default_value)
        free(*out);
    *out = memory_format("%s", text);
    return utf8_is_text((const uint8_t *)text, strlen(text));
}

bool value_parse(const ProtobufCFieldDescriptor *field, unit in, const char *text, void *out) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_FIXED32:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
        return parse_integer(text, in, false, field_item_size(field), out);
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_SINT32:
    case PROTOBUF_C_TYPE_SFIXED32:
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64:
        return parse_integer(text, in, true, field_item_size(field), out);
    case PROTOBUF_C_TYPE_FLOAT:
    case PROTOBUF_C_TYPE_DOUBLE:
        return parse_real(text, in, field_item_size(field), out);
    case PROTOBUF_C_TYPE_BOOL:
        *(protobuf_c_boolean *)out = strcmp(text, "true") == 0;
        return strcmp(text, "true") == 0 || strcmp(text, "false") == 0;
    case PROTOBUF_C_TYPE_ENUM:
        return parse_enum(field->descriptor, text, out);
    case PROTOBUF_C_TYPE_STRING:
        return parse_text(field, text, out);
    case PROTOBUF_C_TYPE_BYTES:
        return parse_bytes(text, out);
    case PROTOBUF_C_TYPE_MESSAGE:
        return parse_vector(field->descriptor, text, out);
    }
    return false;
}
