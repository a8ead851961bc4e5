#include "support/winding_map.h"

#include <stdio.h>

#include "base/memory.h"
#include "support/navgated.h"

const char *winding_map(const char *name, int width) {
    const char *mesh = keep_until_exit(memory_format("%s.obj", name));
    FILE *file = fopen(scratch_path(mesh), "we");
    require(file);
    for (int z = 0, first = 1; z < WINDING_ROWS; z++) {
        for (int x = 0; x < width; x++) {
            if (z % 2 && x != (z % 4 == 1 ? width - 1 : 0))
                continue;
            fprintf(file, "v %d 0 %d\nv %d 0 %d\nv %d 0 %d\nv %d 0 %d\nf %d %d %d %d\n", x, z, x,
                    z + 1, x + 1, z + 1, x + 1, z, first, first + 1, first + 2, first + 3);
            first += 4;
        }
    }
    fclose(file);
    // A short cut that costs too much keeps routes off the index.
    const char *manifest = keep_until_exit(memory_format(
        "{\"parts\": [{\"name\": \"rows\", \"file\": \"%s\"}], \"links\": [{\"name\": \"toll\", "
        "\"start\": [2.5, 0, 0.5], \"end\": [2.5, 0, 2.5], \"cost\": 999}]}",
        mesh));
    return scratch_file(keep_until_exit(memory_format("%s.json", name)), manifest);
}
