// Stock Detour, queried as a game would: the tests' reference and the benchmarks' baseline.
// Metres. A reference owns its navmesh and search memory. One thread at a time.
#pragma once

#ifdef __cplusplus
class dtNavMesh;
extern "C" {
#endif

#include "base/geometry.h"
#include "base/problem.h"

// The most that Detour allows.
#define DETOUR_REFERENCE_NODES 65535

typedef struct detour_reference detour_reference;

typedef enum detour_outcome {
    DETOUR_COMPLETE,
    DETOUR_UNREACHABLE,  // The corners lead as near as it got.
    DETOUR_OUT_OF_NODES, // Likewise, but whether the goal can be reached is unknown.
    DETOUR_OFF_MESH,     // An end has no polygon within the extents.
} detour_outcome;

typedef struct detour_route {
    detour_outcome outcome;
    const float (*corners)[3]; // Valid until the next route.
    uint32_t corner_count;
} detour_route;

// The whole navmesh of a Detour file, with its own tiles, trees and links. NULL on failure.
detour_reference *detour_reference_open(const char *path, problem *why);
// Accepts NULL.
void detour_reference_free(detour_reference *reference);
// findNearestPoly twice, findPath and findStraightPath. Allocates nothing.
detour_route detour_reference_route(detour_reference *reference, point3 from, point3 to,
                                    point3 extents);
// Gives each polygon of the file a cost, or shuts it if that is 0. At most 64 costs may differ.
void detour_reference_set_costs(detour_reference *reference, const float *costs);
double detour_route_length_xz(const detour_route *route);
// Calls `visit` for each way that Detour links two ground polygons, numbered in the order of their
// tiles, as the Detour reader numbers them. `edge` belongs to `from`.
void detour_reference_each_link(const detour_reference *reference,
                                void (*visit)(void *context, uint32_t from, uint32_t edge,
                                              uint32_t to),
                                void *context);

#ifdef __cplusplus
}

// Takes over a navmesh from dtAllocNavMesh. `node_limit` is 4 to DETOUR_REFERENCE_NODES.
detour_reference *detour_reference_adopt(dtNavMesh *navmesh,
                                         int node_limit = DETOUR_REFERENCE_NODES);
// Says which polygon of the file each of its own came from, where the two are not numbered alike.
void detour_reference_set_sources(detour_reference *reference, const uint32_t *sources,
                                  size_t count);
const dtNavMesh *detour_reference_navmesh(const detour_reference *reference);
#endif
