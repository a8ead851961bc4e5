#include "navgate/inspect/gaps.h"

#include "base/id_map.h"
#include "formats/box_tree.h"
#include "formats/seams.h"

#define GAP_LIMIT 100
#define WORK_LIMIT 400000000u
#define TOUCHING 0.01   // Metres, as is all below.
#define WIDEST_WELD 2.0 // To suggest.
#define SAME_FLOOR 0.5
#define LINK_INSET 0.25
// Of equally near points, the middle of a wall is a better place for a link than a corner.
#define CORNER_HANDICAP 0.0001

typedef struct wall {
    seam_edge edge;
    box3 box;
    double distance; // To the box of the part being compared.
} wall;

typedef struct outline {
    ARRAY(wall) walls;
    index_array polygons;
    box3 box;
    uint32_t group; // A part that it is joined to; following these ends at one for the whole group.
} outline;

typedef struct survey {
    const map_plan *plan;
    const nav_surface *surface;
    outline *parts;
    id_map settled; // Pairs that are joined, or explained already.
    uint64_t work;
    gap_array *out;
} survey;

typedef struct approach {
    point3 ends[2];
    uint32_t polygons[2];
    double distance, handicapped;
} approach;

static double box_distance(const box3 *a, const box3 *b) {
    double sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        double before = a->min[axis] - b->max[axis], after = b->min[axis] - a->max[axis];
        double gap = before > 0 ? before : after > 0 ? after : 0;
        sum += gap * gap;
    }
    return sqrt(sum);
}

static uint32_t group_of(survey *all, uint32_t part) {
    while (all->parts[part].group != part)
        part = all->parts[part].group = all->parts[all->parts[part].group].group;
    return part;
}

