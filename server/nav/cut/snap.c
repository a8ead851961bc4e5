#include "nav/cut/snap.h"

// Bending an edge twice over moves it by less, so what is further from the polygon cannot shape it.
#define CLEAR_OF_POLYGON 3

// A pixel's `origin`, which is also the end of its key.
#define IS_OWN 1u             // It is hot without a pin.
#define IS_FOUND_NEXT_DOOR 2u // The ground beyond one shared segment needs no pin for it.
#define ORIGIN_BITS 2

// A pixel's `seen`: how it lies to one outline.
#define IS_RIGHT_OF_IT 1u
#define IS_LEFT_OF_IT 2u
#define IS_MET 4u

static int64_t manhattan(nav_xz a, nav_xz b) {
    return (int64_t)abs(b.x - a.x) + abs(b.z - a.z);
}

static void add_segment(snapper *s, nav_xz from, nav_xz to, snap_segment model) {
    model.from = from;
    model.to = to;
    model.box = box_of_segment(from, to);
    array_push(&s->segments, model);
}

// False if it has no segment.
static bool close_outline(snapper *s, snap_outline outline) {
    outline.first = s->outlines.count ? array_last(&s->outlines)->end : 0;
    outline.end = s->segments.count;
    array_push(&s->outlines, outline);
    return outline.first < outline.end;
}

static void add_polygon(snapper *s, const nav_polygon *polygon, nav_box near) {
    for (const nav_edge *edge = polygon->edges; edge < polygon->edges + polygon->edge_count; edge++)
        if (boxes_meet(box_of_segment(edge[0].from, edge[1].from), near))
            add_segment(s, edge[0].from, edge[1].from,
                        (snap_segment){.is_wall = edge->neighbour == NAV_NONE});
    close_outline(s, (snap_outline){.box = s->box, .kind = OUTLINE_OF_POLYGON});
}

static void add_sides(snapper *s, const cut_cell *cell) {
    nav_edge sides[5];
    polygon_of_box(cell->box, sides);
    for (uint32_t i = 0; i < 4; i++)
        if (cell->inner_sides >> i & 1)
            add_segment(s, sides[i].from, sides[i + 1].from, (snap_segment){.is_side = true});
    close_outline(s, (snap_outline){.box = s->box, .kind = OUTLINE_OF_CELL});
}

// Whether the cell's share of the polygon is all well on the ring's side of one of its edges.
static bool is_clear_behind(snapper *s, const nav_polygon *polygon, nav_xz from, nav_xz to) {
    int64_t margin = -CLEAR_OF_POLYGON * manhattan(from, to);
    nav_xz leftmost = {to.z > from.z ? s->box.min.x : s->box.max.x,
                       to.x > from.x ? s->box.max.z : s->box.min.z};
    if (nav_turn(from, to, leftmost) < margin)
        return true;
    uint32_t hidden = 0;
    while (hidden < polygon->edge_count && nav_turn(from, to, polygon->edges[hidden].from) < margin)
        hidden++;
    s->steps += hidden;
    return hidden == polygon->edge_count;
}

// Backwards, to have the ground on its left. False if it covers all of the cell's ground.
static bool add_ring(snapper *s, const cut_ring *ring, const nav_polygon *polygon, nav_box near) {
    for (const nav_edge *edge = ring->edges + ring->outline.edge_count; edge > ring->edges; edge--)
        if (boxes_meet(box_of_segment(edge[0].from, edge[-1].from), near) &&
            !is_clear_behind(s, polygon, edge[0].from, edge[-1].from))
            add_segment(s, edge[0].from, edge[-1].from,
                        (snap_segment){.is_wall = true, .cuts_all_under = ring->cuts_all_under});
    s->steps += 1 + ring->outline.edge_count / 4;
    return close_outline(
        s, (snap_outline){.box = box_of_polygon(&ring->outline), .kind = OUTLINE_OF_RING});
}

// A convex outline that meets a box is, inside that box, bounded by its edges that meet it. False
// if the cell has no ground.
static bool add_outlines(snapper *s, const nav_polygon *polygon, const cut_cell *cell) {
    nav_box near = box_grown(cell->box, CELL_MARGIN);
    add_polygon(s, polygon, near);
    add_sides(s, cell);
    for (uint32_t i = 0; i < cell->rings.count; i++)
        if (!add_ring(s, cell->rings.items[i], polygon, near))
            return false;
    return true;
}

static void heat(snapper *s, nav_xz pixel, uint32_t origin) {
    if (box_holds(s->box, pixel))
        array_push(&s->sorting, (uint64_t)(pixel.x - s->box.min.x) << 32 |
                                    (uint32_t)(pixel.z - s->box.min.z) << ORIGIN_BITS | origin);
}

