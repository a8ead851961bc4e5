#include "navgate/trip.h"

#include <string.h>

#include "config/names.h"
#include "nav/locate.h"
#include "navgate/terminal.h"

#define SEARCH_RADIUS_MM 100000
#define SAME_SPOT_MM 10

static int read_configured_profile(const invocation *call, agent_profile *out) {
    const char *path = option_text(call, "config"), *name = option_text(call, "profile");
    *out = agent_profile_default();
    if (!path)
        return name ? command_misuse(call, "--profile needs --config FILE") : EXIT_SUCCESS;
    problem why;
    config *settings = config_read(path, &why);
    if (!settings)
        return command_fail(call, "%s", why.text);
    if (!names_settle(settings, call->operands.items[0], &why)) {
        config_free(settings);
        return command_fail(call, "%s: %s", path, why.text);
    }
    name = name ? name : "default";
    bool found = false;
    for (uint32_t i = 0; !found && i < settings->profiles.count; i++) {
        *out = settings->profiles.items[i];
        found = strcmp(out->name, name) == 0;
    }
    config_free(settings);
    return found ? EXIT_SUCCESS
                 : command_fail(call, "%s has no profile \"%s\"; name one, such as --profile %s",
                                path, name, out->name);
}

// The first `length` bytes of `text`: a number, or the editor's name.
static bool parse_area(const map_plan *plan, const char *text, size_t length, uint32_t *out) {
    char *own = memory_format("%.*s", (int)length, text);
    const mesh_label *named = map_plan_find_area(plan, own);
    double number = -1;
    if (!parse_numbers(own, &number, 1))
        number = named ? named->id : -1;
    free(own);
    bool is_area = number >= 0 && number < MESH_AREA_COUNT && number == floor(number);
    *out = is_area ? (uint32_t)number : 0;
    return is_area;
}

static bool parse_areas(const map_plan *plan, const char *text, uint64_t *out) {
    *out = 0;
    for (size_t length;; text += length + 1) {
        uint32_t area;
        length = strcspn(text, ",");
        if (!parse_area(plan, text, length, &area))
            return false;
        *out |= UINT64_C(1) << area;
        if (!text[length])
            return true;
    }
}

static bool parse_cost(const map_plan *plan, const char *text, nav_profile *ground) {
    const char *comma = strrchr(text, ',');
    uint32_t area;
    double cost;
    if (!comma || !parse_area(plan, text, (size_t)(comma - text), &area) ||
        !parse_numbers(comma + 1, &cost, 1) || cost < 1 || cost > NAV_COST_LIMIT)
        return false;
    ground->costs[area] = (float)cost;
    return true;
}

static int read_profile_flags(const invocation *call, const map_plan *plan, nav_profile *ground) {
    const char *areas = option_text(call, "areas");
    if (areas && !parse_areas(plan, areas, &ground->areas))
        return command_misuse(
            call, "--areas must list areas from 0 to 63, or the map's names for them, not \"%s\"",
            areas);
    const char *radius = option_text(call, "radius");
    double metres = ground->radius / 1000.0;
    if (radius && (!parse_numbers(radius, &metres, 1) || metres < 0 ||
                   metres * 1000 > PROFILE_DISTANCE_LIMIT))
        return command_misuse(call, "--radius must be 0 to %d metres, not \"%s\"",
                              PROFILE_DISTANCE_LIMIT / 1000, radius);
    ground->radius = (uint32_t)round_to_int(metres * 1000);
    const char *type_text = option_text(call, "agent-type");
    const mesh_label *named = type_text ? map_plan_find_agent_type(plan, type_text) : NULL;
    int64_t agent_type = named ? named->id : 0;
    if (!named && !option_integer(call, "agent-type", INT32_MIN, INT32_MAX, &agent_type))
        return EXIT_USAGE;
    if (type_text)
        ground->agent_type = (nav_agent_type){true, (int32_t)agent_type};
    for (uint32_t i = 0; i < call->options.count; i++) {
        given_option given = call->options.items[i];
        if (strcmp(given.name, "cost") == 0 && !parse_cost(plan, given.value, ground))
            return command_misuse(
                call, "--cost must be an area and a cost from 1 to %.0f, such as 2,5, not \"%s\"",
                NAV_COST_LIMIT, given.value);
    }
    return EXIT_SUCCESS;
}

static int switch_doors(const invocation *call, trip *self) {
    for (uint32_t i = 0; i < call->options.count; i++) {
        given_option given = call->options.items[i];
        bool closes = strcmp(given.name, "close") == 0;
        if (!closes && strcmp(given.name, "open") != 0)
            continue;
        uint32_t door = map_find_door(self->map, given.value);
        if (door == NAV_NONE)
            return command_fail(call, "the map has no door \"%s\"; navgate inspect lists its doors",
                                given.value);
        const map_generation *switched = map_with_door(self->map, door, closes);
        map_release(self->map);
        self->map = switched;
    }
    return EXIT_SUCCESS;
}

