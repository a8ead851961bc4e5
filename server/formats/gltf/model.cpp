#include "formats/gltf/model.h"

#include <tiny_gltf.h>

#include <cstdlib>
#include <cstring>

struct gltf_model {
    tinygltf::Model content;
};

namespace {

struct buffer_source {
    gltf_buffer_reader *read;
    void *context;
    problem *why;
    bool has_failed;
};

bool read_buffer(std::vector<unsigned char> *out, std::string *, const std::string &uri,
                 void *user) {
    auto *source = static_cast<buffer_source *>(user);
    file_bytes bytes;
    source->has_failed = !source->read(source->context, uri.c_str(), &bytes, source->why);
    if (source->has_failed)
        return false;
    out->assign(bytes.data, bytes.data + bytes.size);
    free(bytes.data);
    return true;
}

template <typename T> const T *find(const std::vector<T> &list, int index) {
    return index >= 0 && static_cast<size_t>(index) < list.size()
               ? &list[static_cast<size_t>(index)]
               : nullptr;
}

bool view_numbers(const std::vector<double> &numbers, size_t count, const double **out) {
    *out = numbers.empty() ? nullptr : numbers.data();
    return numbers.empty() || numbers.size() == count;
}

} // namespace

gltf_model *gltf_model_load(const char *json, gltf_buffer_reader *read, void *context,
                            problem *why) {
    buffer_source source = {read, context, why, false};
    tinygltf::TinyGLTF loader;
    // Its own would look in the working folder too.
    loader.SetFsCallbacks({[](const std::string &, void *) { return true; },
                           [](const std::string &uri, void *) { return uri; }, read_buffer, nullptr,
                           &source});
    auto *model = new gltf_model;
    std::string error, warning;
    if (loader.LoadASCIIFromString(&model->content, &error, &warning, json,
                                   static_cast<unsigned>(strlen(json)), ""))
        return model;
    if (!source.has_failed)
        problem_set(why, "not valid glTF (%.*s); export it again",
                    static_cast<int>(std::min<size_t>(error.find('\n'), 200)), error.c_str());
    delete model;
    return nullptr;
}

void gltf_model_free(gltf_model *model) {
    delete model;
}

size_t gltf_model_node_count(const gltf_model *model) {
    return model->content.nodes.size();
}

bool gltf_model_roots(const gltf_model *model, gltf_indices *out) {
    const auto *scene = find(model->content.scenes, std::max(model->content.defaultScene, 0));
    if (scene)
        *out = {scene->nodes.data(), scene->nodes.size()};
    return scene;
}

bool gltf_model_node(const gltf_model *model, int index, gltf_node *out) {
    const auto *node = find(model->content.nodes, index);
    if (!node)
        return false;
    const auto *mesh = find(model->content.meshes, node->mesh);
    out->name = node->name.c_str();
    out->mesh_name = mesh ? mesh->name.c_str() : "";
    out->mesh = node->mesh;
    out->children = {node->children.data(), node->children.size()};
    out->primitive_count = mesh ? mesh->primitives.size() : 0;
    return (mesh || node->mesh < 0) && view_numbers(node->matrix, 16, &out->matrix) &&
           view_numbers(node->translation, 3, &out->translation) &&
           view_numbers(node->rotation, 4, &out->rotation) &&
           view_numbers(node->scale, 3, &out->scale);
}

gltf_primitive gltf_model_primitive(const gltf_model *model, const gltf_node *node, size_t index) {
    const auto &primitive =
        model->content.meshes[static_cast<size_t>(node->mesh)].primitives[index];
    auto positions = primitive.attributes.find("POSITION");
    return {primitive.mode, positions == primitive.attributes.end() ? -1 : positions->second,
            primitive.indices};
}

bool gltf_model_accessor(const gltf_model *model, int index, gltf_accessor *out) {
    const auto *accessor = find(model->content.accessors, index);
    const auto *view = accessor ? find(model->content.bufferViews, accessor->bufferView) : nullptr;
    const auto *buffer = view ? find(model->content.buffers, view->buffer) : nullptr;
    if (!buffer || accessor->sparse.isSparse)
        return false;
    int size = tinygltf::GetComponentSizeInBytes(static_cast<uint32_t>(accessor->componentType));
    int components = tinygltf::GetNumComponentsInType(static_cast<uint32_t>(accessor->type));
    if (size <= 0 || components <= 0 || view->byteOffset > buffer->data.size() ||
        view->byteLength > buffer->data.size() - view->byteOffset ||
        accessor->byteOffset > view->byteLength)
        return false;
    size_t element = static_cast<size_t>(size) * static_cast<size_t>(components);
    size_t stride = view->byteStride ? view->byteStride : element;
    size_t room = view->byteLength - accessor->byteOffset;
    *out = {buffer->data.data() + view->byteOffset + accessor->byteOffset,
            accessor->count,
            stride,
            static_cast<size_t>(size),
            accessor->componentType,
            components,
            accessor->normalized};
    return accessor->count == 0 ||
           (element <= room && accessor->count - 1 <= (room - element) / stride);
}
