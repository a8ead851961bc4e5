#include "support/obstacle_yard.h"

#include "base/sets.h"
#include "nav/polygon.h"
#include "support/ground.h"
#include "support/shape_distance.h"
#include "support/testing.h"

// How far ground may reach into an obstacle, and how far a straight cut may stand off from one.
#define INSIDE_TOLERANCE 0.75
#define STRAIGHT_TOLERANCE 2.2
#define POINTS_PER_POLYGON 12

obstacle_yard yard_open(const nav_surface *surface, const nav_door_set *closed) {
    obstacle_yard yard = {.profile = nav_profile_open()};
    if (closed)
        yard.closed = *closed;
    yard.view = nav_view_new(surface, &yard.profile, &yard.closed, NULL);
    return yard;
}

void yard_close(obstacle_yard *yard) {
    nav_view_free(yard->view);
    array_free(&yard->standing);
}

static nav_obstacle obstacle_of(const yard_obstacle *own) {
    return (nav_obstacle){&own->shape, own->margin, .serial = own->serial};
}

static void adopt(obstacle_yard *yard, nav_cutting *cutting) {
    const nav_surface *surface = nav_cutting_finish(cutting);
    nav_view *view = nav_view_after(yard->view, surface, &yard->profile, &yard->closed);
    nav_surface_release(surface);
    nav_view_free(yard->view);
    yard->view = view;
}

bool yard_try_add_obstacle(obstacle_yard *yard, const nav_shape *shape, uint32_t margin) {
    problem why;
    require(nav_shape_check(shape, &why));
    yard_obstacle added = {*shape, margin, ++yard->serials};
    nav_cutting *cutting = nav_cutting_begin(yard->view->surface, UINT64_MAX);
    if (!nav_cutting_add(cutting, obstacle_of(&added), &why)) {
        nav_cutting_abandon(cutting);
        return false;
    }
    array_push(&yard->standing, added);
    adopt(yard, cutting);
    return true;
}

void yard_add_obstacle(obstacle_yard *yard, nav_shape shape, uint32_t margin) {
    require(yard_try_add_obstacle(yard, &shape, margin));
}

void yard_remove_obstacle(obstacle_yard *yard, uint32_t place) {
    nav_cutting *cutting = nav_cutting_begin(yard->view->surface, UINT64_MAX);
    problem why;
    require(nav_cutting_remove(cutting, obstacle_of(&yard->standing.items[place]), &why));
    yard->standing.items[place] = yard->standing.items[--yard->standing.count];
    adopt(yard, cutting);
}

static uint64_t hash_of_point(nav_xz point) {
    return hash_u64((uint64_t)(uint32_t)point.x << 32 | (uint32_t)point.z);
}

uint64_t ground_digest(const nav_view *view) {
    uint64_t digest = 0;
    for (uint32_t p = 0; p < view->surface->polygon_count; p++) {
        if (!nav_is_open(view, p))
            continue;
        const nav_polygon *polygon = nav_polygon_at(view->surface, p);
        uint64_t own = nav_whole_of(view->surface, p);
        for (uint32_t i = 0; i < polygon->edge_count; i++) {
            uint32_t far = nav_cross(view, &polygon->edges[i]).polygon;
            own = hash_u64(own + hash_of_point(polygon->edges[i].from) +
                           (far == NAV_NONE ? NAV_NONE : nav_whole_of(view->surface, far)));
        }
        digest += own;
    }
    for (uint32_t i = 0; i < view->surface->landings.count; i++) {
        const nav_landing *landing = &view->surface->landings.items[i];
        if (nav_link_is_open(view, landing->link))
            digest +=
                hash_u64(landing->link + hash_of_point(nav_xz_of(landing->spots[0].position)));
    }
    return digest;
}

static void unite_by_links(const nav_view *view, uint32_t *sets) {
    const nav_surface *surface = view->surface;
    for (uint32_t i = 0; i < surface->links.count; i++) {
        const nav_link *link = &surface->links.items[i];
        for (uint32_t k = 0; link->bidirectional && nav_link_is_open(view, i) &&
                             k < link->landing_count[0] * link->landing_count[1];
             k++) {
            const nav_landing *all = surface->landings.items;
            uint32_t from =
                all[link->first_landing[0] + k / link->landing_count[1]].spots[0].polygon;
            uint32_t to = all[link->first_landing[1] + k % link->landing_count[1]].spots[0].polygon;
            if (nav_is_open(view, from) && nav_is_open(view, to))
                sets_unite(sets, from, to);
        }
    }
}

