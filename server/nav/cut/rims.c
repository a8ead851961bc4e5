#include "nav/cut/rims.h"

#include "base/assert.h"

// Whether the ground's side of one visit holds what is just left of the way from there to `to`. A
// ring that has collapsed stays as a slit, and a polygon that has collapsed is gone.
static bool opens_on(const snap_visit *visits, const snap_visit *visit, nav_xz to) {
    nav_xz at = visit->at, before = visits[visit->before].at, after = visits[visit->after].at;
    if (nav_xz_equal(before, after))
        return visit->is_ring;
    if (nav_xz_equal(to, after) || nav_xz_equal(to, before))
        return nav_xz_equal(to, after);
    bool left_of_leaving = nav_turn(at, after, to) > 0;
    bool left_of_entering = nav_turn(before, at, to) > 0;
    if (left_of_leaving == left_of_entering)
        return left_of_leaving;
    return nav_turn(before, at, after) < 0;
}

// A thin outline may visit a pixel more than once. Its inside is then inside all of those visits.
static bool has_ground_on_left(snapper *s, const snap_pixel *from, nav_xz to) {
    const snap_visit *visits = s->visits.items;
    bool is_open = false;
    for (uint32_t at = from->first_visit; at != NAV_NONE; at = visits[at].next_at_pixel) {
        const snap_visit *visit = &visits[at];
        is_open |= opens_on(visits, visit, to);
        s->steps++;
        if (visit->is_ring && visit->next_at_pixel != NAV_NONE &&
            visits[visit->next_at_pixel].outline == visit->outline)
            continue;
        if (!is_open)
            return false;
        is_open = false;
    }
    return true;
}

// Until the edges are linked, `next` is the pixel that an edge leads to. They are in that order.
static void add_edges_from(snapper *s, const snap_pixel *from, face_edge_array *out) {
    const snap_visit *visits = s->visits.items;
    uint32_t first = out->count;
    for (uint32_t at = from->first_visit; at != NAV_NONE; at = visits[at].next_at_pixel) {
        const snap_visit *to = &visits[visits[at].after];
        if (to->pixel == NAV_NONE || s->pixels.items[to->pixel].is_off_ground)
            continue;
        uint32_t place = first;
        while (place < out->count && out->items[place].next < to->pixel)
            place++;
        if (place < out->count && out->items[place].next == to->pixel) {
            out->items[place].is_wall |= visits[at].is_wall;
        } else if (has_ground_on_left(s, from, to->at)) {
            array_push(out, (face_edge){from->at, to->at, to->pixel, NAV_NONE, NAV_NONE,
                                        .is_wall = visits[at].is_wall});
            for (uint32_t i = out->count - 1; i > place; i--)
                SWAP(out->items[i], out->items[i - 1]);
        }
    }
}

// Whether, turning right from `back`, `a` comes before `b`. `back` itself comes last.
static bool comes_first_turning_right(nav_xz at, nav_xz back, nav_xz a, nav_xz b) {
    int64_t turns[2] = {nav_turn(at, back, a), nav_turn(at, back, b)};
    bool is_early[2] = {turns[0] < 0 || (turns[0] == 0 && nav_dot(at, back, at, a) < 0),
                        turns[1] < 0 || (turns[1] == 0 && nav_dot(at, back, at, b) < 0)};
    return is_early[0] != is_early[1] ? is_early[0] : nav_turn(at, a, b) < 0;
}

// `starts` has, for each pixel and one more, the first edge that leaves it or a later one.
static void link_edges(face_edge *edges, uint32_t count, const uint64_t *starts) {
    for (uint32_t i = 0; i < count; i++) {
        face_edge *edge = &edges[i];
        uint32_t first = (uint32_t)starts[edge->next], end = (uint32_t)starts[edge->next + 1];
        edge->next = first;
        for (uint32_t next = first + 1; next < end; next++)
            if (comes_first_turning_right(edge->to, edge->from, edges[next].to,
                                          edges[edge->next].to))
                edge->next = next;
        ASSERT(first < end && edges[edge->next].previous == NAV_NONE);
        edges[edge->next].previous = i;
    }
}

void rim_trace(snapper *s, face_edge_array *out) {
    uint64_t *starts = array_reserve(&s->sorting, (size_t)s->pixels.count + 1);
    uint32_t first = out->count;
    array_reserve(out, (size_t)first + s->pixels.count);
    starts[0] = 0;
    for (uint32_t i = 0; i < s->pixels.count; i++) {
        if (!s->pixels.items[i].is_off_ground)
            add_edges_from(s, &s->pixels.items[i], out);
        starts[i + 1] = out->count - first;
    }
    link_edges(out->items + first, out->count - first, starts);
}
