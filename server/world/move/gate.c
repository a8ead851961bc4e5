#include "world/move/gate.h"

#include <string.h>

version_token gate_begin(gate *self, uint32_t generation) {
    return (version_token){self->life, ++self->latest, generation};
}

gate_result gate_check(const gate *self, version_token token, uint32_t generation) {
    if (token.life != self->life || token.version != self->latest ||
        token.version == self->committed)
        return GATE_STALE_VERSION;
    return token.generation == generation ? GATE_PASSED : GATE_OLD_GENERATION;
}

static void keep(gate *self, const nav_corner *corners, uint32_t count) {
    array_reserve(&self->path, count);
    memcpy(self->path.items, corners, count * sizeof *corners);
    self->path.count = count;
}

gate_result gate_commit(gate *self, version_token token, uint32_t generation, bool complete,
                        const nav_path *path) {
    gate_result result = gate_check(self, token, generation);
    if (result != GATE_PASSED)
        return result;
    if (!complete || path->count < 2)
        return GATE_INCOMPLETE_PATH;
    keep(self, path->items, path->count);
    self->committed = token.version;
    return GATE_PASSED;
}

gate_result gate_commit_standing(gate *self, version_token token, uint32_t generation,
                                 nav_spot spot) {
    gate_result result = gate_check(self, token, generation);
    if (result != GATE_PASSED)
        return result;
    keep(self, &(nav_corner){spot, NAV_NONE}, 1);
    self->committed = token.version;
    return GATE_PASSED;
}

gate_result gate_commit_again(gate *self, version_token token, uint32_t generation) {
    gate_result result = gate_check(self, token, generation);
    if (result == GATE_PASSED)
        self->committed = token.version;
    return result;
}

void gate_repair(gate *self, const nav_path *path) {
    keep(self, path->items, path->count);
}

void gate_free(gate *self) {
    array_free(&self->path);
}
