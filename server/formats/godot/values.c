#include <ctype.h>
#include <openssl/evp.h>
#include <string.h>

#include "formats/godot/text.h"

static godot_value unquoted(godot_value value) {
    if (value.start == value.end)
        return value;
    const char *quote = value.start + (*value.start == '&' || *value.start == '^');
    bool quoted = value.end - quote >= 2 && *quote == '"' && value.end[-1] == '"';
    return quoted ? (godot_value){quote + 1, value.end - 1} : value;
}

bool godot_is(godot_value value, const char *text) {
    godot_value content = unquoted(value);
    size_t length = strlen(text);
    return value.start && (size_t)(content.end - content.start) == length &&
           memcmp(content.start, text, length) == 0;
}

char *godot_string(godot_value value) {
    godot_value content = unquoted(value);
    char *text = NEW(char, value.start ? (size_t)(content.end - content.start) + 1 : 1), *to = text;
    for (const char *c = content.start; c && c < content.end; c++) {
        c += *c == '\\' && c + 1 < content.end;
        *to++ = *c;
    }
    return text;
}

godot_value godot_arguments(godot_value value, const char *name) {
    size_t length = strlen(name);
    if (!value.start || strncmp(value.start, name, length) != 0 || value.end[-1] != ')')
        return (godot_value){0};
    const char *start = godot_skip_blank(value.start + length), *end = value.end - 1;
    if (*start != '(' || start >= end)
        return (godot_value){0};
    for (start++; start < end && isspace((unsigned char)*start);)
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return (godot_value){start, end};
}

uint64_t godot_uid(godot_value value) {
    godot_value text = unquoted(value);
    if (!text.start || strncmp(text.start, "uid://", 6) != 0)
        return text.start && isdigit((unsigned char)*text.start) ? strtoull(text.start, NULL, 10)
                                                                 : 0;
    // The engine counts in base 34, with 25 letters before the digits.
    uint64_t uid = 0;
    for (const char *c = text.start + 6; c < text.end; c++) {
        if (!islower((unsigned char)*c) && !isdigit((unsigned char)*c))
            return 0;
        uid = uid * 34 + (uint64_t)(*c >= 'a' ? *c - 'a' : *c - '0' + 25);
    }
    return uid & INT64_MAX;
}

bool godot_is_something(godot_value value) {
    return value.start && !godot_is(value, "null");
}

static bool expected(const char *what, const char *at, problem *why) {
    int length = (int)strcspn(at, "\r\n");
    return FAIL(why, "expected %s at \"%.*s\"" DAMAGED, what, length < 40 ? length : 40, at);
}

bool godot_bool(godot_value value, bool *out, problem *why) {
    if (!value.start)
        return true;
    *out = godot_is(value, "true");
    return *out || godot_is(value, "false") || expected("true or false", value.start, why);
}

bool godot_number(godot_value value, double *out, problem *why) {
    if (!value.start)
        return true;
    char *end;
    *out = strtod(value.start, &end);
    return (end == value.end && isfinite(*out)) || expected("a number", value.start, why);
}

bool godot_layers(godot_value value, uint32_t *out, problem *why) {
    double mask = *out;
    if (!godot_number(value, &mask, why))
        return false;
    if (mask < INT32_MIN || mask > UINT32_MAX)
        return FAIL(why, "%g is not a mask of 32 layers" DAMAGED, mask);
    *out = (uint32_t)(int64_t)mask;
    return true;
}

static bool take(const char **at, char mark) {
    *at = godot_skip_blank(*at);
    if (**at != mark)
        return false;
    ++*at;
    return true;
}

// Steps over the constructor's name and its opening bracket.
static bool open_constructor(const char **at) {
    for (*at = godot_skip_blank(*at); isalnum((unsigned char)**at);)
        ++*at;
    return take(at, '(');
}

static bool take_number(const char **at, double *out, problem *why) {
    char *end;
    *at = godot_skip_blank(*at);
    *out = strtod(*at, &end);
    const char *after = godot_skip_blank(end);
    if (end == *at || !isfinite(*out) || !*after || !strchr(",)]", *after))
        return expected("a number", *at, why);
    *at = after + (*after == ',');
    return true;
}

