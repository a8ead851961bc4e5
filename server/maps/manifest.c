#include "maps/manifest.h"

#include <limits.h>
#include <string.h>

#include "base/json.h"
#include "formats/gltf/gltf.h"
#include "nav/view.h"

#define MANIFEST_LINK_LIMIT 16384
#define METRES_LIMIT (COORDINATE_LIMIT_MM / 1000.0)
#define WELD_LIMIT 10.0
#define WIDTH_LIMIT 1000.0
#define REACH_LIMIT 100.0
#define DEFAULT_REACH 0.5
#define VERTICAL_REACH 1.0
#define LEAST_PIXELS_PER_METRE 0.01
#define MOST_PIXELS_PER_METRE 100000

bool manifest_is_likely(const uint8_t *text) {
    const char *rest = (const char *)text;
    if (strncmp(rest, "\xef\xbb\xbf", 3) == 0)
        rest += 3;
    mesh_source source = mesh_source_of(NULL, (const uint8_t *)rest, strlen(rest), NULL);
    return rest[strspn(rest, " \t\r\n")] == '{' && !gltf_recognizes(&source);
}

static bool read_point(const json_value *object, const char *key, point3 *out, problem *why) {
    json_value value = json_member(object, key);
    double numbers[3] = {0};
    if (!json_numbers(&value, 3, -METRES_LIMIT, METRES_LIMIT, numbers, why))
        return false;
    *out = (point3){numbers[0], numbers[1], numbers[2]};
    return true;
}

static bool require_point(const json_value *object, const char *key, point3 *out, problem *why) {
    json_value value = json_member(object, key);
    return json_require(&value, "[4, 0, 2.5]", why) && read_point(object, key, out, why);
}

static bool read_flag(const json_value *object, const char *key, bool *out, problem *why) {
    json_value value = json_member(object, key);
    return json_bool(&value, out, why);
}

static bool read_length(const json_value *object, const char *key, double limit, double *out,
                        problem *why) {
    json_value value = json_member(object, key);
    return json_number(&value, 0, limit, out, why);
}

static bool read_text(const json_value *object, const char *key, size_t limit, char **out,
                      problem *why) {
    json_value value = json_member(object, key);
    const char *text = NULL;
    if (!json_string(&value, limit, &text, why))
        return false;
    for (const char *letter = text; letter && *letter; letter++)
        if ((uint8_t)*letter < ' ' || *letter == '\x7f')
            return JSON_FAIL(&value, why,
                             "holds a control character; remove it, and write / for a backslash");
    *out = text ? memory_format("%s", text) : NULL;
    return true;
}

// An item with no name goes by its place, such as "parts[2]".
static bool read_name(const json_value *item, char **out, problem *why) {
    if (!read_text(item, "name", MANIFEST_NAME_LIMIT, out, why))
        return false;
    if (!*out)
        *out = memory_format("%s", item->path);
    return true;
}

static bool name_is_taken(const json_value *item, const char *list, uint32_t holder, problem *why) {
    json_value name = json_member(item, "name");
    return JSON_FAIL(&name, why, "%s[%u] has the same name; rename one", list, holder);
}

static bool read_areas(const json_value *object, uint64_t *out, problem *why) {
    json_value value = json_member(object, "area");
    int64_t area = -1;
    if (!json_integer(&value, 0, MESH_AREA_COUNT - 1, &area, why))
        return false;
    if (area >= 0)
        *out = UINT64_C(1) << area;
    return true;
}

static bool read_agent_type(const json_value *object, nav_agent_type *out, problem *why) {
    json_value value = json_member(object, "agent_type");
    int64_t id = 0;
    if (!json_integer(&value, INT32_MIN, INT32_MAX, &id, why))
        return false;
    *out = (nav_agent_type){value.node != NULL, (int32_t)id};
    return true;
}

