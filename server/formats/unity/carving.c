// Obstacles that carve, as upright shapes. One that leans becomes its outline from above.
#include "formats/unity/import.h"

#define OBSTACLE_LIMIT 8192
#define AGENT_TYPE_LIMIT 64
#define LEAST_SIZE 0.005
// Half of what a shape's size may be.
#define HALF_SIZE_LIMIT 500
#define ROUND_CORNER_COUNT 24

// In the mesh's space.
typedef struct solid {
    point3 axes[3];
    double half_sizes[3];
} solid;

static point3 axis_of(const transform *t, int axis) {
    return (point3){t->rows[0][axis], t->rows[1][axis], t->rows[2][axis]};
}

static solid solid_of(const unity_import *import, const unity_component *obstacle) {
    transform own = unity_unscaled(&obstacle->pose);
    transform in_mesh = transform_compose(&import->to_mesh, &own);
    solid s;
    double scales[3];
    for (int i = 0; i < 3; i++) {
        point3 a = axis_of(&own, i), b = axis_of(&obstacle->pose.whole, i);
        scales[i] = fabs(a.x * b.x + a.y * b.y + a.z * b.z);
        s.axes[i] = axis_of(&in_mesh, i);
    }
    if (obstacle->node->numbers[OBSTACLE_IS_BOX] == 0)
        scales[0] = fmax(scales[0], scales[2]);
    for (int i = 0; i < 3; i++) {
        double half = fabs(obstacle->node->numbers[OBSTACLE_EXTENTS + i]) * scales[i];
        s.half_sizes[i] = fmin(fmax(half, LEAST_SIZE), HALF_SIZE_LIMIT);
    }
    return s;
}

static int compare_bearings(const void *left, const void *right) {
    const point3 *a = left, *b = right;
    return ORDER(a->z * b->x, a->x * b->z);
}

// From above, a box is its three edges swept along each other.
static void outline_box(const solid *s, mesh_obstacle *out) {
    point3 edges[3], corner = {0};
    uint32_t count = 0;
    for (int i = 0; i < 3; i++) {
        double sign = s->axes[i].z < 0 || (s->axes[i].z == 0 && s->axes[i].x < 0) ? -1 : 1;
        point3 half = {sign * s->axes[i].x * s->half_sizes[i], 0,
                       sign * s->axes[i].z * s->half_sizes[i]};
        if (half.x * half.x + half.z * half.z < LEAST_SIZE * LEAST_SIZE / 4)
            continue;
        edges[count++] = half;
        corner = (point3){corner.x - half.x, 0, corner.z - half.z};
    }
    qsort(edges, count, sizeof *edges, compare_bearings);
    for (uint32_t i = 0; i < 2 * count; i++) {
        double step = i < count ? 2 : -2;
        out->points[out->point_count++] = corner;
        corner.x += step * edges[i % count].x;
        corner.z += step * edges[i % count].z;
    }
}

static void shape_box(const solid *s, mesh_obstacle *out) {
    for (int i = 0; i < 3; i++)
        out->half_height += fabs(s->axes[i].y) * s->half_sizes[i];
    // If one axis is level, the other two lie along one line as seen from above.
    for (int across = 0; across < 3; across++) {
        point3 level = s->axes[across];
        if (fabs(level.y) > 1e-3)
            continue;
        out->direction = (point3){-level.z, 0, level.x};
        out->width = 2 * s->half_sizes[across];
        for (int i = 0; i < 3; i++)
            out->length += 2 * s->half_sizes[i] *
                           fabs(s->axes[i].x * out->direction.x + s->axes[i].z * out->direction.z);
        out->length = fmin(out->length, 2 * HALF_SIZE_LIMIT);
        return;
    }
    outline_box(s, out);
}

// The corners lie outside the round ends. The table keeps the map's version free of libm.
static void outline_capsule(double radius, double half_length, mesh_obstacle *out) {
    static const double quarter[ROUND_CORNER_COUNT / 4] = {0.13165250, 0.38598559, 0.61401441,
                                                           0.80019915, 0.93185165, 1};
    for (uint32_t i = 0; i < ROUND_CORNER_COUNT; i++) {
        uint32_t last = COUNT_OF(quarter) - 1, turn = i / (last + 1), step = i % (last + 1);
        step = turn % 2 ? last - step : step;
        double x = radius * quarter[last - step], z = radius * quarter[step] + half_length;
        out->points[out->point_count++] =
            (point3){turn == 1 || turn == 2 ? -x : x, 0, turn < 2 ? z : -z};
    }
}

