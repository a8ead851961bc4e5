#include "nav/cut/snap.h"

// A stretch's key: its two pixels, then these.
#define STRETCH_PIXEL_BITS 30
#define STRETCH_DEEPENS 1u
#define STRETCH_IS_WALL 2u

static void add_outline(snapper *s, const nav_polygon *outline, uint32_t number, bool is_wall) {
    for (uint32_t i = 0; i < outline->edge_count; i++) {
        nav_xz a = outline->edges[i].from, b = outline->edges[i + 1].from;
        bool rises = point_key(a) < point_key(b);
        snap_segment segment = {
            rises ? a : b, rises ? b : a, box_of_segment(a, b), rises == is_wall ? 1 : -1,
            number,        is_wall};
        if (boxes_meet(segment.box, s->box))
            array_push(&s->segments, segment);
        else if (segment.box.max.z < s->box.min.z)
            array_push(&s->beneath, segment);
    }
    s->outer_depth += !is_wall;
}

// start + length * before / whole, rounded as pixels are. `whole` is positive.
static int32_t coordinate_between(int32_t start, int32_t length, int64_t before, int64_t whole) {
    int32_t guess = round_to_int((double)length * (double)before / (double)whole);
    __int128 excess = ((__int128)length * before - (__int128)guess * whole) * 2;
    return start + guess + (excess >= whole) - (excess < -whole);
}

static nav_xz crossing_of(const snap_segment *p, const snap_segment *q) {
    int64_t before = llabs(nav_turn(q->low, q->high, p->low));
    int64_t whole = before + llabs(nav_turn(q->low, q->high, p->high));
    return (nav_xz){coordinate_between(p->low.x, p->high.x - p->low.x, before, whole),
                    coordinate_between(p->low.z, p->high.z - p->low.z, before, whole)};
}

// Crossings outside the box are left alone: what they tangle is no part of the cell's ground.
static void find_pixels(snapper *s) {
    const snap_segment *segments = s->segments.items;
    s->pixels.count = 0;
    for (uint32_t i = 0, first_own = 0; i < s->segments.count; i++) {
        const snap_segment *p = &segments[i];
        bool starts_low = (p->weight > 0) == p->is_wall;
        nav_xz end = starts_low ? p->high : p->low;
        array_push(&s->pixels, point_key(starts_low ? p->low : p->high));
        if (!box_holds(s->box, end))
            array_push(&s->pixels, point_key(end));
        first_own = segments[first_own].outline == p->outline ? first_own : i;
        s->steps += first_own;
        for (const snap_segment *q = segments; q < segments + first_own; q++) {
            if (!boxes_meet(p->box, q->box) || !segments_cross(p->low, p->high, q->low, q->high))
                continue;
            nav_xz crossing = crossing_of(p, q);
            if (box_holds(s->box, crossing))
                array_push(&s->pixels, point_key(crossing));
        }
    }
}

bool snap_load(snapper *s, const nav_polygon *polygon, const cut_cell *cell) {
    nav_edge sides[5];
    nav_polygon box = polygon_of_box(cell->box, sides);
    if (cell->depth && !polygons_meet(polygon, &box))
        return false;
    s->steps += cell->rings.count;
    for (uint32_t i = 0; i < cell->rings.count; i++)
        if (polygon_covers(&cell->rings.items[i]->outline, polygon) ||
            polygon_covers(&cell->rings.items[i]->outline, &box))
            return false;
    s->box = cell->box;
    s->outer_depth = 0;
    s->segments.count = s->beneath.count = 0;
    add_outline(s, polygon, 0, false);
    if (cell->depth)
        add_outline(s, &box, 1, false);
    for (uint32_t i = 0; i < cell->rings.count; i++)
        add_outline(s, &cell->rings.items[i]->outline, i + 2, true);
    find_pixels(s);
    return true;
}

static void bend(snapper *s, const snap_segment *segment) {
    const uint64_t *pixels = s->pixels.items;
    uint32_t first = keys_rank(&s->pixels, point_key(segment->box.min)), at = first;
    s->chain.count = 0;
    for (uint64_t last = point_key(segment->box.max); at < s->pixels.count && pixels[at] <= last;
         at++) {
        nav_xz pixel = point_of_key(pixels[at]);
        if (!segment_meets_pixel(segment->low, segment->high, pixel))
            continue;
        uint64_t along = (uint32_t)(pixel.x - segment->low.x + abs(pixel.z - segment->low.z));
        array_push(&s->chain, along << 32 | at);
    }
    s->steps += at - first;
    keys_sort(&s->chain);
    for (uint32_t i = 1; i < s->chain.count; i++) {
        uint64_t from = (uint32_t)s->chain.items[i - 1], to = (uint32_t)s->chain.items[i];
        uint64_t ends = SMALLER(from, to) << STRETCH_PIXEL_BITS | LARGER(from, to);
        array_push(&s->stretches, ends << 2 | (segment->is_wall ? STRETCH_IS_WALL : 0) |
                                      ((from < to) == (segment->weight > 0) ? STRETCH_DEEPENS : 0));
    }
}