static uint32_t find_link(const map_plan *plan, const char *name) {
    for (uint32_t i = 0; i < plan->link_names.count; i++)
        if (strcmp(plan->link_names.items[i], name) == 0)
            return i;
    return NAV_NONE;
}

static bool read_reference(const map_plan *plan, const json_value *object, const char *key,
                           nav_door_kind kind, uint32_t *out, problem *why) {
    json_value value = json_member(object, key);
    const char *name = NULL, *noun = kind == NAV_DOOR_PART ? "part" : "link";
    *out = NAV_NONE;
    if (!json_string(&value, MANIFEST_NAME_LIMIT, &name, why))
        return false;
    if (name)
        *out = kind == NAV_DOOR_PART ? map_plan_find_part(plan, name) : find_link(plan, name);
    return !name || *out != NAV_NONE ||
           JSON_FAIL(&value, why, "no %s is named \"%s\"; give the name of one in \"%ss\"", noun,
                     name, noun);
}

static bool read_placement(const json_value *item, map_part *part, problem *why) {
    json_value rotation = json_member(item, "rotation");
    double numbers[4] = {0, 0, 0, 1};
    if (!read_point(item, "position", &part->placement.position, why) ||
        !read_flag(item, "removed", &part->placement.removed, why))
        return false;
    bool is_quaternion = json_numbers(&rotation, 4, -2, 2, numbers, why);
    part->placement.rotation = (quaternion){numbers[0], numbers[1], numbers[2], numbers[3]};
    part->is_placed = rotation.node || json_member(item, "position").node;
    return (is_quaternion && quaternion_normalize(&part->placement.rotation)) ||
           JSON_FAIL(&rotation, why,
                     "is not a rotation; give a quaternion [x, y, z, w] of length 1, such as "
                     "[0, 0.7071, 0, 0.7071] for a quarter turn");
}

static bool read_part(map_plan *plan, const json_value *item, problem *why) {
    array_push(&plan->parts, {0});
    map_part *part = array_last(&plan->parts);
    json_value file = json_member(item, "file"), scale = json_member(item, "pixels_per_metre");
    if (!json_object(item,
                     JSON_NAMES("name", "file", "object", "position", "rotation", "mirror_x",
                                "area", "agent_type", "removed", "pixels_per_metre"),
                     why) ||
        !read_name(item, &part->name, why))
        return false;
    uint32_t holder = map_plan_find_part(plan, part->name);
    if (holder != plan->parts.count - 1)
        return name_is_taken(item, "parts", holder, why);
    return json_require(&file, "\"level.asset\"", why) &&
           read_text(item, "file", PATH_MAX, &part->file, why) &&
           read_text(item, "object", PATH_MAX, &part->object, why) &&
           json_number(&scale, LEAST_PIXELS_PER_METRE, MOST_PIXELS_PER_METRE,
                       &part->pixels_per_metre, why) &&
           read_placement(item, part, why) && read_flag(item, "mirror_x", &part->mirror_x, why) &&
           read_areas(item, &part->areas, why) && read_agent_type(item, &part->agent_type, why);
}

static bool read_cost(const json_value *item, double *cost, problem *why) {
    json_value value = json_member(item, "cost");
    if (!json_number(&value, -NAV_COST_LIMIT, NAV_COST_LIMIT, cost, why))
        return false;
    return *cost < 0 || *cost >= 1 ||
           JSON_FAIL(&value, why, "is %g; give 1 or more, or -1 for its area's cost", *cost);
}

