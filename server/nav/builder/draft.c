#include "nav/builder/draft.h"

#include "formats/seams.h"
#include "nav/grid.h"
#include "nav/polygon.h"

// Rounding can turn a polygon thinner than this inside out, so its neighbours say how it winds.
#define SLIVER_WIDTH 4
#define WINDING_PASS_LIMIT 32

static void add_triangle(draft *d, vec3 a, vec3 b, vec3 c) {
    bool turns_right = nav_turn(nav_xz_of(a), nav_xz_of(b), nav_xz_of(c)) < 0;
    array_push(&d->triangles, (nav_triangle){{a, turns_right ? c : b, turns_right ? b : c}});
}

static draft_polygon start_polygon(const draft *d, uint32_t part, uint32_t source) {
    return (draft_polygon){.first_corner = d->corners.count,
                           .first_triangle = d->triangles.count,
                           .part = part,
                           .source = source,
                           .original = NAV_NONE,
                           .shores = {d->polygons.count, d->polygons.count},
                           .heir = NAV_NONE};
}

static void finish_polygon(draft *d, draft_polygon polygon) {
    polygon.corner_count = d->corners.count - polygon.first_corner;
    polygon.triangle_count = d->triangles.count - polygon.first_triangle;
    array_push(&d->polygons, polygon);
}

static bool place_vertex(const nav_part_plan *plan, uint32_t vertex, vec3 *out, problem *why) {
    point3 placed = transform_apply(&plan->placement, plan->mesh->vertices.items[vertex]);
    if (!point3_in_range(placed))
        return FAIL(why, "part \"%s\" reaches more than %d km from the origin; place it nearer",
                    plan->name, COORDINATE_LIMIT_MM / 1000000);
    *out = point3_to_mm(placed);
    return true;
}

static bool add_polygon(draft *d, const nav_part_plan *plan, uint32_t part, uint32_t source,
                        problem *why) {
    const mesh *m = plan->mesh;
    const mesh_polygon *given = &m->polygons.items[source];
    draft_polygon polygon = start_polygon(d, part, source);
    vec3 placed[3];
    for (uint32_t i = 0; i < given->corner_count; i++) {
        if (!place_vertex(plan, m->corners.items[given->first_corner + i], placed, why))
            return false;
        array_push(&d->corners, (draft_corner){placed[0], false});
    }
    for (uint32_t i = 0; i < given->triangle_count; i++) {
        uint32_t triangle = m->polygon_triangles.items[given->first_triangle + i];
        for (int k = 0; k < 3; k++)
            if (!place_vertex(plan, m->triangles.items[triangle].vertices[k], &placed[k], why))
                return false;
        add_triangle(d, placed[0], placed[1], placed[2]);
    }
    const draft_corner *corners = &d->corners.items[polygon.first_corner];
    for (uint32_t i = 2; !given->triangle_count && i < given->corner_count; i++)
        add_triangle(d, corners[0].position, corners[i - 1].position, corners[i].position);
    finish_polygon(d, polygon);
    return true;
}

typedef struct winding {
    bool is_reversed, is_certain;
} winding;

static winding winding_by_area(const draft *d, uint32_t polygon) {
    double area = 0, perimeter = 0;
    nav_xz first = nav_xz_of(draft_corner_of(d, polygon, 0));
    for (uint32_t i = 0; i < d->polygons.items[polygon].corner_count; i++) {
        vec3 a = draft_corner_of(d, polygon, i), b = draft_corner_of(d, polygon, i + 1);
        area += (double)nav_turn(first, nav_xz_of(a), nav_xz_of(b));
        perimeter += vec3_distance_xz(a, b);
    }
    return (winding){area<0, fabs(area)> SLIVER_WIDTH * perimeter};
}

static int64_t alignment(const draft *d, const draft_join *join) {
    nav_xz ends[2][2];
    for (int side = 0; side < 2; side++)
        for (uint32_t end = 0; end < 2; end++)
            ends[side][end] =
                nav_xz_of(draft_corner_of(d, join->polygons[side], join->edges[side] + end));
    return nav_dot(ends[0][0], ends[0][1], ends[1][0], ends[1][1]);
}

