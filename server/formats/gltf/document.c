// tinygltf is given only the JSON that describes geometry, already checked for depth. So it decodes
// no image, needs no texture's file, and refuses no navmesh for its materials.
#include "formats/gltf/document.h"

#include "base/json.h"
#include "formats/cursor.h"

#define CHUNK_JSON 0x4e4f534au
#define CHUNK_BINARY 0x004e4942u
#define JSON_LIMIT ((size_t)64 << 20)
// Stands for a .glb's own buffer. No file that an exporter writes has this name.
#define OWN_BUFFER "*"

typedef struct document {
    const mesh_source *source;
    cursor json, binary;
    size_t bytes_left;
    mesh *out;
} document;

static bool split_chunks(document *d, problem *why) {
    cursor c = {.data = d->source->data, .size = d->source->size, .at = 4};
    uint32_t version = cursor_u32(&c), size = cursor_u32(&c), json_size = cursor_u32(&c);
    if (!c.overrun && version != 2)
        return FAIL(why, "glTF version %u is not supported; export it as glTF 2", version);
    bool has_json = cursor_u32(&c) == CHUNK_JSON;
    d->json = cursor_part(&c, json_size);
    if (c.at < size) {
        uint32_t binary_size = cursor_u32(&c);
        if (cursor_u32(&c) == CHUNK_BINARY)
            d->binary = cursor_part(&c, binary_size);
    }
    // Some exporters pad with zeros where they should use spaces.
    while (d->json.size && !d->json.data[d->json.size - 1])
        d->json.size--;
    return (has_json && !c.overrun && size <= c.size) || FAIL(why, "not a whole .glb" DAMAGED);
}

static bool check_support(const cJSON *root, problem *why) {
    const char *version = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(
        cJSON_GetObjectItemCaseSensitive(root, "asset"), "version"));
    if (!version || version[0] != '2')
        return FAIL(why, "glTF version %.10s is not supported; export it as glTF 2",
                    version ? version : "1");
    // Any other extension leaves triangles as they are. So does optional compression.
    static const char *const refused[][2] = {{"extensionsRequired", "_compression"},
                                             {"extensionsUsed", "_gpu_instancing"}};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        const cJSON *name;
        cJSON_ArrayForEach(name, cJSON_GetObjectItemCaseSensitive(root, refused[i][0])) {
            if (cJSON_IsString(name) && strstr(name->valuestring, refused[i][1]))
                return FAIL(why, "it uses %.60s, which is not read; export it without",
                            name->valuestring);
        }
    }
    return true;
}

static void keep_only_geometry(cJSON *root) {
    static const char *const kept[] = {"asset",  "scene",     "scenes",      "nodes",
                                       "meshes", "accessors", "bufferViews", "buffers"};
    for (cJSON *member = root->child, *next; member; member = next) {
        next = member->next;
        bool is_kept = false;
        for (size_t i = 0; i < COUNT_OF(kept); i++)
            is_kept |= strcmp(member->string, kept[i]) == 0;
        if (!is_kept)
            cJSON_Delete(cJSON_DetachItemViaPointer(root, member));
    }
}

// The binary chunk is the first buffer, and some padding.
static void name_own_buffer(document *d, cJSON *root) {
    cJSON *first = cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(root, "buffers"), 0);
    if (!d->binary.size || !cJSON_IsObject(first) || cJSON_HasObjectItem(first, "uri"))
        return;
    cJSON_AddStringToObject(first, "uri", OWN_BUFFER);
    double size = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(first, "byteLength"));
    if (size >= 0 && size < (double)d->binary.size)
        d->binary.size = (size_t)size;
}

static bool read_buffer_file(document *d, const char *uri, file_bytes *out, problem *why) {
    char *path = path_beside(d->source->path, uri);
    bool ok = file_read(path, d->bytes_left, out, why);
    if (ok && !mesh_source_is_pulled(&(mesh_source){.data = out->data, .size = out->size}, why)) {
        free(out->data);
        ok = FAIL_WITHIN(why, "%s", path);
    }
    mesh_needs_file(d->out, path);
    free(path);
    return ok || FAIL_WITHIN(why, "its buffer");
}

static bool read_buffer(void *context, const char *uri, file_bytes *out, problem *why) {
    document *d = context;
    if (strcmp(uri, OWN_BUFFER) == 0 && d->binary.size) {
        *out = (file_bytes){memory_copy(d->binary.data, d->binary.size, 1), d->binary.size};
        d->binary.size = 0;
        return true;
    }
    if (!read_buffer_file(d, uri, out, why))
        return false;
    d->bytes_left -= out->size;
    return true;
}

static gltf_model *load(document *d, cJSON *root, problem *why) {
    keep_only_geometry(root);
    name_own_buffer(d, root);
    char *text = cJSON_PrintUnformatted(root);
    if (!text)
        abort();
    gltf_model *model = gltf_model_load(text, read_buffer, d, why);
    cJSON_free(text);
    return model;
}

gltf_model *gltf_open(const mesh_source *source, mesh *out, problem *why) {
    document d = {.source = source,
                  .json = {.data = source->data, .size = source->size},
                  .bytes_left = MESH_FILE_LIMIT - source->size,
                  .out = out};
    if (mesh_source_starts_with(source, "glTF") && !split_chunks(&d, why))
        return NULL;
    if (d.json.size > JSON_LIMIT) {
        problem_set(why, "more than %zu MiB of JSON; export the navmesh alone, as a .glb",
                    JSON_LIMIT >> 20);
        return NULL;
    }
    cJSON *root = json_parse(d.json.data, d.json.size, why);
    gltf_model *model = root && check_support(root, why) ? load(&d, root, why) : NULL;
    cJSON_Delete(root);
    return model;
}