static bool read_link(map_plan *plan, const json_value *item, problem *why) {
    char *name;
    if (!json_object(item,
                     JSON_NAMES("name", "start", "end", "start_part", "end_part", "width", "reach",
                                "area", "bidirectional", "cost", "agent_type"),
                     why) ||
        !read_name(item, &name, why))
        return false;
    uint32_t holder = find_link(plan, name);
    array_push(&plan->link_names, name);
    if (holder != NAV_NONE)
        return name_is_taken(item, "links", holder, why);
    array_push(&plan->links, {.shape = {.reach_sideways = DEFAULT_REACH,
                                        .reach_vertically = VERTICAL_REACH,
                                        .areas = 1,
                                        .bidirectional = true},
                              .cost = -1});
    nav_link_plan *link = array_last(&plan->links);
    return require_point(item, "start", &link->shape.start, why) &&
           require_point(item, "end", &link->shape.end, why) &&
           read_reference(plan, item, "start_part", NAV_DOOR_PART, &link->parts[0], why) &&
           read_reference(plan, item, "end_part", NAV_DOOR_PART, &link->parts[1], why) &&
           read_length(item, "width", WIDTH_LIMIT, &link->width, why) &&
           read_length(item, "reach", REACH_LIMIT, &link->shape.reach_sideways, why) &&
           read_areas(item, &link->shape.areas, why) &&
           read_flag(item, "bidirectional", &link->shape.bidirectional, why) &&
           read_cost(item, &link->cost, why) && read_agent_type(item, &link->agent_type, why);
}

static bool read_box(const json_value *box, nav_door_plan *shape, problem *why) {
    if (!json_object(box, JSON_NAMES("min", "max"), why) ||
        !require_point(box, "min", &shape->min, why) ||
        !require_point(box, "max", &shape->max, why))
        return false;
    return (shape->min.x <= shape->max.x && shape->min.y <= shape->max.y &&
            shape->min.z <= shape->max.z) ||
           JSON_FAIL(box, why, "\"min\" exceeds \"max\" on an axis; swap those two numbers");
}

static bool read_door_shape(const map_plan *plan, const json_value *item, nav_door_plan *shape,
                            problem *why) {
    static const char *const keys[] = {[NAV_DOOR_PART] = "part",
                                       [NAV_DOOR_LINK] = "link",
                                       [NAV_DOOR_AREA] = "area",
                                       [NAV_DOOR_BOX] = "box"};
    uint32_t given = 0;
    for (uint32_t kind = 0; kind < COUNT_OF(keys); kind++) {
        if (json_member(item, keys[kind]).node) {
            shape->kind = (nav_door_kind)kind;
            given++;
        }
    }
    if (given != 1)
        return JSON_FAIL(item, why, "give exactly one of \"part\", \"link\", \"area\" and \"box\"");
    json_value value = json_member(item, keys[shape->kind]);
    if (shape->kind == NAV_DOOR_BOX)
        return read_box(&value, shape, why);
    if (shape->kind != NAV_DOOR_AREA)
        return read_reference(plan, item, keys[shape->kind], shape->kind, &shape->index, why);
    int64_t area = 0;
    bool ok = json_integer(&value, 0, MESH_AREA_COUNT - 1, &area, why);
    shape->index = (uint32_t)area;
    return ok;
}

static bool read_door(map_plan *plan, const json_value *item, problem *why) {
    array_push(&plan->doors, {0});
    array_push(&plan->door_shapes, {0});
    map_door *door = array_last(&plan->doors);
    json_value name = json_member(item, "name");
    if (!json_object(item, JSON_NAMES("name", "part", "link", "area", "box", "closed"), why) ||
        !json_require(&name, "\"gate\"", why) || !read_name(item, &door->name, why))
        return false;
    uint32_t holder = map_plan_find_door(plan, door->name);
    if (holder != plan->doors.count - 1)
        return name_is_taken(item, "doors", holder, why);
    return read_flag(item, "closed", &door->closed, why) &&
           read_door_shape(plan, item, array_last(&plan->door_shapes), why);
}

static bool read_size(const json_value *object, const char *key, uint32_t *out, problem *why) {
    double metres = 0;
    bool ok = read_length(object, key, NAV_SHAPE_SIZE_LIMIT / 1000.0, &metres, why);
    *out = (uint32_t)round_to_int(metres * 1000);
    return ok;
}

