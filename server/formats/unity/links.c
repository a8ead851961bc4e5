// The links that were placed by hand: NavMeshLink in each of its forms, and OffMeshLink.
#include "formats/unity/import.h"

#define NOT_WALKABLE 1
#define WIDTH_LIMIT 1000
// For a link whose agent type has no surface here. Another part may bring one.
#define USUAL_RADIUS 0.5
#define USUAL_HEIGHT 2.0

// False if an OffMeshLink lacks that end.
static bool find_end(const unity_import *import, const unity_component *link, int end,
                     point3 *out) {
    const unity_node *node = link->node;
    unity_pose other = unity_pose_of(&import->poses, node->related[end ? TO_END : TO_START]);
    point3 point = unity_node_point(node, end ? LINK_END : LINK_START), at = other.whole.offset;
    transform own = unity_unscaled(&link->pose);
    if (other.is_present && (node->kind == NODE_OFF_MESH_LINK || node->numbers[LINK_VERSION] >= 1))
        *out = at;
    else if (other.is_present && other.place != link->pose.place)
        *out = (point3){at.x + point.x, at.y + point.y, at.z + point.z};
    else
        *out = transform_apply(&own, point);
    if (other.is_guessed && !link->pose.is_guessed)
        mesh_note(import->out,
                  "an end of link \"%s\" is inside a model or a missing prefab, and is taken to "
                  "be at its root",
                  link->name);
    *out = transform_apply(&import->to_mesh, *out);
    out->y = import->is_2d ? 0 : out->y;
    return other.is_present || node->kind == NODE_LINK;
}

// Ground stops short of a ledge by the agent's radius, rounded up to a voxel.
static void set_reach(const unity_import *import, mesh_agent_type type, mesh_link *link) {
    for (uint32_t i = 0; i < import->agents.count; i++) {
        unity_agent agent = import->agents.items[i];
        if (!agent_types_match(type, import->out->surfaces.items[i].agent_type))
            continue;
        link->reach_sideways = fmax(link->reach_sideways, agent.radius + agent.cell_size);
        link->reach_vertically = fmax(link->reach_vertically, fmax(agent.climb, agent.height / 2));
    }
    link->reach_sideways = link->reach_sideways > 0 ? link->reach_sideways : USUAL_RADIUS;
    link->reach_vertically = link->reach_vertically > 0 ? link->reach_vertically : USUAL_HEIGHT / 2;
    link->reach_vertically += import->is_2d;
}

static bool add_link(unity_import *import, const unity_component *component, problem *why) {
    mesh *out = import->out;
    const double *numbers = component->node->numbers;
    double area = numbers[LINK_AREA], type_id = numbers[LINK_AGENT_TYPE];
    if (!(area >= 0 && area < UNITY_AREA_COUNT && type_id >= INT32_MIN && type_id <= INT32_MAX))
        return FAIL(why, "it has no valid area and agent type" DAMAGED);
    mesh_agent_type type = {true, (int32_t)type_id};
    mesh_link link = {.areas = UINT64_C(1) << (int)area,
                      .bidirectional = numbers[LINK_IS_TWO_WAY] != 0,
                      .width = fmin(fabs(numbers[LINK_WIDTH]), WIDTH_LIMIT),
                      .agent_type = unity_own_agent_type(out, type),
                      .name = component->name};
    if (!find_end(import, component, 0, &link.start) ||
        !find_end(import, component, 1, &link.end)) {
        mesh_note(out, "link \"%s\" lacks its start or its end, so it is left out", link.name);
        return true;
    }
    set_reach(import, type, &link);
    link.cost = mesh_area_cost(out, link.areas);
    if (numbers[LINK_VERSION] >= 1 ? numbers[LINK_OVERRIDES_COST] != 0 : numbers[LINK_COST] >= 0)
        link.fixed_cost = unity_cost(out, numbers[LINK_COST], "link", link.name);
    if (numbers[LINK_IS_ACTIVATED] == 0 || area == NOT_WALKABLE) {
        link.areas = 0;
        mesh_note(out, "link \"%s\" is %s, so nothing crosses it", link.name,
                  area == NOT_WALKABLE ? "of the area Not Walkable" : "not activated");
    }
    return mesh_add_link(out, link, why);
}

static int compare_links(const void *left, const void *right) {
    const mesh_link *a = left, *b = right;
    const int orders[] = {unity_compare_points(a->start, b->start),
                          unity_compare_points(a->end, b->end),
                          ORDER(a->agent_type.id, b->agent_type.id),
                          ORDER(a->areas, b->areas),
                          ORDER(a->width, b->width),
                          ORDER(a->fixed_cost, b->fixed_cost),
                          ORDER(a->bidirectional, b->bidirectional)};
    return unity_first_order(orders, COUNT_OF(orders), strcmp(a->name, b->name));
}

bool unity_add_links(unity_import *import, problem *why) {
    mesh *out = import->out;
    uint32_t first = out->links.count;
    for (uint32_t i = 0; i < import->components.count; i++) {
        const unity_component *each = &import->components.items[i];
        if ((each->node->kind == NODE_LINK || each->node->kind == NODE_OFF_MESH_LINK) &&
            !add_link(import, each, why))
            return FAIL_WITHIN(why, "link \"%s\"", each->name);
    }
    if (out->links.count > first)
        qsort(out->links.items + first, out->links.count - first, sizeof(mesh_link), compare_links);
    return true;
}
