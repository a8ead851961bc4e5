#include "bench/obstacles/tile_cache.h"

#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <DetourTileCache.h>
#include <DetourTileCacheBuilder.h>
#include <Recast.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace {

constexpr float CELL_SIZE = 0.3F, CELL_HEIGHT = 0.2F, SLOPE_DEGREES = 45, BOX_HALF_HEIGHT = 2;
// In cells.
constexpr int TILE_SIZE = 48, BORDER = 5, AGENT_HEIGHT = 10, AGENT_CLIMB = 4, AGENT_RADIUS = 2;
constexpr int LAYERS_PER_TILE = 8, POLYGON_LIMIT = 256, WALL_LIMIT = 64;

struct plain_copy final : dtTileCacheCompressor {
    int maxCompressedSize(int size) override {
        return size;
    }
    dtStatus compress(const unsigned char *from, int size, unsigned char *to, int /*room*/,
                      int *written) override {
        std::memcpy(to, from, static_cast<size_t>(size));
        *written = size;
        return DT_SUCCESS;
    }
    dtStatus decompress(const unsigned char *from, int size, unsigned char *to, int room,
                        int *written) override {
        return compress(from, size, to, room, written);
    }
};

struct all_walkable final : dtTileCacheMeshProcess {
    void process(dtNavMeshCreateParams *tile, unsigned char * /*areas*/,
                 unsigned short *flags) override {
        std::fill_n(flags, tile->polyCount, 1);
    }
};

struct triangle_soup {
    std::vector<float> vertices;
    std::vector<int> corners;
    std::vector<unsigned char> areas;
    int vertex_count = 0, count = 0;
    float min[3] = {}, max[3] = {};
};

triangle_soup soup_of(const mesh *level, rcContext *context) {
    triangle_soup soup;
    for (uint32_t i = 0; i < level->vertices.count; i++) {
        const point3 p = level->vertices.items[i];
        for (const double value : {p.x, p.y, p.z})
            soup.vertices.push_back(static_cast<float>(value));
    }
    for (uint32_t i = 0; i < level->polygons.count; i++) {
        const uint32_t *corners = level->corners.items + level->polygons.items[i].first_corner;
        for (uint32_t k = 2; k < level->polygons.items[i].corner_count; k++)
            for (const uint32_t corner : {corners[0], corners[k - 1], corners[k]})
                soup.corners.push_back(static_cast<int>(corner));
    }
    soup.vertex_count = static_cast<int>(level->vertices.count);
    soup.count = static_cast<int>(soup.corners.size() / 3);
    soup.areas.resize(soup.corners.size() / 3);
    rcCalcBounds(soup.vertices.data(), soup.vertex_count, soup.min, soup.max);
    rcMarkWalkableTriangles(context, SLOPE_DEGREES, soup.vertices.data(), soup.vertex_count,
                            soup.corners.data(), soup.count, soup.areas.data());
    return soup;
}

} // namespace

struct tile_cache {
    plain_copy compressor;
    all_walkable flags;
    dtTileCacheAlloc memory;
    dtTileCache tiles;
    dtNavMesh navmesh;
    dtNavMeshQuery query;
    dtObstacleRef box = 0;
};

static void add_layer(tile_cache *cache, const rcHeightfieldLayer &layer, int x, int z,
                      int number) {
    dtTileCacheLayerHeader header = {};
    header.magic = DT_TILECACHE_MAGIC;
    header.version = DT_TILECACHE_VERSION;
    header.tx = x;
    header.ty = z;
    header.tlayer = number;
    rcVcopy(header.bmin, layer.bmin);
    rcVcopy(header.bmax, layer.bmax);
    header.hmin = static_cast<unsigned short>(layer.hmin);
    header.hmax = static_cast<unsigned short>(layer.hmax);
    header.width = static_cast<unsigned char>(layer.width);
    header.height = static_cast<unsigned char>(layer.height);
    header.minx = static_cast<unsigned char>(layer.minx);
    header.maxx = static_cast<unsigned char>(layer.maxx);
    header.miny = static_cast<unsigned char>(layer.miny);
    header.maxy = static_cast<unsigned char>(layer.maxy);
    unsigned char *data = nullptr;
    int size = 0;
    dtBuildTileCacheLayer(&cache->compressor, &header, layer.heights, layer.areas, layer.cons,
                          &data, &size);
    cache->tiles.addTile(data, size, DT_COMPRESSEDTILE_FREE_DATA, nullptr);
}

