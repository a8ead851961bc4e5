// Places each bake of a scene in one mesh. They share no joins, so only links connect them.
#include "formats/unity/import.h"

#define SURFACE_LIMIT 4096
// The cosine of about 78 degrees.
#define LEAST_UPRIGHTNESS 0.2
// A 2D bake that lies this near to its object's plane keeps its heights.
#define FLAT_TOLERANCE 0.25

typedef struct placed_bake {
    const unity_component *component;
    const unity_bake *bake;
    point3 position;
    quaternion rotation;
} placed_bake;

typedef ARRAY(placed_bake) placed_array;

bool unity_faces_z(quaternion rotation) {
    return fabs(transform_of((point3){0}, rotation, false).rows[2][1]) > 0.99;
}

mesh_agent_type unity_own_agent_type(const mesh *out, mesh_agent_type type) {
    return out->has_agent_type && out->agent_type == type.id ? (mesh_agent_type){0} : type;
}

static mesh_agent_type type_of(const unity_bake *bake) {
    return (mesh_agent_type){bake->content.has_agent_type, bake->content.agent_type};
}

// `*out` is NULL if the file has no such mesh.
static bool find_bake(unity_import *import, const unity_file *file, int64_t id,
                      const unity_bake **out, problem *why) {
    for (uint32_t i = 0; i < import->bakes.count; i++) {
        *out = import->bakes.items[i];
        if ((*out)->file == file && (*out)->id == id)
            return true;
    }
    *out = NULL;
    const unity_document *document = &file->document;
    for (uint32_t i = 0; i < document->meshes.count; i++) {
        if (document->meshes.items[i].id != id)
            continue;
        const unity_field *data = &document->fields.items[document->meshes.items[i].root];
        unity_bake *bake = NEW(unity_bake, 1);
        *bake = (unity_bake){file, id, {.rotation = {.w = 1}}, unity_agent_of(data)};
        array_push(&import->bakes, bake);
        *out = bake;
        if (!unity_add_mesh(data, &bake->content, why))
            return FAIL_WITHIN(why, "%s", file->path);
        for (uint32_t k = 0; k < bake->content.notes.count; k++)
            mesh_note(import->out, "%s: %s", unity_short_path(&import->library, file->path),
                      bake->content.notes.items[k]);
        break;
    }
    return true;
}

// Notes why, if the surface gives no ground.
static bool list_surface(unity_import *import, const unity_component *surface, placed_array *all,
                         problem *why) {
    const unity_data_reference *data = surface->node->data;
    bool is_older_bake = surface->node->kind == NODE_SCENE_BAKE;
    if (!data) {
        if (!is_older_bake)
            mesh_note(import->out,
                      "surface \"%s\" has no data; bake it in the editor and save it (a mesh "
                      "baked at run time is in no file)",
                      surface->name);
        return true;
    }
    unity_file *file = data->holder;
    const char *path = file->path;
    const unity_bake *bake = NULL;
    if ((data->target.file.digits[0] &&
         !unity_library_load(&import->library, &data->target.file, &file, &path, why)) ||
        (file && !find_bake(import, file, data->target.id, &bake, why)))
        return false;
    if (bake && bake->content.polygons.count)
        array_push(all, {surface, bake,
                         is_older_bake ? bake->content.position : surface->pose.whole.offset,
                         is_older_bake ? bake->content.rotation : surface->pose.rotation});
    else
        mesh_note(import->out, "the data of surface \"%s\" (%s%s) %s; bake it again", surface->name,
                  path ? "" : "guid ",
                  path ? unity_short_path(&import->library, path) : data->target.file.digits,
                  bake                                ? "has no polygons"
                  : file && file->document.predates_5 ? "was saved before Unity 5"
                                                      : "is missing");
    return all->count <= SURFACE_LIMIT ||
           FAIL(why, "it has more than %d surfaces; split the level", SURFACE_LIMIT);
}

int unity_compare_points(point3 a, point3 b) {
    vec3 p = point3_to_mm_in_range(a), q = point3_to_mm_in_range(b);
    return p.x != q.x ? ORDER(p.x, q.x) : p.z != q.z ? ORDER(p.z, q.z) : ORDER(p.y, q.y);
}

int unity_first_order(const int *orders, size_t count, int last) {
    for (size_t i = 0; i < count; i++)
        if (orders[i])
            return orders[i];
    return last;
}

static int compare_placed(const void *left, const void *right) {
    const placed_bake *a = left, *b = right;
    const mesh *p = &a->bake->content, *q = &b->bake->content;
    transform s = transform_of(a->position, a->rotation, false);
    transform t = transform_of(b->position, b->rotation, false);
    const int orders[] = {ORDER(p->agent_type, q->agent_type),
                          unity_compare_points(a->position, b->position),
                          unity_compare_points(transform_apply(&s, p->vertices.items[0]),
                                               transform_apply(&t, q->vertices.items[0])),
                          ORDER(p->vertices.count, q->vertices.count)};
    return unity_first_order(orders, COUNT_OF(orders), ORDER(a->component, b->component));
}

