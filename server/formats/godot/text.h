// Godot's text syntax, shared by scenes, resources and project.godot. Values stay as text until
// they are wanted, since most belong to nodes that have nothing to do with navigation.
// Everything here points into the file's text, which ends with a NUL. Any thread.
#pragma once

#include "formats/reader.h"

typedef struct godot_value {
    const char *start, *end; // NULL when the file does not set it.
} godot_value;

typedef enum godot_key {
    // In a section's header.
    KEY_TYPE,
    KEY_ID,
    KEY_PATH,
    KEY_NAME,
    KEY_PARENT,
    KEY_INSTANCE,
    KEY_PLACEHOLDER,
    KEY_FORMAT, // A TileMap's property too.
    KEY_UID,
    // Properties.
    KEY_TRANSFORM,
    KEY_POSITION,
    KEY_ROTATION,
    KEY_ROTATION_DEGREES,
    KEY_QUATERNION,
    KEY_SCALE,
    KEY_SKEW,
    KEY_ROTATION_ORDER,
    KEY_LEFT,
    KEY_TOP,
    KEY_PIVOT,
    KEY_ANCHOR,
    KEY_TOP_LEVEL,
    KEY_OWN_WORLD,
    KEY_MESH, // These three refer to resources.
    KEY_POLYGON,
    KEY_TILE_SET,
    KEY_SCRIPT,
    KEY_ENABLED,
    KEY_LAYERS,
    KEY_ENTER_COST,
    KEY_TRAVEL_COST,
    KEY_EDGE_CONNECTIONS,
    KEY_EDGE_MARGIN,
    KEY_CELL_SIZE,
    KEY_CELL_HEIGHT,
    KEY_LINK_START,
    KEY_LINK_END,
    KEY_BIDIRECTIONAL,
    KEY_CELL_NAVIGATION,
    KEY_TILE_NAVIGATION,
    // These can be long.
    KEY_VERTICES,
    KEY_POLYGONS,
    KEY_TILES,
    KEY_GODOT_3_TILES,
    KEY_TILE_LAYERS, // Any of a TileMap's "layer_N/..." properties.
    KEY_COUNT,
} godot_key;

typedef struct godot_section {
    godot_value tag; // Unset for properties that come before any header.
    godot_value values[KEY_COUNT];
    godot_value properties; // All of them, for godot_next_property.
} godot_section;

typedef struct godot_property {
    char name[64]; // Cut short if it is longer.
    godot_value value;
} godot_property;

typedef bool godot_visitor(void *context, const godot_section *section, problem *why);
// Visits each section in order. A failure, the visitor's too, is reported with its line.
bool godot_text_visit(const mesh_source *source, godot_visitor *visit, void *context, problem *why);
// Takes the first of a section's properties off `rest`. False when none is left.
bool godot_next_property(godot_value *rest, godot_property *out);
// Each # in `pattern` stands for a number. On a match, `numbers` has them in turn.
bool godot_name_matches(const char *name, const char *pattern, uint16_t *numbers);
// From the start of a file, which may stop anywhere.
godot_value godot_first_header_uid(const mesh_source *head);
// Whether regions or tiles can need a resource of this type.
bool godot_is_navigation_type(godot_value type);

// Past white space and comments.
const char *godot_skip_blank(const char *at);
// Compares a word, or a string's content as it is written.
bool godot_is(godot_value value, const char *text);
// Without its quotes and escapes, or a word as it stands. The caller frees it.
char *godot_string(godot_value value);
// What is between the brackets of `name(...)`; unset if the value is anything else.
godot_value godot_arguments(godot_value value, const char *name);

// "uid://..." as a number, or a number as it stands. 0 for anything else.
uint64_t godot_uid(godot_value value);
// Whether it is set to anything but null.
bool godot_is_something(godot_value value);

// These leave `out` as it is when the value is unset.
bool godot_bool(godot_value value, bool *out, problem *why);
bool godot_number(godot_value value, double *out, problem *why);
// A mask of 32 navigation layers.
bool godot_layers(godot_value value, uint32_t *out, problem *why);
// Exactly `count` numbers in any constructor, such as Vector3(1, 2, 3).
bool godot_numbers(godot_value value, double *out, size_t count, problem *why);

// Appends a packed array of integers, each as `width` little-endian bytes; or the bytes that its
// base64 stands for.
bool godot_bytes(godot_value value, size_t width, byte_array *out, problem *why);

// The ground of a NavigationMesh or a NavigationPolygon.
typedef struct godot_shape_text {
    godot_value vertices, polygons;
    bool is_2d; // Its (x, y) become (x, 0, y), still in pixels.
    bool has_doubles;
} godot_shape_text;

// Appends its vertices and polygons to an empty mesh.
bool godot_text_mesh(const godot_shape_text *text, mesh *out, problem *why);