static void bake_tile(tile_cache *cache, rcContext *context, const triangle_soup &soup, int x,
                      int z) {
    constexpr int side = TILE_SIZE + 2 * BORDER;
    const float min[3] = {soup.min[0] + static_cast<float>(x * TILE_SIZE - BORDER) * CELL_SIZE,
                          soup.min[1],
                          soup.min[2] + static_cast<float>(z * TILE_SIZE - BORDER) * CELL_SIZE};
    const float max[3] = {min[0] + side * CELL_SIZE, soup.max[1], min[2] + side * CELL_SIZE};
    rcHeightfield *solid = rcAllocHeightfield();
    rcCompactHeightfield *open = rcAllocCompactHeightfield();
    rcHeightfieldLayerSet *layers = rcAllocHeightfieldLayerSet();
    rcCreateHeightfield(context, *solid, side, side, min, max, CELL_SIZE, CELL_HEIGHT);
    rcRasterizeTriangles(context, soup.vertices.data(), soup.vertex_count, soup.corners.data(),
                         soup.areas.data(), soup.count, *solid, AGENT_CLIMB);
    rcFilterLowHangingWalkableObstacles(context, AGENT_CLIMB, *solid);
    rcFilterLedgeSpans(context, AGENT_HEIGHT, AGENT_CLIMB, *solid);
    rcFilterWalkableLowHeightSpans(context, AGENT_HEIGHT, *solid);
    rcBuildCompactHeightfield(context, AGENT_HEIGHT, AGENT_CLIMB, *solid, *open);
    rcErodeWalkableArea(context, AGENT_RADIUS, *open);
    rcBuildHeightfieldLayers(context, *open, BORDER, AGENT_HEIGHT, *layers);
    for (int i = 0; i < layers->nlayers; i++)
        add_layer(cache, layers->layers[i], x, z, i);
    cache->tiles.buildNavMeshTilesAt(x, z, &cache->navmesh);
    rcFreeHeightField(solid);
    rcFreeCompactHeightfield(open);
    rcFreeHeightfieldLayerSet(layers);
}

tile_cache *tile_cache_bake(const mesh *level) {
    rcContext context(false);
    const triangle_soup soup = soup_of(level, &context);
    int columns = 0, rows = 0;
    rcCalcGridSize(soup.min, soup.max, CELL_SIZE, &columns, &rows);
    columns = (columns + TILE_SIZE - 1) / TILE_SIZE;
    rows = (rows + TILE_SIZE - 1) / TILE_SIZE;
    dtTileCacheParams settings = {};
    rcVcopy(settings.orig, soup.min);
    settings.cs = CELL_SIZE;
    settings.ch = CELL_HEIGHT;
    settings.width = settings.height = TILE_SIZE;
    settings.walkableHeight = AGENT_HEIGHT * CELL_HEIGHT;
    settings.walkableRadius = AGENT_RADIUS * CELL_SIZE;
    settings.walkableClimb = 0.9F;
    settings.maxSimplificationError = 1.3F;
    settings.maxTiles = columns * rows * LAYERS_PER_TILE;
    settings.maxObstacles = 128;
    dtNavMeshParams layout = {};
    rcVcopy(layout.orig, soup.min);
    layout.tileWidth = layout.tileHeight = TILE_SIZE * CELL_SIZE;
    layout.maxTiles = 1024;
    layout.maxPolys = 4096;
    auto *cache = new tile_cache;
    cache->tiles.init(&settings, &cache->memory, &cache->compressor, &cache->flags);
    cache->navmesh.init(&layout);
    for (int i = 0; i < columns * rows; i++)
        bake_tile(cache, &context, soup, i % columns, i / columns);
    cache->query.init(&cache->navmesh, 2048);
    return cache;
}

void tile_cache_free(tile_cache *cache) {
    delete cache;
}

static void update(tile_cache *cache) {
    for (bool is_current = false; !is_current;)
        cache->tiles.update(0, &cache->navmesh, &is_current);
}

void tile_cache_add_box(tile_cache *cache, point3 centre, double width, double length,
                        double turn) {
    const float at[3] = {static_cast<float>(centre.x), static_cast<float>(centre.y),
                         static_cast<float>(centre.z)};
    const float half[3] = {static_cast<float>(width / 2), BOX_HALF_HEIGHT,
                           static_cast<float>(length / 2)};
    cache->tiles.addBoxObstacle(at, half, static_cast<float>(turn), &cache->box);
    update(cache);
}

void tile_cache_remove_box(tile_cache *cache) {
    cache->tiles.removeObstacle(cache->box);
    update(cache);
}

void tile_cache_visit_walls(tile_cache *cache, point3 centre, double reach, wall_visitor *visit,
                            void *context) {
    const float at[3] = {static_cast<float>(centre.x), static_cast<float>(centre.y),
                         static_cast<float>(centre.z)};
    const float extents[3] = {static_cast<float>(reach), 1, static_cast<float>(reach)};
    const dtQueryFilter any;
    dtPolyRef polygons[POLYGON_LIMIT];
    int count = 0;
    cache->query.queryPolygons(at, extents, &any, polygons, &count, POLYGON_LIMIT);
    for (int i = 0; i < count; i++) {
        float walls[WALL_LIMIT][6];
        int wall_count = 0;
        cache->query.getPolyWallSegments(polygons[i], &any, walls[0], nullptr, &wall_count,
                                         WALL_LIMIT);
        for (int k = 0; k < wall_count; k++)
            visit(context, {walls[k][0], walls[k][1], walls[k][2]},
                  {walls[k][3], walls[k][4], walls[k][5]});
    }
}