static bool is_2d(const placed_array *all) {
    bool all_face_z = true, has_2d_surface = false;
    for (const placed_bake *each = all->items; each < all->items + all->count; each++) {
        all_face_z &= unity_faces_z(each->rotation);
        has_2d_surface |=
            unity_faces_z(each->rotation) && each->component->node->kind == NODE_SURFACE_2D;
    }
    return all_face_z || has_2d_surface;
}

// A scene has none, even with one object at its top.
static uint32_t prefab_root(const unity_import *import) {
    const unity_node_array *nodes = &import->scene->hierarchy.nodes;
    uint32_t root = UNITY_NO_NODE, count = 0;
    for (uint32_t i = 0; i < nodes->count; i++) {
        const unity_node *node = &nodes->items[i];
        if (node->kind == NODE_SCENE_BAKE)
            return UNITY_NO_NODE;
        if (node->kind == NODE_TRANSFORM && !node->is_removed &&
            node->related[TO_FATHER] == UNITY_NO_NODE) {
            root = i;
            count++;
        }
    }
    return count == 1 && !unity_has_extension(import->scene->path, ".unity") ? root : UNITY_NO_NODE;
}

// A manifest's placement replaces that of a prefab's root, as Instantiate's does.
static bool choose_space(unity_import *import, const placed_array *all, problem *why) {
    mesh *out = import->out;
    unity_pose root = unity_pose_of(&import->poses, prefab_root(import));
    out->position = root.whole.offset;
    out->rotation = root.rotation;
    bool is_anchored = false;
    for (uint32_t i = 0; import->anchor && !is_anchored && i < all->count; i++) {
        const placed_bake *each = &all->items[i];
        is_anchored = each->bake->file == import->scene && each->bake->id == *import->anchor;
        out->position = is_anchored ? each->position : out->position;
        out->rotation = is_anchored ? each->rotation : out->rotation;
    }
    import->is_2d = is_2d(all);
    if (import->is_2d) {
        out->position = (point3){out->position.x, 0, out->position.y};
        out->rotation =
            is_anchored ? quaternion_compose(UNITY_LAY_FLAT, out->rotation) : (quaternion){.w = 1};
    }
    transform placement = transform_of(out->position, out->rotation, false);
    transform turn = transform_of((point3){0}, UNITY_LAY_FLAT, false);
    import->to_mesh = transform_inverse(&placement);
    if (import->is_2d)
        import->to_mesh = transform_compose(&import->to_mesh, &turn);
    return (point3_in_range(out->position) && quaternion_normalize(&out->rotation)) ||
           FAIL(why, "its root has no valid position and rotation" DAMAGED);
}

static void choose_agent_type(mesh *out, const placed_array *all) {
    mesh_agent_type first = type_of(all->items[0].bake);
    bool are_alike = true;
    for (uint32_t i = 0; i < all->count; i++) {
        mesh_agent_type type = type_of(all->items[i].bake);
        are_alike &= type.is_set == first.is_set && type.id == first.id;
    }
    out->has_agent_type = are_alike && first.is_set;
    out->agent_type = out->has_agent_type ? first.id : 0;
    if (!are_alike)
        mesh_note(out, "it has surfaces for several agent types; give each profile an "
                       "\"agent_type\", or it walks on all of them");
}

// In a 2D game, depth only says what is drawn on top.
static transform placement_of(const unity_import *import, const placed_bake *placed) {
    transform in_world = transform_of(placed->position, placed->rotation, false);
    transform placement = transform_compose(&import->to_mesh, &in_world);
    const mesh *content = &placed->bake->content;
    if (import->is_2d) {
        placement.offset.y = 0;
        double height = transform_apply(&placement, mesh_corner(content, 0, 0)).y;
        placement.offset.y = fabs(height) > FLAT_TOLERANCE ? -height : 0;
    }
    return placement;
}

static void measure(mesh_surface *surface, const mesh *content, const transform *placement) {
    point3 *min = &surface->min, *max = &surface->max;
    *min = *max = transform_apply(placement, mesh_corner(content, 0, 0));
    for (uint32_t i = 0; i < content->polygons.count; i++) {
        double twice_area = 0;
        for (uint32_t k = 0; k < content->polygons.items[i].corner_count; k++) {
            point3 a = mesh_corner(content, i, k), b = mesh_corner(content, i, k + 1);
            point3 p = transform_apply(placement, a);
            twice_area += a.x * b.z - b.x * a.z;
            *min = (point3){fmin(min->x, p.x), fmin(min->y, p.y), fmin(min->z, p.z)};
            *max = (point3){fmax(max->x, p.x), fmax(max->y, p.y), fmax(max->z, p.z)};
        }
        surface->area += fabs(twice_area) / 2;
    }
}

