// Unity's YAML. The file as a whole is not valid YAML, so each object's body is parsed alone.
#include <ctype.h>
#include <yaml.h>

#include "formats/unity/document.h"

#define OBJECT_MARK "--- !u!"

typedef struct text_reader {
    yaml_parser_t parser;
    yaml_event_t event;
    size_t first_line;
    unity_document *out;
} text_reader;

bool unity_text_recognizes(const mesh_source *source) {
    const char *text = (const char *)source->data;
    return strncmp(text + strspn(text, " \t\r\n"), "%YAML", 5) == 0;
}

static size_t line_of(const text_reader *r, yaml_mark_t mark) {
    return r->first_line + mark.line;
}

static bool advance(text_reader *r, problem *why) {
    yaml_event_delete(&r->event);
    return yaml_parser_parse(&r->parser, &r->event) ||
           FAIL(why, "line %zu: %s" DAMAGED, line_of(r, r->parser.problem_mark),
                r->parser.problem ? r->parser.problem : "not YAML");
}

static int hex_digit(uint8_t c) {
    return isdigit(c) ? c - '0' : tolower(c) - 'a' + 10;
}

static bool decode_hex(unity_field *field) {
    if (field->size % 2 ||
        strspn((const char *)field->bytes, "0123456789abcdefABCDEF") != field->size)
        return false;
    field->size /= 2;
    for (size_t i = 0; i < field->size; i++)
        field->bytes[i] =
            (uint8_t)(hex_digit(field->bytes[2 * i]) << 4 | hex_digit(field->bytes[2 * i + 1]));
    return true;
}

static bool read_scalar(text_reader *r, unity_field *field, problem *why) {
    unity_set_bytes(field, r->event.data.scalar.value, r->event.data.scalar.length);
    if (strcmp(field->name, "m_MeshData") == 0 || strcmp(field->name, "m_Indices") == 0)
        return decode_hex(field) || FAIL(why, "line %zu: %s is not whole bytes in hex" DAMAGED,
                                         line_of(r, r->event.start_mark), field->name);
    const char *text = (const char *)field->bytes;
    field->number = unity_parse_number(text);
    field->id = strtoll(text, NULL, 10);
    return true;
}

static bool unexpected(const text_reader *r, problem *why) {
    return FAIL(why, "line %zu: not as Unity writes it" DAMAGED, line_of(r, r->event.start_mark));
}

// Reads the value that starts at the current event, and stops on its last.
static bool read_field(text_reader *r, const char *name, int depth, problem *why) {
    uint32_t field;
    if (!unity_add_field(r->out, name, &field, why))
        return false;
    if (r->event.type == YAML_SCALAR_EVENT)
        return read_scalar(r, &r->out->fields.items[field], why);
    bool keyed = r->event.type == YAML_MAPPING_START_EVENT;
    if (depth > UNITY_DEPTH_LIMIT || (!keyed && r->event.type != YAML_SEQUENCE_START_EVENT))
        return unexpected(r, why);
    while (advance(r, why)) {
        if (r->event.type == YAML_MAPPING_END_EVENT || r->event.type == YAML_SEQUENCE_END_EVENT) {
            r->out->fields.items[field].span = r->out->fields.count - field;
            return true;
        }
        char key[sizeof r->out->fields.items->name] = "";
        if (keyed && r->event.type != YAML_SCALAR_EVENT)
            return unexpected(r, why);
        if (keyed)
            snprintf(key, sizeof key, "%s", (const char *)r->event.data.scalar.value);
        if ((keyed && !advance(r, why)) || !read_field(r, key, depth + 1, why))
            return false;
    }
    return false;
}

// Unity escapes an emoji as two halves, which YAML forbids. Each becomes a question mark.
static char *without_surrogates(const char *body, size_t size) {
    char *copy = memcpy(NEW(char, size + 1), body, size);
    for (char *at = copy; (at = strstr(at, "\\uD")); at++)
        if (at[3] && strchr("89ABCDEF", at[3]) && strspn(at + 4, "0123456789ABCDEF") >= 2)
            memcpy(at + 2, (const char[]){'0', '0', '3', 'F'}, 4);
    return copy;
}

static bool read_body(const char *written, size_t size, size_t line, unity_object object,
                      unity_document *out, problem *why) {
    char *body = without_surrogates(written, size);
    text_reader r = {.first_line = line, .out = out};
    if (!yaml_parser_initialize(&r.parser))
        abort();
    yaml_parser_set_input_string(&r.parser, (const unsigned char *)body, size);
    uint32_t outer = out->fields.count;
    bool ok = true;
    for (int i = 0; ok && i < 3; i++) // Past the starts of the stream and of the document.
        ok = advance(&r, why);
    ok = ok && read_field(&r, "", 0, why) &&
         (out->fields.items[outer].span > 1 || unexpected(&r, why));
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    free(body);
    object.root = outer + 1;
    return ok && unity_take_object(out, &object, outer, why);
}

static bool contains(const char *start, const char *end, const char *part) {
    return memmem(start, (size_t)(end - start), part, strlen(part));
}

// NavMeshLink's script, and its counterpart in NavMeshPlus.
static bool is_link_script(const char *body, const char *end) {
    return contains(body, end, "guid: 6eeb5dc026fdf4b488bc7ae0138ab719") ||
           contains(body, end, "guid: 9b9acdb93a5f98644a2e18d4884f04e2");
}

// `mark` is at the line end before "--- !u!CLASS &ID".
static bool read_object(const char *mark, const char *end, size_t line, unity_document *out,
                        problem *why) {
    const char *head = mark + 1 + strlen(OBJECT_MARK), *body = head + strcspn(head, "\r\n");
    char *rest;
    int64_t class_id = strtoll(head, &rest, 10);
    if (!isdigit((unsigned char)*head) || strncmp(rest, " &", 2) != 0)
        return FAIL(why, "line %zu: an object has no class and id" DAMAGED, line);
    unity_object object = {.id = strtoll(rest + 2, NULL, 10),
                           .class_id = class_id > INT32_MAX ? 0 : (int32_t)class_id,
                           .is_stripped = contains(head, body, "stripped")};
    bool is_script = class_id == UNITY_SCRIPT;
    if (!object.is_stripped)
        unity_count_component(out, class_id, is_script && is_link_script(body, end));
    bool may_navigate = is_script && (contains(body, end, " m_NavMesh:") ||
                                      contains(body, end, " m_NavMeshData:") ||
                                      contains(body, end, " m_StartPoint:"));
    return !unity_wants(out, &object, may_navigate) ||
           read_body(body, (size_t)(end - body), line, object, out, why);
}

static const char *next_mark(const char *from, const char *end) {
    while (from < end && !((*from == '\n' || *from == '\r') &&
                           strncmp(from + 1, OBJECT_MARK, strlen(OBJECT_MARK)) == 0))
        from++;
    return from;
}

bool unity_text_read(const mesh_source *source, unity_document *out, problem *why) {
    const char *counted = (const char *)source->data, *end = counted + source->size;
    if (strlen(counted) != source->size)
        return FAIL(why, "a NUL byte at offset %zu" DAMAGED, strlen(counted));
    size_t line = 1;
    for (const char *mark = next_mark(counted, end), *next; mark < end; mark = next) {
        while (counted <= mark)
            line += *counted++ == '\n';
        next = next_mark(mark + 1, end);
        if (!read_object(mark, next, line, out, why))
            return false;
    }
    return true;
}
