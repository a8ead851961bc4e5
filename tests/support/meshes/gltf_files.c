#include <string.h>

#include "support/meshes/files.h"

file_writer gltf_buffer_file(void) {
    file_writer w = {0};
    PUT_FLOATS(&w, 0, 1, 0, 4, 1, 0, 4, 1, 4, 0, 1, 4);
    PUT_WORDS(&w, 0 | 1 << 16, 2 | 0 << 16, 2 | 3 << 16);
    return w;
}

// Meshes 1 to 4 are the same square as a fan, the first three corners with no indices, its outline,
// and its corners as a strip.
static file_writer gltf_json(const char *members, const char *uri) {
    file_writer w = {0};
    put_text(&w, "{'asset': {'version': '2.0'},\n%s,\n'meshes': [", members);
    put_text(
        &w, "{'name': 'Square', 'primitives': [{'attributes': {'POSITION': 0}, 'indices': 1}]},\n");
    put_text(&w, "{'primitives': [{'attributes': {'POSITION': 0}, 'mode': 6}]},\n"
                 "{'primitives': [{'attributes': {'POSITION': 2}}]},\n"
                 "{'primitives': [{'attributes': {'POSITION': 0}, 'mode': 2}]},\n");
    put_text(&w, "{'primitives': [{'attributes': {'POSITION': 0}, 'mode': 5}]}],\n'accessors': [\n"
                 "{'bufferView': 0, 'componentType': 5126, 'count': 4, 'type': 'VEC3'},\n");
    put_text(&w, "{'bufferView': 1, 'componentType': 5123, 'count': 6, 'type': 'SCALAR'},\n"
                 "{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'}],\n");
    put_text(&w, "'bufferViews': [{'buffer': 0, 'byteLength': 48, 'byteStride': 12},\n"
                 "{'buffer': 0, 'byteOffset': 48, 'byteLength': 12}],\n");
    put_text(&w, "'buffers': [{'byteLength': 60%s%s%s}]}", uri ? ", 'uri': '" : "", uri ? uri : "",
             uri ? "'" : "");
    for (char *quote = (char *)w.bytes.items; (quote = strchr(quote, '\''));)
        *quote = '"';
    return w;
}

file_writer gltf_file(const char *members, const char *uri) {
    file_writer json = gltf_json(members, uri), w = {0};
    if (uri)
        return json;
    put_bytes(&json, "   ", -json.bytes.count % 4);
    put_text(&w, "glTF");
    PUT_WORDS(&w, 2, 28 + json.bytes.count + 60, json.bytes.count, 0x4e4f534a);
    put_part(&w, json);
    PUT_WORDS(&w, 60, 0x004e4942);
    put_part(&w, gltf_buffer_file());
    return w;
}
