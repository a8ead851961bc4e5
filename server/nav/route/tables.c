#include "nav/route/tables.h"

// To measure it again, and the cells above it.
#define WORK_PER_LEAF 500

nav_tables *nav_tables_build(const nav_surface *surface, const nav_profile *profile) {
    nav_tables *tables = NEW(nav_tables, 1);
    tables->view = nav_view_new(surface, profile, NULL, NULL);
    tables->index = index_build(tables->view);
    tables->tree = cell_tree_build(tables->view);
    tables->graph = portal_graph_build(tables->view, tables->tree);
    tables->guide = tables->tree ? guide_base_build(tables->tree, tables->view) : NULL;
    return tables;
}

nav_tables *nav_tables_for_costs(const nav_tables *shared, const nav_profile *profile) {
    nav_tables *tables = memory_copy(shared, 1, sizeof *shared);
    tables->borrows = true;
    nav_view *view = nav_view_new(shared->view->surface, profile, NULL, NULL);
    tables->guide = tables->tree ? guide_base_build(tables->tree, view) : NULL;
    nav_view_free(view);
    return tables;
}

bool nav_tables_serve_both(const nav_surface *surface, const nav_profile *a, const nav_profile *b) {
    nav_view *first = nav_view_new(surface, a, NULL, NULL);
    nav_view *second = nav_view_new(surface, b, NULL, NULL);
    bool same = true;
    for (uint32_t i = 0; i < surface->regions.count; i++)
        same &= (first->islands[i] == NAV_NONE) == (second->islands[i] == NAV_NONE);
    for (uint32_t i = 0; i < surface->links.count; i++)
        same &= nav_link_is_open(first, i) == nav_link_is_open(second, i);
    nav_view_free(first);
    nav_view_free(second);
    return same;
}

void nav_tables_free(nav_tables *tables) {
    if (!tables)
        return;
    guide_base_free(tables->guide);
    if (!tables->borrows) {
        index_free(tables->index);
        cell_tree_free(tables->tree);
        portal_graph_free(tables->graph);
        nav_view_free(tables->view);
    }
    free(tables);
}

size_t nav_tables_bytes(const nav_tables *tables) {
    size_t own = tables->guide ? guide_base_bytes(tables->guide) : 0;
    size_t shared = portal_graph_bytes(tables->graph) + (tables->index ? tables->index->bytes : 0) +
                    (tables->tree ? cell_tree_bytes(tables->tree) : 0);
    return sizeof *tables + own + (tables->borrows ? 0 : shared);
}

uint64_t nav_tables_door_work(const nav_tables *tables, uint32_t door) {
    const cell_tree *tree = tables->tree;
    if (!tree)
        return 0;
    const index_array *regions = &tree->surface->doors.items[door].regions;
    uint64_t leaves = 0, above = 0;
    for (uint32_t i = 0; i < regions->count; i++) {
        const index_array *own = &tree->regions[regions->items[i]].leaves;
        if (own->count && !leaves)
            above = SMALLER(guide_work_above(tree, own->items[0]), GUIDE_CHANGE_WORK_LIMIT);
        leaves += own->count;
    }
    return above + WORK_PER_LEAF * SMALLER(LARGER(leaves, 1), (tree->cells.count + 1) / 2);
}

bool nav_tables_have_index(const nav_tables *tables) {
    return tables->index != NULL;
}