// start + length * before / whole, rounded as pixels are. `whole` is positive.
static int32_t coordinate_between(int32_t start, int32_t length, int64_t before, int64_t whole) {
    int32_t guess = round_to_int((double)length * (double)before / (double)whole);
    // The two products may wrap, but their difference is under `whole`.
    int64_t excess =
        2 * (int64_t)((uint64_t)length * (uint64_t)before - (uint64_t)guess * (uint64_t)whole);
    return start + guess + (excess >= whole) - (excess < -whole);
}

// Whether a crossing is on a segment that counts in its `shared_count`, and the ground beyond that
// segment has the other one too. `earlier` is of an earlier outline.
static bool is_found_next_door(const snap_segment *earlier, const snap_segment *later, nav_xz at) {
    if (earlier->is_side || (earlier->is_wall && later->is_side))
        return true;
    return !earlier->is_wall && later->cuts_all_under && !nav_xz_equal(at, earlier->from) &&
           !nav_xz_equal(at, earlier->to);
}

static void heat_crossing(snapper *s, const snap_segment *earlier, const snap_segment *later) {
    nav_xz a = later->from, b = later->to, c = earlier->from, d = earlier->to;
    int64_t before = nav_turn(c, d, a), after = nav_turn(c, d, b);
    if (!(signs_differ(before, after) & signs_differ(nav_turn(a, b, c), nav_turn(a, b, d))))
        return;
    int64_t whole = llabs(before - after);
    nav_xz at = {coordinate_between(a.x, b.x - a.x, llabs(before), whole),
                 coordinate_between(a.z, b.z - a.z, llabs(before), whole)};
    heat(s, at, IS_OWN | (is_found_next_door(earlier, later, at) ? IS_FOUND_NEXT_DOOR : 0));
}

// Whether the outline goes on from the segment's end, with none left out.
static bool is_continued(const snapper *s, const snap_outline *outline,
                         const snap_segment *segment) {
    const snap_segment *segments = s->segments.items;
    bool is_last = segment + 1 == segments + outline->end;
    return nav_xz_equal(segment->to, is_last ? segments[outline->first].from : segment[1].from);
}

static void find_pixels(snapper *s, const cut_cell *cell) {
    const snap_segment *segments = s->segments.items;
    for (uint32_t i = 0; i < s->outlines.count && s->steps <= s->step_limit; i++) {
        const snap_outline *outline = &s->outlines.items[i];
        s->steps += (uint64_t)outline->first * (outline->end - outline->first);
        for (const snap_segment *p = segments + outline->first; p < segments + outline->end; p++) {
            heat(s, p->from, IS_OWN);
            if (!is_continued(s, outline, p))
                heat(s, p->to, IS_OWN);
            for (const snap_segment *q = segments; q < segments + outline->first; q++)
                if (boxes_meet(p->box, q->box))
                    heat_crossing(s, q, p);
        }
    }
    for (uint32_t i = 0; i < cell->pins.count; i++)
        heat(s, cell->pins.items[i].at, 0);
}

static void list_pixels(snapper *s) {
    s->steps += 4 * (uint64_t)s->sorting.count;
    keys_sort(&s->sorting);
    snap_pixel *pixels = array_reserve(&s->pixels, s->sorting.count);
    const uint64_t *keys = s->sorting.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < s->sorting.count; i++) {
        if (!i || (keys[i] ^ keys[i - 1]) >> ORIGIN_BITS)
            pixels[count++] =
                (snap_pixel){{s->box.min.x + (int32_t)(keys[i] >> 32),
                              s->box.min.z + (int32_t)((uint32_t)keys[i] >> ORIGIN_BITS)},
                             .first_visit = NAV_NONE};
        pixels[count - 1].origin |= keys[i] & (IS_OWN | IS_FOUND_NEXT_DOOR);
    }
    s->pixels.count = count;
}

// Notes which side of the segment the pixels in a range are on. Leaves in `sorting` those that it
// meets, in order along it.
static void pass_pixels(snapper *s, const snap_segment *segment, uint32_t first, uint32_t end) {
    snap_pixel *pixels = s->pixels.items;
    uint64_t *keys = s->sorting.items;
    const nav_xz a = segment->from, b = segment->to;
    const int64_t slack = manhattan(a, b) / 2;
    uint32_t near_count = 0;
    for (uint32_t i = first; i < end; i++) {
        int64_t turn = nav_turn(a, b, pixels[i].at);
        pixels[i].seen |= turn < 0 ? IS_RIGHT_OF_IT : IS_LEFT_OF_IT;
        keys[near_count] = i;
        near_count += (uint64_t)(turn + slack) <= (uint64_t)(2 * slack);
    }
    s->steps += (end - first) / 2;
    s->sorting.count = 0;
    for (uint32_t i = 0; i < near_count; i++) {
        snap_pixel *pixel = &pixels[keys[i]];
        if (!segment_meets_pixel(a, b, pixel->at))
            continue;
        pixel->seen |= IS_MET;
        keys[s->sorting.count++] = (uint64_t)manhattan(a, pixel->at) << 32 | keys[i];
    }
    keys_sort(&s->sorting);
}

