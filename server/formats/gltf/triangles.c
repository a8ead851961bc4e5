#include "formats/gltf/triangles.h"

#include "formats/cursor.h"

enum mode {
    TRIANGLES = 4,
    STRIP = 5,
    FAN = 6
};

enum component_type {
    BYTE = 5120,
    SHORT = 5122,
    FLOAT = 5126
};

bool gltf_has_triangles(gltf_primitive primitive) {
    return primitive.mode >= TRIANGLES && primitive.mode <= FAN && primitive.positions >= 0;
}

static cursor element_at(const gltf_accessor *a, size_t index) {
    return (cursor){.data = a->data + index * a->stride,
                    .size = a->component_size * (size_t)a->components};
}

// Positions are integers in a file that has been quantized.
static double take_component(const gltf_accessor *a, cursor *c) {
    if (a->component_type == FLOAT)
        return cursor_f32(c);
    double value = (double)cursor_unsigned(c, a->component_size);
    double range = ldexp(1, 8 * (int)a->component_size);
    bool is_signed = a->component_type == BYTE || a->component_type == SHORT;
    if (is_signed && value >= range / 2)
        value -= range;
    return a->is_normalized ? fmax(value / ((is_signed ? range / 2 : range) - 1), -1) : value;
}

static bool add_corner(const gltf_accessor *positions, const gltf_accessor *indices, size_t corner,
                       const transform *world, mesh *out, problem *why) {
    if (indices) {
        cursor c = element_at(indices, corner);
        corner = cursor_unsigned(&c, indices->component_size);
    }
    if (corner >= positions->count)
        return FAIL(why, "a triangle names vertex %zu of %zu" DAMAGED, corner, positions->count);
    cursor c = element_at(positions, corner);
    double xyz[3];
    for (int axis = 0; axis < 3; axis++)
        xyz[axis] = take_component(positions, &c);
    array_push(&out->corners, out->vertices.count);
    return mesh_add_vertex(out, transform_apply(world, (point3){xyz[0], xyz[1], xyz[2]}), why);
}

static bool find_accessor(const gltf_model *model, int index, int components, gltf_accessor *out,
                          problem *why) {
    return (gltf_model_accessor(model, index, out) && out->components == components) ||
           FAIL(why, "accessor %d is sparse or not valid; export the mesh again", index);
}

bool gltf_add_triangles(const gltf_model *model, gltf_primitive primitive, const transform *world,
                        mesh *out, problem *why) {
    gltf_accessor positions, listed, *indices = primitive.indices >= 0 ? &listed : NULL;
    if (!find_accessor(model, primitive.positions, 3, &positions, why) ||
        (indices && !find_accessor(model, primitive.indices, 1, indices, why)))
        return false;
    size_t count = indices ? indices->count : positions.count;
    if (primitive.mode == TRIANGLES && count % 3)
        return FAIL(why, "%zu corners do not make whole triangles" DAMAGED, count);
    for (size_t i = 0; i + 2 < count; i += primitive.mode == TRIANGLES ? 3 : 1) {
        const size_t corners[] = {primitive.mode == FAN ? 0 : i, i + 1, i + 2};
        for (int k = 0; k < 3; k++)
            if (!add_corner(&positions, indices, corners[k], world, out, why))
                return false;
        if (!mesh_add_polygon(out, 3, 1, why))
            return false;
    }
    return true;
}
