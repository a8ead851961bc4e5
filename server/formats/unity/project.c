#include "formats/unity/project.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/random.h"

#define ENTRY_LIMIT 4000000u
#define FOLDER_DEPTH_LIMIT 64
#define META_HEAD_SIZE 256
#define USER_LIMIT 5
#define USER_SEARCH_BYTES ((size_t)256 << 20)

typedef struct unity_asset {
    char *path; // Without ".meta".
    bool is_read;
} unity_asset;

// Most of a project is pictures and sounds, whose guids a scene's navigation never needs.
enum stage {
    PREFABS_AND_ASSETS,
    ALL_FILES,
    DOWNLOADED_PACKAGES,
    STAGE_COUNT
};

bool unity_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static bool holds_folder(const char *folder, const char *name) {
    char *path = memory_format("%s/%s", folder, name);
    struct stat status;
    bool holds = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    free(path);
    return holds;
}

// A project may have a folder named Assets inside its own. Takes over the path.
static char *root_above(char *path) {
    char *outermost = NULL;
    for (char *slash; path && (slash = strrchr(path, '/'));) {
        *slash = 0;
        bool is_within_assets = strcmp(slash + 1, "Assets") == 0;
        bool is_sure = holds_folder(path, "ProjectSettings") && holds_folder(path, "Assets");
        if (is_within_assets || is_sure) {
            free(outermost);
            outermost = memory_format("%s", path);
        }
        if (is_sure)
            break;
    }
    free(path);
    return outermost;
}

char *unity_project_root(const char *path) {
    char *root = root_above(path_absolute(path));
    return root ? root : root_above(realpath(path, NULL));
}

void unity_index_free(unity_index *index) {
    for (uint32_t i = 0; i < index->assets.count; i++)
        free(index->assets.items[i].path);
    array_free(&index->assets);
    id_map_free(&index->by_guid);
    free(index->root);
    *index = (unity_index){0};
}

void unity_index_open(unity_index *index, const char *root) {
    if (index->root && strcmp(index->root, root) == 0)
        return;
    unity_index_free(index);
    index->root = memory_format("%s", root);
}

typedef struct listing {
    unity_index *index;
    id_map seen; // Folders, since links may lead in a circle.
    uint32_t entries;
} listing;

static bool is_first_visit(listing *l, DIR *folder) {
    struct stat status;
    if (fstat(dirfd(folder), &status) != 0)
        return false;
    uint64_t key = hash_u64(status.st_dev) ^ status.st_ino;
    bool is_first = !id_map_get(&l->seen, key);
    id_map_put(&l->seen, key, l);
    return is_first;
}

// NOLINTNEXTLINE(misc-no-recursion): FOLDER_DEPTH_LIMIT deep.
static bool list_folder(listing *l, const char *parent, const char *name, int depth, problem *why) {
    char *path = memory_format("%s/%s", parent, name);
    DIR *folder = depth < FOLDER_DEPTH_LIMIT ? opendir(path) : NULL;
    bool ok = folder || errno != EACCES ||
              FAIL(why, "%s: %s; check its permissions", path, strerror(errno));
    bool is_new = folder && is_first_visit(l, folder);
    for (const struct dirent *entry; ok && is_new && (entry = readdir(folder));) {
        const char *own = entry->d_name;
        size_t length = strlen(own);
        if (++l->entries > ENTRY_LIMIT)
            ok = FAIL(why, "its project has more than %u files; move some out", ENTRY_LIMIT);
        else if (own[0] == '.' || own[length - 1] == '~') // Unity passes these over too.
            continue;
        else if (unity_has_extension(own, ".meta"))
            array_push(&l->index->assets,
                       {.path = memory_format("%s/%.*s", path, (int)length - 5, own)});
        else if (entry->d_type != DT_REG)
            ok = list_folder(l, path, own, depth + 1, why);
    }
    if (folder)
        closedir(folder);
    free(path);
    return ok;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const unity_asset *)a)->path, ((const unity_asset *)b)->path);
}

static bool list_assets(unity_index *index, bool of_downloads, problem *why) {
    bool *is_done = of_downloads ? &index->has_listed_cache : &index->is_listed;
    if (*is_done)
        return true;
    *is_done = true;
    listing l = {.index = index};
    uint32_t first = index->assets.count;
    bool ok = of_downloads ? list_folder(&l, index->root, "Library/PackageCache", 0, why)
                           : list_folder(&l, index->root, "Assets", 0, why) &&
                                 list_folder(&l, index->root, "Packages", 0, why);
    id_map_free(&l.seen);
    if (index->assets.count > first)
        qsort(index->assets.items + first, index->assets.count - first, sizeof(unity_asset),
              compare_paths);
    return ok;
}