static uint64_t pair_key(uint32_t a, uint32_t b) {
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

static void join(survey *all, uint32_t a, uint32_t b) {
    id_map_put(&all->settled, pair_key(a, b), all);
    uint32_t group = group_of(all, b);
    all->parts[group_of(all, a)].group = group;
}

static void find_groups(survey *all) {
    const nav_surface *surface = all->surface;
    for (uint32_t i = 0; i < surface->borders.count; i++) {
        const uint32_t *regions = surface->borders.items[i].sections;
        join(all, surface->regions.items[regions[0]].part, surface->regions.items[regions[1]].part);
    }
    for (uint32_t i = 0; i < surface->links.count; i++) {
        const nav_link *link = &surface->links.items[i];
        if (!nav_link_is_attached(link))
            continue;
        const nav_landing *landings = surface->landings.items;
        uint32_t first =
            nav_region_of(surface, landings[link->first_landing[0]].spots[0].polygon)->part;
        for (int end = 0; end < 2; end++)
            for (uint32_t k = 0; k < link->landing_count[end]; k++)
                join(all, first,
                     nav_region_of(surface, landings[link->first_landing[end] + k].spots[0].polygon)
                         ->part);
    }
}

static point3 corner_at(const nav_polygon *polygon, uint32_t corner) {
    nav_xz at = polygon->edges[corner].from;
    return vec3_to_metres((vec3){at.x, nav_height(polygon, at), at.z});
}

static void trace_outlines(survey *all) {
    for (uint32_t p = 0; p < all->surface->polygon_count; p++) {
        const nav_polygon *polygon = nav_polygon_at(all->surface, p);
        uint32_t part = nav_region_of(all->surface, p)->part;
        outline *own = &all->parts[part];
        const box3 *so_far = &own->box;
        point3 extremes[] = {vec3_to_metres(polygon->min),
                             vec3_to_metres(polygon->max),
                             {so_far->min[0], so_far->min[1], so_far->min[2]},
                             {so_far->max[0], so_far->max[1], so_far->max[2]}};
        own->box = box3_around(extremes, own->polygons.count ? 4 : 2, 0);
        array_push(&own->polygons, p);
        for (uint32_t e = 0; e < polygon->edge_count; e++) {
            if (polygon->edges[e].neighbour != NAV_NONE)
                continue;
            point3 ends[] = {corner_at(polygon, e), corner_at(polygon, e + 1)};
            array_push(&own->walls,
                       {.edge = {.from = ends[0], .to = ends[1], .group = part, .polygon = p},
                        .box = box3_around(ends, 2, 0)});
        }
    }
}

static point3 along(const seam_edge *edge, double share) {
    point3 a = edge->from, b = edge->to;
    return (point3){a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share,
                    a.z + (b.z - a.z) * share};
}

static void try_point(const seam_edge *own, double own_share, const seam_edge *edge, int side,
                      approach *best) {
    point3 p = along(own, own_share);
    point3 a = edge->from, b = edge->to, d = {b.x - a.x, b.y - a.y, b.z - a.z};
    double share = ((p.x - a.x) * d.x + (p.y - a.y) * d.y + (p.z - a.z) * d.z) /
                   (d.x * d.x + d.y * d.y + d.z * d.z);
    point3 q = along(edge, fmin(1, fmax(0, share)));
    double distance = hypot(hypot(p.x - q.x, p.z - q.z), p.y - q.y);
    double handicapped = distance + (own_share == 0.5 ? 0 : CORNER_HANDICAP);
    if (handicapped < best->handicapped) {
        best->handicapped = handicapped;
        best->ends[side] = p;
        best->ends[!side] = q;
        best->polygons[side] = own->polygon;
        best->polygons[!side] = edge->polygon;
        best->distance = distance;
    }
}

static int compare_walls(const void *a, const void *b) {
    return ORDER(((const wall *)a)->distance, ((const wall *)b)->distance);
}

static void sort_towards(outline *own, const outline *other) {
    for (uint32_t i = 0; i < own->walls.count; i++)
        own->walls.items[i].distance = box_distance(&own->walls.items[i].box, &other->box);
    array_sort(&own->walls, compare_walls);
}

static approach nearest_approach(survey *all, outline *a, outline *b) {
    sort_towards(a, b);
    sort_towards(b, a);
    all->work += 20 * ((uint64_t)a->walls.count + b->walls.count);
    approach best = {.distance = INFINITY, .handicapped = INFINITY};
    for (uint32_t i = 0; i < a->walls.count && a->walls.items[i].distance < best.handicapped; i++) {
        const wall *p = &a->walls.items[i];
        for (uint32_t k = 0; k < b->walls.count && b->walls.items[k].distance < best.handicapped &&
                             all->work++ < WORK_LIMIT;
             k++) {
            const wall *q = &b->walls.items[k];
            if (box_distance(&p->box, &q->box) >= best.handicapped)
                continue;
            static const double shares[] = {0.5, 0, 1};
            for (size_t s = 0; s < COUNT_OF(shares); s++) {
                try_point(&p->edge, shares[s], &q->edge, 0, &best);
                try_point(&q->edge, shares[s], &p->edge, 1, &best);
            }
        }
    }
    return best;
}

// Both outlines must be sorted towards each other.
static bool would_weld(const outline *a, const outline *b, double margin) {
    ARRAY(seam_edge) edges = {0};
    for (int side = 0; side < 2; side++) {
        const outline *own = side ? b : a;
        for (uint32_t i = 0; i < own->walls.count && own->walls.items[i].distance <= margin; i++)
            array_push(&edges, own->walls.items[i].edge);
    }
    seam_array seams = {0};
    bool found = edges.count && seams_find(edges.items, edges.count, margin, &seams) && seams.count;
    array_free(&seams);
    array_free(&edges);
    return found;
}

static bool covers(const nav_polygon *polygon, vec3 point) {
    for (uint32_t e = 0; e < polygon->edge_count; e++)
        if (nav_turn(polygon->edges[e].from, polygon->edges[e + 1].from, nav_xz_of(point)) <= 0)
            return false;
    return abs(nav_height(polygon, nav_xz_of(point)) - point.y) <= SAME_FLOOR * 1000;
}

// Whether the middle of one of a's nearest walls lies on b's ground.
static bool intrudes(survey *all, const outline *a, const outline *b) {
    for (uint32_t i = 0; i < a->walls.count && i < 64; i++) {
        if (a->walls.items[i].distance > SAME_FLOOR)
            break;
        vec3 middle = point3_to_mm(along(&a->walls.items[i].edge, 0.5));
        all->work += b->polygons.count;
        for (uint32_t k = 0; k < b->polygons.count; k++)
            if (covers(nav_polygon_at(all->surface, b->polygons.items[k]), middle))
                return true;
    }
    return false;
}

// A link's end on an edge that both parts share could land on either.
static vec3 link_end_at(const survey *all, const approach *nearest, int side) {
    seam_edge inwards = {
        .from = nearest->ends[side],
        .to = vec3_to_metres(nav_centre(all->surface, nearest->polygons[side]).position)};
    if (nearest->distance > TOUCHING)
        return point3_to_mm(inwards.from);
    double length = hypot(inwards.to.x - inwards.from.x, inwards.to.z - inwards.from.z);
    return point3_to_mm(along(&inwards, LINK_INSET / fmax(length, LINK_INSET)));
}

static problem explain(survey *all, const part_gap *gap, double distance) {
    const outline *a = &all->parts[gap->parts[0]], *b = &all->parts[gap->parts[1]];
    nav_agent_type p = all->plan->parts.items[gap->parts[0]].agent_type;
    nav_agent_type q = all->plan->parts.items[gap->parts[1]].agent_type;
    point3 from = vec3_to_metres(gap->ends[0]), to = vec3_to_metres(gap->ends[1]);
    double weld = all->plan->weld, needed = ceil(distance * 100 + 0.5) / 100;
    problem cause, remedy = {""}, whole;
    if (p.is_set && q.is_set && p.id != q.id) {
        problem_set(&whole, "they serve different agent types, %d and %d", p.id, q.id);
        return whole;
    }
    if (needed > weld && needed <= WIDEST_WELD && would_weld(a, b, needed))
        problem_set(&remedy, "set \"weld\" to %g, or ", needed);
    if (!remedy.text[0] && (intrudes(all, a, b) || intrudes(all, b, a))) {
        problem_set(&whole, "they overlap, and only open edges can be welded; move them apart "
                            "until their edges meet, or add a link with \"start_part\" and "
                            "\"end_part\"");
        return whole;
    }
    if (distance > fmax(weld, TOUCHING))
        problem_set(&cause, "their nearest edges are %.3f m apart", distance);
    else if (remedy.text[0] && weld == 0)
        problem_set(&cause, "their edges touch, but without \"weld\" only links join parts");
    else
        problem_set(&cause, "they meet only at a point, with no edges that run side by side");
    if (distance > fmax(weld, TOUCHING) && fabs(from.y - to.y) > TOUCHING)
        problem_set(&cause, "their nearest edges are %.3f m apart, %.3f m of it in height",
                    distance, fabs(from.y - to.y));
    problem_set(&whole, "%s; %sadd a link from [%.9g, %.9g, %.9g] to [%.9g, %.9g, %.9g]",
                cause.text, remedy.text, from.x, from.y, from.z, to.x, to.y, to.z);
    return whole;
}

static bool has_room(const survey *all) {
    return all->out->count < GAP_LIMIT && all->work < WORK_LIMIT;
}

static void consider(survey *all, uint32_t a, uint32_t b, bool only_if_touching) {
    if (!has_room(all) || id_map_get(&all->settled, pair_key(a, b)))
        return;
    outline *p = &all->parts[a], *q = &all->parts[b];
    approach nearest = nearest_approach(all, p, q);
    if (!has_room(all) || isinf(nearest.distance) ||
        (only_if_touching && !would_weld(p, q, TOUCHING)))
        return;
    id_map_put(&all->settled, pair_key(a, b), all);
    part_gap gap = {.parts = {a, b},
                    .polygons = {nearest.polygons[0], nearest.polygons[1]},
                    .ends = {link_end_at(all, &nearest, 0), link_end_at(all, &nearest, 1)}};
    gap.reason = explain(all, &gap, nearest.distance);
    array_push(all->out, gap);
}

typedef struct neighbour {
    uint32_t parts[2];
    double distance;
    bool is_found;
} neighbour;

static void compare_parts(survey *all) {
    const uint32_t count = all->plan->parts.count;
    neighbour *nearest = NEW(neighbour, count);
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = a + 1; b < count && all->parts[a].walls.count; b++) {
            if (!all->parts[b].walls.count)
                continue;
            double distance = box_distance(&all->parts[a].box, &all->parts[b].box);
            if (distance <= TOUCHING)
                consider(all, a, b, true);
            uint32_t groups[] = {group_of(all, a), group_of(all, b)};
            for (int side = 0; side < 2 && groups[0] != groups[1]; side++)
                if (!nearest[groups[side]].is_found || distance < nearest[groups[side]].distance)
                    nearest[groups[side]] = (neighbour){{a, b}, distance, true};
        }
    }
    // A group whose gap is explained already needs no second one.
    for (uint32_t i = 0; i < all->out->count; i++) {
        const uint32_t *parts = all->out->items[i].parts;
        uint32_t groups[] = {group_of(all, parts[0]), group_of(all, parts[1])};
        if (groups[0] != groups[1])
            nearest[groups[0]].is_found = nearest[groups[1]].is_found = false;
    }
    for (uint32_t group = 0; group < count; group++)
        if (nearest[group].is_found)
            consider(all, nearest[group].parts[0], nearest[group].parts[1], false);
    free(nearest);
}

bool find_gaps(const map_generation *map, gap_array *out) {
    survey all = {.plan = map_plan_of(map), .surface = map_surface(map), .out = out};
    const uint32_t count = all.plan->parts.count;
    if (count < 2)
        return true;
    all.parts = NEW(outline, count);
    for (uint32_t i = 0; i < count; i++)
        all.parts[i].group = i;
    find_groups(&all);
    trace_outlines(&all);
    compare_parts(&all);
    for (uint32_t i = 0; i < count; i++) {
        array_free(&all.parts[i].walls);
        array_free(&all.parts[i].polygons);
    }
    free(all.parts);
    id_map_free(&all.settled);
    return has_room(&all);
}
