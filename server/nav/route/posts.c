#include "nav/route/posts.h"

typedef struct draft_post {
    cell_post sides[2];
    uint32_t neighbours[2]; // The vertices next to it along the same border, or NAV_NONE.
    bool is_passed, is_needless;
} draft_post;

typedef struct post_maker {
    cell_tree *tree;
    ARRAY(draft_post) posts;
    bool fits;
} post_maker;

// Returns its number.
static uint32_t add_post(post_maker *m, cell_post near, cell_post far) {
    const uint32_t *leaves = m->tree->leaves;
    cell_plan *plans[] = {&m->tree->plans.items[leaves[near.spot.polygon]],
                          &m->tree->plans.items[leaves[far.spot.polygon]]};
    // Two edges in a row have one post between them.
    for (uint32_t i = 0; near.vertex != NO_VERTEX && i < plans[0]->posts.count; i++) {
        const cell_post *own = &plans[0]->posts.items[i];
        const cell_post *sides = m->posts.items[own->number].sides;
        const cell_post *other = &sides[sides[0].spot.polygon == own->spot.polygon];
        if (own->vertex == near.vertex && other->vertex == far.vertex &&
            leaves[other->spot.polygon] == leaves[far.spot.polygon])
            return own->number;
    }
    m->fits &= LARGER(plans[0]->posts.count, plans[1]->posts.count) < LEAF_POINT_LIMIT;
    if (!m->fits)
        return 0;
    near.number = far.number = m->posts.count;
    array_push(&m->posts, (draft_post){{near, far}, .neighbours = {NAV_NONE, NAV_NONE}});
    array_push(&plans[0]->posts, near);
    array_push(&plans[1]->posts, far);
    return near.number;
}

static float side_beside(const cell_tree *tree, uint32_t near, uint32_t far) {
    return SMALLER(tree->cells.items[tree->leaves[near]].side,
                   tree->cells.items[tree->leaves[far]].side);
}

static cell_post post_at(uint32_t polygon, nav_xz at, uint16_t vertex) {
    return (cell_post){{{at.x, 0, at.z}, polygon}, .link = NAV_NONE, .vertex = vertex};
}

static void add_edge_posts(post_maker *m, nav_side near, nav_side far) {
    const cell_tree *tree = m->tree;
    const nav_polygon *own = nav_polygon_at(tree->surface, near.polygon);
    const nav_polygon *other = nav_polygon_at(tree->surface, far.polygon);
    xz_segment edge = xz_segment_of_edge(&own->edges[near.edge]);
    uint32_t ends[2];
    for (int end = 0; end < 2; end++) {
        uint32_t here = own->first_edge + (end ? next_vertex(own, near.edge) : near.edge);
        uint32_t there = other->first_edge + (end ? far.edge : next_vertex(other, far.edge));
        ends[end] = add_post(m, post_at(near.polygon, edge.ends[end], tree->vertices[here]),
                             post_at(far.polygon, edge.ends[end], tree->vertices[there]));
    }
    for (int end = 0; end < 2 && m->fits; end++) {
        uint32_t *neighbours = m->posts.items[ends[end]].neighbours;
        neighbours[neighbours[0] != NAV_NONE] = ends[!end];
    }
    uint32_t count =
        points_within(edge, POST_SPACING * side_beside(tree, near.polygon, far.polygon));
    for (uint32_t i = 0; i < count; i++) {
        nav_xz at = point_within(edge, i, count);
        add_post(m, post_at(near.polygon, at, NO_VERTEX), post_at(far.polygon, at, NO_VERTEX));
    }
}

static void add_link(post_maker *m, uint32_t number) {
    cell_tree *tree = m->tree;
    const cell_link *link = &tree->links.items[number];
    uint32_t leaf = tree->leaves[link->ends[0].polygon];
    tree->cells.items[leaf].is_directed |= !tree->surface->links.items[link->number].bidirectional;
    if (leaf == tree->leaves[link->ends[1].polygon])
        array_push(&tree->plans.items[leaf].links, number);
    else
        add_post(m, (cell_post){link->ends[0], .link = number, .vertex = NO_VERTEX},
                 (cell_post){link->ends[1], .link = NAV_NONE, .vertex = NO_VERTEX});
}

static double gap_between(const draft_post *a, const draft_post *b) {
    return vec3_distance_xz(a->sides->spot.position, b->sides->spot.position);
}

// A table grows with the square of its posts. This walks a border from one of its ends, and where
// the edges are short leaves out every other vertex.
static void thin_border(post_maker *m, draft_post *post) {
    double side = side_beside(m->tree, post->sides[0].spot.polygon, post->sides[1].spot.polygon);
    for (const draft_post *last = NULL;;) {
        post->is_passed = true;
        draft_post *next = NULL;
        for (int k = 0; k < 2; k++)
            if (post->neighbours[k] != NAV_NONE && !m->posts.items[post->neighbours[k]].is_passed)
                next = &m->posts.items[post->neighbours[k]];
        if (!next)
            return;
        post->is_needless =
            last && !last->is_needless &&
            gap_between(last, post) + gap_between(post, next) <= POST_SPACING * side;
        last = post;
        post = next;
    }
}

static void drop_needless(const post_maker *m, cell_plan *plan) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < plan->posts.count; i++)
        if (!m->posts.items[plan->posts.items[i].number].is_needless)
            plan->posts.items[kept++] = plan->posts.items[i];
    plan->posts.count = plan->posts.capacity = kept;
    plan->posts.items = memory_resize(plan->posts.items, kept, sizeof(cell_post));
}

bool cells_place_posts(cell_tree *tree, const nav_view *view, bool thins) {
    post_maker m = {tree, .fits = true};
    array_reserve(&m.posts, tree->cells.count);
    for (uint32_t i = 0; i < tree->polygons.count && m.fits; i++) {
        uint32_t number = tree->polygons.items[i];
        const nav_polygon *polygon = nav_polygon_at(tree->surface, number);
        for (uint32_t k = 0; k < polygon->edge_count; k++) {
            nav_side far = nav_cross(view, &polygon->edges[k]);
            if (far.polygon < number && tree->leaves[far.polygon] != tree->leaves[number])
                add_edge_posts(&m, (nav_side){number, k}, far);
        }
    }
    for (uint32_t i = 0; i < tree->links.count && m.fits; i++)
        add_link(&m, i);
    for (draft_post *post = m.posts.items; post < m.posts.items + m.posts.count; post++)
        if (thins && !post->is_passed && post->neighbours[1] == NAV_NONE)
            thin_border(&m, post);
    for (cell_plan *plan = tree->plans.items; plan < tree->plans.items + tree->plans.count; plan++)
        if (plan->posts.count)
            drop_needless(&m, plan);
    array_free(&m.posts);
    return m.fits;
}
