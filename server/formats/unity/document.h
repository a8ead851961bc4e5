// What a Unity file holds for navigation, in one form whether it was binary or YAML.
// A document owns its fields. Any thread.
#pragma once

#include "formats/cursor.h"
#include "formats/reader.h"

#define UNITY_DEPTH_LIMIT 32
#define UNITY_FIELD_LIMIT 16000000u

enum unity_class {
    UNITY_GAME_OBJECT = 1,
    UNITY_TRANSFORM = 4,
    UNITY_SCRIPT = 114,
    UNITY_AREA_TABLE = 126,
    UNITY_OFF_MESH_LINK = 191,
    UNITY_SCENE_BAKE = 196,
    UNITY_OBSTACLE = 208,
    UNITY_RECT_TRANSFORM = 224,
    UNITY_NAVMESH_DATA = 238,
    UNITY_PREFAB_INSTANCE = 1001,
};

typedef struct unity_guid {
    char digits[33]; // Lower case. Empty for none.
} unity_guid;

typedef struct unity_reference {
    int64_t id;      // 0: none.
    unity_guid file; // None: the file that holds the reference.
} unity_reference;

// Fields lie depth first, so a field's members follow it.
typedef struct unity_field {
    char name[28];  // Cut to fit. Empty for a list's items.
    uint32_t span;  // Itself and all inside it.
    double number;  // NaN unless it is one.
    int64_t id;     // The same for a whole number of 64 bits, or else 0.
    uint8_t *bytes; // Text, or an array of plain numbers. Followed by a NUL; NULL for others.
    size_t size;
} unity_field;

typedef struct unity_object {
    int64_t id;
    uint32_t root; // In `fields`.
    int32_t class_id;
    bool is_stripped; // It only stands for an object of a prefab instance.
} unity_object;

typedef struct unity_document unity_document;
// `fields` last only for the call.
typedef bool unity_visitor(void *context, const unity_document *document,
                           const unity_object *object, const unity_field *fields, problem *why);

struct unity_document {
    // Set before reading, or NULL. It is shown every object but meshes that bears on navigation.
    unity_visitor *visit;
    void *context;
    ARRAY(unity_guid) externals; // What a binary file's references count from 1.
    bool has_game_objects, predates_5;
    ARRAY(unity_object) meshes;
    ARRAY(unity_field) fields;
    uint32_t link_components, off_mesh_link_components, obstacle_components;
};

bool unity_document_read(const mesh_source *source, unity_document *out, problem *why);
// The same from disk. `why` names the file.
bool unity_document_load(const char *path, size_t *bytes_left, unity_document *out, problem *why);

bool unity_binary_recognizes(const mesh_source *source);
bool unity_binary_read(const mesh_source *source, unity_document *out, problem *why);
bool unity_text_recognizes(const mesh_source *source);
bool unity_text_read(const mesh_source *source, unity_document *out, problem *why);
void unity_document_free(unity_document *document);

// For those two readers. Appends a field with no members, leaving its index in `index`.
bool unity_add_field(unity_document *document, const char *name, uint32_t *index, problem *why);
void unity_set_bytes(unity_field *field, const uint8_t *bytes, size_t size);
void unity_count_component(unity_document *document, int64_t class_id, bool is_link_script);
// `may_navigate`: a script with a field that only navigation's scripts have.
bool unity_wants(const unity_document *document, const unity_object *object, bool may_navigate);
// Keeps a mesh. Shows any other object to the visitor, and drops its fields from `first` on.
bool unity_take_object(unity_document *document, const unity_object *object, uint32_t first,
                       problem *why);

// These accept NULL. What is missing is NULL, or NaN.
const unity_field *unity_member(const unity_field *parent, const char *name);
// The member after `previous`, or the first if that is NULL.
const unity_field *unity_next(const unity_field *parent, const unity_field *previous);
double unity_number(const unity_field *parent, const char *name);
point3 unity_point(const unity_field *vector);
// Empty if it is missing.
const char *unity_text(const unity_field *parent, const char *name);
unity_reference unity_reference_in(const unity_document *document, const unity_field *field);

// None unless the text starts with 32 hexadecimal digits.
unity_guid unity_guid_of(const char *text);
// As the binary form's float, so that both forms give the same map version. NaN if it is none.
double unity_parse_number(const char *text);