// Joined edges run opposite ways. False when no sliver learnt anything.
static bool wind_slivers(const draft *d, uint32_t first_join, uint32_t first, winding *windings) {
    bool learnt = false;
    for (uint32_t i = first_join; i < d->joins.count; i++) {
        const draft_join *join = &d->joins.items[i];
        winding *a = &windings[join->polygons[0] - first],
                *b = &windings[join->polygons[1] - first];
        int64_t aligned = a->is_certain != b->is_certain ? alignment(d, join) : 0;
        if (!aligned)
            continue;
        winding known = a->is_certain ? *a : *b;
        *(a->is_certain ? b : a) = (winding){known.is_reversed != (aligned > 0), true};
        learnt = true;
    }
    return learnt;
}

static void wind_left(draft *d, uint32_t first, uint32_t first_join) {
    uint32_t count = d->polygons.count - first;
    winding *windings = NEW(winding, count);
    for (uint32_t i = 0; i < count; i++)
        windings[i] = winding_by_area(d, first + i);
    for (int pass = 0; pass < WINDING_PASS_LIMIT; pass++)
        if (!wind_slivers(d, first_join, first, windings))
            break;
    for (uint32_t i = 0; i < count; i++) {
        const draft_polygon *polygon = &d->polygons.items[first + i];
        draft_corner *low = &d->corners.items[polygon->first_corner];
        draft_corner *high = low + polygon->corner_count - 1;
        for (low++; windings[i].is_reversed && low < high; low++, high--)
            SWAP(*low, *high);
    }
    for (uint32_t i = first_join; i < d->joins.count; i++)
        for (int side = 0; side < 2; side++) {
            draft_join *join = &d->joins.items[i];
            const draft_polygon *polygon = &d->polygons.items[join->polygons[side]];
            if (windings[join->polygons[side] - first].is_reversed)
                join->edges[side] = polygon->corner_count - 1 - join->edges[side];
            d->corners.items[polygon->first_corner + join->edges[side]].is_taken = true;
        }
    free(windings);
}

bool draft_add_part(draft *d, const nav_layout *layout, uint32_t part, problem *why) {
    const nav_part_plan *plan = &layout->parts[part];
    uint32_t first = d->polygons.count, first_join = d->joins.count;
    if (plan->removed)
        return true;
    if (plan->mesh->polygons.count > NAV_POLYGON_LIMIT - first)
        return FAIL(why, "the map has more than %d polygons; split it", NAV_POLYGON_LIMIT);
    for (uint32_t source = 0; source < plan->mesh->polygons.count; source++)
        if (!add_polygon(d, plan, part, source, why))
            return false;
    for (uint32_t i = 0; i < plan->mesh->joins.count; i++) {
        const mesh_join *join = &plan->mesh->joins.items[i];
        if (join->polygons[0] != join->polygons[1])
            array_push(&d->joins,
                       (draft_join){{first + join->polygons[0], first + join->polygons[1]},
                                    {join->edges[0], join->edges[1]}});
    }
    wind_left(d, first, first_join);
    return true;
}

static bool is_open_edge(const nav_surface *surface, const bool *gone, const nav_edge *edge) {
    return edge->neighbour == NAV_NONE || gone[nav_polygon_at(surface, edge->neighbour)->region];
}

static void copy_polygon(draft *d, const nav_surface *surface, const bool *gone, uint32_t index) {
    const nav_polygon *original = nav_polygon_at(surface, index);
    draft_polygon copy = start_polygon(d, nav_region_of(surface, index)->part, original->source);
    copy.original = index;
    for (uint32_t i = 0; i < original->edge_count; i++)
        array_push(&d->corners,
                   (draft_corner){nav_spot_at(surface, index, original->edges[i].from).position,
                                  !is_open_edge(surface, gone, &original->edges[i])});
    finish_polygon(d, copy);
}

void draft_copy_surroundings(draft *d, const nav_surface *surface, const bool *gone_regions,
                             double margin_mm) {
    index_array near = {0}, wanted = {0};
    for (uint32_t polygon = 0; polygon < d->polygons.count; polygon++) {
        const draft_polygon *own = &d->polygons.items[polygon];
        for (uint32_t i = 0; i < own->corner_count; i++) {
            if (d->corners.items[own->first_corner + i].is_taken)
                continue;
            nav_xz a = nav_xz_of(draft_corner_of(d, polygon, i));
            nav_xz b = nav_xz_of(draft_corner_of(d, polygon, i + 1));
            nav_box box = nav_box_around(a, b, margin_mm + 1);
            nav_collect(surface->base, box, &near);
            for (uint32_t k = 0; k < near.count; k++)
                if (!gone_regions[nav_polygon_at(surface, near.items[k])->region])
                    array_push(&wanted, near.items[k]);
        }
    }
    indices_sort_unique(&wanted);
    for (uint32_t i = 0; i < wanted.count; i++)
        copy_polygon(d, surface, gone_regions, wanted.items[i]);
    array_free(&near);
    array_free(&wanted);
}