// Rounded as the engine and its binary files hold them, so that both give the same map version.
static bool take_reals(const char **at, double *out, size_t count, bool doubles, problem *why) {
    for (size_t i = 0; i < count; i++) {
        if (!take_number(at, &out[i], why))
            return false;
        if (!doubles && fabs(out[i]) < 1e30)
            out[i] = (float)out[i];
    }
    return true;
}

bool godot_numbers(godot_value value, double *out, size_t count, problem *why) {
    const char *at = value.start;
    if (!at)
        return true;
    if (!open_constructor(&at))
        return expected("a list of numbers", value.start, why);
    return take_reals(&at, out, count, false, why) &&
           (take(&at, ')') || expected("\")\"", at, why));
}

static bool read_base64(const char *at, byte_array *out, problem *why) {
    size_t length = strcspn(at, "\""), padding = 0;
    while (padding < length && at[length - 1 - padding] == '=')
        padding++;
    array_reserve(out, out->count + length);
    int size = EVP_DecodeBlock(out->items + out->count, (const uint8_t *)at, (int)length);
    if (size < (int)padding)
        return expected("base64", at, why);
    out->count += (uint32_t)size - (uint32_t)padding;
    return true;
}

bool godot_bytes(godot_value value, size_t width, byte_array *out, problem *why) {
    const char *at = value.start;
    if (!at)
        return true;
    if (!open_constructor(&at))
        return expected("a list of integers", value.start, why);
    if (take(&at, '"'))
        return read_base64(at, out, why);
    while (!take(&at, ')')) {
        const char *start = at;
        double number;
        if (!take_number(&at, &number, why))
            return false;
        if (fabs(number) >= ldexp(1, 8 * (int)width) || number != floor(number))
            return expected("an integer that fits", start, why);
        for (size_t i = 0; i < width; i++)
            array_push(out, (uint8_t)((uint64_t)(int64_t)number >> 8 * i));
    }
    return true;
}

// Pixels are checked against the limit in metres only once they are placed.
static bool add_vertex(const double *numbers, bool is_2d, mesh *out, problem *why) {
    if (!mesh_add_vertex(out, is_2d ? (point3){0} : (point3){numbers[0], numbers[1], numbers[2]},
                         why))
        return false;
    if (is_2d)
        *array_last(&out->vertices) = (point3){numbers[0], 0, numbers[1]};
    return true;
}

static bool read_vertices(const godot_shape_text *text, mesh *out, problem *why) {
    const char *at = text->vertices.start;
    if (!open_constructor(&at))
        return expected("a list of vertices", at, why);
    while (!take(&at, ')')) {
        double numbers[3] = {0};
        if (!take_reals(&at, numbers, text->is_2d ? 2 : 3, text->has_doubles, why) ||
            !add_vertex(numbers, text->is_2d, out, why))
            return false;
    }
    return true;
}

static bool read_polygon(const char **at, bool is_2d, mesh *out, problem *why) {
    char close = take(at, '[') ? ']' : ')';
    if (close == ')' && !open_constructor(at))
        return expected("a polygon", *at, why);
    uint32_t count = 0;
    for (; count <= MESH_CORNER_LIMIT && !take(at, close); count++) {
        double index;
        if (!take_number(at, &index, why))
            return false;
        if (index < 0 || index >= out->vertices.count || index != floor(index))
            return FAIL(why, "a polygon names vertex %g of %u" DAMAGED, index, out->vertices.count);
        array_push(&out->corners, (uint32_t)index);
    }
    // The 2D editor can save a polygon that is not finished, and the engine passes over it.
    return (is_2d && count < 3) || mesh_add_polygon(out, count, 1, why);
}

bool godot_text_mesh(const godot_shape_text *text, mesh *out, problem *why) {
    if (text->vertices.start && !read_vertices(text, out, why))
        return false;
    const char *at = text->polygons.start;
    if (!at)
        return true;
    if (strncmp(at, "Array[", 6) == 0) { // Array[PackedInt32Array]([...])
        at += strcspn(at, "(");
        take(&at, '(');
    }
    if (!take(&at, '['))
        return expected("a list of polygons", at, why);
    while (!take(&at, ']')) {
        if (!read_polygon(&at, text->is_2d, out, why))
            return false;
        take(&at, ',');
    }
    return true;
}
