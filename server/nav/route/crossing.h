// Where a way to the target best crosses an edge, and what it costs on either side. Millimetres.
#pragma once

#include "nav/route/plane.h"

// The cost of a way as far as some point, and the least that the rest of it can cost.
typedef struct outlook {
    double spent, rest;
} outlook;

// A point by its place along an edge, from the edge's start, and its distance from that line. Both
// are multiplied by the edge's width, which saves dividing.
typedef struct edge_offset {
    double along, off;
} edge_offset;

static inline edge_offset offset_of(nav_xz point, xz_segment edge) {
    nav_xz span = xz_step(edge.ends[0], edge.ends[1]), out = xz_step(edge.ends[0], point);
    return (edge_offset){(double)xz_dot(span, out), fabs((double)xz_cross(span, out))};
}

// The lengths of the shortest way between two points that touches the edge between two fractions of
// its width.
static inline outlook outlook_across(edge_offset from, edge_offset to, double width, double first,
                                     double last) {
    double share = from.off / (from.off + to.off + 1e-9), squared = width * width,
           scale = 1 / width;
    double along = greater(first * squared,
                           lesser(from.along + (to.along - from.along) * share, last * squared));
    double before = along - from.along, after = along - to.along;
    return (outlook){sqrt(before * before + from.off * from.off) * scale,
                     sqrt(after * after + to.off * to.off) * scale};
}