static bool read_outline(const json_value *item, nav_shape *shape, problem *why) {
    json_value points = json_member(item, "points");
    if (!json_array(&points, NAV_SHAPE_POINT_LIMIT, why))
        return false;
    JSON_EACH(point, &points) {
        double numbers[3];
        if (!json_numbers(&point, 3, -METRES_LIMIT, METRES_LIMIT, numbers, why))
            return false;
        shape->points[shape->point_count++] =
            nav_xz_of(point3_to_mm((point3){numbers[0], 0, numbers[2]}));
    }
    return true;
}

// With the names that a Shape has on the wire.
static bool read_shape(const json_value *item, nav_shape *shape, problem *why) {
    point3 centre, direction;
    json_value half_angle = json_member(item, "half_angle_degrees");
    int64_t degrees = 0;
    if (!require_point(item, "center", &centre, why) ||
        !read_point(item, "direction", &direction, why) ||
        !read_size(item, "height", &shape->height, why) ||
        !read_size(item, "radius", &shape->radius, why) ||
        !read_size(item, "width", &shape->width, why) ||
        !read_size(item, "length", &shape->length, why) ||
        !json_integer(&half_angle, 0, 180, &degrees, why) || !read_outline(item, shape, why))
        return false;
    shape->centre = point3_to_mm(centre);
    shape->direction = nav_xz_of(point3_to_mm(direction));
    shape->half_angle_degrees = (uint32_t)degrees;
    return nav_shape_check(shape, why) || FAIL_WITHIN(why, "%s", item->path);
}

static bool read_sight_shape(map_plan *plan, const json_value *item, problem *why) {
    array_push(&plan->sight, {0});
    map_sight_shape *made = array_last(&plan->sight);
    json_value blocks = json_member(item, "blocks");
    return json_object(item,
                       JSON_NAMES("blocks", "center", "direction", "height", "radius",
                                  "half_angle_degrees", "width", "length", "points"),
                       why) &&
           json_require(&blocks, "false", why) && json_bool(&blocks, &made->blocks, why) &&
           read_shape(item, &made->shape, why);
}

static bool read_list(map_plan *plan, const json_value *root, const char *key, uint32_t limit,
                      bool (*read_item)(map_plan *, const json_value *, problem *), problem *why) {
    json_value list = json_member(root, key);
    if (!json_array(&list, limit, why))
        return false;
    JSON_EACH(item, &list) {
        if (!read_item(plan, &item, why))
            return false;
    }
    return true;
}

static bool read_manifest(const json_value *root, map_plan *plan, problem *why) {
    json_value parts = json_member(root, "parts"), schema = json_member(root, "$schema");
    const char *schema_address;
    if (!json_object(root, JSON_NAMES("parts", "weld", "links", "doors", "sight", "$schema"),
                     why) ||
        !json_string(&schema, PATH_MAX, &schema_address, why) ||
        !read_list(plan, root, "parts", NAV_PART_LIMIT, read_part, why))
        return false;
    if (plan->parts.count == 0)
        return JSON_FAIL(&parts, why, "list at least one, such as [{\"file\": \"level.asset\"}]");
    return read_length(root, "weld", WELD_LIMIT, &plan->weld, why) &&
           read_list(plan, root, "links", MANIFEST_LINK_LIMIT, read_link, why) &&
           read_list(plan, root, "doors", NAV_DOOR_LIMIT, read_door, why) &&
           read_list(plan, root, "sight", MAP_SIGHT_SHAPE_LIMIT, read_sight_shape, why);
}

bool manifest_parse(const uint8_t *text, size_t size, map_plan *plan, problem *why) {
    if (size > JSON_FILE_LIMIT)
        return FAIL(why, "%zu bytes is over a manifest's limit of %u; split the map", size,
                    JSON_FILE_LIMIT);
    cJSON *document = json_parse(text, size, why);
    json_value root = json_root(document);
    plan->is_manifest = true;
    bool ok = document && read_manifest(&root, plan, why);
    cJSON_Delete(document);
    return ok;
}
