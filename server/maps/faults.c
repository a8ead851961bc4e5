#include "maps/faults.h"

#include "nav/locate.h"

#define SEARCH_RADIUS_MM 100000

static bool has_ground_for(const nav_surface *surface, nav_agent_type type) {
    for (uint32_t i = 0; i < surface->regions.count; i++)
        if (agent_types_match(surface->regions.items[i].agent_type, type))
            return true;
    return false;
}

// Such as `agent type 7 ("Ogre")`.
static problem agent_type_text(const map_plan *plan, nav_agent_type type) {
    const char *name = map_plan_agent_type_name(plan, type.id);
    problem text;
    problem_set(&text, "agent type %d%s%s%s", type.id, name ? " (\"" : "", name ? name : "",
                name ? "\")" : "");
    return text;
}

problem link_fault(const map_plan *plan, const nav_surface *surface, uint32_t link) {
    const nav_link *faulty = &surface->links.items[link];
    bool is_end = faulty->landing_count[0] > 0;
    vec3 point = faulty->ends[is_end];
    problem cause = {"there is none within 100 m"}, fault;
    nav_spot ground;
    if (faulty->agent_type.is_set && !has_ground_for(surface, faulty->agent_type)) {
        problem_set(&cause, "it serves %s, for which the map has no surface",
                    agent_type_text(plan, faulty->agent_type).text);
    } else if (nav_nearest_of_any(surface, point, SEARCH_RADIUS_MM, &ground)) {
        point3 at = vec3_to_metres(ground.position);
        problem_set(&cause, "the nearest of any kind is %.3f m away, at %.9g,%.9g,%.9g",
                    vec3_distance(point, ground.position) / 1000, at.x, at.y, at.z);
        nav_agent_type type = nav_region_of(surface, ground.polygon)->agent_type;
        problem place = cause;
        if (!agent_types_match(type, faulty->agent_type))
            problem_set(&cause, "%s, and is for %s", place.text, agent_type_text(plan, type).text);
    }
    point3 at = vec3_to_metres(point);
    problem_set(&fault, "its %s at %.9g,%.9g,%.9g reaches no ground that it may use; %s",
                is_end ? "end" : "start", at.x, at.y, at.z, cause.text);
    return fault;
}

void list_file_notes(const map_plan *plan, note_array *notes) {
    for (uint32_t part = 0, next_mesh = 0; part < plan->parts.count; part++) {
        if (plan->parts.items[part].mesh != next_mesh)
            continue;
        const mesh *content = &plan->meshes.items[next_mesh++].content;
        for (uint32_t i = 0; i < content->notes.count; i++) {
            problem note;
            problem_set(&note, "%s", content->notes.items[i]);
            if (plan->is_manifest)
                problem_prefix(&note, "%s", plan->parts.items[part].file);
            array_push(notes, note);
        }
    }
}

static const char *empty_door_remedy(nav_door_kind kind) {
    if (kind == NAV_DOOR_BOX)
        return "no polygon's centre lies in its box; enlarge the box, or bake the doorway with an "
               "area of its own";
    if (kind == NAV_DOOR_AREA)
        return "no polygon has its area; navgate inspect lists those of a navmesh file";
    return "its part has no ground; name another";
}

bool manifest_takes_effect(const map_plan *plan, const nav_surface *surface, problem *why) {
    for (uint32_t i = 0; i < plan->links.count; i++)
        if (!nav_link_is_attached(&surface->links.items[i]))
            return FAIL(why, "link \"%s\": %s; move it, or raise its \"reach\"",
                        plan->link_names.items[i], link_fault(plan, surface, i).text);
    for (uint32_t i = 0; i < plan->doors.count; i++) {
        nav_door_kind kind = plan->door_shapes.items[i].kind;
        if (kind != NAV_DOOR_LINK && surface->doors.items[i].regions.count == 0)
            return FAIL(why, "doors[%u]: \"%s\" selects nothing: %s", i, plan->doors.items[i].name,
                        empty_door_remedy(kind));
    }
    return true;
}