static void shape_capsule(const solid *s, mesh_obstacle *out) {
    double radius = s->half_sizes[0], half_spine = fmax(s->half_sizes[1] - radius, 0);
    point3 spine = s->axes[1];
    double lean = sqrt(spine.x * spine.x + spine.z * spine.z);
    out->half_height = fabs(spine.y) * half_spine + radius;
    if (lean * half_spine < LEAST_SIZE || radius < 4 * LEAST_SIZE) {
        out->radius = radius + lean * half_spine;
        return;
    }
    out->direction = (point3){spine.x / lean, 0, spine.z / lean};
    outline_capsule(radius, lean * half_spine, out);
}

static bool may_touch(const mesh_obstacle *obstacle, double size, const mesh_surface *surface,
                      const unity_agent *agent) {
    point3 at = obstacle->centre;
    double aside = size + agent->radius;
    return at.x + aside >= surface->min.x && at.x - aside <= surface->max.x &&
           at.z + aside >= surface->min.z && at.z - aside <= surface->max.z &&
           at.y + obstacle->half_height >= surface->min.y &&
           at.y - obstacle->half_height - agent->height <= surface->max.y;
}

// For each agent type: by the surfaces that it stands on, or with none, by all of that type.
static void add_clearances(const unity_import *import, double size, mesh_obstacle *out) {
    bool is_touched[AGENT_TYPE_LIMIT] = {0};
    for (uint32_t i = 0; i < import->agents.count; i++) {
        const mesh_surface *surface = &import->out->surfaces.items[i];
        const unity_agent *agent = &import->agents.items[i];
        mesh_agent_type type = unity_own_agent_type(import->out, surface->agent_type);
        uint32_t at = 0;
        while (at < out->clearances.count &&
               (out->clearances.items[at].agent_type.id != type.id ||
                out->clearances.items[at].agent_type.is_set != type.is_set))
            at++;
        if (at == AGENT_TYPE_LIMIT)
            continue;
        if (at == out->clearances.count)
            array_push(&out->clearances, {.agent_type = type});
        mesh_clearance *own = &out->clearances.items[at];
        bool touches = may_touch(out, size, surface, agent);
        if (touches && !is_touched[at])
            own->sideways = own->downward = 0;
        is_touched[at] |= touches;
        if (touches || !is_touched[at]) {
            own->sideways = fmax(own->sideways, agent->radius);
            own->downward = fmax(own->downward, agent->height);
        }
    }
}

static bool add_obstacle(unity_import *import, const unity_component *component, problem *why) {
    mesh *out = import->out;
    if (out->obstacles.count == OBSTACLE_LIMIT)
        return FAIL(why, "more than %d obstacles carve; bake those that never move into the mesh",
                    OBSTACLE_LIMIT);
    point3 centre =
        transform_apply(&component->pose.whole, unity_node_point(component->node, OBSTACLE_CENTRE));
    mesh_obstacle made = {.name = component->name,
                          .centre = transform_apply(&import->to_mesh, centre),
                          .direction = {0, 0, 1}};
    if (!mesh_check_point(made.centre, why))
        return false;
    made.centre.y = import->is_2d ? 0 : made.centre.y;
    solid s = solid_of(import, component);
    (component->node->numbers[OBSTACLE_IS_BOX] != 0 ? shape_box : shape_capsule)(&s, &made);
    made.half_height = import->is_2d ? fmax(made.half_height, 1) : made.half_height;
    add_clearances(import, s.half_sizes[0] + s.half_sizes[1] + s.half_sizes[2], &made);
    array_push(&out->obstacles, made);
    return true;
}

static int compare_obstacles(const void *left, const void *right) {
    const mesh_obstacle *a = left, *b = right;
    const int orders[] = {unity_compare_points(a->centre, b->centre),
                          unity_compare_points(a->direction, b->direction),
                          unity_compare_points((point3){a->width, a->radius, a->length},
                                               (point3){b->width, b->radius, b->length})};
    return unity_first_order(orders, COUNT_OF(orders), strcmp(a->name, b->name));
}

bool unity_add_obstacles(unity_import *import, problem *why) {
    for (uint32_t i = 0; i < import->components.count; i++) {
        const unity_component *each = &import->components.items[i];
        if (each->node->kind == NODE_OBSTACLE && !add_obstacle(import, each, why))
            return FAIL_WITHIN(why, "obstacle \"%s\"", each->name);
    }
    array_sort(&import->out->obstacles, compare_obstacles);
    return true;
}
