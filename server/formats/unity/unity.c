// Tells a scene or a prefab from a bare mesh.
#include "formats/unity/unity.h"

#include "formats/unity/import.h"
#include "formats/unity/scene.h"

#define NO_PROJECT                                                                                 \
    "it is not in a Unity project; load it from under the project's Assets folder, or from the "   \
    "copy that `navgate collect` makes"

bool unity_recognizes(const mesh_source *source) {
    return unity_text_recognizes(source) || unity_binary_recognizes(source);
}

static void note_components(mesh *out, uint32_t count, const char *kind, const char *cause) {
    if (count)
        mesh_note(out, "%u %s component%s not imported, since %s", count, kind,
                  count == 1 ? " is" : "s are", cause);
}

static void note_all_components(mesh *out, const unity_document *document, const char *cause) {
    note_components(out, document->link_components, "NavMeshLink", cause);
    note_components(out, document->off_mesh_link_components, "OffMeshLink", cause);
    note_components(out, document->obstacle_components, "NavMeshObstacle", cause);
}

static void note_bareness(const mesh_source *source, unity_index *index, mesh *out) {
    problem users = index ? unity_index_users(index, source->path) : (problem){""};
    mesh_note(out,
              "this is a bare navmesh, and a scene may move it or add links, obstacles and costs; "
              "load the scene instead%s%s",
              *users.text ? ": it is used by " : "", users.text);
}

static void lay_flat(mesh *out) {
    if (!unity_faces_z(out->rotation))
        return;
    out->rotation = quaternion_compose(UNITY_LAY_FLAT, out->rotation);
    out->position = (point3){out->position.x, 0, out->position.y};
}

// Release 0.1 read the mesh alone, which `out` has now. It gives the space and the version.
static void add_own_scene(const mesh_source *source, const unity_document *document,
                          unity_index *index, int64_t mesh_id, mesh *out) {
    problem cause = {NO_PROJECT};
    mesh whole = {.format = out->format};
    if (source->object)
        problem_set(&cause, "\"object\" picks one mesh of it");
    else if (source->has_listed_links)
        problem_set(&cause, "its manifest lists links or doors of its own; list these there too");
    else if (index && unity_read_scene(source, index, &mesh_id, &whole, &cause)) {
        whole.first_reading = memory_copy(out, 1, sizeof *out);
        *out = whole;
        return;
    } else if (index) {
        mesh_note(out, "only its own mesh is read: %s", cause.text);
        problem_set(&cause, "the rest could not be read");
    }
    mesh_free(&whole);
    note_all_components(out, document, cause.text);
}

// `index` is NULL outside a project.
static bool read_file(const mesh_source *source, const unity_document *document, unity_index *index,
                      mesh *out, problem *why) {
    int64_t mesh_id;
    if (document->meshes.count &&
        unity_add_chosen_mesh(document, source->object, &mesh_id, out, why)) {
        lay_flat(out);
        if (document->has_game_objects || document->link_components ||
            document->off_mesh_link_components || document->obstacle_components)
            add_own_scene(source, document, index, mesh_id, out);
        else
            note_bareness(source, index, out);
        return true;
    }
    if (document->meshes.count && (!index || !document->has_game_objects || out->vertices.count))
        return false;
    if (!index)
        return FAIL(why, "it has no NavMeshData of its own, and " NO_PROJECT);
    out->is_hashed_whole = true;
    return unity_read_scene(source, index, NULL, out, why);
}

bool unity_read(const mesh_source *source, mesh *out, problem *why) {
    unity_index own = {0}, *index = source->unity_index ? source->unity_index : &own;
    char *root = unity_project_root(source->path);
    if (root)
        unity_index_open(index, root);
    unity_document document = {0};
    bool ok = unity_document_read(source, &document, why) &&
              read_file(source, &document, root ? index : NULL, out, why);
    unity_document_free(&document);
    unity_index_free(&own);
    free(root);
    return ok;
}
