// Joins the polygons of formats that store no neighbours, by where their edges lie. Any thread.
#pragma once

#include "formats/reader.h"
#include "formats/seams.h"

typedef ARRAY(seam_edge) seam_edge_array;

// Appends those of the polygon's edges that have a length.
void joins_list_edges(const mesh *m, uint32_t polygon, uint32_t group, seam_edge_array *edges);
void joins_add(mesh *out, const seam_edge *a, const seam_edge *b);
// Joins edges that have the very same two ends, and leaves in `edges` those still open.
bool joins_add_exact(mesh *out, seam_edge_array *edges, problem *why);
// Joins all the mesh's polygons wherever their edges run within 2 mm of each other.
bool joins_add_coincident(mesh *out, problem *why);