// None if its .meta cannot be read. The guid is on the second line of what may be megabytes.
static unity_guid guid_of_file(const char *path) {
    char *meta = memory_format("%s.meta", path), head[META_HEAD_SIZE];
    file_read_start(meta, head, sizeof head);
    free(meta);
    const char *key = strstr(head, "guid:");
    return key ? unity_guid_of(key + 5 + strspn(key + 5, " \"'")) : (unity_guid){0};
}

static uint64_t key_of(const unity_guid *guid) {
    uint64_t words[4], key = 0;
    memcpy(words, guid->digits, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        key = hash_u64(key ^ words[i]);
    return key;
}

// A file that was moved outside the editor leaves its old .meta behind.
static void file_asset(unity_index *index, unity_asset *asset) {
    asset->is_read = true;
    unity_guid guid = guid_of_file(asset->path);
    const char *known = id_map_get(&index->by_guid, key_of(&guid));
    struct stat status;
    if (guid.digits[0] && (!known || stat(known, &status) != 0))
        id_map_put(&index->by_guid, key_of(&guid), asset->path);
}

static bool read_next_stage(unity_index *index, problem *why) {
    enum stage stage = index->stages_done++;
    if (!list_assets(index, stage == DOWNLOADED_PACKAGES, why))
        return false;
    for (uint32_t i = 0; i < index->assets.count; i++) {
        unity_asset *asset = &index->assets.items[i];
        if (!asset->is_read && (stage == ALL_FILES || unity_has_extension(asset->path, ".prefab") ||
                                unity_has_extension(asset->path, ".asset")))
            file_asset(index, asset);
    }
    return true;
}

bool unity_index_find(unity_index *index, const unity_guid *guid, const char **path, problem *why) {
    while (!(*path = id_map_get(&index->by_guid, key_of(guid))) && index->stages_done < STAGE_COUNT)
        if (!read_next_stage(index, why))
            return false;
    return true;
}

static bool refers_to(const char *path, const unity_guid *guid, size_t *bytes_left) {
    uint8_t packed[16];
    for (size_t i = 0; i < sizeof packed; i++)
        packed[i] =
            (uint8_t)strtoul((char[]){guid->digits[2 * i + 1], guid->digits[2 * i], 0}, NULL, 16);
    file_bytes file;
    problem ignored;
    if (!file_read(path, *bytes_left, &file, &ignored))
        return false;
    *bytes_left -= file.size;
    bool refers = memmem(file.data, file.size, guid->digits, strlen(guid->digits)) ||
                  memmem(file.data, file.size, packed, sizeof packed);
    free(file.data);
    return refers;
}

// The editor saves a scene's bakes in a folder of the scene's name.
static bool is_in_folder_of(const char *path, const char *scene) {
    size_t length = strlen(scene) - strlen(".unity");
    return strncmp(path, scene, length) == 0 && path[length] == '/';
}

problem unity_index_users(unity_index *index, const char *path) {
    problem users = {""}, ignored;
    unity_guid guid = guid_of_file(path);
    if (!guid.digits[0] || !list_assets(index, false, &ignored))
        return users;
    char *whole_path = path_absolute(path);
    size_t bytes_left = USER_SEARCH_BYTES;
    // A large project is not read to the end: the likeliest come first, and prefabs only if no
    // scene has it.
    for (uint32_t pass = 0, count = 0; pass < (count ? 2 : 3); pass++)
        for (uint32_t i = 0; i < index->assets.count && count < USER_LIMIT; i++) {
            const char *user = index->assets.items[i].path;
            uint32_t rank = unity_has_extension(user, ".unity") ? !is_in_folder_of(whole_path, user)
                            : unity_has_extension(user, ".prefab") ? 2
                                                                   : 3;
            if (rank != pass || !refers_to(user, &guid, &bytes_left))
                continue;
            problem before = users;
            problem_set(&users, "%s%s%s", before.text, count++ ? ", " : "",
                        user + strlen(index->root) + 1);
        }
    free(whole_path);
    return users;
}
