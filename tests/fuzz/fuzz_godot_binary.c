// Godot's binary and compressed resources and scenes.
#include "formats/godot/binary.h"
#include "support/meshes/guarantees.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    mesh_try_bytes("input", data, size, godot_binary_recognizes);
    return 0;
}
