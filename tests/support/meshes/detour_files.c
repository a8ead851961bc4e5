#include "support/meshes/files.h"

#define LINK_SLOTS 64

static bool is_unity(detour_style style) {
    return style.tile_version == UNITY_TILE_VERSION;
}

static void put_header(file_writer *w, detour_style style, tile_sketch t) {
    uint32_t n = t.strips, links = t.has_link;
    float x = 10.0f * (float)t.x, z = 10.0f * (float)t.z;
    PUT_WORDS(w, 0x444e4156, style.tile_version, (uint32_t)t.x, (uint32_t)t.z);
    if (is_unity(style)) {
        PUT_WORDS(w, 0, n, 2 * n + 2, n, n, 4 * n, n);
    } else {
        if (style.tile_version != 6)
            PUT_WORDS(w, (uint32_t)t.layer);
        PUT_WORDS(w, 0, n + links, 2 * n + 2 + 2 * links, LINK_SLOTS, n, n, 4 * n, n, links, n);
        PUT_FLOATS(w, 2, 0.5f, 0.5f);
    }
    PUT_FLOATS(w, x, t.y, z, x + 10, t.y + 1, z + 10, 4);
}

static void put_polygon(file_writer *w, detour_style style, const uint32_t corners[4],
                        const uint32_t neighbours[4], uint32_t count, uint32_t flags,
                        uint32_t area_and_type) {
    if (!is_unity(style) && style.tile_version < 0x8808)
        PUT_WORDS(w, 0xdeadbeef);
    for (uint32_t i = 0; i < style.corner_slots; i++)
        put_number(w, i < count ? corners[i] : 0, 2);
    for (uint32_t i = 0; i < style.corner_slots; i++)
        put_number(w, i < count ? neighbours[i] : 0, 2);
    put_number(w, flags, is_unity(style) ? 4 : 2);
    put_number(w, count, 1);
    put_number(w, area_and_type, 1);
    put_zeros(w, is_unity(style) ? 2 : 0);
}

static void put_heights(file_writer *w, detour_style style, tile_sketch t) {
    size_t narrow = is_unity(style) ? 2 : 1;
    for (uint32_t i = 0; i < t.strips; i++) {
        PUT_WORDS(w, i, 4 * i);
        put_number(w, 1, narrow);
        put_number(w, 4, narrow);
        put_zeros(w, style.tile_version <= 7 ? 2 : 0);
    }
    for (uint32_t i = 0; i < t.strips; i++)
        PUT_FLOATS(w, 10.0f * (float)t.x + 5, t.y + 0.25f,
                   10 * ((float)t.z + ((float)i + 0.5f) / (float)t.strips));
    for (uint32_t i = 0; i < 4 * t.strips; i++) {
        const uint32_t triangle[] = {i % 4, (i + 1) % 4, 4, 1};
        for (int k = 0; k < 4; k++)
            put_number(w, triangle[k], narrow);
    }
}

file_writer detour_tile_file(detour_style style, tile_sketch t) {
    file_writer w = {.big_endian = style.big_endian};
    float x = 10.0f * (float)t.x, z = 10.0f * (float)t.z;
    uint32_t n = t.strips;
    put_header(&w, style, t);
    for (uint32_t i = 0; i <= n; i++) {
        float row = z + (n ? 10 * (float)i / (float)n : 0);
        PUT_FLOATS(&w, x, t.y, row, x + 10, t.y, row);
    }
    const float link[] = {x + 5, t.y, z + 5, x + 35, t.y, z + 5};
    put_floats(&w, link, t.has_link ? 6 : 0);
    for (uint32_t i = 0; i < n; i++)
        put_polygon(&w, style, (uint32_t[]){2 * i, 2 * i + 2, 2 * i + 3, 2 * i + 1},
                    (uint32_t[]){0x8004, i + 1 < n ? i + 2 : 0x8002, 0x8000, i ? i : 0x8006}, 4,
                    !t.disabled, t.area);
    if (t.has_link)
        put_polygon(&w, style, (uint32_t[4]){2 * n + 2, 2 * n + 3}, (uint32_t[4]){0}, 2, 1, 64 | 5);
    if (style.tile_version <= 7)
        put_zeros(&w, LINK_SLOTS * (style.wide_references ? 16 : 12));
    put_heights(&w, style, t);
    for (uint32_t i = 0; i < n; i++) { // A tree of leaves alone, each as large as the tile.
        for (int k = 0; k < 6; k++)
            put_number(&w, k < 3 ? 0 : 40, style.tile_version == 0x8809 ? 4 : 2);
        PUT_WORDS(&w, i);
    }
    if (t.has_link) {
        put_floats(&w, link, 6);
        PUT_FLOATS(&w, 0.5f);
        put_number(&w, n, 2);
        put_zeros(&w, 6);
    }
    return w;
}

file_writer detour_set_file(detour_style style, const tile_sketch *tiles, uint32_t count) {
    file_writer w = {.big_endian = style.big_endian};
    PUT_WORDS(&w, 0x4d534554, style.set_version, count);
    PUT_FLOATS(&w, 0, 0, 0, 10, 10);
    PUT_WORDS(&w, 1u << 20, 1u << 20);
    if (style.set_version == 0x8802)
        PUT_WORDS(&w, style.corner_slots);
    for (uint32_t i = 0; i < count; i++) {
        file_writer tile = detour_tile_file(style, tiles[i]);
        put_number(&w, i + 1, style.wide_references ? 8 : 4);
        PUT_WORDS(&w, tile.bytes.count);
        if (style.wide_references && style.set_version == 1)
            PUT_WORDS(&w, 0xcccccccc);
        put_part(&w, tile);
    }
    return w;
}

file_writer detour_mmtile_file(tile_sketch sketch, size_t header_size) {
    file_writer w = {0}, tile = detour_tile_file((detour_style){1, 7, 6, false, true}, sketch);
    PUT_WORDS(&w, 0x4d4d4150, 7, 15, tile.bytes.count, 1);
    put_zeros(&w, header_size - w.bytes.count);
    put_part(&w, tile);
    return w;
}
