#include "nav/route/tables.h"

nav_tables *nav_tables_build(const nav_surface *surface, const nav_profile *profile) {
    nav_tables *tables = NEW(nav_tables, 1);
    tables->view = nav_view_new(surface, profile, NULL, NULL);
    tables->index = index_build(tables->view);
    tables->graph = portal_graph_build(tables->view);
    tables->landmarks = landmarks_build(tables->graph, profile);
    return tables;
}

nav_tables *nav_tables_for_costs(const nav_tables *shared, const nav_profile *profile) {
    nav_tables *tables = memory_copy(shared, 1, sizeof *shared);
    tables->borrows = true;
    tables->landmarks = landmarks_build(tables->graph, profile);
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
    landmarks_free(&tables->landmarks);
    if (!tables->borrows) {
        index_free(tables->index);
        portal_graph_free(tables->graph);
        nav_view_free(tables->view);
    }
    free(tables);
}

size_t nav_tables_bytes(const nav_tables *tables) {
    size_t own = tables->landmarks.rows ? tables->graph->vertices.count * sizeof(landmark_row) : 0;
    size_t shared = portal_graph_bytes(tables->graph) + (tables->index ? tables->index->bytes : 0);
    return sizeof *tables + own + (tables->borrows ? 0 : shared);
}

bool nav_tables_have_index(const nav_tables *tables) {
    return tables->index != NULL;
}
