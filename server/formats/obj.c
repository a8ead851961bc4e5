#include "formats/obj.h"

#include <string.h>

#include "formats/joins.h"

typedef struct obj_text {
    const char *at;
    uint32_t line;
} obj_text;

typedef struct word {
    const char *start;
    int length;
} word;

static bool skip_line_end(obj_text *text) {
    if (*text->at != '\r' && *text->at != '\n')
        return false;
    text->at += strspn(text->at, "\r");
    text->at += *text->at == '\n';
    text->line++;
    return true;
}

// Empty at the end of the line. A backslash there continues the line.
static word next_word(obj_text *text) {
    for (;;) {
        text->at += strspn(text->at, " \t");
        if (text->at[0] != '\\' || (text->at[1] != '\r' && text->at[1] != '\n'))
            break;
        text->at++;
        skip_line_end(text);
    }
    word found = {text->at, (int)strcspn(text->at, " \t\r\n#")};
    text->at += found.length;
    return found;
}

static bool next_line(obj_text *text) {
    text->at += strcspn(text->at, "\r\n");
    return skip_line_end(text);
}

static bool word_is(word w, const char *text) {
    return (size_t)w.length == strlen(text) && memcmp(w.start, text, (size_t)w.length) == 0;
}

bool obj_recognizes(const mesh_source *source) {
    obj_text text = {(const char *)source->data, 1};
    do {
        if (word_is(next_word(&text), "v"))
            return true;
    } while (next_line(&text));
    return false;
}

// An export script prints numbers in its machine's language, so a comma may be the decimal mark.
static bool parse_coordinate(word w, double *out) {
    char digits[64], *end;
    if (w.length == 0 || (size_t)w.length >= sizeof digits)
        return false;
    memcpy(digits, w.start, (size_t)w.length);
    digits[w.length] = 0;
    char *comma = strchr(digits, ',');
    if (comma)
        *comma = '.';
    *out = strtod(digits, &end);
    return *end == 0;
}

static bool read_vertex(obj_text *text, mesh *out, problem *why) {
    double xyz[3];
    for (int axis = 0; axis < 3; axis++) {
        word w = next_word(text);
        if (!parse_coordinate(w, &xyz[axis]))
            return FAIL(why, "a vertex needs three numbers, and has \"%.*s\" for %c" DAMAGED,
                        w.length < 40 ? w.length : 40, w.start, "xyz"[axis]);
    }
    return mesh_add_vertex(out, (point3){xyz[0], xyz[1], xyz[2]}, why);
}

// A face may name vertices that come later, so `highest` is checked at the end of the file.
typedef struct highest_index {
    long long number;
    uint32_t line;
} highest_index;

static bool read_face(obj_text *text, highest_index *highest, mesh *out, problem *why) {
    uint32_t count = 0;
    for (word w; count <= MESH_CORNER_LIMIT && (w = next_word(text)).length; count++) {
        char *end;
        long long number = strtoll(w.start, &end, 10);
        if (number < 0)
            number += (long long)out->vertices.count + 1;
        if (number < 1 || (end != w.start + w.length && *end != '/'))
            return FAIL(why, "\"%.*s\" is not a vertex's number, which counts from 1" DAMAGED,
                        w.length < 40 ? w.length : 40, w.start);
        if (number > highest->number)
            *highest = (highest_index){number, text->line};
        array_push(&out->corners, (uint32_t)(number - 1));
    }
    return mesh_add_polygon(out, count, 1, why);
}

static bool is_decoration(word keyword) {
    static const char *const keywords[] = {"", "vt", "vn", "vp", "g", "o", "s", "usemtl", "mtllib"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (word_is(keyword, keywords[i]))
            return true;
    return false;
}

static bool read_statements(const mesh_source *source, mesh *out, problem *why) {
    obj_text text = {(const char *)source->data, 1};
    highest_index highest = {0};
    uint32_t others = 0, first_other = 0;
    do {
        word keyword = next_word(&text);
        bool ok = true;
        if (word_is(keyword, "v"))
            ok = read_vertex(&text, out, why);
        else if (word_is(keyword, "f"))
            ok = read_face(&text, &highest, out, why);
        else if (!is_decoration(keyword) && others++ == 0)
            first_other = text.line;
        if (!ok)
            return FAIL_WITHIN(why, "line %u", text.line);
    } while (next_line(&text));
    if (text.at != (const char *)source->data + source->size)
        return FAIL(why, "line %u: a NUL byte" DAMAGED, text.line);
    if (highest.number > out->vertices.count)
        return FAIL(why, "line %u: a face names vertex %lld of %u" DAMAGED, highest.line,
                    highest.number, out->vertices.count);
    if (others)
        mesh_note(out, "%u lines that are neither vertices nor faces are not used, from line %u",
                  others, first_other);
    return out->polygons.count || FAIL(why, "an OBJ with no faces; export it with its faces");
}

bool obj_read(const mesh_source *source, mesh *out, problem *why) {
    return read_statements(source, out, why) && joins_add_coincident(out, why);
}
