// The stages that build an index, in order. Each that returns false has passed a limit, and leaves
// the index fit only to be freed. Millimetres. One thread at a time.
#pragma once

#include "nav/route/index.h"

// Finds the nodes, and what each of their ports sees of each polygon.
bool wedges_build(route_index *index, const nav_view *view);

// A straight walk or a link from a port.
typedef struct graph_arc {
    uint32_t port; // Where it arrives.
    bool touches;  // If not, it comes to that node outside both ports, and no route goes on.
    double length;
} graph_arc;

typedef struct index_graph {
    const route_index *index;
    uint32_t *first_arc; // Per port, and one more.
    ARRAY(graph_arc) arcs;
    bool *one_way;  // Per pair of link nodes.
    bool *any_turn; // Per node: ground goes all the way round it, or it is a link's end.
    bool is_directed;
} index_graph;

bool graph_build(index_graph *graph, const route_index *index, const nav_view *view);
void graph_free(index_graph *graph);

bool labels_build(route_index *index, const index_graph *graph);

// Puts each polygon's wedges in order. It comes last, since only an index that fits needs it.
void wedges_sort(route_index *index);
