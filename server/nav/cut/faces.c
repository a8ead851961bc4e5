// Every corner that turns right gets diagonals until none does. That joins each hole to the rest.
#include "nav/cut/faces.h"

#include "base/assert.h"

static inline bool is_reflex(const face_edge *edges, uint32_t corner) {
    const face_edge *edge = &edges[corner];
    nav_xz before = edges[edge->previous].from;
    return (nav_turn(before, edge->from, edge->to) < 0) |
           (point_key(before) == point_key(edge->to));
}

// How far a point is to the left of a corner's two edges.
typedef struct bearing {
    int64_t least, most;
} bearing;

static inline bearing bearing_from(const face_edge *edges, uint32_t corner, nav_xz point) {
    const face_edge *edge = &edges[corner];
    int64_t leaving = nav_turn(edge->from, edge->to, point);
    int64_t entering = nav_turn(edge->from, point, edges[edge->previous].from);
    return (bearing){SMALLER(leaving, entering), LARGER(leaving, entering)};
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

// Positive floats are in the order of their bits.
static uint64_t rank_of(float cost, uint32_t corner) {
    union {
        float value;
        uint32_t bits;
    } ordered = {cost};
    return (uint64_t)ordered.bits << 32 | corner;
}

// The best diagonal from a reflex corner that ranks after `last`, or UINT64_MAX. Short ones make
// compact faces, and those that leave nothing of a corner that turns right make few.
static uint64_t next_diagonal(const face_set *set, uint32_t corner, uint64_t last) {
    const face_edge *edges = set->edges.items;
    nav_xz from = edges[corner].from;
    uint64_t best = UINT64_MAX;
    for (uint32_t other = 0; other < set->edges.count; other++) {
        nav_xz to = edges[other].from;
        bearing there = bearing_from(edges, corner, to);
        float cost = (float)nav_dot(from, to, from, to) * (float)(1 + 15 * (there.least < 0));
        if ((there.most <= 0) | (rank_of(cost, other) > best))
            continue;
        bearing back = bearing_from(edges, other, from);
        bool is_wide = is_reflex(edges, other);
        uint64_t rank = rank_of(cost * (float)(3 - 2 * (is_wide & (back.least >= 0))), other);
        bool is_next = ((is_wide ? back.most : back.least) > 0) & (rank > last) & (rank < best);
        best = is_next ? rank : best;
    }
    return best;
}

static bool split_corner(face_set *set, uint32_t corner) {
    const face_edge *edges = set->edges.items;
    for (uint64_t rank = 0; (rank = next_diagonal(set, corner, rank)) != UINT64_MAX;) {
        set->steps += set->edges.count;
        if (is_clear(set, edges[corner].from, edges[(uint32_t)rank].from)) {
            add_diagonal(set, corner, (uint32_t)rank);
            return true;
        }
    }
    return false;
}

static void halve_face(face_set *set, uint32_t corner, uint32_t edge_count) {
    const face_edge *edges = set->edges.items;
    uint32_t opposite = corner;
    for (uint32_t i = 0; i < edge_count / 2; i++)
        opposite = edges[opposite].next;
    while (bearing_from(edges, corner, edges[opposite].from).least <= 0) {
        corner = edges[corner].next;
        opposite = edges[opposite].next;
    }
    add_diagonal(set, corner, opposite);
}

static uint32_t count_edges(face_set *set, uint32_t first) {
    uint32_t count = 1;
    for (uint32_t at = set->edges.items[first].next; at != first; at = set->edges.items[at].next)
        count++;
    set->steps += count;
    return count;
}

void faces_divide(face_set *set) {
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
}
