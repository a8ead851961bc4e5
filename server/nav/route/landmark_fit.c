// Landmarks know the map as it was loaded, at one profile's costs. A view may have other costs, and
// moved parts may have brought it short cuts.

#include "base/sets.h"
#include "nav/route/landmarks.h"
#include "nav/route/plane.h"

// A part's contacts are merged into this many, since every pair of them is compared.
#define CONTACT_LIMIT 24

// Where moved ground meets the rest: the landmarks' distances in a box.
typedef struct contact {
    landmark_range range;
    nav_xz min, max;
} contact;

// A point of a contact, on a base polygon.
typedef struct contact_point {
    uint32_t group; // Shared by all that moved ground connects.
    uint32_t order, polygon;
    nav_xz at;
} contact_point;

typedef ARRAY(contact_point) contact_points;

static void lower_units(float units[2], const float *costs, const float *measured, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (costs[i] >= 0 && measured[i] > 0) {
            units[0] = SMALLER(units[0], 1 / measured[i]);
            units[1] = SMALLER(units[1], costs[i] / measured[i]);
        }
}

static void add_point(contact_points *points, uint32_t group, uint32_t polygon, nav_xz at) {
    array_push(points, (contact_point){group, points->count, polygon, at});
}

// `sets` has the regions, then the changed links, and last all that is welded to the base.
static void add_link_points(const nav_view *view, uint32_t *sets, contact_points *points) {
    const nav_surface *surface = view->surface->uncut;
    for (uint32_t i = 0; i < surface->changed_links.count; i++) {
        const nav_link *link = &surface->links.items[surface->changed_links.items[i]];
        uint32_t group = surface->regions.count + i;
        for (int end = 0; end < 2 && nav_link_is_open(view, surface->changed_links.items[i]); end++)
            for (uint32_t k = 0; k < link->landing_count[end]; k++) {
                const nav_spot *spots = surface->landings.items[link->first_landing[end] + k].spots;
                uint32_t region = nav_polygon_at(surface, spots->polygon)->region;
                if (spots->polygon < surface->base_polygon_count) {
                    add_point(points, group, spots->polygon, nav_xz_of(spots[0].position));
                    add_point(points, group, spots->polygon, nav_xz_of(spots[1].position));
                } else {
                    bool is_welded = region < surface->base->regions.count;
                    sets_unite(sets, group,
                               is_welded ? surface->regions.count + surface->changed_links.count
                                         : region);
                }
            }
    }
}

static int compare_points(const void *first, const void *second) {
    const contact_point *a = first, *b = second;
    return 2 * ORDER(a->group, b->group) + ORDER(a->order, b->order);
}

static contact_points list_points(const nav_view *view) {
    const nav_surface *surface = view->surface->uncut;
    uint32_t welded = surface->regions.count + surface->changed_links.count;
    uint32_t *sets = sets_new(welded + 1), first_added = surface->base->regions.count;
    contact_points points = {0};
    for (uint32_t i = 0; i < surface->borders.count; i++) {
        const uint32_t *sides = surface->borders.items[i].sections;
        sets_unite(sets, sides[0] < first_added ? welded : sides[0],
                   sides[1] < first_added ? welded : sides[1]);
    }
    add_link_points(view, sets, &points);
    for (uint32_t i = 0; i < surface->replaced_polygons.count; i++) {
        uint32_t number = surface->replaced_polygons.items[i];
        const nav_polygon *polygon = nav_polygon_at(surface->base, number);
        for (uint32_t k = 0; k < polygon->edge_count; k++)
            add_point(&points, welded, number, polygon->edges[k].from);
    }
    for (uint32_t i = 0; i < points.count; i++)
        points.items[i].group = sets_find(sets, points.items[i].group);
    array_sort(&points, compare_points);
    free(sets);
    return points;
}

static contact contact_of(const route_landmarks *landmarks, const contact_point *points,
                          uint32_t count) {
    contact merged = {.min = points->at, .max = points->at};
    for (const contact_point *p = points; p < points + count; p++) {
        landmark_row row = landmarks_row_at(
            landmarks, nav_polygon_at(landmarks->view->surface, p->polygon), p->at);
        int16_t *near = merged.range.near.distances, *far = merged.range.far.distances;
        for (int i = 0; i < LANDMARK_COUNT; i++) {
            near[i] =
                (int16_t)(p == points ? row.distances[i] : SMALLER(near[i], row.distances[i]));
            far[i] = (int16_t)LARGER(far[i], row.distances[i]);
        }
        merged.min = (nav_xz){SMALLER(merged.min.x, p->at.x), SMALLER(merged.min.z, p->at.z)};
        merged.max = (nav_xz){LARGER(merged.max.x, p->at.x), LARGER(merged.max.z, p->at.z)};
    }
    return merged;
}

static double gap_between(const contact *a, const contact *b) {
    nav_xz gap = {LARGER(0, LARGER(a->min.x - b->max.x, b->min.x - a->max.x)),
                  LARGER(0, LARGER(a->min.z - b->max.z, b->min.z - a->max.z))};
    return xz_distance((nav_xz){0, 0}, gap);
}

// Adds the most that a straight way between two of one group's points could save.
static void add_slack(landmark_row *slack, const route_landmarks *landmarks, double units_per_mm,
                      const contact_point *points, uint32_t count) {
    contact contacts[CONTACT_LIMIT];
    uint32_t contact_count = 0, each = (count + CONTACT_LIMIT - 1) / CONTACT_LIMIT;
    for (uint32_t i = 0; i < count; i += each)
        contacts[contact_count++] = contact_of(landmarks, points + i, SMALLER(each, count - i));
    int32_t most[LANDMARK_COUNT] = {0};
    for (const contact *a = contacts; a < contacts + contact_count; a++)
        for (const contact *b = contacts; b < contacts + contact_count; b++) {
            int32_t way = (int32_t)lesser(gap_between(a, b) * units_per_mm, INT16_MAX);
            for (int i = 0; i < LANDMARK_COUNT; i++)
                most[i] =
                    LARGER(most[i], a->range.far.distances[i] - b->range.near.distances[i] - way);
        }
    for (int i = 0; i < LANDMARK_COUNT; i++)
        slack->distances[i] = (int16_t)SMALLER(slack->distances[i] + most[i], INT16_MAX);
}

landmark_fit *landmarks_fit(const route_landmarks *landmarks, const nav_view *view) {
    if (!landmarks->rows)
        return NULL;
    const nav_view *measured = landmarks->view;
    landmark_fit *fit = NEW(landmark_fit, 1);
    float units[2] = {1, NAV_COST_LIMIT};
    lower_units(units, view->region_costs, measured->region_costs,
                measured->surface->regions.count);
    lower_units(units, view->link_costs, measured->link_costs,
                SMALLER(measured->surface->links.count, view->surface->links.count));
    for (int i = 0; i < 2; i++)
        fit->units[i] = units[i] * landmarks->unit;
    if (!view->surface->base)
        return fit;
    contact_points points = list_points(view);
    double units_per_mm = lesser(1 / fit->units[0], view->least_cost / fit->units[1]);
    for (uint32_t first = 0, end = 0; first < points.count; first = end) {
        while (end < points.count && points.items[end].group == points.items[first].group)
            end++;
        add_slack(&fit->slack, landmarks, units_per_mm, points.items + first, end - first);
    }
    array_free(&points);
    return fit;
}
