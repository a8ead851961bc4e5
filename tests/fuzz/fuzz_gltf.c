// glTF, as text and as binary.
#include "formats/gltf/gltf.h"
#include "support/meshes/guarantees.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    mesh_try_bytes("build/fuzz/seeds/gltf/input", data, size, gltf_recognizes);
    return 0;
}
