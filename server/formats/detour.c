#include "formats/detour.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>

#include "formats/foreign.h"

#define GRID_SIZE 28
#define TAGGED_GRID_SIZE 40
#define LEAST_TILE_SIZE 96
#define MMTILE_HEADER_SIZE 20
// AzerothCore adds the settings that the tile was baked with.
#define LONG_MMTILE_HEADER_SIZE 56
#define PORT_SET_EARLY 0x8801
#define PORT_SET 0x8802

static bool starts_with_either(const mesh_source *source, const char *little, const char *big) {
    return mesh_source_starts_with(source, little) || mesh_source_starts_with(source, big);
}

static bool is_tile_at(const cursor *c, size_t offset) {
    return cursor_left(c) >= offset + 4 && (memcmp(c->data + c->at + offset, "VAND", 4) == 0 ||
                                            memcmp(c->data + c->at + offset, "DNAV", 4) == 0);
}

static bool read_grid(cursor *c, detour_set *set, problem *why) {
    cursor_floats(c, set->origin, 3);
    cursor_floats(c, set->tile_size, 2);
    cursor_take(c, 8); // The writer's limits on tiles and polygons.
    set->has_grid = true;
    if (c->overrun)
        return FAIL(why, "the header is incomplete" DAMAGED);
    if (!isfinite(set->origin[0] + set->origin[1] + set->origin[2]) ||
        !isfinite(set->tile_size[0] + set->tile_size[1]) || set->tile_size[0] <= 0 ||
        set->tile_size[1] <= 0)
        return FAIL(why, "the tile grid has no valid origin and size" DAMAGED);
    return true;
}

// An .mmap has no signature: it is a grid alone, whose tile limit fits in three bytes.
static bool is_bare_grid(const mesh_source *source) {
    cursor c = {.data = source->data, .size = source->size};
    return c.size == GRID_SIZE && c.data[23] == 0 && read_grid(&c, &(detour_set){0}, &(problem){0});
}

bool detour_recognizes(const mesh_source *source) {
    return starts_with_either(source, "TESM", "MSET") ||
           starts_with_either(source, "VAND", "DNAV") || mesh_source_starts_with(source, "PAMM") ||
           is_bare_grid(source) ||
           (starts_with_either(source, "TEST", "TSET") && memchr(source->data, 0, source->size));
}

typedef struct entry_layout {
    size_t reference_size, padding;
    uint32_t corner_slots;
} entry_layout;

static bool read_entry(cursor *c, const entry_layout *layout, detour_set *set, problem *why) {
    uint64_t reference = cursor_unsigned(c, layout->reference_size);
    uint32_t size = cursor_u32(c);
    cursor_take(c, layout->padding);
    cursor bytes = cursor_part(c, size);
    if (c->overrun)
        return FAIL(why, "it runs past the end of the file" DAMAGED);
    if (reference == 0 || size == 0)
        return FAIL(why, "an empty entry, at which a game would stop loading" DAMAGED);
    return tile_read_detour(bytes, layout->corner_slots, &set->tiles, why);
}

static bool read_mesh_set(cursor *c, detour_set *set, problem *why) {
    c->big_endian = cursor_u8(c) == 'M';
    cursor_seek(c, 4);
    uint32_t version = cursor_u32(c), count = cursor_u32(c);
    if (!read_grid(c, set, why))
        return false;
    if (version != 1 && version != PORT_SET_EARLY && version != PORT_SET)
        return FAIL(why, "mesh set version %u is not supported; export it as version 1", version);
    entry_layout layout = {.reference_size = 8};
    if (version == PORT_SET) {
        layout.corner_slots = cursor_u32(c);
        if (layout.corner_slots < 3 || layout.corner_slots > TILE_CORNER_LIMIT)
            return FAIL(why, "%u corners per polygon; bake it with 3 to %d", layout.corner_slots,
                        TILE_CORNER_LIMIT);
    } else if (version == 1) {
        layout = is_tile_at(c, 8) ? (entry_layout){4, 0, 0} : (entry_layout){8, 4, 0};
    }
    if (count > cursor_left(c) / LEAST_TILE_SIZE)
        return FAIL(why, "%u tiles cannot fit in %zu bytes" DAMAGED, count, c->size);
    for (uint32_t i = 0; i < count; i++) {
        size_t offset = c->at;
        if (!read_entry(c, &layout, set, why))
            return FAIL_WITHIN(why, "tile %u of %u, at offset %zu", i + 1, count, offset);
    }
    if (is_tile_at(c, layout.reference_size + 4 + layout.padding))
        return FAIL(why, "at offset %zu, more tiles follow the %u declared" DAMAGED, c->at, count);
    set->unread_bytes = cursor_left(c);
    return true;
}

