#include "navgate/inspect/scenes.h"

#include "navgate/result.h"

static void add_surfaces(const map_plan *plan, cJSON *list) {
    for (uint32_t part = 0; part < plan->parts.count; part++) {
        const mesh *content = map_plan_mesh(plan, part);
        for (uint32_t i = 0; i < content->surfaces.count; i++) {
            const mesh_surface *surface = &content->surfaces.items[i];
            cJSON *entry = result_add_entry(list);
            cJSON_AddStringToObject(entry, "name", surface->name);
            cJSON_AddStringToObject(entry, "part", plan->parts.items[part].name);
            cJSON_AddNumberToObject(entry, "polygons", surface->polygon_count);
            cJSON_AddNumberToObject(entry, "area_m2", round(surface->area * 1000) / 1000);
            if (surface->agent_type.is_set)
                cJSON_AddNumberToObject(entry, "agent_type", surface->agent_type.id);
            cJSON_AddNumberToObject(entry, "agent_radius",
                                    round(surface->agent_radius * 1000) / 1000);
        }
    }
}

static void add_obstacles(const map_plan *plan, cJSON *list) {
    for (uint32_t i = 0; i < plan->obstacles.count; i++) {
        const planned_obstacle *obstacle = &plan->obstacles.items[i];
        cJSON *entry = result_add_entry(list);
        cJSON_AddStringToObject(entry, "name", obstacle->source->name);
        cJSON_AddNumberToObject(entry, "obstacle_id", MAP_FIRST_OBSTACLE_ID + i);
        cJSON_AddStringToObject(entry, "part", plan->parts.items[obstacle->part].name);
        cJSON_AddItemToObject(entry, "center", result_point(obstacle->shape.centre));
    }
}

static void add_label(const mesh_label *label, cJSON *list) {
    cJSON *entry = result_add_entry(list);
    cJSON_AddNumberToObject(entry, "id", label->id);
    cJSON_AddStringToObject(entry, "name", label->name);
    if (label->cost > 0)
        cJSON_AddNumberToObject(entry, "cost", round(label->cost * 1000.0) / 1000);
}

// Each name once, as a profile would take it.
static void add_labels(const map_plan *plan, cJSON *areas, cJSON *types) {
    for (uint32_t i = 0; i < plan->meshes.count; i++) {
        const mesh *content = &plan->meshes.items[i].content;
        for (uint32_t k = 0; k < content->area_labels.count; k++) {
            const mesh_label *label = &content->area_labels.items[k];
            if (map_plan_find_area(plan, label->name) == label)
                add_label(label, areas);
        }
        for (uint32_t k = 0; k < content->agent_type_labels.count; k++) {
            const mesh_label *label = &content->agent_type_labels.items[k];
            if (map_plan_find_agent_type(plan, label->name) == label)
                add_label(label, types);
        }
    }
}

void add_scene_contents(const map_generation *map, cJSON *report) {
    const map_plan *plan = map_plan_of(map);
    add_surfaces(plan, cJSON_AddArrayToObject(report, "surfaces"));
    add_obstacles(plan, cJSON_AddArrayToObject(report, "obstacles"));
    cJSON *areas = cJSON_AddArrayToObject(report, "area_names");
    add_labels(plan, areas, cJSON_AddArrayToObject(report, "agent_types"));
}
