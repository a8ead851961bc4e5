#include "maps/plan.h"

#include <string.h>
#include <unistd.h>

#include "formats/reader.h"
#include "formats/unity/project.h"
#include "maps/manifest.h"

// The share of its area that a mesh must show from above: a tilt of about 78 degrees.
#define LEAST_VISIBLE_SHARE 0.2

uint32_t map_plan_find_part(const map_plan *plan, const char *name) {
    for (uint32_t i = 0; i < plan->parts.count; i++)
        if (strcmp(plan->parts.items[i].name, name) == 0)
            return i;
    return NAV_NONE;
}

uint32_t map_plan_find_door(const map_plan *plan, const char *name) {
    for (uint32_t i = 0; i < plan->doors.count; i++)
        if (strcmp(plan->doors.items[i].name, name) == 0)
            return i;
    return NAV_NONE;
}

static const mesh_label *find_label(const mesh_label_array *labels, const char *name) {
    for (uint32_t i = 0; *name && i < labels->count; i++)
        if (strcmp(labels->items[i].name, name) == 0)
            return &labels->items[i];
    return NULL;
}

const mesh_label *map_plan_find_area(const map_plan *plan, const char *name) {
    const mesh_label *found = NULL;
    for (uint32_t i = 0; !found && i < plan->meshes.count; i++)
        found = find_label(&plan->meshes.items[i].content.area_labels, name);
    return found;
}

const mesh_label *map_plan_find_agent_type(const map_plan *plan, const char *name) {
    const mesh_label *found = NULL;
    for (uint32_t i = 0; !found && i < plan->meshes.count; i++)
        found = find_label(&plan->meshes.items[i].content.agent_type_labels, name);
    return found;
}

const char *map_plan_agent_type_name(const map_plan *plan, int32_t id) {
    for (uint32_t i = 0; i < plan->meshes.count; i++) {
        const mesh_label_array *labels = &plan->meshes.items[i].content.agent_type_labels;
        for (uint32_t k = 0; k < labels->count; k++)
            if (labels->items[k].id == id)
                return labels->items[k].name;
    }
    return NULL;
}

bool mesh_stands_on_edge(const mesh *content, quaternion rotation, bool mirror_x) {
    transform turn = transform_of((point3){0}, rotation, mirror_x);
    double whole = 0, from_above = 0;
    for (uint32_t i = 0; i < content->polygons.count; i++) {
        point3 normal = mesh_polygon_normal(content, &content->polygons.items[i]);
        whole += sqrt(normal.x * normal.x + normal.y * normal.y + normal.z * normal.z);
        from_above += fabs(transform_apply(&turn, normal).y);
    }
    return from_above < LEAST_VISIBLE_SHARE * whole;
}

void map_part_take_defaults(map_part *part, const mesh *content) {
    if (!part->is_placed) {
        part->placement.position = content->position;
        part->placement.rotation = content->rotation;
    }
    part->cost = mesh_area_cost(content, part->areas);
    if (!part->is_typed)
        part->agent_type = (nav_agent_type){content->has_agent_type, content->agent_type};
}

static bool complete_part(map_part *part, const mesh *content, problem *why) {
    part->is_typed = part->agent_type.is_set;
    map_part_take_defaults(part, content);
    if (!mesh_stands_on_edge(content, part->placement.rotation, part->mirror_x))
        return true;
    if (mesh_stands_on_edge(content, (quaternion){.w = 1}, false))
        return FAIL(why, "the mesh stands on edge, and Y must be up; if Z is up in it, load it as "
                         "a manifest part with \"rotation\": [-0.7071, 0, 0, 0.7071]");
    return FAIL(why,
                "its %s stands the mesh on edge; load it as a manifest "
                "part with \"rotation\": [0, 0, 0, 1]",
                part->is_placed ? "rotation" : "stored rotation");
}

static nav_xz flat_mm(point3 p) {
    return nav_xz_of(point3_to_mm_in_range(p));
}

