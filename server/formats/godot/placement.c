// Where a Godot node stands in a 3D world.
#include <string.h>

#include "formats/godot/scene.h"

bool godot_type_ends_with(const godot_node *node, const char *const *endings, size_t count) {
    godot_value type = node->values[KEY_TYPE];
    for (size_t i = 0; type.start && i < count; i++) {
        size_t length = strlen(endings[i]);
        if ((size_t)(type.end - type.start) > length &&
            memcmp(type.end - 1 - length, endings[i], length) == 0)
            return true;
    }
    return false;
}

void godot_note_unknown_place(const godot_scene *scene, const godot_node *node, godot_key place) {
    if (!node->values[KEY_TYPE].start && !node->values[place].start)
        mesh_note(scene->project->out,
                  "navigation lies under \"%.100s\", a node of a skipped scene; any transform "
                  "that it has there is not applied",
                  node->name);
}

// A node of unknown type is taken to be 3D, as the nodes of models and most extensions are.
static bool is_3d(const godot_node *node) {
    static const char *const other_endings[] = {
        "2D",           "Agent",     "Agent3D", "AnimationTree",
        "Button",       "Container", "Control", "Environment",
        "HTTPRequest",  "Label",     "Layer",   "Panel",
        "Player",       "Preloader", "Rect",    "MultiplayerSpawner",
        "Synchronizer", "Timer",     "Tween",   "Viewport",
        "Window",       "YSort"};
    return !godot_type_ends_with(node, other_endings, COUNT_OF(other_endings)) &&
           !godot_is(node->values[KEY_TYPE], "Node");
}

static transform turn_about(int axis, double radians) {
    transform t = transform_identity();
    int a = (axis + 1) % 3, b = (axis + 2) % 3;
    // Rounded as the engine does, which also hides the last bit's difference between C libraries.
    t.rows[a][a] = t.rows[b][b] = (float)cos(radians);
    t.rows[b][a] = (float)sin(radians);
    t.rows[a][b] = -t.rows[b][a];
    return t;
}

static bool read_euler(const godot_value *values, transform *out, problem *why) {
    static const char *const orders[] = {"xyz", "xzy", "yxz", "yzx", "zxy", "zyx"};
    bool in_degrees = values[KEY_ROTATION_DEGREES].start;
    double angles[3] = {0}, order = 2;
    if (!godot_numbers(values[in_degrees ? KEY_ROTATION_DEGREES : KEY_ROTATION], angles, 3, why) ||
        !godot_number(values[KEY_ROTATION_ORDER], &order, why))
        return false;
    if (order < 0 || order > 5)
        return FAIL(why, "rotation_order is %g" DAMAGED, order);
    *out = transform_identity();
    for (const char *name = orders[(int)order]; *name; name++) {
        transform turn =
            turn_about(*name - 'x', angles[*name - 'x'] * (in_degrees ? M_PI / 180 : 1));
        *out = transform_compose(out, &turn);
    }
    return true;
}

// Leaves `out` as it is if the node sets no rotation.
static bool read_rotation(const godot_value *values, transform *out, problem *why) {
    if (values[KEY_ROTATION].start || values[KEY_ROTATION_DEGREES].start)
        return read_euler(values, out, why);
    if (!values[KEY_QUATERNION].start)
        return true;
    double q[4];
    if (!godot_numbers(values[KEY_QUATERNION], q, 4, why))
        return false;
    quaternion rotation = {q[0], q[1], q[2], q[3]};
    if (!quaternion_normalize(&rotation))
        return FAIL(why, "its quaternion is not a rotation" DAMAGED);
    *out = transform_of((point3){0}, rotation, false);
    return true;
}

// Generated scenes set rotation and scale by themselves; each replaces its share of the basis.
static bool replace_basis(const godot_value *values, transform *local, problem *why) {
    double scale[3];
    transform rotation = *local;
    for (int column = 0; column < 3; column++) {
        double x = local->rows[0][column], y = local->rows[1][column], z = local->rows[2][column];
        scale[column] = sqrt(x * x + y * y + z * z);
        for (int row = 0; row < 3 && scale[column] > 0; row++)
            rotation.rows[row][column] /= scale[column];
    }
    if (!read_rotation(values, &rotation, why) || !godot_numbers(values[KEY_SCALE], scale, 3, why))
        return false;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            local->rows[row][column] = rotation.rows[row][column] * scale[column];
    return true;
}

static bool read_local(const godot_value *values, transform *out, problem *why) {
    double n[12] = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};
    if (!godot_numbers(values[KEY_TRANSFORM], n, 12, why) ||
        !godot_numbers(values[KEY_POSITION], n + 9, 3, why))
        return false;
    memcpy(out->rows, n, sizeof out->rows);
    out->offset = (point3){n[9], n[10], n[11]};
    for (int key = KEY_ROTATION; key <= KEY_SCALE; key++)
        if (values[key].start)
            return replace_basis(values, out, why);
    return true;
}

// An instance of an unopened scene shows that it is not 3D only by a 2D position.
static bool has_2d_position(const godot_node *node) {
    return godot_arguments(node->values[KEY_POSITION], "Vector2").start;
}

bool godot_node_place(godot_scene *scene, uint32_t node, problem *why) {
    godot_node *n = &scene->nodes.items[node];
    if (n->is_placed)
        return true;
    n->is_placed = true;
    n->world = transform_identity();
    if (!is_3d(n) || has_2d_position(n))
        return true;
    bool top_level = false;
    if (!read_local(n->values, &n->world, why) ||
        !godot_bool(n->values[KEY_TOP_LEVEL], &top_level, why))
        return FAIL_WITHIN(why, "the transform of \"%.100s\"", n->name);
    if (top_level || n->parent == GODOT_NO_NODE)
        return true;
    godot_note_unknown_place(scene, n, KEY_TRANSFORM);
    if (!godot_node_place(scene, n->parent, why))
        return false;
    n->world = transform_compose(&scene->nodes.items[n->parent].world, &n->world);
    return true;
}
