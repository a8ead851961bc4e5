// Writes each reader's example files into a folder of its name, under the current one.
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "support/meshes/unity_project.h"

static void write_seed(const char *reader, const char *name, const file_writer *file) {
    mkdir(reader, 0777);
    char *path = memory_format("%s/%s", reader, name);
    problem why;
    bool ok = file_write_atomically(path, file->bytes.items, file->bytes.count, &why);
    free(path);
    if (!ok) {
        fprintf(stderr, "%s\n", why.text);
        exit(1);
    }
}

int main(void) {
    each_example_file(write_seed);
    file_writer text = {0}, binary = unity_binary_scene(22);
    put_text(&text, "%s",
             EXAMPLE_SCENE UNITY_FILE_SEPARATOR EXAMPLE_PREFAB UNITY_FILE_SEPARATOR EXAMPLE_AREAS);
    put_text(&binary, "%s", UNITY_FILE_SEPARATOR EXAMPLE_PREFAB);
    write_seed("unity_scene", "text", &text);
    write_seed("unity_scene", "binary", &binary);
    array_free(&text.bytes);
    array_free(&binary.bytes);
    return 0;
}