static bool read_mmtile(const mesh_source *source, detour_set *set, problem *why) {
    cursor c = {.data = source->data, .size = source->size};
    cursor_seek(&c, 12);
    uint32_t size = cursor_u32(&c);
    cursor_seek(&c, MMTILE_HEADER_SIZE);
    if (!is_tile_at(&c, 0))
        cursor_seek(&c, LONG_MMTILE_HEADER_SIZE);
    if (!mesh_source_starts_with(source, "PAMM") || c.overrun || size != cursor_left(&c))
        return FAIL(why, "not a whole .mmtile" DAMAGED);
    return tile_read_detour(cursor_part(&c, size), 0, &set->tiles, why);
}

static bool read_mmtile_file(const char *path, size_t *bytes_left, detour_set *set, problem *why) {
    file_bytes file;
    if (!file_read(path, *bytes_left, &file, why))
        return false;
    *bytes_left -= file.size;
    mesh_source source = mesh_source_of(path, file.data, file.size, NULL);
    bool ok = mesh_source_check(&source, why) && read_mmtile(&source, set, why);
    free(file.data);
    return ok || FAIL_WITHIN(why, "%s", path);
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

// The tiles of MMM.mmap lie beside it, as MMMxxyy.mmtile.
static bool read_mmap_tiles(const char *path, detour_set *set, problem *why) {
    const char *slash = strrchr(path, '/'), *stem = slash ? slash + 1 : path;
    size_t stem_length = strcspn(stem, "."), bytes_left = MESH_FILE_LIMIT;
    char *folder = path_beside(path, ".");
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, compare_names);
    bool ok = count >= 0 || FAIL(why, "%s: %s; check its permissions", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (ok && strncmp(name, stem, stem_length) == 0 &&
            fnmatch("[0-9][0-9][0-9][0-9].mmtile", name + stem_length, 0) == 0) {
            char *tile_path = path_beside(path, name);
            ok = read_mmtile_file(tile_path, &bytes_left, set, why);
            array_push(&set->tile_files, tile_path);
        }
        free(entries[i]);
    }
    free(entries);
    free(folder);
    return ok && (set->tiles.count || FAIL(why, "an .mmap with no tiles; put its .mmtile files "
                                                "in the same folder"));
}

bool detour_read_set(const mesh_source *source, detour_set *out, problem *why) {
    *out = (detour_set){0};
    cursor c = {.data = source->data, .size = source->size};
    if (starts_with_either(source, "TEST", "TSET"))
        return FAIL(why, "a tile cache; export the built navmesh instead");
    if (starts_with_either(source, "TESM", "MSET"))
        return read_mesh_set(&c, out, why);
    if (starts_with_either(source, "VAND", "DNAV"))
        return tile_read_detour(c, 0, &out->tiles, why);
    if (mesh_source_starts_with(source, "PAMM")) {
        if (source->size != TAGGED_GRID_SIZE)
            return read_mmtile(source, out, why);
        cursor_seek(&c, 8);
    }
    return read_grid(&c, out, why) && read_mmap_tiles(source->path, out, why);
}

bool detour_read(const mesh_source *source, mesh *out, problem *why) {
    detour_set set;
    bool ok = detour_read_set(source, &set, why) && tiles_add_to_mesh(&set.tiles, out, why);
    const char *refusal = ok ? NULL : foreign_detour_refusal(source);
    if (refusal)
        problem_set(why, "%s", refusal);
    for (uint32_t i = 0; i < set.tile_files.count; i++)
        mesh_needs_file(out, set.tile_files.items[i]);
    if (set.unread_bytes)
        mesh_note(out, "%zu bytes after the last tile are not read", set.unread_bytes);
    detour_set_free(&set);
    return ok;
}

void detour_set_free(detour_set *set) {
    for (uint32_t i = 0; i < set->tile_files.count; i++)
        free(set->tile_files.items[i]);
    array_free(&set->tile_files);
    tiles_free(&set->tiles);
}
