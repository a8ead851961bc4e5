// Where a Godot node stands in a 2D world.
#include "formats/godot/scene.h"

// A node of unknown type is taken to be one, as most in a 2D scene are.
static bool is_canvas_item(const godot_node *node) {
    static const char *const other_endings[] = {"3D",
                                                "Agent2D",
                                                "AnimationTree",
                                                "CanvasLayer",
                                                "Dialog",
                                                "Environment",
                                                "HTTPRequest",
                                                "MultiplayerSpawner",
                                                "ParallaxBackground",
                                                "Player",
                                                "Popup",
                                                "PopupMenu",
                                                "PopupPanel",
                                                "Preloader",
                                                "Spatial",
                                                "Synchronizer",
                                                "Timer",
                                                "Tween",
                                                "Viewport",
                                                "Window"};
    const godot_value *values = node->values;
    return !godot_type_ends_with(node, other_endings, COUNT_OF(other_endings)) &&
           !godot_is(values[KEY_TYPE], "Node") &&
           !godot_arguments(values[KEY_TRANSFORM], "Transform3D").start &&
           !godot_arguments(values[KEY_TRANSFORM], "Transform").start;
}

// Rounded as the engine does, which also hides the last bit's difference between C libraries.
static double as_float(double value) {
    return fabs(value) < 1e30 ? (float)value : value;
}

// Its X axis, then its Y axis.
static bool read_axes(const godot_value *values, double axes[4], problem *why) {
    double rotation = 0, degrees = 0, skew = 0, scale[2] = {1, 1};
    if (!godot_number(values[KEY_ROTATION], &rotation, why) ||
        !godot_number(values[KEY_ROTATION_DEGREES], &degrees, why) ||
        !godot_number(values[KEY_SKEW], &skew, why) ||
        !godot_numbers(values[KEY_SCALE], scale, 2, why))
        return false;
    rotation = as_float(values[KEY_ROTATION_DEGREES].start ? degrees * M_PI / 180 : rotation);
    double slant = rotation + as_float(skew);
    axes[0] = scale[0] * as_float(cos(rotation));
    axes[1] = scale[0] * as_float(sin(rotation));
    axes[2] = scale[1] * -as_float(sin(slant));
    axes[3] = scale[1] * as_float(cos(slant));
    return true;
}

// A Control's position is its left and top offsets, and it turns about its pivot.
static bool read_local(const godot_value *values, transform *out, problem *why) {
    double n[6] = {0}, pivot[2] = {0};
    bool is_control = !values[KEY_POSITION].start;
    if (!read_axes(values, n, why) || !godot_numbers(values[KEY_TRANSFORM], n, 6, why) ||
        !godot_numbers(values[KEY_POSITION], n + 4, 2, why))
        return false;
    if (is_control && (!godot_number(values[KEY_LEFT], &n[4], why) ||
                       !godot_number(values[KEY_TOP], &n[5], why) ||
                       !godot_numbers(values[KEY_PIVOT], pivot, 2, why)))
        return false;
    *out = (transform){.rows = {{n[0], 0, n[2]}, {0, 1, 0}, {n[1], 0, n[3]}}};
    point3 turned = transform_apply(out, (point3){pivot[0], 0, pivot[1]});
    out->offset = (point3){n[4] + pivot[0] - turned.x, 0, n[5] + pivot[1] - turned.z};
    return true;
}

bool godot_node_place_2d(godot_scene *scene, uint32_t node, problem *why) {
    godot_node *n = &scene->nodes.items[node];
    if (n->is_placed)
        return true;
    n->is_placed = true;
    n->world = transform_identity();
    if (!is_canvas_item(n))
        return true;
    bool top_level = false;
    if (!read_local(n->values, &n->world, why) ||
        !godot_bool(n->values[KEY_TOP_LEVEL], &top_level, why))
        return FAIL_WITHIN(why, "the transform of \"%.100s\"", n->name);
    if (n->values[KEY_ANCHOR].start)
        godot_note_node(scene, node,
                        "has anchors, which are not applied to the navigation under it; place "
                        "that with \"position\" in a manifest");
    if (top_level || n->parent == GODOT_NO_NODE)
        return true;
    godot_note_unknown_place(scene, n, KEY_POSITION);
    if (!godot_node_place_2d(scene, n->parent, why))
        return false;
    n->world = transform_compose(&scene->nodes.items[n->parent].world, &n->world);
    return true;
}
