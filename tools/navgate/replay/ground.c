#include "navgate/replay/ground.h"

#include "navgate/replay/match.h"

static void add_number(cJSON *array, double number) {
    cJSON_AddItemToArray(array, cJSON_CreateNumber(number));
}

static cJSON *polygon_json(const nav_polygon *polygon) {
    cJSON *json = cJSON_CreateArray();
    add_number(json, polygon->region);
    add_number(json, round(((double)polygon->min.y + polygon->max.y) / 2));
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        add_number(json, polygon->edges[i].from.x);
        add_number(json, polygon->edges[i].from.z);
        add_number(json, polygon->edges[i].neighbour == NAV_NONE);
    }
    return json;
}

cJSON *ground_json(const nav_surface *surface) {
    cJSON *json = cJSON_CreateObject();
    cJSON *polygons = cJSON_AddArrayToObject(json, "polygons");
    for (uint32_t i = surface->base ? surface->base_polygon_count : 0; i < surface->polygon_count;
         i++)
        cJSON_AddItemToArray(polygons, polygon_json(nav_polygon_at(surface, i)));
    cJSON *links = cJSON_AddArrayToObject(json, "links");
    for (uint32_t i = 0; i < surface->links.count; i++) {
        const nav_link *link = &surface->links.items[i];
        int numbers[] = {(int)i, link->ends[0].x, link->ends[0].z, link->ends[1].x,
                         link->ends[1].z};
        if (link->origin != NAV_LINK_HINGE && nav_link_is_attached(link))
            cJSON_AddItemToArray(links, cJSON_CreateIntArray(numbers, COUNT_OF(numbers)));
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

cJSON *obstacle_json(const map_obstacle *obstacle) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(
        json, "frame", obstacle->part == NAV_NONE ? WORLD_FRAME : frame_of_part(obstacle->part));
    cJSON_AddNumberToObject(json, "bottom",
                            (double)obstacle->shape.centre.y - obstacle->shape.height);
    nav_shape_outlines(&obstacle->shape, 0, add_outline, cJSON_AddArrayToObject(json, "outlines"));
    return json;
}

cJSON *zone_json(const zone_terms *zone) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "agent", zone->agent_id);
    cJSON_AddNumberToObject(json, "bottom", (double)zone->shape.centre.y - zone->shape.height);
    nav_shape_outlines(&zone->shape, 0, add_outline, cJSON_AddArrayToObject(json, "outlines"));
    return json;
}

// Millimetres, then the quaternion.
static cJSON *pose_json(map_placement pose) {
    vec3 p = point3_to_mm(pose.position);
    quaternion q = pose.rotation;
    return cJSON_CreateDoubleArray((double[]){p.x, p.y, p.z, q.x, q.y, q.z, q.w}, 7);
}

static cJSON *glide_json(const map_generation *map, const part_glide *glide) {
    const nav_surface *surface = map_surface(map);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "frame", frame_of_part(glide->part));
    cJSON_AddNumberToObject(json, "start", (double)glide->start_time);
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

cJSON *map_state_json(room_map state) {
    const map_generation *map = state.map;
    const nav_surface *surface = map_surface(map);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", phrase_of("%s", map_name(map)).text);
    cJSON *glides = cJSON_AddArrayToObject(json, "glides");
    for (uint32_t i = 0; i < state.glide_count; i++)
        cJSON_AddItemToArray(glides, glide_json(map, &state.glides[i]));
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
