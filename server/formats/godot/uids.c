#include "formats/godot/uids.h"

#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <unistd.h>

#include "formats/godot/binary.h"
#include "formats/godot/text.h"

#define HEAD_SIZE 1024

godot_file_kind godot_kind_of(const char *path) {
    static const char *const extensions[] = {".tscn", ".escn", ".tres", ".scn", ".res"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(extensions); i++)
        if (strcasecmp(dot, extensions[i]) == 0)
            return i < 3 ? GODOT_TEXT_FILE : GODOT_BINARY_FILE;
    return GODOT_IMPORTED_FILE;
}

// `buffer` has room for a NUL after `size` bytes.
static mesh_source read_head(int descriptor, uint8_t *buffer, size_t size) {
    ssize_t result = pread(descriptor, buffer, size, 0);
    size_t count = result > 0 ? (size_t)result : 0;
    buffer[count] = 0;
    return mesh_source_of(NULL, buffer, count, NULL);
}

static uint64_t binary_uid(int descriptor, const mesh_source *head) {
    size_t size = godot_binary_head_size(head);
    if (size <= head->size)
        return godot_binary_uid(head);
    uint8_t *buffer = NEW(uint8_t, size + 1);
    mesh_source longer = read_head(descriptor, buffer, size);
    uint64_t uid = godot_binary_recognizes(&longer) ? godot_binary_uid(&longer) : 0;
    free(buffer);
    return uid;
}

uint64_t godot_uid_of_file(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return 0;
    uint8_t buffer[HEAD_SIZE + 1];
    mesh_source head = read_head(descriptor, buffer, HEAD_SIZE);
    uint64_t uid = godot_binary_recognizes(&head) ? binary_uid(descriptor, &head)
                                                  : godot_uid(godot_first_header_uid(&head));
    close(descriptor);
    return uid;
}

static void add_file(godot_uids *uids, const char *path) {
    uint64_t uid = godot_uid_of_file(path);
    if (!uid)
        return;
    godot_uid_owner *owner = id_map_get(&uids->owners, uid);
    if (!owner)
        id_map_put(&uids->owners, uid, owner = NEW(godot_uid_owner, 1));
    owner->is_shared = owner->path;
    if (owner->path && strcmp(owner->path, path) < 0)
        return;
    free(owner->path);
    owner->path = memory_format("%s", path);
}

static bool holds(const char *folder, const char *name) {
    char *path = memory_format("%s/%s", folder, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

// As the editor passes over what is hidden, marked, or another project.
static bool is_ignored(const FTSENT *entry) {
    return entry->fts_name[0] == '.' ||
           (entry->fts_info == FTS_D &&
            (holds(entry->fts_path, ".gdignore") || holds(entry->fts_path, "project.godot")));
}

bool godot_uids_search(godot_uids *uids, const char *root) {
    uids->is_searched = true;
    char *roots[] = {memory_format("%s/", root), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        abort();
    uint32_t seen = 0;
    for (FTSENT *entry; seen < GODOT_SEARCH_LIMIT && (entry = fts_read(walk));) {
        seen += entry->fts_info != FTS_DP;
        if (entry->fts_level > FTS_ROOTLEVEL && is_ignored(entry))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && godot_kind_of(entry->fts_name) != GODOT_IMPORTED_FILE)
            add_file(uids, entry->fts_path);
    }
    fts_close(walk);
    free(roots[0]);
    return seen < GODOT_SEARCH_LIMIT;
}

void godot_uids_free(godot_uids *uids) {
    for (uint32_t i = 0; i < uids->owners.capacity; i++) {
        godot_uid_owner *owner = uids->owners.slots[i].value;
        if (owner)
            free(owner->path);
        free(owner);
    }
    id_map_free(&uids->owners);
}
