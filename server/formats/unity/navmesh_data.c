#include "formats/unity/navmesh_data.h"

#include <stdio.h>

#include "formats/tiles/tile.h"
#include "formats/unity/height_mesh.h"

#define BOTH_WAYS 1
#define AGENT_SIZE_LIMIT 1000
// Heights that differ by exactly the climb join, however they were rounded.
#define CLIMB_SLACK 0.002

typedef struct bake_settings {
    double climb, cell_size;
} bake_settings;

static bool is_between(double number, double least, double most) {
    return number >= least && number <= most;
}

// Text that ends early is still YAML, so what is missing is the only sign of it.
static bool check_whole(const unity_field *data, problem *why) {
    static const char *const always[] = {"m_NavMeshTiles", "m_OffMeshLinks"};
    for (size_t i = 0; i < COUNT_OF(always); i++) {
        const unity_field *list = unity_member(data, always[i]);
        if (!list || list->bytes)
            return FAIL(why, "it has no list %s" DAMAGED, always[i]);
    }
    return true;
}

static bool read_settings(const unity_field *data, bake_settings *out, problem *why) {
    const unity_field *newer = unity_member(data, "m_NavMeshBuildSettings");
    const unity_field *settings = newer ? newer : unity_member(data, "m_NavMeshParams");
    out->climb = unity_number(settings, newer ? "agentClimb" : "walkableClimb");
    out->cell_size = unity_number(settings, "cellSize");
    return (is_between(out->climb, 0, 1e5) && is_between(out->cell_size, 0, 1e5)) ||
           FAIL(why, "its bake settings have no valid step height and voxel size" DAMAGED);
}

static bool read_tiles(const unity_field *data, tile_array *tiles, problem *why) {
    const unity_field *list = unity_member(data, "m_NavMeshTiles");
    uint32_t number = 1;
    for (const unity_field *item = NULL; (item = unity_next(list, item)); number++) {
        const unity_field *blob = unity_member(item, "m_MeshData");
        if (!blob || !blob->bytes)
            return FAIL(why, "tile %u has no m_MeshData" DAMAGED, number);
        if (blob->size &&
            !tile_read_unity((cursor){.data = blob->bytes, .size = blob->size}, tiles, why))
            return FAIL_WITHIN(why, "tile %u", number);
    }
    return true;
}

static bool add_height_mesh(const unity_field *heights, mesh *out, problem *why) {
    const unity_field *vertices = unity_member(heights, "m_Vertices");
    const unity_field *indices = unity_member(heights, "m_Indices");
    if (!vertices || !indices || indices->span > 1 || indices->size % 12)
        return FAIL(why, "a height mesh is not made of whole triangles" DAMAGED);
    uint32_t first = out->vertices.count;
    for (const unity_field *vertex = NULL; (vertex = unity_next(vertices, vertex));)
        if (!mesh_add_vertex(out, unity_point(vertex), why))
            return FAIL_WITHIN(why, "a height mesh");
    for (cursor c = {.data = indices->bytes, .size = indices->size}; cursor_left(&c);) {
        mesh_triangle triangle;
        for (int k = 0; k < 3; k++) {
            uint32_t index = cursor_u32(&c);
            if (index >= out->vertices.count - first)
                return FAIL(why, "a height mesh names a vertex that does not exist" DAMAGED);
            triangle.vertices[k] = first + index;
        }
        array_push(&out->triangles, triangle);
    }
    return true;
}

static bool add_heights(const unity_field *data, bake_settings bake, mesh *out, problem *why) {
    const unity_field *list = unity_member(data, "m_HeightMeshes");
    uint32_t first = out->triangles.count;
    for (const unity_field *item = NULL; (item = unity_next(list, item));)
        if (!add_height_mesh(item, out, why))
            return false;
    if (unity_next(unity_member(data, "m_Heightmaps"), NULL))
        mesh_note(out, "terrain heightmaps lie outside this file, so heights on terrain come from "
                       "the navmesh itself");
    return height_mesh_apply(out, first, bake.climb + 2 * bake.cell_size, why);
}

static bool add_links(const unity_field *data, bake_settings bake, mesh *out, problem *why) {
    const unity_field *list = unity_member(data, "m_OffMeshLinks");
    for (const unity_field *item = NULL; (item = unity_next(list, item));) {
        double area = unity_number(item, "m_Area"), radius = unity_number(item, "m_Radius");
        double direction = unity_number(item, "m_LinkDirection");
        if (!is_between(area, 0, MESH_AREA_COUNT - 1) || !is_between(direction, 0, UINT8_MAX))
            return FAIL(why, "a link has no valid area and direction" DAMAGED);
        mesh_link link = {.start = unity_point(unity_member(item, "m_Start")),
                          .end = unity_point(unity_member(item, "m_End")),
                          .reach_sideways = radius,
                          .reach_vertically = fmax(radius, bake.climb),
                          .areas = UINT64_C(1) << (int)area,
                          .bidirectional = (int)direction & BOTH_WAYS};
        if (!mesh_add_link(out, link, why))
            return false;
    }
    return true;
}

