#include "formats/unity/poses.h"

#define ANCESTOR_LIMIT 1024

// UNITY_NO_NODE unless it is of that kind.
static uint32_t relative(const unity_poses *poses, uint32_t node, int relation, unity_kind kind) {
    uint32_t other = poses->nodes->items[node].related[relation];
    return other != UNITY_NO_NODE && poses->nodes->items[other].kind == kind ? other
                                                                             : UNITY_NO_NODE;
}

static uint32_t father_of(const unity_poses *poses, uint32_t place) {
    return relative(poses, place, TO_FATHER, NODE_TRANSFORM);
}

static const char *name_at(const unity_poses *poses, uint32_t place) {
    uint32_t owner = relative(poses, place, TO_OWNER, NODE_OBJECT);
    return owner == UNITY_NO_NODE ? "" : poses->nodes->items[owner].name;
}

// `depths` holds those that are known, from 1.
static bool check_depth(const unity_poses *poses, uint32_t place, uint32_t *depths, problem *why) {
    uint32_t depth = 0, at = place;
    for (; at != UNITY_NO_NODE && !depths[at] && depth <= ANCESTOR_LIMIT; at = father_of(poses, at))
        depth++;
    depth += at == UNITY_NO_NODE ? 0 : depths[at];
    if (depth > ANCESTOR_LIMIT)
        return FAIL(why,
                    "the parents of \"%.100s\" form a cycle, or are more than %d; open it in the "
                    "editor and save it again",
                    name_at(poses, place), ANCESTOR_LIMIT);
    for (at = place; at != UNITY_NO_NODE && !depths[at]; at = father_of(poses, at))
        depths[at] = depth--;
    return true;
}

bool unity_poses_open(unity_poses *poses, const unity_node_array *nodes, problem *why) {
    *poses = (unity_poses){nodes, NEW(uint32_t, nodes->count)};
    memset(poses->transforms, 0xff, nodes->count * sizeof *poses->transforms);
    uint32_t *depths = NEW(uint32_t, nodes->count);
    bool ok = true;
    for (uint32_t i = 0; ok && i < nodes->count; i++) {
        if (nodes->items[i].kind != NODE_TRANSFORM)
            continue;
        uint32_t owner = relative(poses, i, TO_OWNER, NODE_OBJECT);
        if (owner != UNITY_NO_NODE)
            poses->transforms[owner] = i;
        ok = check_depth(poses, i, depths, why);
    }
    free(depths);
    return ok;
}

void unity_poses_free(unity_poses *poses) {
    free(poses->transforms);
}

// Overrides set its parts one by one, so it may be of any length.
static quaternion local_rotation(const unity_node *place) {
    const double *parts = &place->numbers[LOCAL_ROTATION];
    quaternion q = {parts[0], parts[1], parts[2], parts[3]};
    double length = sqrt(quaternion_dot(q, q));
    return length < 1e-6 ? (quaternion){.w = 1}
                         : (quaternion){q.x / length, q.y / length, q.z / length, q.w / length};
}

// A parent that mirrors turns its children the other way.
static void put_under(const unity_node *place, unity_pose *pose) {
    point3 scale = unity_node_point(place, LOCAL_SCALE);
    quaternion rotation = local_rotation(place), own = pose->rotation;
    transform local = transform_of(unity_node_point(place, LOCAL_POSITION), rotation, false);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            local.rows[row][column] *= place->numbers[LOCAL_SCALE + column];
    pose->whole = transform_compose(&local, &pose->whole);
    own.x *= (scale.y < 0) != (scale.z < 0) ? -1 : 1;
    own.y *= (scale.x < 0) != (scale.z < 0) ? -1 : 1;
    own.z *= (scale.x < 0) != (scale.y < 0) ? -1 : 1;
    pose->rotation = quaternion_compose(rotation, own);
}

static uint32_t place_of(const unity_poses *poses, uint32_t node) {
    if (node == UNITY_NO_NODE || poses->nodes->items[node].kind == NODE_TRANSFORM)
        return node;
    if (poses->nodes->items[node].kind != NODE_OBJECT)
        node = relative(poses, node, TO_OWNER, NODE_OBJECT);
    return node == UNITY_NO_NODE ? node : poses->transforms[node];
}

unity_pose unity_pose_of(const unity_poses *poses, uint32_t node) {
    uint32_t first = place_of(poses, node);
    unity_pose pose = {.whole = transform_identity(),
                       .rotation = {.w = 1},
                       .place = first,
                       .is_present = first != UNITY_NO_NODE,
                       .is_active = true};
    for (uint32_t at = first; at != UNITY_NO_NODE; at = father_of(poses, at)) {
        const unity_node *place = &poses->nodes->items[at];
        uint32_t owner = relative(poses, at, TO_OWNER, NODE_OBJECT);
        const unity_node *object = owner == UNITY_NO_NODE ? place : &poses->nodes->items[owner];
        put_under(place, &pose);
        pose.is_present &= !place->is_removed && !object->is_removed;
        pose.is_active &= object->numbers[IS_ENABLED] != 0;
        pose.is_orphan |= place->is_orphan;
        pose.is_guessed |= place->is_guessed;
    }
    pose.is_active &= pose.is_present;
    return pose;
}

char *unity_path_of(const unity_poses *poses, const unity_pose *pose) {
    char *path = memory_format("%s", "");
    for (uint32_t at = pose->place; at != UNITY_NO_NODE && strlen(path) <= MESH_NAME_LIMIT;
         at = father_of(poses, at)) {
        const char *name = name_at(poses, at);
        char *longer =
            memory_format("%.*s%s%s", MESH_NAME_LIMIT, name, *name && *path ? "/" : "", path);
        free(path);
        path = longer;
    }
    return path;
}
