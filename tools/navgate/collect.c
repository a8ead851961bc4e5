#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "maps/version.h"
#include "navgate/command.h"
#include "navgate/result.h"
#include "navgate/terminal.h"

typedef struct collection {
    char *map;           // Absolute, like all the paths here.
    ARRAY(char *) files; // Sorted, each once.
    char *base;          // The lowest folder that holds them all. Empty for the root.
    const char *output;
    size_t bytes;
} collection;

static bool is_inside(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/';
}

static void widen_base(collection *c, const char *path) {
    while (!is_inside(path, c->base))
        *strrchr(c->base, '/') = 0;
}

static void add_file(collection *c, const char *path) {
    array_push(&c->files, path_absolute(path));
    widen_base(c, *array_last(&c->files));
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void drop_repeats(collection *c) {
    array_sort(&c->files, compare_paths);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < c->files.count; i++)
        if (kept && strcmp(c->files.items[kept - 1], c->files.items[i]) == 0)
            free(c->files.items[i]);
        else
            c->files.items[kept++] = c->files.items[i];
    c->files.count = kept;
}

static bool list_files(collection *c, const map_plan *plan, problem *why) {
    add_file(c, c->map);
    for (uint32_t i = 0; plan->is_manifest && i < plan->parts.count; i++) {
        const char *written = plan->parts.items[i].file;
        if (written[0] == '/')
            return FAIL(why,
                        "parts[%u].file: %s would still be read from there; write it "
                        "relative to the manifest",
                        i, written);
        char *path = path_beside(c->map, written);
        add_file(c, path);
        free(path);
    }
    for (uint32_t i = 0; i < plan->meshes.count; i++) {
        const mesh *content = &plan->meshes.items[i].content;
        for (uint32_t k = 0; k < content->files.count; k++)
            add_file(c, content->files.items[k]);
        if (content->root) {
            char *inside = memory_format("%s/", content->root);
            widen_base(c, inside);
            free(inside);
        }
    }
    drop_repeats(c);
    return true;
}

static const char *within_base(const collection *c, const char *path) {
    return path + strlen(c->base) + 1;
}

static char *copy_path(const collection *c, const char *path) {
    return memory_format("%s/%s", c->output, within_base(c, path));
}

static bool make_folders_for(char *path, problem *why) {
    bool ok = true;
    for (char *slash = path; ok && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        ok = mkdir(path, 0777) == 0 || errno == EEXIST ||
             FAIL(why, "%s: %s; give a folder that can be written", path, strerror(errno));
    }
    return ok;
}

static bool copy_file(collection *c, const char *path, problem *why) {
    file_bytes file;
    if (!file_read(path, MAP_FILE_LIMIT, &file, why))
        return false;
    char *copy = copy_path(c, path);
    bool ok = make_folders_for(copy, why) && file_write_atomically(copy, file.data, file.size, why);
    c->bytes += file.size;
    free(copy);
    free(file.data);
    return ok;
}

static bool check_copy(const char *path, const map_plan *original, problem *why) {
    map_plan copy;
    bool ok = map_plan_read(path, &copy, why) &&
              (map_plans_are_alike(original, &copy) || FAIL(why, "%s: it is another map", path));
    map_plan_free(&copy);
    return ok || FAIL_WITHIN(why, "the copy does not load as the original does; collect into an "
                                  "empty folder outside any project, and refer to no file through "
                                  "a symbolic link");
}

static void report(const invocation *call, const collection *c, const char *copy,
                   const map_plan *plan) {
    progress_clear();
    map_version_text version = map_plan_version(plan);
    if (!call->json) {
        problem line;
        problem_set(&line, "%-9s%s", "map", copy);
        printf("%s\n%-9s%s\n%-9s%u, of %zu bytes\n", line.text, "version", version.digits, "files",
               c->files.count, c->bytes);
        return;
    }
    cJSON *result = cJSON_CreateObject();
    cJSON_AddStringToObject(result, "map", copy);
    cJSON_AddStringToObject(result, "version", version.digits);
    cJSON_AddNumberToObject(result, "bytes", (double)c->bytes);
    cJSON *files = cJSON_AddArrayToObject(result, "files");
    for (uint32_t i = 0; i < c->files.count; i++)
        cJSON_AddItemToArray(files, cJSON_CreateString(within_base(c, c->files.items[i])));
    print_json(result);
}

static int copy_all(const invocation *call, collection *c, const map_plan *plan) {
    problem why;
    if (!list_files(c, plan, &why))
        return command_fail(call, "%s: %s", call->operands.items[0], why.text);
    char *copy = copy_path(c, c->map);
    int status = output_spares(call, copy, c->map) ? EXIT_SUCCESS : EXIT_USAGE;
    for (uint32_t i = 0; status == EXIT_SUCCESS && i < c->files.count; i++) {
        progress_show("Copying", i, c->files.count);
        if (!copy_file(c, c->files.items[i], &why))
            status = command_fail(call, "%s", why.text);
    }
    if (status == EXIT_SUCCESS && !check_copy(copy, plan, &why))
        status = command_fail(call, "%s", why.text);
    if (status == EXIT_SUCCESS)
        report(call, c, copy, plan);
    free(copy);
    return status;
}

// Readers find a project's root through links, so the map's own folder is taken through them too.
static char *with_real_folder(const char *path) {
    char *folder = path_beside(path, "."), *real = realpath(folder, NULL);
    char *joined = memory_format("%s/%s", real ? real : folder, basename(path));
    char *whole = path_absolute(joined);
    free(joined);
    free(real);
    free(folder);
    return whole;
}

static int run(const invocation *call) {
    collection c = {.output = option_text(call, "output")};
    if (!c.output || !*c.output)
        return command_misuse(call, "say where to put the copies, with -o DIR");
    c.map = with_real_folder(call->operands.items[0]);
    c.base = memory_format("%s", c.map);
    map_plan plan;
    problem why;
    progress_show("Loading the map", 0, 0);
    int status = map_plan_read(c.map, &plan, &why) ? copy_all(call, &c, &plan)
                                                   : command_fail(call, "%s", why.text);
    map_plan_free(&plan);
    for (uint32_t i = 0; i < c.files.count; i++)
        free(c.files.items[i]);
    array_free(&c.files);
    free(c.base);
    free(c.map);
    return status;
}

static const command collect = {
    .name = "collect",
    .summary = "Copy just the files that a map needs, for the server",
    .operands = "MAP -o DIR",
    .min_operands = 1,
    .max_operands = 1,
    .details = "MAP is a scene, a navmesh file or a manifest. The copies keep their places in the\n"
               "project, so the scenes of one project can share a folder. The copy is loaded\n"
               "once, to check that it is the same map.",
    .example = "navgate collect navdata/arena.json -o image/maps",
    .options =
        (const command_option[]){
            {"output", "DIR", "The folder to copy into; it is made if need be", 'o'},
            {0},
        },
    .has_json = true,
    .run = run,
};
REGISTER_COMMAND(collect)
