#include <DetourCommon.h>
#include <DetourNavMeshQuery.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

#include "support/detour_reference.h"

extern "C" {
#include "formats/detour.h"
}

struct detour_reference {
    std::unique_ptr<dtNavMesh, void (*)(dtNavMesh *)> navmesh{nullptr, dtFreeNavMesh};
    dtNavMeshQuery query;
    dtQueryFilter filter;
    std::vector<uint32_t> sources;
    // Longer than any corridor that the nodes allow, so that nothing is cut short.
    std::vector<dtPolyRef> corridor = std::vector<dtPolyRef>(DETOUR_REFERENCE_NODES + 1);
    std::vector<float> corners = std::vector<float>(3 * (DETOUR_REFERENCE_NODES + 3));
};

namespace {

using bytes = std::vector<unsigned char>;

template <typename T> void append(bytes &out, const T *items, size_t count = 1) {
    const auto *start = reinterpret_cast<const unsigned char *>(items);
    out.insert(out.end(), start, start + count * sizeof(T));
}

dtMeshHeader stock_header(const tile &t) {
    dtMeshHeader h{};
    h.magic = DT_NAVMESH_MAGIC;
    h.version = DT_NAVMESH_VERSION;
    h.x = t.x;
    h.y = t.z;
    h.layer = t.layer;
    h.polyCount = int(t.polygon_count);
    h.vertCount = int(t.vertex_count);
    h.maxLinkCount = int(t.link_slot_count);
    h.detailMeshCount = int(t.detail_count);
    h.detailVertCount = int(t.detail_vertex_count);
    h.detailTriCount = int(t.triangle_count);
    h.bvNodeCount = int(t.node_count);
    h.offMeshConCount = int(t.connection_count);
    h.offMeshBase = int(t.ground_count);
    h.walkableHeight = t.height;
    h.walkableRadius = t.radius;
    h.walkableClimb = t.climb;
    dtVcopy(h.bmin, t.min);
    dtVcopy(h.bmax, t.max);
    h.bvQuantFactor = t.cells_per_metre;
    return h;
}

void append_polygons(bytes &out, const tile &t) {
    for (const tile_polygon *p = t.polygons; p < t.polygons + t.polygon_count; p++) {
        dtPoly polygon{};
        std::copy_n(p->corners, DT_VERTS_PER_POLYGON, polygon.verts);
        std::copy_n(p->neighbours, DT_VERTS_PER_POLYGON, polygon.neis);
        polygon.flags = uint16_t(p->flags);
        polygon.vertCount = p->corner_count;
        polygon.setArea(p->area);
        polygon.setType(p->type);
        append(out, &polygon);
    }
    out.resize(out.size() + t.link_slot_count * sizeof(dtLink));
}

void append_heights(bytes &out, const tile &t) {
    for (const tile_detail *d = t.details; d < t.details + t.detail_count; d++) {
        const dtPolyDetail detail = {d->first_vertex, d->first_triangle, uint8_t(d->vertex_count),
                                     uint8_t(d->triangle_count)};
        append(out, &detail);
    }
    append(out, t.detail_vertices, t.detail_vertex_count);
    for (const tile_triangle *p = t.triangles; p < t.triangles + t.triangle_count; p++)
        for (uint16_t value : {p->indices[0], p->indices[1], p->indices[2], p->edge_flags})
            out.push_back(uint8_t(value));
}

bytes stock_tile(const tile &t) {
    bytes out;
    const dtMeshHeader header = stock_header(t);
    append(out, &header);
    append(out, t.vertices, t.vertex_count);
    append_polygons(out, t);
    append_heights(out, t);
    for (const tile_node *n = t.nodes; n < t.nodes + t.node_count; n++) {
        for (uint32_t bound : n->bounds) {
            const auto narrow = uint16_t(std::min(bound, 0xffffu));
            append(out, &narrow);
        }
        append(out, &n->index);
    }
    for (const tile_connection *c = t.connections; c < t.connections + t.connection_count; c++) {
        dtOffMeshConnection connection = {{}, c->radius, c->polygon, c->flags, c->side, 0};
        std::memcpy(connection.pos, c->ends, sizeof connection.pos);
        append(out, &connection);
    }
    return out;
}

// What the reader accepts but stock Detour would crash on.
bool suits_stock_detour(const tile &t) {
    for (uint32_t i = 0; i < t.ground_count; i++)
        if (t.polygons[i].corner_count > DT_VERTS_PER_POLYGON || !t.detail_count ||
            !t.details[i].triangle_count)
            return false;
    return t.link_slot_count > 0;
}

bool load(const detour_set &set, dtNavMesh *navmesh) {
    if (!set.tiles.count)
        return false;
    const tile *first = set.tiles.items, *end = first + set.tiles.count;
    dtNavMeshParams grid = {{}, set.tile_size[0], set.tile_size[1], int(set.tiles.count), 1};
    dtVcopy(grid.orig, set.origin);
    if (!set.has_grid) {
        grid.tileWidth = first->max[0] - first->min[0];
        grid.tileHeight = first->max[2] - first->min[2];
        grid.orig[0] = first->min[0] - float(first->x) * grid.tileWidth;
        grid.orig[2] = first->min[2] - float(first->z) * grid.tileHeight;
    }
    for (const tile *t = first; t < end; t++)
        grid.maxPolys = std::max(grid.maxPolys, int(t->polygon_count));
    if (dtStatusFailed(navmesh->init(&grid)))
        return false;
    return std::all_of(first, end, [navmesh](const tile &t) {
        if (!suits_stock_detour(t))
            return false;
        const bytes data = stock_tile(t);
        auto *owned = static_cast<unsigned char *>(dtAlloc(data.size(), DT_ALLOC_PERM));
        std::copy(data.begin(), data.end(), owned);
        if (dtStatusSucceed(
                navmesh->addTile(owned, int(data.size()), DT_TILE_FREE_DATA, 0, nullptr)))
            return true;
        dtFree(owned);
        return false;
    });
}

dtPolyRef locate(const detour_reference &reference, point3 p, point3 extents, float *nearest) {
    const float centre[] = {float(p.x), float(p.y), float(p.z)};
    const float reach[] = {float(extents.x), float(extents.y), float(extents.z)};
    dtPolyRef polygon = 0;
    reference.query.findNearestPoly(centre, reach, &reference.filter, &polygon, nearest);
    return polygon;
}

} // namespace