void yard_check_structure(const obstacle_yard *yard) {
    const nav_view *view = yard->view;
    uint32_t count = view->surface->polygon_count, *sets = sets_new(count);
    ground_check(view);
    for (uint32_t p = 0; p < count; p++) {
        const nav_polygon *polygon = nav_polygon_at(view->surface, p);
        for (uint32_t i = 0; nav_is_open(view, p) && i < polygon->edge_count; i++) {
            uint32_t far = nav_cross(view, &polygon->edges[i]).polygon;
            require(far == NAV_NONE || nav_is_open(view, far));
            require(polygon->first_edge + i < view->surface->edge_count);
            if (far != NAV_NONE)
                sets_unite(sets, p, far);
        }
    }
    unite_by_links(view, sets);
    bool *is_taken = NEW(bool, view->island_count);
    for (uint32_t p = 0; p < count; p++) {
        if (!nav_is_open(view, p))
            continue;
        uint32_t first = sets_find(sets, p), island = nav_island_of(view, p);
        require(island == nav_island_of(view, first) && (first != p || !is_taken[island]));
        is_taken[island] = true;
    }
    free(is_taken);
    free(sets);
}

static double size_of(const yard_obstacle *obstacle) {
    const nav_shape *shape = &obstacle->shape;
    double size = shape->radius + hypot(shape->width, shape->length) / 2;
    for (uint32_t i = 0; i < shape->point_count; i++)
        size = fmax(size, hypot(shape->points[i].x, shape->points[i].z));
    return size + obstacle->margin;
}

static double standoff_of(const yard_obstacle *obstacle) {
    double curve = obstacle->shape.radius + obstacle->margin;
    return STRAIGHT_TOLERANCE + (curve > 0 ? 2 * fmax(20, curve * 0.00121) : 0);
}

typedef struct checker {
    const nav_view *view, *uncut;
    ARRAY(const yard_obstacle *) near; // Those that may touch the polygon being checked.
    index_array around;                // The uncut polygons round it.
} checker;

// 1 if the point must be covered, -1 if it must not be, and else 0.
static int cover_at(const checker *c, nav_point point, double slack) {
    int cover = -1;
    for (uint32_t i = 0; i < c->near.count; i++) {
        const yard_obstacle *own = c->near.items[i];
        double distance = shape_distance(&own->shape, point.x, point.z) - own->margin;
        if (distance < -INSIDE_TOLERANCE - slack && own->shape.height == YARD_ALL_FLOORS)
            return 1;
        if (distance <= standoff_of(own) + slack)
            cover = 0;
    }
    return cover;
}

static bool is_by_a_wall_of_the_map(const checker *c, nav_point point) {
    for (uint32_t i = 0; i < c->around.count; i++) {
        const nav_polygon *polygon = nav_polygon_at(c->view->surface, c->around.items[i]);
        for (const nav_edge *edge = polygon->edges; edge < polygon->edges + polygon->edge_count;
             edge++)
            if (nav_cross(c->uncut, edge).polygon == NAV_NONE &&
                segment_distance(nav_point_of(edge[0].from), nav_point_of(edge[1].from), point) <
                    0.75)
                return true;
    }
    return false;
}

static void check_piece(const checker *c, uint32_t number) {
    const nav_polygon *piece = nav_polygon_at(c->view->surface, number);
    for (const nav_edge *edge = piece->edges; edge < piece->edges + piece->edge_count; edge++) {
        nav_point from = nav_point_of(edge->from);
        nav_point middle = nav_point_between(from, nav_point_of(edge[1].from), 0.5);
        int cover = cover_at(c, middle, 0);
        require(cover < 1 && cover_at(c, from, 0) < 1);
        require(cover == 0 || nav_cross(c->view, edge).polygon != NAV_NONE ||
                is_by_a_wall_of_the_map(c, middle));
    }
}

static void check_point(const checker *c, uint32_t whole, const index_array *pieces, nav_xz point) {
    const nav_polygon *polygon = nav_polygon_at(c->view->surface, whole);
    uint32_t holders = 0, inner_holders = 0;
    nav_point exact = nav_point_of(point);
    if (!nav_polygon_holds(polygon, point))
        return;
    for (uint32_t i = 0; i < pieces->count; i++) {
        const nav_polygon *piece = nav_polygon_at(c->view->surface, pieces->items[i]);
        bool is_inner = nav_box_meets((nav_box){point, point}, piece);
        holders += is_inner && nav_polygon_holds(piece, point);
        for (uint32_t k = 0; is_inner && k < piece->edge_count; k++)
            is_inner = nav_turn(piece->edges[k].from, piece->edges[k + 1].from, point) > 0;
        inner_holders += is_inner;
    }
    int cover = cover_at(c, exact, 0);
    require(inner_holders == 0 || holders == 1);
    require(cover < 1 || !holders);
    bool is_well_inside = true;
    for (uint32_t k = 0; k < polygon->edge_count; k++)
        is_well_inside &= segment_distance(nav_point_of(polygon->edges[k].from),
                                           nav_point_of(polygon->edges[k + 1].from), exact) > 0.75;
    require(cover > -1 || holders || !is_well_inside);
}