static nav_agent_type agent_type_of(const nav_layout *layout, const draft_polygon *polygon) {
    const nav_part_plan *part = &layout->parts[polygon->part];
    return nav_agent_type_in(part, part->mesh->polygons.items[polygon->source].agent_type);
}

// Open edges weld when they face each other, give or take 45 degrees.
static bool may_weld(const draft *d, const nav_layout *layout, const draft_join *join) {
    double lengths = 1;
    const draft_polygon *sides[2];
    for (int side = 0; side < 2; side++) {
        uint32_t polygon = join->polygons[side], edge = join->edges[side];
        sides[side] = &d->polygons.items[polygon];
        lengths *= vec3_distance_xz(draft_corner_of(d, polygon, edge),
                                    draft_corner_of(d, polygon, edge + 1));
    }
    return (sides[0]->original == NAV_NONE || sides[1]->original == NAV_NONE) &&
           (double)alignment(d, join) < -M_SQRT1_2 * lengths &&
           agent_types_match(agent_type_of(layout, sides[0]), agent_type_of(layout, sides[1]));
}

// A copy that nothing is welded to stays as it is in the base.
static void drop_unwelded_copies(draft *d, uint32_t first_weld) {
    bool *is_welded = NEW(bool, d->polygons.count);
    for (uint32_t i = first_weld; i < d->joins.count; i++)
        is_welded[d->joins.items[i].polygons[0]] = is_welded[d->joins.items[i].polygons[1]] = true;
    for (uint32_t i = 0; i < d->polygons.count; i++)
        if (d->polygons.items[i].original != NAV_NONE && !is_welded[i])
            d->polygons.items[i].corner_count = 0;
    free(is_welded);
}

bool draft_weld(draft *d, const nav_layout *layout, problem *why) {
    ARRAY(seam_edge) edges = {0};
    array_reserve(&edges, d->corners.count);
    for (uint32_t polygon = 0; polygon < d->polygons.count; polygon++) {
        const draft_polygon *p = &d->polygons.items[polygon];
        for (uint32_t i = 0; i < p->corner_count && !layout->parts[p->part].glides; i++)
            if (!d->corners.items[p->first_corner + i].is_taken)
                array_push(&edges, (seam_edge){vec3_to_metres(draft_corner_of(d, polygon, i)),
                                               vec3_to_metres(draft_corner_of(d, polygon, i + 1)),
                                               p->part, polygon, i});
    }
    seam_array seams = {0};
    // Rounding to millimetres must not part what was just within the margin.
    bool found = seams_find(edges.items, edges.count, layout->weld + 0.0015, &seams);
    uint32_t first_weld = d->joins.count;
    for (uint32_t i = 0; i < seams.count; i++) {
        const seam_edge *a = &edges.items[seams.items[i].edges[0]];
        const seam_edge *b = &edges.items[seams.items[i].edges[1]];
        draft_join join = {{a->polygon, b->polygon}, {a->edge, b->edge}};
        if (may_weld(d, layout, &join))
            array_push(&d->joins, join);
    }
    drop_unwelded_copies(d, first_weld);
    array_free(&edges);
    array_free(&seams);
    return found || FAIL(why, "too many open edges lie within the weld margin of each other; "
                              "lower \"weld\", or remove parts that overlap");
}

uint32_t draft_add_bridge(draft *d, const uint32_t shores[2], const vec3 corners[4]) {
    // It belongs to the part that is being placed, not to a copy of the ground around that part.
    int own = d->polygons.items[shores[1]].original == NAV_NONE;
    const draft_polygon *shore = &d->polygons.items[shores[own]];
    draft_polygon bridge = start_polygon(d, shore->part, shore->source);
    bridge.shores[0] = bridge.heir = shores[own];
    bridge.shores[1] = shores[!own];
    add_triangle(d, corners[0], corners[1], corners[2]);
    add_triangle(d, corners[0], corners[2], corners[3]);
    finish_polygon(d, bridge);
    return d->polygons.count - 1;
}

void draft_free(draft *d) {
    array_free(&d->polygons);
    array_free(&d->corners);
    array_free(&d->triangles);
    array_free(&d->joins);
    array_free(&d->hinges);
}
