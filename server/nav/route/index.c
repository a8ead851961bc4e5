#include "nav/route/build.h"

route_index *index_build(const nav_view *view) {
    route_index *index = NEW(route_index, 1);
    index->view = view;
    index_graph graph = {0};
    bool fits = wedges_build(index, view) && graph_build(&graph, index, view) &&
                labels_build(index, &graph);
    graph_free(&graph);
    if (!fits) {
        index_free(index);
        return NULL;
    }
    wedges_sort(index);
    return index;
}

void index_free(route_index *index) {
    if (!index)
        return;
    array_free(&index->nodes);
    array_free(&index->points);
    array_free(&index->wide_links);
    free(index->first_wedge);
    free(index->wedges);
    if (index->labels[1].first != index->labels[0].first) {
        free(index->labels[1].first);
        free(index->labels[1].items);
    }
    free(index->labels[0].first);
    free(index->labels[0].items);
    free(index);
}
