#include "nav/route/tables.h"

nav_tables *nav_tables_build(const nav_surface *surface, const nav_profile *profile) {
    nav_view *view = nav_view_new(surface, profile, NULL, NULL);
    nav_tables *tables = NEW(nav_tables, 1);
    tables->view = view;
    tables->landmarks = landmarks_build(view);
    tables->index = index_build(view);
    tables->bytes = sizeof *tables + (tables->index ? tables->index->bytes : 0) +
                    (tables->landmarks.rows ? surface->edge_count * sizeof(landmark_row) : 0);
    return tables;
}

// Route tables hold lengths alone, so costs play no part.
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
    index_free(tables->index);
    free(tables->landmarks.rows);
    nav_view_free(tables->view);
    free(tables);
}

size_t nav_tables_bytes(const nav_tables *tables) {
    return tables->bytes;
}

bool nav_tables_have_index(const nav_tables *tables) {
    return tables->index != NULL;
}