static bool read_placement(const unity_field *data, mesh *out, problem *why) {
    const unity_field *rotation = unity_member(data, "m_Rotation");
    if (!rotation && !unity_member(data, "m_SourceBounds"))
        return true; // Both came with Unity 5.6.
    point3 axis = unity_point(rotation);
    out->rotation = (quaternion){axis.x, axis.y, axis.z, unity_number(rotation, "w")};
    out->position = unity_point(unity_member(data, "m_Position"));
    return (quaternion_normalize(&out->rotation) && point3_in_range(out->position)) ||
           FAIL(why, "it has no valid m_Rotation and m_Position" DAMAGED);
}

static bool read_agent_type(const unity_field *data, mesh *out, problem *why) {
    const unity_field *id = unity_member(data, "m_AgentTypeID");
    if (!id)
        id = unity_member(unity_member(data, "m_NavMeshBuildSettings"), "agentTypeID");
    if (!id)
        return true;
    if (!is_between(id->number, INT32_MIN, INT32_MAX))
        return FAIL(why, "it has no valid agent type" DAMAGED);
    out->has_agent_type = true;
    out->agent_type = (int32_t)id->number;
    return true;
}

unity_agent unity_agent_of(const unity_field *data) {
    const unity_field *newer = unity_member(data, "m_NavMeshBuildSettings");
    const unity_field *settings = newer ? newer : unity_member(data, "m_NavMeshParams");
    double sizes[] = {unity_number(settings, newer ? "agentRadius" : "walkableRadius"),
                      unity_number(settings, newer ? "agentHeight" : "walkableHeight"),
                      unity_number(settings, newer ? "agentClimb" : "walkableClimb"),
                      unity_number(settings, "cellSize")};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        sizes[i] = fmin(fmax(sizes[i], 0), AGENT_SIZE_LIMIT);
    return (unity_agent){sizes[0], sizes[1], sizes[2], sizes[3]};
}

bool unity_add_mesh(const unity_field *data, mesh *out, problem *why) {
    bake_settings bake = {0};
    tile_array tiles = {0};
    bool ok =
        check_whole(data, why) && read_settings(data, &bake, why) && read_tiles(data, &tiles, why);
    // Unity's tiles join across one climb, and Detour's across two.
    for (uint32_t i = 0; i < tiles.count; i++)
        tiles.items[i].climb = (float)((bake.climb + CLIMB_SLACK) / 2);
    ok = ok && tiles_add_to_mesh(&tiles, out, why);
    tiles_free(&tiles);
    return ok && add_heights(data, bake, out, why) && add_links(data, bake, out, why) &&
           read_placement(data, out, why) && read_agent_type(data, out, why);
}

static bool count_polygons(const unity_field *data, uint64_t *count, problem *why) {
    tile_array tiles = {0};
    bool ok = check_whole(data, why) && read_tiles(data, &tiles, why);
    for (uint32_t i = 0; i < tiles.count; i++)
        *count += tiles.items[i].polygon_count;
    tiles_free(&tiles);
    return ok;
}

typedef struct choice {
    const unity_object *chosen;
    uint32_t matches;
    bool wanted_is_empty;
    char listing[640]; // Of the meshes that have polygons.
} choice;

static bool consider(const unity_document *document, const unity_object *object, const char *wanted,
                     choice *c, problem *why) {
    const unity_field *data = &document->fields.items[object->root];
    const char *name = unity_text(data, "m_Name");
    char id[24];
    snprintf(id, sizeof id, "%lld", (long long)object->id);
    uint64_t polygons = 0;
    if (!count_polygons(data, &polygons, why))
        return FAIL_WITHIN(why, "object %s", id);
    bool matches = !wanted || strcmp(wanted, id) == 0 || strcmp(wanted, name) == 0;
    if (polygons == 0) {
        c->wanted_is_empty |= matches;
        return true;
    }
    size_t used = strlen(c->listing);
    if (used + 100 < sizeof c->listing)
        snprintf(c->listing + used, sizeof c->listing - used, "%s\"%s\" (%.40s%s%llu polygons)",
                 used ? ", " : "", id, name, *name ? ", " : "", (unsigned long long)polygons);
    else if (c->listing[used - 1] == ')')
        snprintf(c->listing + used, sizeof c->listing - used, " and more");
    if (matches) {
        c->chosen = object;
        c->matches++;
    }
    return true;
}

bool unity_add_chosen_mesh(const unity_document *document, const char *wanted, int64_t *id,
                           mesh *out, problem *why) {
    choice c = {0};
    for (uint32_t i = 0; i < document->meshes.count; i++)
        if (!consider(document, &document->meshes.items[i], wanted, &c, why))
            return false;
    if (!c.listing[0])
        return FAIL(why, "its NavMeshData has no polygons; bake the navmesh and save it again");
    if (c.matches > 1)
        return FAIL(why,
                    "it holds %u meshes; in a manifest, set the part's \"object\" to one of %s",
                    c.matches, c.listing);
    if (!c.chosen)
        return FAIL(why, "object \"%.60s\" %s; set \"object\" to one of %s", wanted,
                    c.wanted_is_empty ? "has no polygons" : "is not in it", c.listing);
    *id = c.chosen->id;
    return unity_add_mesh(&document->fields.items[c.chosen->root], out, why) ||
           FAIL_WITHIN(why, "object %lld", (long long)c.chosen->id);
}
