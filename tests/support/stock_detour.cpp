#include <DetourAlloc.h>
#include <DetourNavMesh.h>

#include <cmath>
#include <cstdint>
#include <fstream>
#include <memory>

#include "support/stock_detour.h"

namespace {

struct set_header {
    int magic, version, tile_count;
    dtNavMeshParams grid;
};

struct tile_header {
    dtTileRef reference;
    int size;
};

bool read(std::istream &file, void *out, size_t size) {
    return bool(file.read(static_cast<char *>(out), std::streamsize(size)));
}

bool add_tile(std::istream &file, dtNavMesh &navmesh) {
    tile_header header{};
    if (!read(file, &header, sizeof header))
        return false;
    auto *data = static_cast<unsigned char *>(dtAlloc(size_t(header.size), DT_ALLOC_PERM));
    if (read(file, data, size_t(header.size)) &&
        dtStatusSucceed(
            navmesh.addTile(data, header.size, DT_TILE_FREE_DATA, header.reference, nullptr)))
        return true;
    dtFree(data);
    return false;
}

} // namespace

dtNavMesh *stock_detour_read(const char *path) {
    std::ifstream file(path, std::ios::binary);
    std::unique_ptr<dtNavMesh, void (*)(dtNavMesh *)> navmesh(dtAllocNavMesh(), dtFreeNavMesh);
    set_header header{};
    if (!read(file, &header, sizeof header) ||
        header.magic != ('M' << 24 | 'S' << 16 | 'E' << 8 | 'T') || header.version != 1 ||
        dtStatusFailed(navmesh->init(&header.grid)))
        return nullptr;
    for (int i = 0; i < header.tile_count; i++)
        if (!add_tile(file, *navmesh))
            return nullptr;
    return file.peek() == EOF ? navmesh.release() : nullptr;
}

detour_reference *stock_detour_load(const char *path) {
    dtNavMesh *navmesh = stock_detour_read(path);
    return navmesh ? detour_reference_adopt(navmesh) : nullptr;
}
