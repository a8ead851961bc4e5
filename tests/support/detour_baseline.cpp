#include <DetourCommon.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <cstdlib>
#include <map>
#include <vector>

#include "support/detour_baseline.h"

namespace {

constexpr size_t MOST_CORNERS = DT_VERTS_PER_POLYGON;
constexpr uint16_t NO_INDEX = 0xffff;
constexpr float GRID_STEPS = 65000;

using point = std::array<float, 3>;

struct side {
    uint32_t piece = UINT32_MAX, edge = 0;
};

struct soup {
    std::vector<point> vertices;
    std::vector<std::vector<uint16_t>> pieces;
    std::vector<uint32_t> sources; // Per piece: its polygon in the mesh.
    std::vector<side> sides;       // Per corner of the mesh: where the edge that starts there went.
    std::vector<std::array<side, 2>> joins;
    point min = {FLT_MAX, FLT_MAX, FLT_MAX}, max = {-FLT_MAX, -FLT_MAX, -FLT_MAX};
};

point placed(const transform *placement, point3 p) {
    p = transform_apply(placement, p);
    return {float(p.x), float(p.y), float(p.z)};
}

double signed_area(const mesh &source, const transform *placement, const mesh_polygon &polygon) {
    auto corner = [&](uint32_t i) {
        return transform_apply(
            placement, source.vertices.items[source.corners.items[polygon.first_corner + i]]);
    };
    double area = 0;
    for (uint32_t i = 2; i < polygon.corner_count; i++) {
        const point3 a = corner(0), b = corner(i - 1), c = corner(i);
        area += (c.x - a.x) * (b.z - a.z) - (b.x - a.x) * (c.z - a.z);
    }
    return area;
}

// Cuts the polygon into a fan of pieces, wound as Detour wants them.
void add_polygon(soup &out, std::vector<uint16_t> ring, uint32_t first_corner, bool reverse) {
    const auto count = uint32_t(ring.size());
    if (reverse)
        std::reverse(ring.begin(), ring.end());
    auto note_side = [&](uint32_t ring_edge, side where) {
        out.sides[first_corner + (reverse ? (2 * count - 2 - ring_edge) % count : ring_edge)] =
            where;
    };
    for (uint32_t at = 1; at + 1 < count;) {
        const auto number = uint32_t(out.pieces.size());
        if (at == 1)
            note_side(0, {number, 0});
        else
            out.joins.push_back({side{number - 1, MOST_CORNERS - 1}, side{number, 0}});
        std::vector<uint16_t> piece = {ring[0], ring[at]};
        for (; at + 1 < count && piece.size() < MOST_CORNERS; piece.push_back(ring[++at]))
            note_side(at, {number, uint32_t(piece.size() - 1)});
        if (at + 1 == count)
            note_side(at, {number, uint32_t(piece.size() - 1)});
        out.pieces.push_back(piece);
    }
}

soup soup_of(const mesh &source, const transform *placement) {
    soup out;
    out.sides.resize(source.corners.count);
    const mesh_polygon *polygons = source.polygons.items, *end = polygons + source.polygons.count;
    double whole_area = 0;
    for (const mesh_polygon *p = polygons; p < end; p++)
        whole_area += signed_area(source, placement, *p);
    std::map<point, uint16_t> numbers;
    for (const mesh_polygon *p = polygons; p < end; p++) {
        std::vector<uint16_t> ring;
        for (uint32_t i = p->first_corner; i < p->first_corner + p->corner_count; i++) {
            const point vertex = placed(placement, source.vertices.items[source.corners.items[i]]);
            const auto [known, is_new] = numbers.emplace(vertex, uint16_t(out.vertices.size()));
            if (is_new)
                out.vertices.push_back(vertex);
            ring.push_back(known->second);
            dtVmin(out.min.data(), vertex.data());
            dtVmax(out.max.data(), vertex.data());
        }
        const double area = signed_area(source, placement, *p);
        if (!p->disabled)
            add_polygon(out, ring, p->first_corner,
                        (std::abs(area) > 1e-6 ? area : whole_area) < 0);
        out.sources.resize(out.pieces.size(), uint32_t(p - polygons));
    }
    for (const mesh_join *j = source.joins.items; j < source.joins.items + source.joins.count;
         j++) {
        const side a = out.sides[polygons[j->polygons[0]].first_corner + j->edges[0]];
        const side b = out.sides[polygons[j->polygons[1]].first_corner + j->edges[1]];
        if (a.piece != UINT32_MAX && b.piece != UINT32_MAX)
            out.joins.push_back({a, b});
    }
    return out;
}

struct connections {
    std::vector<point> ends;
    std::vector<float> radii;
    std::vector<uint8_t> directions;
    float climb = 0.5F;
};

connections connections_of(const mesh &source, const transform *placement) {
    connections out;
    for (const mesh_link *l = source.links.items; l < source.links.items + source.links.count;
         l++) {
        if (!l->areas)
            continue;
        out.ends.push_back(placed(placement, l->start));
        out.ends.push_back(placed(placement, l->end));
        out.radii.push_back(float(l->reach_sideways));
        out.directions.push_back(l->bidirectional ? DT_OFFMESH_CON_BIDIR : 0);
        out.climb = std::max(out.climb, float(l->reach_vertically));
    }
    return out;
}

// Every edge is declared a tile border, which reserves three link slots for it and links nothing.
unsigned char *tile_of(const soup &s, const connections &links, int *size) {
    dtNavMeshCreateParams params{};
    for (size_t axis = 0; axis < 3; axis++) {
        params.bmin[axis] = s.min[axis] - 2;
        params.bmax[axis] = s.max[axis] + 2;
        params.cs = std::max(params.cs, (params.bmax[axis] - params.bmin[axis]) / GRID_STEPS);
    }
    params.ch = params.cs;
    std::vector<uint16_t> grid, polygons;
    for (const point &vertex : s.vertices)
        for (size_t axis = 0; axis < 3; axis++)
            grid.push_back(uint16_t(std::lround((vertex[axis] - params.bmin[axis]) / params.cs)));
    for (std::vector<uint16_t> piece : s.pieces) {
        piece.resize(MOST_CORNERS, NO_INDEX);
        piece.resize(2 * MOST_CORNERS, 0x8000);
        polygons.insert(polygons.end(), piece.begin(), piece.end());
    }
    const size_t most = s.pieces.size() + links.radii.size();
    const std::vector<uint16_t> flags(most, 1);
    const std::vector<uint8_t> areas(most, 0);
    params.verts = grid.data();
    params.vertCount = int(s.vertices.size());
    params.polys = polygons.data();
    params.polyCount = int(s.pieces.size());
    params.polyFlags = params.offMeshConFlags = flags.data();
    params.polyAreas = params.offMeshConAreas = areas.data();
    params.nvp = MOST_CORNERS;
    params.offMeshConVerts = reinterpret_cast<const float *>(links.ends.data());
    params.offMeshConRad = links.radii.data();
    params.offMeshConDir = links.directions.data();
    params.offMeshConCount = int(links.radii.size());
    params.walkableClimb = links.climb;
    params.buildBvTree = true;
    unsigned char *data = nullptr;
    if (!dtCreateNavMeshData(&params, &data, size))
        std::abort();
    // The builder takes vertices on a grid; the true ones replace them.
    auto *vertices = reinterpret_cast<point *>(data + dtAlign4(sizeof(dtMeshHeader)));
    std::copy(s.vertices.begin(), s.vertices.end(), vertices);
    return data;
}

const float *end_of(const soup &s, side where, uint32_t end) {
    const std::vector<uint16_t> &piece = s.pieces[where.piece];
    return s.vertices[piece[(where.edge + end) % piece.size()]].data();
}

// Links as Detour links across a tile border: to the part of the edge that the other covers.
void add_link(const soup &s, dtMeshTile *tile, dtPolyRef base, side from, side to) {
    float along[2];
    for (uint32_t end = 0; end < 2; end++)
        dtDistancePtSegSqr2D(end_of(s, to, end), end_of(s, from, 0), end_of(s, from, 1),
                             along[end]);
    const unsigned slot = tile->linksFreeList;
    if (slot == DT_NULL_LINK)
        std::abort();
    tile->linksFreeList = tile->links[slot].next;
    dtPoly &polygon = tile->polys[from.piece];
    tile->links[slot] = {base | to.piece,
                         polygon.firstLink,
                         uint8_t(from.edge),
                         0,
                         uint8_t(std::lround(255 * std::min(along[0], along[1]))),
                         uint8_t(std::lround(255 * std::max(along[0], along[1])))};
    polygon.firstLink = slot;
}

} // namespace

detour_reference *detour_baseline_of(const mesh *source, const transform *placement, problem *why) {
    const soup s = soup_of(*source, placement);
    const connections links = connections_of(*source, placement);
    if (s.pieces.empty() || s.vertices.size() + links.ends.size() >= NO_INDEX) {
        problem_set(why, "%zu vertices do not fit one Detour tile", s.vertices.size());
        return nullptr;
    }
    int size = 0;
    unsigned char *data = tile_of(s, links, &size);
    dtNavMesh *navmesh = dtAllocNavMesh();
    if (dtStatusFailed(navmesh->init(data, size, DT_TILE_FREE_DATA)))
        std::abort();
    auto *tile = const_cast<dtMeshTile *>(navmesh->getTileAt(0, 0, 0));
    for (const auto &[a, b] : s.joins) {
        add_link(s, tile, navmesh->getPolyRefBase(tile), a, b);
        add_link(s, tile, navmesh->getPolyRefBase(tile), b, a);
    }
    detour_reference *reference = detour_reference_adopt(navmesh);
    detour_reference_set_sources(reference, s.sources.data(), s.sources.size());
    return reference;
}
