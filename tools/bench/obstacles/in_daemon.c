#include "bench/obstacles/in_daemon.h"

#include "support/match.h"

#define ROUNDS 7

static void set_box(const obstacle_input *box) {
    const nav_shape *shape = &box->shape;
    NavgateObstacle *obstacle = NAVGATE_OBSTACLE(
        box->id,
        .shape = NAVGATE_SHAPE(NAVGATE_VEC3(shape->centre.x, shape->centre.y, shape->centre.z),
                               .direction = NAVGATE_VEC3(shape->direction.x, 0, shape->direction.z),
                               .width = shape->width, .length = shape->length));
    DO(change_obstacles, .set = &obstacle, .n_set = 1);
}

static double time_changes(const obstacle_array *boxes) {
    double began = process_cpu_seconds(match.daemon->pid);
    for (uint32_t i = 0; i < boxes->count; i++) {
        set_box(&boxes->items[i]);
        DO(change_obstacles, .removed = &boxes->items[i].id, .n_removed = 1);
    }
    return (process_cpu_seconds(match.daemon->pid) - began) * 1e6 / boxes->count / 2;
}

void time_in_daemon(const char *map_path, const obstacle_array *boxes,
                    const obstacle_array *standing, double microseconds[2]) {
    static const char *const rooms[] = {"bare", "full"};
    match.daemon =
        navgated_start("'maps': {'map': '%s'}", (char *)keep_until_exit(realpath(map_path, NULL)));
    match.battle = peer_control(match.daemon);
    for (int side = 0; side < 2; side++) {
        match.room = rooms[side];
        DO(create_room, .map = "map");
        peer_join(match.daemon, match.battle, match.room, 1, 0);
        for (uint32_t i = 0; i < (side ? standing->count : 1); i++)
            set_box(&standing->items[i]);
        microseconds[side] = INFINITY;
    }
    for (int turn = 0; turn < 2 * ROUNDS; turn++) {
        match.room = rooms[turn % 2];
        microseconds[turn % 2] = fmin(microseconds[turn % 2], time_changes(boxes));
    }
    navgated_stop(match.daemon);
}
