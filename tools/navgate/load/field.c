#include "navgate/load/field.h"

#include "nav/locate.h"

enum {
    CLICK_NEAREST = 5000,
    CLICK_FARTHEST = 40000,
    CLICK_TRIES = 64,
    ROUNDING = 2,
    TALLEST_HILL = 50000
};

static double twice_area(const nav_polygon *polygon) {
    double sum = 0;
    for (uint32_t i = 1; i + 1 < polygon->edge_count; i++)
        sum += (double)nav_turn(polygon->edges[0].from, polygon->edges[i].from,
                                polygon->edges[i + 1].from);
    return sum;
}

// NAV_NONE if no ground is open.
static uint32_t largest_island(const nav_view *view, double *its_area) {
    double *areas = NEW(double, view->island_count);
    uint32_t largest = NAV_NONE;
    for (uint32_t i = 0; i < view->surface->polygon_count; i++) {
        if (!nav_is_open(view, i))
            continue;
        uint32_t island = nav_island_of(view, i);
        areas[island] += twice_area(nav_polygon_at(view->surface, i));
        if (largest == NAV_NONE || areas[island] >= areas[largest])
            *its_area = areas[largest = island];
    }
    free(areas);
    return largest;
}

// Somewhere between the centre and an edge.
static vec3 place_in(const nav_surface *surface, uint32_t index, random_state *random) {
    const nav_polygon *polygon = nav_polygon_at(surface, index);
    const nav_edge *edge = &polygon->edges[random_below(random, polygon->edge_count)];
    vec3 place = nav_centre(surface, index).position;
    double along = random_unit(random), out = 0.99 * sqrt(random_unit(random));
    place.x += (int32_t)(out * (edge[0].from.x * along + edge[1].from.x * (1 - along) - place.x));
    place.z += (int32_t)(out * (edge[0].from.z * along + edge[1].from.z * (1 - along) - place.z));
    place.y = nav_height(polygon, nav_xz_of(place));
    return place;
}

static bool scatter_places(bot_field *self, problem *why) {
    const nav_view *view = map_view(self->map, 0);
    double total = 0, covered = 0;
    uint32_t island = largest_island(view, &total), count = 0;
    if (island == NAV_NONE)
        return FAIL(why, "%s has no ground that the profile may use", map_path(self->map));
    random_state random = {0};
    for (uint32_t i = 0; i < view->surface->polygon_count; i++) {
        if (!nav_is_open(view, i) || nav_island_of(view, i) != island)
            continue;
        covered += twice_area(nav_polygon_at(view->surface, i));
        while (count < FIELD_PLACES && count + 0.5 < covered / total * FIELD_PLACES)
            self->places[count++] = place_in(view->surface, i, &random);
    }
    return true;
}

bot_field *field_load(const char *name, const char *path, const nav_profile *ground, problem *why) {
    bot_field *self = NEW(bot_field, 1);
    self->map = map_load_with(name, path, ground, 1, (map_options){.without_tables = true}, why);
    if (self->map && scatter_places(self, why))
        return self;
    field_free(self);
    return NULL;
}

void field_free(bot_field *self) {
    if (self)
        map_release(self->map);
    free(self);
}

vec3 field_any_place(const bot_field *self, random_state *random) {
    return self->places[random_below(random, FIELD_PLACES)];
}

vec3 field_click(const bot_field *self, vec3 from, random_state *random) {
    vec3 best = from;
    double best_miss = INFINITY;
    for (int i = 0; i < CLICK_TRIES && best_miss > 0; i++) {
        vec3 place = field_any_place(self, random);
        double distance = vec3_distance_xz(from, place);
        double miss = LARGER(CLICK_NEAREST - distance, distance - CLICK_FARTHEST);
        if (miss < best_miss) {
            best = place;
            best_miss = miss;
        }
    }
    return best;
}

vec3 field_ground(const bot_field *self, vec3 point) {
    nav_spot spot;
    return nav_sample(map_view(self->map, 0), point, ROUNDING, TALLEST_HILL, &spot) ? spot.position
                                                                                    : point;
}