// It stays upright on a part that tilts.
static nav_shape shape_in_world(const mesh_obstacle *own, const map_part *part) {
    transform placement =
        transform_of(part->placement.position, part->placement.rotation, part->mirror_x);
    point3 far = {own->direction.x * 1e3, 0, own->direction.z * 1e3};
    nav_shape shape = {.centre = point3_to_mm_in_range(transform_apply(&placement, own->centre)),
                       .height = (uint32_t)round_to_int(own->half_height * 1000),
                       .radius = (uint32_t)round_to_int(own->radius * 1000),
                       .width = (uint32_t)round_to_int(own->width * 1000),
                       .length = (uint32_t)round_to_int(own->length * 1000),
                       .point_count = own->point_count};
    placement.offset = (point3){0};
    if (!shape.radius)
        shape.direction = flat_mm(transform_apply(&placement, far));
    for (uint32_t i = 0; i < own->point_count; i++) {
        shape.points[i] = flat_mm(own->points[i]);
        shape.points[i].x *= part->mirror_x ? -1 : 1;
    }
    return shape;
}

static bool add_obstacles(map_plan *plan, uint32_t part, problem *why) {
    const mesh *content = map_plan_mesh(plan, part);
    if (plan->obstacles.count + content->obstacles.count > MAP_OBSTACLE_LIMIT)
        return FAIL(why,
                    "takes the map past %d obstacles; bake those that never move into the mesh",
                    MAP_OBSTACLE_LIMIT);
    for (uint32_t i = 0; i < content->obstacles.count; i++) {
        const mesh_obstacle *own = &content->obstacles.items[i];
        array_push(&plan->obstacles, {own, part, shape_in_world(own, &plan->parts.items[part])});
        if (!nav_shape_check(&array_last(&plan->obstacles)->shape, why))
            return FAIL_WITHIN(why, "obstacle \"%s\"", own->name);
    }
    return true;
}

static bool is_same_object(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static uint32_t find_mesh(const map_plan *plan, const char *real_path, const map_part *part) {
    for (uint32_t i = 0; real_path && i < plan->meshes.count; i++) {
        const map_mesh *known = &plan->meshes.items[i];
        if (known->path && strcmp(known->path, real_path) == 0 &&
            is_same_object(known->object, part->object) &&
            known->pixels_per_metre == part->pixels_per_metre)
            return i;
    }
    return NAV_NONE;
}

static bool read_part_file(mesh_source asked, mesh *out, problem *why) {
    const char *path = asked.path;
    file_bytes file;
    if (!file_read(path, MAP_FILE_LIMIT, &file, why))
        return false;
    mesh_source source = mesh_source_of(path, file.data, file.size, NULL);
    asked.data = source.data;
    asked.size = source.size;
    bool ok = manifest_is_likely(file.data)
                  ? FAIL(why, "%s: manifests do not nest; list its parts here instead", path)
                  : mesh_read_source(&asked, out, why);
    free(file.data);
    return ok;
}

static bool find_or_read_mesh(map_plan *plan, map_part *part, mesh_source asked, problem *why) {
    map_mesh added = {.path = realpath(asked.path, NULL),
                      .object = part->object,
                      .pixels_per_metre = part->pixels_per_metre};
    part->mesh = find_mesh(plan, added.path, part);
    if (part->mesh != NAV_NONE || !read_part_file(asked, &added.content, why)) {
        free(added.path);
        return part->mesh != NAV_NONE;
    }
    part->mesh = plan->meshes.count;
    array_push(&plan->meshes, added);
    return true;
}

// Before scenes were read, these stood for a prefab's components.
static bool has_listed_links(const map_plan *plan) {
    bool has_any = plan->links.count;
    for (uint32_t i = 0; i < plan->door_shapes.count; i++)
        has_any |= plan->door_shapes.items[i].kind != NAV_DOOR_PART;
    return has_any;
}

static bool read_parts(map_plan *plan, const char *path, unity_index *index, problem *why) {
    uint64_t polygon_count = 0;
    for (uint32_t i = 0; i < plan->parts.count; i++) {
        map_part *part = &plan->parts.items[i];
        char *part_path = path_beside(path, part->file);
        mesh_source asked = {.path = part_path,
                             .object = part->object,
                             .pixels_per_metre = part->pixels_per_metre,
                             .has_listed_links = has_listed_links(plan),
                             .unity_index = index};
        bool found = find_or_read_mesh(plan, part, asked, why);
        free(part_path);
        if (!found)
            return FAIL_WITHIN(why, "parts[%u].file", i);
        if (!complete_part(part, map_plan_mesh(plan, i), why) || !add_obstacles(plan, i, why))
            return FAIL_WITHIN(why, "parts[%u]: %s", i, part->file);
        polygon_count += map_plan_mesh(plan, i)->polygons.count;
        if (polygon_count > NAV_POLYGON_LIMIT)
            return FAIL(why, "parts[%u]: takes the map past %u polygons; split the map", i,
                        NAV_POLYGON_LIMIT);
    }
    return true;
}

bool map_plan_read_meshes(map_plan *plan, const char *path, problem *why) {
    unity_index index = {0};
    bool ok = read_parts(plan, path, &index, why);
    unity_index_free(&index);
    for (uint32_t i = 0; ok && i < plan->links.count; i++) {
        mesh_link *link = &plan->links.items[i].shape;
        for (uint32_t k = 0; link->cost == 0 && k < plan->meshes.count; k++)
            link->cost = mesh_area_cost(&plan->meshes.items[k].content, link->areas);
    }
    return ok;
}

static bool read_manifest(const char *path, file_bytes file, map_plan *plan, problem *why) {
    return (manifest_parse(file.data, file.size, plan, why) &&
            map_plan_read_meshes(plan, path, why)) ||
           FAIL_WITHIN(why, "%s", path);
}

static bool is_named_as_json(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".json") == 0;
}