static void merge_stretches(snapper *s) {
    keys_sort(&s->stretches);
    s->fragments.count = 0;
    for (uint32_t i = 0; i < s->stretches.count; i++) {
        uint64_t key = s->stretches.items[i], ends = key >> 2;
        if (i == 0 || ends != s->stretches.items[i - 1] >> 2)
            array_push(&s->fragments,
                       (snap_fragment){(uint32_t)(ends >> STRETCH_PIXEL_BITS),
                                       ends & ((1u << STRETCH_PIXEL_BITS) - 1), 0, false});
        array_last(&s->fragments)->weight += key & STRETCH_DEEPENS ? 1 : -1;
        array_last(&s->fragments)->is_wall |= (key & STRETCH_IS_WALL) != 0;
    }
}

static nav_xz pixel_at(const snapper *s, uint32_t pixel) {
    return point_of_key(s->pixels.items[pixel]);
}

// The depth just under a pixel. Fragments from `*first_open` up to `end` start before it; those
// that end by it are moved out of that range.
static int32_t depth_under(snapper *s, uint32_t pixel, uint32_t *first_open, uint32_t end) {
    snap_fragment *fragments = s->fragments.items;
    nav_xz point = pixel_at(s, pixel);
    int32_t depth = s->outer_depth;
    s->steps += end - *first_open + s->beneath.count;
    for (uint32_t i = *first_open; i < end; i++) {
        snap_fragment fragment = fragments[i];
        if (fragment.high <= pixel)
            fragments[i] = fragments[(*first_open)++];
        else if (nav_turn(pixel_at(s, fragment.low), pixel_at(s, fragment.high), point) > 0)
            depth += fragment.weight;
    }
    for (uint32_t i = 0; i < s->beneath.count; i++) {
        const snap_segment *segment = &s->beneath.items[i];
        if (segment->low.x <= point.x && point.x < segment->high.x)
            depth += segment->weight;
    }
    return depth;
}

// Those that start at one pixel, from right to left.
static void sort_fan(const snapper *s, snap_fragment *fan, uint32_t count) {
    nav_xz from = pixel_at(s, fan->low);
    for (uint32_t i = 1; i < count; i++) {
        snap_fragment moved = fan[i];
        uint32_t at = i;
        for (; at && nav_turn(from, pixel_at(s, fan[at - 1].high), pixel_at(s, moved.high)) < 0;
             at--)
            fan[at] = fan[at - 1];
        fan[at] = moved;
    }
}

// A fragment with ground on both sides is an obstacle that has collapsed, and stays as a slit.
static void sweep(snapper *s, face_set *out) {
    snap_fragment *fragments = s->fragments.items;
    for (uint32_t first = 0, end = 0, first_open = 0; first < s->fragments.count; first = end) {
        uint32_t pixel = fragments[first].low;
        while (end < s->fragments.count && fragments[end].low == pixel)
            end++;
        nav_xz low = pixel_at(s, pixel);
        if (!box_holds(s->box, low))
            continue;
        int32_t depth = depth_under(s, pixel, &first_open, first);
        sort_fan(s, &fragments[first], end - first);
        for (uint32_t i = first; i < end; i++) {
            nav_xz high = pixel_at(s, fragments[i].high);
            if (depth == 0)
                faces_add_outline(out, high, low, fragments[i].is_wall);
            depth += fragments[i].weight;
            if (depth == 0)
                faces_add_outline(out, low, high, fragments[i].is_wall);
        }
    }
}

void snap_outline(snapper *s, const cut_cell *cell, face_set *out) {
    for (uint32_t i = 0; i < cell->pins.count; i++)
        array_push(&s->pixels, point_key(cell->pins.items[i].at));
    keys_sort_unique(&s->pixels);
    s->stretches.count = 0;
    for (uint32_t i = 0; i < s->segments.count; i++)
        bend(s, &s->segments.items[i]);
    merge_stretches(s);
    out->edges.count = 0;
    sweep(s, out);
}

void snap_free(snapper *s) {
    array_free(&s->segments);
    array_free(&s->beneath);
    array_free(&s->pixels);
    array_free(&s->stretches);
    array_free(&s->chain);
    array_free(&s->fragments);
}
