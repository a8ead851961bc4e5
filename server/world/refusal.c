#include <stdio.h>

#include "nav/cut.h"
#include "nav/locate.h"
#include "world/output.h"

#define SEARCH_RADIUS_MM 50000

static void say_what_bars(const refusal *refused, nav_spot ground, char *text, size_t size) {
    const nav_region *region = nav_region_of(refused->view->surface, ground.polygon);
    const nav_profile *profile = &refused->profile->ground;
    if (nav_is_open(refused->view, ground.polygon))
        snprintf(text, size, "and the profile samples %.3f m sideways and %.3f m vertically",
                 refused->profile->sample_radius / 1000.0,
                 refused->profile->sample_height / 1000.0);
    else if (region->disabled || !region->areas)
        snprintf(text, size, "but it is disabled or removed");
    else if (!(region->areas & profile->areas))
        snprintf(text, size, "but its area, %d, is barred to the profile",
                 __builtin_ctzll(region->areas));
    else if (region->agent_type.is_set && profile->agent_type.is_set &&
             region->agent_type.id != profile->agent_type.id)
        snprintf(text, size, "but it is for agent type %d", region->agent_type.id);
    else
        snprintf(text, size, "but a door has closed it");
}

static bool is_covered(const refusal *refused) {
    const nav_surface *surface = refused->view->surface;
    nav_spot ground;
    return surface->cut &&
           nav_nearest_of_any(surface->uncut, refused->point.value, refused->profile->sample_height,
                              &ground) &&
           !nav_carry_spot(surface->uncut, surface, &ground);
}

void refusal_explain(const refusal *refused, problem *explanation) {
    if (!refused->point.is_set) {
        problem_set(explanation, "%s", refused->detail);
        return;
    }
    nav_spot ground;
    if (refused->reason != REASON_OFF_MESH) {
        problem_set(explanation, "no route leads there");
    } else if (is_covered(refused)) {
        problem_set(explanation, "an obstacle covers the ground there");
    } else if (nav_nearest_of_any(refused->view->surface, refused->point.value, SEARCH_RADIUS_MM,
                                  &ground)) {
        char bar[128];
        say_what_bars(refused, ground, bar, sizeof bar);
        point3 nearest = vec3_to_metres(ground.position);
        problem_set(explanation, "the nearest ground is %.3f m away at %.3f,%.3f,%.3f, %s",
                    vec3_distance(refused->point.value, ground.position) / 1000, nearest.x,
                    nearest.y, nearest.z, bar);
    } else {
        problem_set(explanation, "there is no ground within %d m", SEARCH_RADIUS_MM / 1000);
    }
    point3 point = vec3_to_metres(refused->point.value);
    problem_prefix(explanation, "%s (%.3f,%.3f,%.3f for profile \"%s\")", refused->detail, point.x,
                   point.y, point.z, refused->profile->name);
}
