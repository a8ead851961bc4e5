#include "base/crc32.h"

#define POLYNOMIAL 0xedb88320u
#define STRIDE 16

// What a byte adds when so many more follow it.
static uint32_t tables[STRIDE][256];

__attribute__((constructor)) static void fill_tables(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int table = 0; table < STRIDE; table++) {
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? POLYNOMIAL : 0);
            tables[table][byte] = crc;
        }
    }
}

uint32_t crc32_of(const uint8_t *data, size_t size) {
    uint32_t crc = UINT32_MAX;
    for (; size >= STRIDE; size -= STRIDE, data += STRIDE) {
        uint32_t next = 0;
#pragma GCC unroll 16
        for (int i = 0; i < STRIDE; i++)
            next ^= tables[STRIDE - 1 - i][data[i] ^ (i < 4 ? (uint8_t)(crc >> 8 * i) : 0)];
        crc = next;
    }
    for (; size; size--)
        crc = crc >> 8 ^ tables[0][*data++ ^ (uint8_t)crc];
    return ~crc;
}
