#include "formats/gltf/gltf.h"

#include <string.h>

#include "formats/gltf/document.h"
#include "formats/gltf/triangles.h"
#include "formats/joins.h"

#define BLANK " \t\r\n"
#define DEPTH_LIMIT 256
// A face is a wall if it shows less than this share of itself from above: steeper than 80 degrees.
#define WALL_SHARE 0.17
// A navmesh has slivers at its steps. A file with more wall than this is the level itself.
#define WALL_AREA_LIMIT 0.02

// A node that has a mesh.
typedef struct placed_node {
    gltf_node node;
    transform world;
    bool is_picked;
} placed_node;

typedef struct gltf_scene {
    const gltf_model *model;
    const char *object;
    bool *is_seen;
    ARRAY(placed_node) nodes;
    uint32_t picked_count;
} gltf_scene;

// A manifest is JSON too, but has no "asset" key.
bool gltf_recognizes(const mesh_source *source) {
    const char *text = (const char *)source->data;
    if (text[strspn(text, BLANK)] != '{')
        return mesh_source_starts_with(source, "glTF");
    while ((text = strstr(text, "\"asset\""))) {
        text += strlen("\"asset\"");
        text += strspn(text, BLANK);
        if (*text == ':' && text[1 + strspn(text + 1, BLANK)] == '{')
            return true;
    }
    return false;
}

static bool names_a_navmesh(const char *name) {
    static const char *const spellings[] = {"navmesh", "nav_mesh", "nav-mesh", "nav mesh"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strcasestr(name, spellings[i]))
            return true;
    return false;
}

static bool is_wanted(const gltf_scene *scene, const char *name) {
    return scene->object ? strcmp(name, scene->object) == 0 : names_a_navmesh(name);
}

static bool read_local(const gltf_node *node, transform *out, problem *why) {
    const double *m = node->matrix, *t = node->translation, *r = node->rotation;
    if (m) {
        *out = (transform){{{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}},
                           {m[12], m[13], m[14]}};
        return true;
    }
    quaternion rotation = r ? (quaternion){r[0], r[1], r[2], r[3]} : (quaternion){.w = 1};
    if (!quaternion_normalize(&rotation))
        return FAIL(why, "the rotation of node \"%.100s\" is not one" DAMAGED, node->name);
    *out = transform_of(t ? (point3){t[0], t[1], t[2]} : (point3){0}, rotation, false);
    for (int i = 0; node->scale && i < 9; i++)
        out->rows[i / 3][i % 3] *= node->scale[i % 3];
    return true;
}

static bool list_nodes(gltf_scene *scene, gltf_indices siblings, const placed_node *parent,
                       int depth, problem *why) {
    if (siblings.count && depth > DEPTH_LIMIT)
        return FAIL(why, "nodes nest more than %d deep; flatten the scene", DEPTH_LIMIT);
    for (size_t i = 0; i < siblings.count; i++) {
        int index = siblings.items[i];
        placed_node own;
        if (!gltf_model_node(scene->model, index, &own.node))
            return FAIL(why, "node %d is missing or not valid" DAMAGED, index);
        if (scene->is_seen[index])
            return FAIL(why, "node \"%.100s\" is in a cycle, or has two parents" DAMAGED,
                        own.node.name);
        scene->is_seen[index] = true;
        if (!read_local(&own.node, &own.world, why))
            return false;
        own.world = transform_compose(&parent->world, &own.world);
        own.is_picked = parent->is_picked || is_wanted(scene, own.node.name) ||
                        is_wanted(scene, own.node.mesh_name);
        if (own.node.mesh >= 0) {
            array_push(&scene->nodes, own);
            scene->picked_count += own.is_picked;
        }
        if (!list_nodes(scene, own.node.children, &own, depth + 1, why))
            return false;
    }
    return true;
}

static bool add_nodes(const gltf_scene *scene, mesh *out, problem *why) {
    uint32_t primitives = 0, others = 0;
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        const placed_node *own = &scene->nodes.items[i];
        if (scene->picked_count && !own->is_picked)
            continue;
        for (size_t k = 0; k < own->node.primitive_count; k++) {
            gltf_primitive primitive = gltf_model_primitive(scene->model, &own->node, k);
            if (++primitives > MESH_POLYGON_LIMIT)
                return FAIL(why, "more than %u primitives; export the navmesh alone",
                            MESH_POLYGON_LIMIT);
            if (!gltf_has_triangles(primitive))
                others++;
            else if (!gltf_add_triangles(scene->model, primitive, &own->world, out, why))
                return FAIL_WITHIN(why, "node \"%.100s\"", own->node.name);
        }
    }
    if (others)
        mesh_note(out, "%u primitives that are not triangles are not used", others);
    if (!scene->object && scene->picked_count && scene->picked_count < scene->nodes.count)
        mesh_note(out,
                  "%u meshes with no \"navmesh\" in their names are not used; to choose another, "
                  "set a part's \"object\" to its name",
                  scene->nodes.count - scene->picked_count);
    return out->polygons.count || FAIL(why, "a glTF file with no triangles; export the navmesh");
}

static bool has_walls(const mesh *m) {
    double whole = 0, walls = 0;
    for (uint32_t i = 0; i < m->polygons.count; i++) {
        point3 n = mesh_polygon_normal(m, &m->polygons.items[i]);
        double area = sqrt(n.x * n.x + n.y * n.y + n.z * n.z);
        whole += area;
        walls += fabs(n.y) < WALL_SHARE * area ? area : 0;
    }
    return walls > WALL_AREA_LIMIT * whole;
}

static bool add_scene(gltf_scene *scene, mesh *out, problem *why) {
    gltf_indices roots;
    if (!gltf_model_roots(scene->model, &roots))
        return FAIL(why, "a glTF file with no scene; export the navmesh in one");
    if (!list_nodes(scene, roots, &(placed_node){.world = transform_identity()}, 0, why))
        return false;
    const char *first = scene->nodes.count ? scene->nodes.items->node.name : "";
    if (scene->object && !scene->picked_count)
        return FAIL(why,
                    "it has no mesh named \"%.100s\"; set \"object\" to the name of a node or "
                    "mesh, such as \"%.100s\"",
                    scene->object, first);
    if (!add_nodes(scene, out, why))
        return false;
    return scene->picked_count || !has_walls(out) ||
           FAIL(why, "a glTF model with walls, not a navmesh; make one from it with `navgate "
                     "bake`, or if it holds one, set a part's \"object\" to that node's name");
}

bool gltf_read(const mesh_source *source, mesh *out, problem *why) {
    gltf_model *model = gltf_open(source, out, why);
    if (!model)
        return false;
    gltf_scene scene = {.model = model,
                        .object = source->object,
                        .is_seen = NEW(bool, gltf_model_node_count(model))};
    bool ok = add_scene(&scene, out, why) && joins_add_coincident(out, why);
    out->is_hashed_whole = true;
    array_free(&scene.nodes);
    free(scene.is_seen);
    gltf_model_free(model);
    return ok;
}