detour_reference *detour_reference_adopt(dtNavMesh *navmesh, int node_limit) {
    auto *reference = new detour_reference;
    reference->navmesh.reset(navmesh);
    if (dtStatusFailed(reference->query.init(navmesh, node_limit)))
        std::abort();
    return reference;
}

detour_reference *detour_reference_open(const char *path, problem *why) {
    file_bytes file;
    if (!file_read(path, MESH_FILE_LIMIT, &file, why))
        return nullptr;
    const mesh_source source = mesh_source_of(path, file.data, file.size, nullptr);
    detour_set set{};
    dtNavMesh *navmesh = dtAllocNavMesh();
    bool ok = (detour_recognizes(&source) || FAIL(why, "not a Detour file")) &&
              detour_read_set(&source, &set, why) &&
              (load(set, navmesh) || FAIL(why, "stock Detour cannot load it"));
    detour_set_free(&set);
    free(file.data);
    if (ok)
        return detour_reference_adopt(navmesh);
    dtFreeNavMesh(navmesh);
    problem_prefix(why, "%s", path);
    return nullptr;
}

void detour_reference_free(detour_reference *reference) {
    delete reference;
}

const dtNavMesh *detour_reference_navmesh(const detour_reference *reference) {
    return reference->navmesh.get();
}

detour_route detour_reference_route(detour_reference *reference, point3 from, point3 to,
                                    point3 extents) {
    float start[3], goal[3], *corners = reference->corners.data();
    detour_route route = {DETOUR_OFF_MESH, reinterpret_cast<const float(*)[3]>(corners), 0};
    const dtPolyRef first = locate(*reference, from, extents, start);
    const dtPolyRef last = locate(*reference, to, extents, goal);
    if (!first || !last)
        return route;
    dtPolyRef *corridor = reference->corridor.data();
    int length = 0, count = 0;
    const dtStatus status =
        reference->query.findPath(first, last, start, goal, &reference->filter, corridor, &length,
                                  int(reference->corridor.size()));
    reference->query.findStraightPath(start, goal, corridor, length, corners, nullptr, nullptr,
                                      &count, int(reference->corners.size() / 3));
    route.corner_count = uint32_t(count);
    if (length && corridor[length - 1] == last)
        route.outcome = DETOUR_COMPLETE;
    else
        route.outcome =
            dtStatusDetail(status, DT_OUT_OF_NODES) ? DETOUR_OUT_OF_NODES : DETOUR_UNREACHABLE;
    return route;
}

void detour_reference_set_sources(detour_reference *reference, const uint32_t *sources,
                                  size_t count) {
    reference->sources.assign(sources, sources + count);
}

void detour_reference_set_costs(detour_reference *reference, const float *costs) {
    const dtNavMesh &navmesh = *reference->navmesh;
    std::vector<float> area_costs = {1};
    uint32_t number = 0;
    for (int i = 0; i < navmesh.getMaxTiles() && navmesh.getTile(i)->header; i++) {
        const dtMeshTile *t = navmesh.getTile(i);
        for (dtPoly *p = t->polys; p < t->polys + t->header->offMeshBase; p++, number++) {
            const float cost =
                costs[reference->sources.empty() ? number : reference->sources[number]];
            const auto area =
                size_t(std::find(area_costs.begin(), area_costs.end(), cost) - area_costs.begin());
            if (area == area_costs.size())
                area_costs.push_back(cost);
            p->flags = cost > 0;
            p->setArea(uint8_t(area));
            reference->filter.setAreaCost(int(area), cost);
        }
    }
}

double detour_route_length_xz(const detour_route *route) {
    double length = 0;
    for (uint32_t i = 1; i < route->corner_count; i++)
        length += dtVdist2D(route->corners[i - 1], route->corners[i]);
    return length;
}

void detour_reference_each_link(const detour_reference *reference,
                                void (*visit)(void *context, uint32_t from, uint32_t edge,
                                              uint32_t to),
                                void *context) {
    const dtNavMesh &navmesh = *reference->navmesh;
    std::vector<uint32_t> firsts = {0};
    for (int i = 0; i < navmesh.getMaxTiles() && navmesh.getTile(i)->header; i++)
        firsts.push_back(firsts.back() + uint32_t(navmesh.getTile(i)->header->offMeshBase));
    for (size_t i = 0; i + 1 < firsts.size(); i++) {
        const dtMeshTile *t = navmesh.getTile(int(i));
        for (uint32_t from = firsts[i]; from < firsts[i + 1]; from++)
            for (unsigned k = t->polys[from - firsts[i]].firstLink; k != DT_NULL_LINK;
                 k = t->links[k].next) {
                const dtLink &link = t->links[k];
                const unsigned beyond = navmesh.decodePolyIdTile(link.ref);
                const uint32_t to = firsts[beyond] + navmesh.decodePolyIdPoly(link.ref);
                if (to < firsts[beyond + 1])
                    visit(context, from, link.edge, to);
            }
    }
}
