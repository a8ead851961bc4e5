// The names and costs of areas, and the names of agent types.
#include <unistd.h>

#include "formats/unity/import.h"

#define AREA_TABLE "ProjectSettings/NavMeshAreas.asset"
#define AGENT_TYPE_LIMIT 256

float unity_cost(mesh *out, double cost, const char *what, const char *name) {
    double taken = fmin(fmax(cost, 1), MESH_COST_LIMIT);
    if (taken != cost)
        mesh_note(out, "%s \"%s\" has a cost of %g, which is taken as %.0f", what, name, cost,
                  taken);
    return (float)taken;
}

static bool read_table(void *context, const unity_document *document, const unity_object *object,
                       const unity_field *fields, problem *why) {
    (void)document, (void)why;
    mesh *out = context;
    if (object->class_id != UNITY_AREA_TABLE)
        return true;
    const unity_field *areas = unity_member(fields, "areas"), *item = NULL;
    while (out->area_labels.count < UNITY_AREA_COUNT && (item = unity_next(areas, item))) {
        const char *name = mesh_keep_name(out, unity_text(item, "name"));
        array_push(&out->area_labels, {name, (int32_t)out->area_labels.count,
                                       unity_cost(out, unity_number(item, "cost"), "area", name)});
    }
    const unity_field *types = unity_member(fields, "m_Settings");
    const unity_field *names = unity_member(fields, "m_SettingNames"), *name = NULL;
    for (item = NULL; (item = unity_next(types, item)) && (name = unity_next(names, name));) {
        double id = unity_number(item, "agentTypeID");
        if (name->bytes && id >= INT32_MIN && id <= INT32_MAX &&
            out->agent_type_labels.count < AGENT_TYPE_LIMIT)
            array_push(&out->agent_type_labels,
                       {mesh_keep_name(out, (const char *)name->bytes), (int32_t)id, 0});
    }
    return true;
}

static void assume_new_project(mesh *out) {
    static const mesh_label areas[] = {{"Walkable", 0, 1}, {"Not Walkable", 1, 1}, {"Jump", 2, 2}};
    for (size_t i = 0; i < COUNT_OF(areas); i++)
        array_push(&out->area_labels, areas[i]);
    array_push(&out->agent_type_labels, {"Humanoid", 0, 0});
    mesh_note(out, AREA_TABLE " is missing, so areas have the names and costs of a new project");
}

bool unity_read_areas(unity_import *import, problem *why) {
    mesh *out = import->out;
    char *path = memory_format("%s/" AREA_TABLE, import->library.index->root);
    unity_document document = {.visit = read_table, .context = out};
    bool ok = true;
    if (access(path, F_OK) != 0) {
        assume_new_project(out);
    } else {
        mesh_needs_file(out, path);
        ok = unity_document_load(path, &import->library.bytes_left, &document, why) &&
             (out->area_labels.count || FAIL(why, "%s: it lists no areas" DAMAGED, path));
    }
    unity_document_free(&document);
    free(path);
    return ok;
}