static bool has_room_for(const mesh *out, const mesh *added, problem *why) {
    return (out->polygons.count + added->polygons.count <= MESH_POLYGON_LIMIT &&
            out->triangles.count + added->triangles.count <= MESH_ITEM_LIMIT &&
            out->polygon_triangles.count + added->polygon_triangles.count <= MESH_ITEM_LIMIT &&
            out->joins.count + added->joins.count <= MESH_ITEM_LIMIT) ||
           FAIL(why, "it takes the scene past %u polygons or %u triangles; split the level",
                MESH_POLYGON_LIMIT, MESH_ITEM_LIMIT);
}

// Before the vertices that they refer to.
static void append_polygons(mesh *out, const mesh *added, mesh_agent_type type, bool is_walked) {
    for (uint32_t i = 0; is_walked && i < added->joins.count; i++) {
        mesh_join join = added->joins.items[i];
        join.polygons[0] += out->polygons.count;
        join.polygons[1] += out->polygons.count;
        array_push(&out->joins, join);
    }
    for (uint32_t i = 0; i < added->polygons.count; i++) {
        mesh_polygon polygon = added->polygons.items[i];
        polygon.first_corner += out->corners.count;
        polygon.first_triangle += out->polygon_triangles.count;
        polygon.disabled |= !is_walked;
        polygon.cost = mesh_area_cost(out, polygon.areas);
        polygon.agent_type = type;
        array_push(&out->polygons, polygon);
    }
    for (uint32_t i = 0; i < added->corners.count; i++)
        array_push(&out->corners, added->corners.items[i] + out->vertices.count);
    for (uint32_t i = 0; i < added->polygon_triangles.count; i++)
        array_push(&out->polygon_triangles,
                   added->polygon_triangles.items[i] + out->triangles.count);
    for (uint32_t i = 0; i < added->triangles.count; i++) {
        mesh_triangle triangle = added->triangles.items[i];
        for (int k = 0; k < 3; k++)
            triangle.vertices[k] += out->vertices.count;
        array_push(&out->triangles, triangle);
    }
}

static bool append(unity_import *import, const placed_bake *placed, problem *why) {
    mesh *out = import->out;
    const unity_bake *bake = placed->bake;
    const mesh *added = &bake->content;
    transform placement = placement_of(import, placed);
    transform whole = transform_of(out->position, out->rotation, false);
    bool is_walked = fabs(transform_compose(&whole, &placement).rows[1][1]) >= LEAST_UPRIGHTNESS;
    if (!is_walked)
        mesh_note(out, "surface \"%s\" stands on edge, so nothing walks on it",
                  placed->component->name);
    if (!has_room_for(out, added, why))
        return false;
    mesh_agent_type type = unity_own_agent_type(out, type_of(bake));
    append_polygons(out, added, type, is_walked);
    for (uint32_t i = 0; i < added->vertices.count; i++)
        if (!mesh_add_vertex(out, transform_apply(&placement, added->vertices.items[i]), why))
            return false;
    for (uint32_t i = 0; i < added->links.count; i++) {
        mesh_link link = added->links.items[i];
        link.start = transform_apply(&placement, link.start);
        link.end = transform_apply(&placement, link.end);
        link.cost = mesh_area_cost(out, link.areas);
        link.agent_type = type;
        if (!mesh_add_link(out, link, why))
            return false;
    }
    array_push(&out->surfaces, {.name = placed->component->name,
                                .polygon_count = added->polygons.count,
                                .agent_type = type_of(bake),
                                .agent_radius = bake->agent.radius});
    measure(array_last(&out->surfaces), added, &placement);
    array_push(&import->agents, bake->agent);
    return true;
}

bool unity_add_surfaces(unity_import *import, problem *why) {
    placed_array all = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < import->components.count; i++) {
        const unity_component *each = &import->components.items[i];
        if (each->node->kind >= NODE_SURFACE && each->node->kind <= NODE_SCENE_BAKE)
            ok = list_surface(import, each, &all, why);
    }
    if (ok && all.count) {
        array_sort(&all, compare_placed);
        choose_agent_type(import->out, &all);
        ok = choose_space(import, &all, why);
    }
    for (uint32_t i = 0; ok && i < all.count; i++)
        ok = append(import, &all.items[i], why) ||
             FAIL_WITHIN(why, "surface \"%s\"", all.items[i].component->name);
    array_free(&all);
    return ok;
}