static void add_visit(snapper *s, snap_visit visit) {
    uint32_t number = s->visits.count++;
    visit.before = number - 1;
    visit.after = number + 1;
    if (visit.pixel != NAV_NONE) {
        visit.next_at_pixel = s->pixels.items[visit.pixel].first_visit;
        s->pixels.items[visit.pixel].first_visit = number;
    }
    s->visits.items[number] = visit;
}

// After pass_pixels. The segment's end is left to the next, if that starts there.
static void bend(snapper *s, uint32_t outline, const snap_segment *segment) {
    array_reserve(&s->visits, (size_t)s->visits.count + s->sorting.count + 2);
    snap_visit visit = {segment->from, NAV_NONE, .outline = outline,
                        .is_ring = s->outlines.items[outline].kind == OUTLINE_OF_RING,
                        .is_wall = segment->is_wall};
    if (!s->sorting.count || s->sorting.items[0] >> 32)
        add_visit(s, visit);
    for (uint32_t i = 0; i < s->sorting.count; i++) {
        visit.pixel = (uint32_t)s->sorting.items[i];
        snap_pixel *pixel = &s->pixels.items[visit.pixel];
        visit.at = pixel->at;
        bool is_end = nav_xz_equal(visit.at, segment->to);
        bool is_corner = is_end || !(s->sorting.items[i] >> 32);
        pixel->shared_count += !segment->is_wall && (segment->is_side || !is_corner);
        if (!is_end)
            add_visit(s, visit);
    }
    visit.at = segment->to;
    visit.pixel = NAV_NONE;
    if (!is_continued(s, &s->outlines.items[outline], segment))
        add_visit(s, visit);
}

// Bending never takes an outline over a hot pixel that it does not meet.
static void bend_outline(snapper *s, uint32_t number) {
    const snap_outline outline = s->outlines.items[number];
    const snap_segment *segments = s->segments.items;
    snap_pixel *pixels = s->pixels.items;
    uint32_t first = 0, end = s->pixels.count, first_visit = s->visits.count;
    if (outline.first == outline.end)
        return;
    while (first < end && pixels[first].at.x < outline.box.min.x)
        first++;
    while (first < end && pixels[end - 1].at.x > outline.box.max.x)
        end--;
    for (uint32_t i = outline.first; i < outline.end; i++) {
        pass_pixels(s, &segments[i], first, end);
        bend(s, number, &segments[i]);
    }
    s->visits.items[first_visit].before = s->visits.count - 1;
    array_last(&s->visits)->after = first_visit;
    for (uint32_t i = first; i < end; i++) {
        pixels[i].is_off_ground |= outline.kind == OUTLINE_OF_RING
                                       ? pixels[i].seen == IS_RIGHT_OF_IT
                                       : (pixels[i].seen & ~IS_LEFT_OF_IT) == IS_RIGHT_OF_IT;
        pixels[i].seen = 0;
    }
}

void snap_cell(snapper *s, const nav_polygon *polygon, const cut_cell *cell) {
    s->box = box_overlap(cell->box, box_of_polygon(polygon));
    s->segments.count = s->outlines.count = s->pixels.count = s->visits.count = s->sorting.count =
        0;
    if (!add_outlines(s, polygon, cell))
        return;
    find_pixels(s, cell);
    list_pixels(s);
    for (uint32_t i = 0; i < s->outlines.count && s->steps <= s->step_limit; i++)
        bend_outline(s, i);
    if (s->steps > s->step_limit)
        s->pixels.count = 0;
}

void snap_list_pins(const snapper *s, key_array *out) {
    out->count = 0;
    for (uint32_t i = 0; i < s->pixels.count; i++) {
        const snap_pixel *pixel = &s->pixels.items[i];
        uint32_t knowing_count = pixel->origin & IS_FOUND_NEXT_DOOR ? 1 : 0;
        if (pixel->shared_count > knowing_count && pixel->origin & IS_OWN && !pixel->is_off_ground)
            array_push(out, point_key(pixel->at));
    }
}

void snap_free(snapper *s) {
    array_free(&s->segments);
    array_free(&s->outlines);
    array_free(&s->pixels);
    array_free(&s->visits);
    array_free(&s->sorting);
}
