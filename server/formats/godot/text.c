#include "formats/godot/text.h"

#include <stdio.h>
#include <string.h>

#define LINE_END "\r\n"
#define BLANK " \t" LINE_END

typedef struct key_name {
    const char *name;
    godot_key key;
} key_name;

static const key_name header_keys[] = {
    {"type", KEY_TYPE},         {"id", KEY_ID},
    {"path", KEY_PATH},         {"name", KEY_NAME},
    {"parent", KEY_PARENT},     {"format", KEY_FORMAT},
    {"instance", KEY_INSTANCE}, {"instance_placeholder", KEY_PLACEHOLDER},
    {"uid", KEY_UID},           {NULL, KEY_COUNT},
};

// Several were renamed between versions.
static const key_name property_keys[] = {
    {"transform", KEY_TRANSFORM},
    {"position", KEY_POSITION},
    {"translation", KEY_POSITION},
    {"rotation", KEY_ROTATION},
    {"rotation_degrees", KEY_ROTATION_DEGREES},
    {"quaternion", KEY_QUATERNION},
    {"scale", KEY_SCALE},
    {"skew", KEY_SKEW},
    {"rotation_order", KEY_ROTATION_ORDER},
    {"offset_left", KEY_LEFT},
    {"margin_left", KEY_LEFT},
    {"offset_top", KEY_TOP},
    {"margin_top", KEY_TOP},
    {"pivot_offset", KEY_PIVOT},
    {"anchor_left", KEY_ANCHOR},
    {"anchor_top", KEY_ANCHOR},
    {"top_level", KEY_TOP_LEVEL},
    {"own_world_3d", KEY_OWN_WORLD},
    {"own_world", KEY_OWN_WORLD},
    {"navigation_mesh", KEY_MESH},
    {"navmesh", KEY_MESH},
    {"navigation_polygon", KEY_POLYGON},
    {"navpoly", KEY_POLYGON},
    {"tile_set", KEY_TILE_SET},
    {"script", KEY_SCRIPT},
    {"enabled", KEY_ENABLED},
    {"navigation_layers", KEY_LAYERS},
    {"enter_cost", KEY_ENTER_COST},
    {"travel_cost", KEY_TRAVEL_COST},
    {"use_edge_connections", KEY_EDGE_CONNECTIONS},
    {"edge_connection_margin", KEY_EDGE_MARGIN},
    {"cell_size", KEY_CELL_SIZE},
    {"cell_height", KEY_CELL_HEIGHT},
    {"start_position", KEY_LINK_START},
    {"start_location", KEY_LINK_START},
    {"end_position", KEY_LINK_END},
    {"end_location", KEY_LINK_END},
    {"bidirectional", KEY_BIDIRECTIONAL},
    {"bake_navigation", KEY_CELL_NAVIGATION},
    {"vertices", KEY_VERTICES},
    {"polygons", KEY_POLYGONS},
    {"navigation_enabled", KEY_TILE_NAVIGATION},
    {"format", KEY_FORMAT},
    {"tile_map_data", KEY_TILES},
    {"tile_data", KEY_GODOT_3_TILES},
    {NULL, KEY_COUNT},
};

const char *godot_skip_blank(const char *at) {
    for (at += strspn(at, BLANK); *at == ';'; at += strspn(at, BLANK))
        at += strcspn(at, LINE_END);
    return at;
}

// From an opening quote to just past the closing one; NULL if there is none.
static const char *skip_string(const char *at) {
    for (at++; *at != '"'; at++) {
        at += *at == '\\';
        if (!*at)
            return NULL;
    }
    return at + 1;
}

// A value ends at the first of `stops` that is outside brackets and strings.
static bool scan_value(const char **at, const char *stops, godot_value *out, problem *why) {
    const char *c = *at + strspn(*at, " \t");
    *out = (godot_value){c, c};
    size_t depth = 0;
    while (*c && (depth || !strchr(stops, *c))) {
        if (*c == ';') {
            c += strcspn(c, LINE_END);
            continue;
        }
        if (strchr(")]}", *c) && depth-- == 0)
            return FAIL(why, "a bracket closes that was never opened" DAMAGED);
        depth += strchr("([{", *c) != NULL;
        c = *c == '"' ? skip_string(c) : c + 1;
        if (!c)
            return FAIL(why, "a string is never closed" DAMAGED);
        if (!strchr(BLANK, c[-1]))
            out->end = c;
    }
    if (depth || out->end == out->start)
        return FAIL(why, "a value is incomplete" DAMAGED);
    *at = c;
    return true;
}