// The same plan as a manifest that lists only this file.
static bool read_lone_mesh(const char *path, file_bytes file, map_plan *plan, problem *why) {
    map_mesh only = {0};
    if (!mesh_read_bytes(path, file.data, file.size, NULL, &only.content, why))
        // The fault in a manifest that does not even open with a brace is JSON's to explain.
        return is_named_as_json(path) && read_manifest(path, file, plan, why);
    array_push(&plan->meshes, only);
    array_push(&plan->parts,
               {.name = memory_format("parts[0]"), .file = memory_format("%s", path)});
    return (complete_part(plan->parts.items, &only.content, why) && add_obstacles(plan, 0, why)) ||
           FAIL_WITHIN(why, "%s", path);
}

bool map_plan_read(const char *path, map_plan *out, problem *why) {
    *out = (map_plan){0};
    file_bytes file;
    if (!file_read(path, MAP_FILE_LIMIT, &file, why))
        return false;
    bool ok = manifest_is_likely(file.data) ? read_manifest(path, file, out, why)
                                            : read_lone_mesh(path, file, out, why);
    free(file.data);
    char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
    out->path = memory_format("%s%s%s", folder ? folder : "", folder ? "/" : "", path);
    free(folder);
    if (!ok)
        map_plan_free(out);
    return ok;
}

void map_plan_free(map_plan *plan) {
    for (uint32_t i = 0; i < plan->meshes.count; i++) {
        free(plan->meshes.items[i].path);
        mesh_free(&plan->meshes.items[i].content);
    }
    for (uint32_t i = 0; i < plan->parts.count; i++) {
        free(plan->parts.items[i].name);
        free(plan->parts.items[i].file);
        free(plan->parts.items[i].object);
    }
    for (uint32_t i = 0; i < plan->link_names.count; i++)
        free(plan->link_names.items[i]);
    for (uint32_t i = 0; i < plan->doors.count; i++)
        free(plan->doors.items[i].name);
    array_free(&plan->meshes);
    array_free(&plan->parts);
    array_free(&plan->links);
    array_free(&plan->link_names);
    array_free(&plan->door_shapes);
    array_free(&plan->doors);
    array_free(&plan->sight);
    array_free(&plan->obstacles);
    free(plan->path);
    plan->path = NULL;
}
