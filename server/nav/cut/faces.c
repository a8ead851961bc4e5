// Every corner that turns right gets diagonals until none does. That joins each hole to the rest.
#include "nav/cut/faces.h"

#include "base/assert.h"

// Whether, turning right from `back`, `a` comes before `b`. `back` itself comes last.
static bool comes_first_turning_right(nav_xz at, nav_xz back, nav_xz a, nav_xz b) {
    int64_t turns[2] = {nav_turn(at, back, a), nav_turn(at, back, b)};
    bool is_early[2] = {turns[0] < 0 || (turns[0] == 0 && nav_dot(at, back, at, a) < 0),
                        turns[1] < 0 || (turns[1] == 0 && nav_dot(at, back, at, b) < 0)};
    return is_early[0] != is_early[1] ? is_early[0] : nav_turn(at, a, b) < 0;
}

static void chain_outline(face_set *set) {
    face_edge *edges = set->edges.items;
    set->order.count = 0;
    for (uint32_t i = 0; i < set->edges.count; i++)
        array_push(&set->order, point_key(edges[i].from) >> 32 << 32 | i);
    keys_sort(&set->order);
    for (uint32_t i = 0; i < set->edges.count; i++) {
        face_edge *edge = &edges[i];
        uint64_t column = point_key(edge->to) >> 32;
        for (uint32_t k = keys_rank(&set->order, column << 32);
             k < set->order.count && set->order.items[k] >> 32 == column; k++) {
            uint32_t next = (uint32_t)set->order.items[k];
            if (edges[next].from.z == edge->to.z &&
                (edge->next == NAV_NONE ||
                 comes_first_turning_right(edge->to, edge->from, edges[next].to,
                                           edges[edge->next].to)))
                edge->next = next;
        }
        ASSERT(edge->next != NAV_NONE && edges[edge->next].previous == NAV_NONE);
        edges[edge->next].previous = i;
    }
}

static bool is_reflex(const face_edge *edges, uint32_t corner) {
    const face_edge *edge = &edges[corner];
    nav_xz before = edges[edge->previous].from;
    return nav_turn(before, edge->from, edge->to) < 0 || nav_xz_equal(before, edge->to);
}

// Whether the point lies strictly between the corner's two edges, on the ground's side.
static bool opens_towards(const face_edge *edges, uint32_t corner, nav_xz point) {
    const face_edge *edge = &edges[corner];
    bool left_of_leaving = nav_turn(edge->from, edge->to, point) > 0;
    bool left_of_entering = nav_turn(edges[edge->previous].from, edge->from, point) > 0;
    if (left_of_leaving == left_of_entering)
        return left_of_leaving;
    return is_reflex(edges, corner);
}

static bool is_clear(face_set *set, nav_xz a, nav_xz b) {
    set->steps += set->edges.count;
    for (uint32_t i = 0; i < set->edges.count; i++) {
        nav_xz c = set->edges.items[i].from, d = set->edges.items[i].to;
        int64_t side = nav_turn(a, b, c);
        if (side == 0 ? nav_dot(c, a, c, b) < 0
                      : signs_differ(side, nav_turn(a, b, d)) &&
                            signs_differ(nav_turn(c, d, a), nav_turn(c, d, b)))
            return false;
    }
    return true;
}

static void add_diagonal(face_set *set, uint32_t a, uint32_t b) {
    uint32_t there = set->edges.count, back = there + 1;
    face_edge at_a = set->edges.items[a], at_b = set->edges.items[b];
    array_push(&set->edges,
               (face_edge){at_a.from, at_b.from, b, at_a.previous, back, false, false});
    array_push(&set->edges,
               (face_edge){at_b.from, at_a.from, a, at_b.previous, there, false, false});
    face_edge *edges = set->edges.items;
    edges[at_a.previous].next = edges[b].previous = there;
    edges[at_b.previous].next = edges[a].previous = back;
}

// Whether a diagonal to the point leaves nothing of the corner that turns right.
static bool is_settled_by(const face_edge *edges, uint32_t corner, nav_xz point) {
    const face_edge *edge = &edges[corner];
    return nav_turn(edge->from, edge->to, point) >= 0 &&
           nav_turn(edges[edge->previous].from, edge->from, point) >= 0;
}

// Short diagonals make compact faces, and those that settle a corner make few.
static uint64_t rank_of_diagonal(const face_edge *edges, uint32_t corner, uint32_t other) {
    nav_xz from = edges[corner].from, to = edges[other].from;
    float rank = (float)nav_dot(from, to, from, to);
    rank *= is_settled_by(edges, corner, to) ? 1.0f : 16.0f;
    rank *= is_reflex(edges, other) && is_settled_by(edges, other, from) ? 1.0f : 3.0f;
    // Positive floats are in the order of their bits.
    union {
        float value;
        uint32_t bits;
    } ordered = {rank};
    return (uint64_t)ordered.bits << 32 | other;
}

static bool split_corner(face_set *set, uint32_t corner) {
    const face_edge *edges = set->edges.items;
    nav_xz from = edges[corner].from;
    array_reserve(&set->order, set->edges.count);
    uint64_t *ranks = set->order.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < set->edges.count; i++)
        if (opens_towards(edges, i, from) && opens_towards(edges, corner, edges[i].from))
            ranks[count++] = rank_of_diagonal(edges, corner, i);
    set->steps += 2 * (uint64_t)set->edges.count;
    while (count) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < count; i++)
            best = ranks[i] < ranks[best] ? i : best;
        uint32_t other = (uint32_t)ranks[best];
        if (is_clear(set, from, edges[other].from)) {
            add_diagonal(set, corner, other);
            return true;
        }
        ranks[best] = ranks[--count];
    }
    return false;
}

static void halve_face(face_set *set, uint32_t corner, uint32_t edge_count) {
    const face_edge *edges = set->edges.items;
    uint32_t opposite = corner;
    for (uint32_t i = 0; i < edge_count / 2; i++)
        opposite = edges[opposite].next;
    while (!opens_towards(edges, corner, edges[opposite].from)) {
        corner = edges[corner].next;
        opposite = edges[opposite].next;
    }
    add_diagonal(set, corner, opposite);
}

static uint32_t count_edges(const face_set *set, uint32_t first) {
    uint32_t count = 1;
    for (uint32_t at = set->edges.items[first].next; at != first; at = set->edges.items[at].next)
        count++;
    return count;
}

void faces_divide(face_set *set) {
    chain_outline(set);
    for (uint32_t i = 0; i < set->edges.count; i++)
        while (is_reflex(set->edges.items, i) && split_corner(set, i))
            continue;
    set->faces.count = 0;
    for (uint32_t i = 0; i < set->edges.count; i++) {
        ASSERT(!is_reflex(set->edges.items, i));
        if (set->edges.items[i].is_listed)
            continue;
        for (uint32_t count; (count = count_edges(set, i)) > FACE_EDGE_LIMIT;)
            halve_face(set, i, count);
        for (face_edge *at = &set->edges.items[i]; !at->is_listed; at = &set->edges.items[at->next])
            at->is_listed = true;
        array_push(&set->faces, i);
    }
}

void faces_free(face_set *set) {
    array_free(&set->edges);
    array_free(&set->faces);
    array_free(&set->order);
}
