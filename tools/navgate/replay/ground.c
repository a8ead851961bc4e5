#include "navgate/replay/ground.h"

#include "navgate/render/floors.h"
#include "navgate/replay/match.h"

// A polygon whose heights differ by no more is taken to be level.
#define LEVEL_MM 10

static void add_number(cJSON *array, double number) {
    cJSON_AddItemToArray(array, cJSON_CreateNumber(number));
}

cJSON *point_json(vec3 point) {
    return cJSON_CreateIntArray((int[]){point.x, point.y, point.z}, 3);
}

// They are most of a hilly map, so each corner is a step from the last, in centimetres.
static void add_triangles(cJSON *json, const nav_polygon *polygon) {
    vec3 last = {0};
    for (uint32_t i = 0; i < 3 * polygon->triangle_count; i++) {
        vec3 exact = polygon->triangles[i / 3].corners[i % 3];
        vec3 corner = {round_to_int(exact.x / 10.0), round_to_int(exact.y / 10.0),
                       round_to_int(exact.z / 10.0)};
        add_number(json, corner.x - last.x);
        add_number(json, corner.y - last.y);
        add_number(json, corner.z - last.z);
        last = corner;
    }
}

static cJSON *polygon_json(const nav_surface *surface, uint32_t index, uint32_t floor) {
    const nav_polygon *polygon = nav_polygon_at(surface, index);
    cJSON *json = cJSON_CreateArray();
    add_number(json, polygon->region);
    add_number(json, floor);
    add_number(json, nav_centre(surface, index).position.y);
    add_number(json, polygon->edge_count);
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        nav_xz corner = polygon->edges[i].from;
        add_number(json, corner.x);
        add_number(json, corner.z);
        add_number(json, polygon->edges[i].neighbour == NAV_NONE);
    }
    if (polygon->max.y - polygon->min.y > LEVEL_MM)
        add_triangles(json, polygon);
    return json;
}

static cJSON *link_json(const nav_link *link, uint32_t index) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "id", index);
    cJSON_AddItemToObject(json, "start", point_json(link->ends[0]));
    cJSON_AddItemToObject(json, "end", point_json(link->ends[1]));
    cJSON_AddBoolToObject(json, "oneWay", !link->bidirectional);
    return json;
}

cJSON *ground_json(const nav_surface *surface) {
    cJSON *json = cJSON_CreateObject();
    cJSON *polygons = cJSON_AddArrayToObject(json, "polygons");
    uint32_t floor_count;
    uint32_t *floors = surface->base ? NULL : assign_floors(surface, &floor_count);
    for (uint32_t i = surface->base ? surface->base_polygon_count : 0; i < surface->polygon_count;
         i++)
        cJSON_AddItemToArray(polygons, polygon_json(surface, i, floors ? floors[i] : 0));
    free(floors);
    cJSON *links = cJSON_AddArrayToObject(json, "links");
    for (uint32_t i = 0; i < surface->links.count; i++) {
        const nav_link *link = &surface->links.items[i];
        if (link->origin != NAV_LINK_HINGE && nav_link_is_attached(link))
            cJSON_AddItemToArray(links, link_json(link, i));
    }
    return json;
}

static void add_outline(void *outlines, const nav_polygon *outline) {
    cJSON *corners = cJSON_CreateArray();
    for (uint32_t i = 0; i < outline->edge_count; i++) {
        add_number(corners, outline->edges[i].from.x);
        add_number(corners, outline->edges[i].from.z);
    }
    cJSON_AddItemToArray(outlines, corners);
}

static cJSON *shape_json(const nav_shape *shape) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, "centre", point_json(shape->centre));
    cJSON_AddNumberToObject(json, "height", shape->height);
    nav_shape_outlines(shape, 0, add_outline, cJSON_AddArrayToObject(json, "outlines"));
    return json;
}

cJSON *obstacle_json(const map_obstacle *obstacle) {
    cJSON *json = shape_json(&obstacle->shape);
    cJSON_AddNumberToObject(
        json, "frame", obstacle->part == NAV_NONE ? WORLD_FRAME : frame_of_part(obstacle->part));
    return json;
}

cJSON *zone_json(const zone_terms *zone) {
    cJSON *json = shape_json(&zone->shape);
    cJSON_AddNumberToObject(json, "agent", zone->agent_id);
    cJSON_AddNumberToObject(json, "speedPercent", zone->speed_percent);
    cJSON_AddBoolToObject(json, "conceals", zone->conceals);
    return json;
}

// Millimetres, then the quaternion.
static cJSON *pose_json(map_placement pose) {
    vec3 p = point3_to_mm(pose.position);
    quaternion q = pose.rotation;
    return cJSON_CreateDoubleArray((double[]){p.x, p.y, p.z, q.x, q.y, q.z, q.w}, 7);
}

static cJSON *glide_json(const map_generation *map, const part_glide *glide, uint64_t clock) {
    const nav_surface *surface = map_surface(map);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "frame", frame_of_part(glide->part));
    cJSON_AddNumberToObject(json, "start", (double)glide->start_time - (double)clock);
    cJSON_AddNumberToObject(json, "duration", glide->duration);
    cJSON_AddItemToObject(json, "berth", pose_json(map_part_placement(map, glide->part)));
    cJSON_AddItemToObject(json, "from", pose_json(glide->from));
    cJSON_AddItemToObject(json, "to", pose_json(glide->to));
    cJSON *regions = cJSON_AddArrayToObject(json, "regions");
    for (uint32_t i = 0; i < surface->regions.count; i++)
        if (surface->regions.items[i].part == glide->part)
            add_number(regions, i);
    cJSON *links = cJSON_AddArrayToObject(json, "links");
    for (uint32_t i = 0; i < surface->landings.count; i++)
        if (nav_region_of(surface, surface->landings.items[i].spots[0].polygon)->part ==
            glide->part)
            add_number(links, surface->landings.items[i].link);
    return json;
}

cJSON *map_state_json(room_map state, uint64_t clock) {
    const map_generation *map = state.map;
    const nav_surface *surface = map_surface(map);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", phrase_of("%s", map_name(map)).text);
    cJSON *glides = cJSON_AddArrayToObject(json, "glides");
    for (uint32_t i = 0; i < state.glide_count; i++)
        cJSON_AddItemToArray(glides, glide_json(map, &state.glides[i], clock));
    cJSON *gone = cJSON_AddArrayToObject(json, "goneRegions");
    for (uint32_t i = 0; i < surface->regions.count; i++)
        if (surface->regions.items[i].disabled)
            add_number(gone, i);
    cJSON *names = cJSON_AddArrayToObject(json, "closedDoors");
    cJSON *regions = cJSON_AddArrayToObject(json, "closedRegions");
    cJSON *links = cJSON_AddArrayToObject(json, "closedLinks");
    for (uint32_t i = 0; i < surface->doors.count; i++) {
        const nav_door *door = &surface->doors.items[i];
        if (!map_door_is_closed(map, i))
            continue;
        cJSON_AddItemToArray(names, cJSON_CreateString(map_door_name(map, i)));
        if (door->link != NAV_NONE)
            add_number(links, door->link);
        for (uint32_t j = 0; j < door->regions.count; j++)
            add_number(regions, door->regions.items[j]);
    }
    return json;
}