static bool scan_assignment(const char **at, bool in_header, godot_value *name, godot_value *value,
                            problem *why) {
    if (!scan_value(at, "=" LINE_END, name, why))
        return false;
    if (**at != '=')
        return FAIL(why, "a name has no value (is a merge conflict left in it?)" DAMAGED);
    ++*at;
    return scan_value(at, in_header ? "]" BLANK : LINE_END, value, why);
}

static bool read_assignment(const char **at, bool in_header, godot_section *section, problem *why) {
    godot_value name, value;
    if (!scan_assignment(at, in_header, &name, &value, why))
        return false;
    for (const key_name *k = in_header ? header_keys : property_keys; k->name; k++)
        if (godot_is(name, k->name))
            section->values[k->key] = value;
    if (strncmp(name.start + (*name.start == '"'), "layer_", 6) == 0)
        section->values[KEY_TILE_LAYERS] = value;
    return true;
}

static bool read_header(const char **at, godot_section *section, problem *why) {
    if (**at != '[')
        return true;
    ++*at;
    if (!scan_value(at, "]" BLANK, &section->tag, why))
        return false;
    while (*(*at = godot_skip_blank(*at)) != ']')
        if (!read_assignment(at, true, section, why))
            return false;
    ++*at;
    return true;
}

static bool read_section(const char **at, godot_section *section, problem *why) {
    if (!read_header(at, section, why))
        return false;
    section->properties.start = *at;
    while (*(*at = godot_skip_blank(*at)) && **at != '[')
        if (!read_assignment(at, false, section, why))
            return false;
    section->properties.end = *at;
    return true;
}

bool godot_next_property(godot_value *rest, godot_property *out) {
    godot_value name;
    problem unused;
    rest->start = godot_skip_blank(rest->start);
    if (rest->start >= rest->end ||
        !scan_assignment(&rest->start, false, &name, &out->value, &unused))
        return false;
    char *text = godot_string(name);
    snprintf(out->name, sizeof out->name, "%s", text);
    free(text);
    return true;
}

bool godot_name_matches(const char *name, const char *pattern, uint16_t *numbers) {
    for (; *pattern; pattern++) {
        if (*pattern != '#') {
            if (*name++ != *pattern)
                return false;
            continue;
        }
        size_t digits = strspn(name, "0123456789");
        unsigned long number = strtoul(name, NULL, 10);
        if (!digits || number > UINT16_MAX)
            return false;
        *numbers++ = (uint16_t)number;
        name += digits;
    }
    return !*name;
}

godot_value godot_first_header_uid(const mesh_source *head) {
    const char *at = godot_skip_blank((const char *)head->data);
    godot_section section = {0};
    problem unused;
    return read_header(&at, &section, &unused) ? section.values[KEY_UID] : (godot_value){0};
}

bool godot_is_navigation_type(godot_value type) {
    return godot_is(type, "NavigationMesh") || godot_is(type, "NavigationPolygon") ||
           godot_is(type, "TileSet") || godot_is(type, "TileSetAtlasSource") ||
           godot_is(type, "TileSetScenesCollectionSource");
}

static bool fail_at(const char *text, const char *at, problem *why) {
    size_t line = 1;
    for (const char *c = text; c < at; c++)
        line += *c == '\n';
    return FAIL_WITHIN(why, "line %zu", line);
}

bool godot_text_visit(const mesh_source *source, godot_visitor *visit, void *context,
                      problem *why) {
    const char *text = (const char *)source->data, *at = godot_skip_blank(text);
    if (strlen(text) != source->size) {
        problem_set(why, "a NUL byte" DAMAGED);
        return fail_at(text, text + strlen(text), why);
    }
    while (*at) {
        const char *start = at;
        godot_section section = {0};
        if (!read_section(&at, &section, why))
            return fail_at(text, at, why);
        if (!visit(context, &section, why))
            return fail_at(text, start, why);
    }
    return true;
}