static nav_xz point_in(const nav_polygon *polygon, random_state *random) {
    uint32_t edge = random_below(random, polygon->edge_count);
    nav_point on_edge =
        nav_point_between(nav_point_of(polygon->edges[edge].from),
                          nav_point_of(polygon->edges[edge + 1].from), random_unit(random));
    nav_xz corner = polygon->edges[random_below(random, polygon->edge_count)].from;
    return nav_point_round(nav_point_between(on_edge, nav_point_of(corner), random_unit(random)));
}

static void check_whole(checker *c, uint32_t whole, random_state *random) {
    const nav_surface *surface = c->view->surface;
    const nav_polygon *polygon = nav_polygon_at(surface, whole);
    index_array pieces = {0};
    nav_pieces_of(surface, whole, &pieces);
    nav_collect(surface->uncut, nav_box_around(nav_xz_of(polygon->min), nav_xz_of(polygon->max), 2),
                &c->around);
    for (uint32_t i = 0; i < pieces.count; i++) {
        require(nav_whole_of(surface, pieces.items[i]) == whole);
        check_piece(c, pieces.items[i]);
    }
    for (uint32_t i = 0; i < POINTS_PER_POLYGON + pieces.count; i++)
        check_point(c, whole, &pieces, point_in(polygon, random));
    for (uint32_t i = 0; i < 4 * c->near.count; i++) {
        const yard_obstacle *own = c->near.items[i / 4];
        double size = size_of(own);
        check_point(c, whole, &pieces,
                    nav_point_round(
                        (nav_point){own->shape.centre.x + size * (2 * random_unit(random) - 1),
                                    own->shape.centre.z + size * (2 * random_unit(random) - 1)}));
    }
    array_free(&pieces);
}

// Rounding may collapse ground that is under a millimetre wide, and a landing with it.
static bool is_needle(const nav_polygon *polygon) {
    int64_t twice_area = 0;
    for (uint32_t i = 2; i < polygon->edge_count; i++)
        twice_area +=
            nav_turn(polygon->edges[0].from, polygon->edges[i - 1].from, polygon->edges[i].from);
    return (double)twice_area < 2 * vec3_distance_xz(polygon->min, polygon->max);
}

static void check_landings(const checker *c, uint32_t whole) {
    const nav_surface *uncut = c->uncut->surface;
    uint32_t count;
    const uint32_t *landings = nav_landings_on(uncut, whole, &count);
    for (uint32_t i = 0; i < count; i++) {
        const nav_landing *landing = &uncut->landings.items[landings[i]];
        const nav_link *link = &c->view->surface->links.items[landing->link];
        int cover = cover_at(c, nav_point_of(nav_xz_of(landing->spots[0].position)), 2);
        bool is_point = uncut->links.items[landing->link].landing_count[landing->end] == 1 &&
                        vec3_equal(landing->spots[0].position, landing->spots[1].position);
        require(cover > -1 || link->landing_count[landing->end] ||
                is_needle(nav_polygon_at(uncut, whole)));
        require(cover < 1 || !is_point || !link->landing_count[landing->end]);
    }
}

void yard_check_ground(const obstacle_yard *yard, random_state *random) {
    const nav_surface *uncut = yard->view->surface->uncut;
    nav_view *uncut_view = nav_view_new(uncut, &yard->profile, &yard->closed, NULL);
    checker c = {.view = yard->view, .uncut = uncut_view};
    nav_box *boxes = NEW(nav_box, yard->standing.count);
    for (uint32_t i = 0; i < yard->standing.count; i++) {
        const yard_obstacle *own = &yard->standing.items[i];
        nav_xz centre = nav_xz_of(own->shape.centre);
        boxes[i] = nav_box_around(centre, centre, size_of(own) + standoff_of(own) + 4);
    }
    for (uint32_t whole = 0; whole < uncut->polygon_count; whole++) {
        c.near.count = 0;
        for (uint32_t i = 0; i < yard->standing.count; i++)
            if (nav_box_meets(boxes[i], nav_polygon_at(uncut, whole)))
                array_push(&c.near, &yard->standing.items[i]);
        if (nav_is_open(uncut_view, whole) &&
            (c.near.count || nav_is_cut(c.view->surface, whole))) {
            check_whole(&c, whole, random);
            check_landings(&c, whole);
        }
    }
    free(boxes);
    array_free(&c.near);
    array_free(&c.around);
    nav_view_free(uncut_view);
}

void yard_check_history(const obstacle_yard *yard) {
    problem why;
    nav_cutting *cutting = nav_cutting_begin(yard->view->surface->uncut, UINT64_MAX);
    for (uint32_t i = yard->standing.count; i-- > 0;)
        require(nav_cutting_add(cutting, obstacle_of(&yard->standing.items[i]), &why));
    const nav_surface *surface = nav_cutting_finish(cutting);
    nav_view *view = nav_view_new(surface, &yard->profile, &yard->closed, NULL);
    require(ground_digest(view) == ground_digest(yard->view));
    nav_view_free(view);
    nav_surface_release(surface);
}