int trip_open(const invocation *call, map_options options, trip *out) {
    *out = (trip){0};
    int status = read_configured_profile(call, &out->profile);
    if (status != EXIT_SUCCESS)
        return status;
    const char *path = call->operands.items[0];
    problem why;
    progress_show("Loading the map", 0, 0);
    map_plan plan;
    if (!map_plan_read(path, &plan, &why))
        return command_fail(call, "%s", why.text);
    status = read_profile_flags(call, &plan, &out->profile.ground);
    if (status != EXIT_SUCCESS) {
        map_plan_free(&plan);
        return status;
    }
    out->map = map_from_plan(path, &plan, &out->profile.ground, 1, options, &why);
    progress_clear();
    status = out->map ? switch_doors(call, out) : command_fail(call, "%s: %s", path, why.text);
    return status == EXIT_SUCCESS ? trip_cut_obstacles(call, out) : status;
}

static const char *why_barred(const trip *self, nav_spot spot) {
    const nav_region *region = nav_region_of(map_surface(self->map), spot.polygon);
    nav_agent_type own = self->profile.ground.agent_type;
    if (nav_is_open(map_bare_view_in(self->map, 0, WORLD_FRAME), spot.polygon))
        return "";
    if (region->disabled)
        return ", and is disabled";
    if (!(region->areas & self->profile.ground.areas))
        return ", in an area that the profile may not use";
    if (own.is_set && region->agent_type.is_set && own.id != region->agent_type.id)
        return ", and serves another agent type";
    return ", in a closed door";
}

static bool is_covered(const trip *self, nav_spot spot) {
    return nav_is_open(map_bare_view_in(self->map, 0, WORLD_FRAME), spot.polygon) &&
           !nav_carry_spot(map_surface(self->map), map_surface_for(self->map, 0), &spot);
}

static bool locate(const trip *self, const char *what, point3 given, nav_spot *out, problem *why) {
    vec3 point = point3_to_mm(given);
    point.y -= self->profile.base_offset;
    if (nav_sample(map_view(self->map, 0), point, self->profile.sample_radius,
                   self->profile.sample_height, out))
        return true;
    if (!nav_nearest_of_any(map_surface(self->map), point, SEARCH_RADIUS_MM, out))
        return FAIL(why, "%s is off the mesh by over 100 m; navgate inspect gives the map's bounds",
                    what);
    point3 nearest = vec3_to_metres(out->position);
    const char *bar = is_covered(self, *out) ? ", under an obstacle" : why_barred(self, *out);
    if (*bar && vec3_distance(point, out->position) < SAME_SPOT_MM)
        return FAIL(why, "%s is on ground that cannot be used: it is at %.9g,%.9g,%.9g%s", what,
                    nearest.x, nearest.y, nearest.z, bar);
    return FAIL(why, "%s is off the mesh: the nearest ground is %.3f m away, at %.9g,%.9g,%.9g%s",
                what, vec3_distance(point, out->position) / 1000, nearest.x, nearest.y, nearest.z,
                bar);
}

int trip_route(const invocation *call, trip *self, point3 from, point3 to) {
    nav_request request = {.budget = NAV_BUDGET_FULL, .approach = true};
    problem why;
    if (!locate(self, "the start", from, &request.from, &why) ||
        !locate(self, "the target", to, &request.to, &why))
        return command_fail(call, "%s", why.text);
    nav_scratch *scratch = nav_scratch_new();
    self->outcome = nav_route(map_view(self->map, 0), scratch, &request, &self->path);
    nav_scratch_free(scratch);
    if (self->outcome == NAV_COMPLETE || self->outcome == NAV_PARTIAL)
        return EXIT_SUCCESS;
    return command_fail(call, "the search ran out of budget; ask for the route in shorter legs");
}

void trip_free(trip *self) {
    map_release(self->map);
    array_free(&self->path);
}

bool link_is_listed(const map_generation *map, uint32_t link) {
    const nav_link *own = &map_surface(map)->links.items[link];
    return own->origin != NAV_LINK_HINGE &&
           (own->part == NAV_NONE || !map_part_placement(map, own->part).removed);
}

char *link_label(const map_generation *map, uint32_t link) {
    const map_plan *plan = map_plan_of(map);
    const char *name = link < plan->links.count ? plan->link_names.items[link]
                                                : map_surface(map)->links.items[link].name;
    return name ? memory_format("%s", name) : memory_format("#%u", link);
}
