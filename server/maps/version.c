#include "maps/version.h"

#include <endian.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>

typedef struct digest {
    uint8_t bytes[MAP_DIGEST_SIZE];
} digest;

typedef struct hasher {
    EVP_MD_CTX *context;
    uint64_t pending[512];
    size_t pending_count;
} hasher;

static void hasher_start(hasher *hash) {
    hash->context = EVP_MD_CTX_new();
    hash->pending_count = 0;
    if (!hash->context || !EVP_DigestInit_ex(hash->context, EVP_sha256(), NULL))
        abort();
}

static void flush(hasher *hash) {
    EVP_DigestUpdate(hash->context, hash->pending, hash->pending_count * sizeof *hash->pending);
    hash->pending_count = 0;
}

static digest hasher_finish(hasher *hash) {
    digest result;
    flush(hash);
    if (!EVP_DigestFinal_ex(hash->context, result.bytes, NULL))
        abort();
    EVP_MD_CTX_free(hash->context);
    return result;
}

static void put(hasher *hash, int64_t number) {
    if (hash->pending_count == COUNT_OF(hash->pending))
        flush(hash);
    hash->pending[hash->pending_count++] = htole64((uint64_t)number);
}

static void put_bytes(hasher *hash, const void *bytes, size_t size) {
    put(hash, (int64_t)size);
    flush(hash);
    EVP_DigestUpdate(hash->context, bytes, size);
}

static void put_text(hasher *hash, const char *text) {
    put_bytes(hash, text, strlen(text));
}

static void put_thousandths(hasher *hash, double value) {
    put(hash, round_to_int(value * 1000));
}

static void put_point(hasher *hash, point3 p) {
    put_thousandths(hash, p.x);
    put_thousandths(hash, p.y);
    put_thousandths(hash, p.z);
}

// A quaternion and its negative are one rotation, so the first part that is not 0 is made positive.
static void put_rotation(hasher *hash, quaternion q) {
    const double parts[] = {q.x, q.y, q.z, q.w};
    int64_t sign = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        int64_t millionths = llround(parts[i] * 1e6);
        sign = sign ? sign : ORDER(millionths, 0);
        put(hash, sign * millionths);
    }
}

static void put_agent_type(hasher *hash, nav_agent_type type) {
    put(hash, type.is_set);
    put(hash, type.is_set ? type.id : 0);
}

static void put_link_shape(hasher *hash, const mesh_link *link) {
    put_point(hash, link->start);
    put_point(hash, link->end);
    put(hash, (int64_t)link->areas);
    put(hash, link->bidirectional);
}

static void put_obstacle(hasher *hash, const mesh_obstacle *obstacle) {
    put_point(hash, obstacle->centre);
    put(hash, llround(obstacle->direction.x * 1e6));
    put(hash, llround(obstacle->direction.z * 1e6));
    const double sizes[] = {obstacle->half_height, obstacle->radius, obstacle->width,
                            obstacle->length};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        put_thousandths(hash, sizes[i]);
    put(hash, obstacle->point_count);
    for (uint32_t i = 0; i < obstacle->point_count; i++)
        put_point(hash, obstacle->points[i]);
    put(hash, obstacle->clearances.count);
    for (uint32_t i = 0; i < obstacle->clearances.count; i++) {
        put_agent_type(hash, obstacle->clearances.items[i].agent_type);
        put_thousandths(hash, obstacle->clearances.items[i].sideways);
        put_thousandths(hash, obstacle->clearances.items[i].downward);
    }
}

static void put_cost(hasher *hash, float cost) {
    put_thousandths(hash, LARGER(cost, 1));
}

// What the first kinds of map leave out.
static void put_rest_of_mesh(hasher *hash, const mesh *content) {
    for (uint32_t i = 0; i < content->polygons.count; i++) {
        put_cost(hash, content->polygons.items[i].cost);
        put_agent_type(hash, content->polygons.items[i].agent_type);
    }
    put(hash, content->joins.count);
    for (uint32_t i = 0; i < content->joins.count; i++)
        for (int side = 0; side < 2; side++) {
            put(hash, content->joins.items[i].polygons[side]);
            put(hash, content->joins.items[i].edges[side]);
        }
    for (uint32_t i = 0; i < content->links.count; i++) {
        const mesh_link *link = &content->links.items[i];
        put_thousandths(hash, link->reach_sideways);
        put_thousandths(hash, link->reach_vertically);
        put(hash, link->reach_is_round);
        put_thousandths(hash, link->width);
        put_cost(hash, link->fixed_cost > 0 ? link->fixed_cost : link->cost);
        put(hash, link->fixed_cost > 0);
        put_agent_type(hash, link->agent_type);
    }
    put(hash, content->obstacles.count);
    for (uint32_t i = 0; i < content->obstacles.count; i++)
        put_obstacle(hash, &content->obstacles.items[i]);
}

// The mesh that a version is made of.
static const mesh *hashed_mesh(const map_plan *plan, uint32_t index, bool whole) {
    const mesh *content = &plan->meshes.items[index].content;
    return !whole && content->first_reading ? content->first_reading : content;
}

static digest mesh_digest(const mesh *content, bool whole) {
    hasher hash;
    hasher_start(&hash);
    put(&hash, content->polygons.count);
    for (uint32_t i = 0; i < content->polygons.count; i++) {
        const mesh_polygon *polygon = &content->polygons.items[i];
        const uint32_t *corners = &content->corners.items[polygon->first_corner];
        put(&hash, polygon->corner_count);
        for (uint32_t k = 0; k < polygon->corner_count; k++)
            put_point(&hash, content->vertices.items[corners[k]]);
        put(&hash, (int64_t)polygon->areas);
        put(&hash, polygon->disabled);
    }
    put(&hash, content->triangles.count);
    for (uint32_t i = 0; i < content->triangles.count; i++)
        for (int k = 0; k < 3; k++)
            put_point(&hash, content->vertices.items[content->triangles.items[i].vertices[k]]);
    put(&hash, content->links.count);
    for (uint32_t i = 0; i < content->links.count; i++)
        put_link_shape(&hash, &content->links.items[i]);
    if (whole)
        put_rest_of_mesh(&hash, content);
    return hasher_finish(&hash);
}

static void put_part(hasher *hash, const map_part *part, const digest *content) {
    put_text(hash, part->name);
    put_bytes(hash, content->bytes, sizeof content->bytes);
    put_point(hash, part->placement.position);
    put_rotation(hash, part->placement.rotation);
    put(hash, part->mirror_x);
    put(hash, part->placement.removed);
    put(hash, (int64_t)part->areas);
    put_agent_type(hash, part->agent_type);
}

static void put_link(hasher *hash, const nav_link_plan *link) {
    put_link_shape(hash, &link->shape);
    for (int end = 0; end < 2; end++)
        put(hash, link->parts[end] == NAV_NONE ? -1 : (int64_t)link->parts[end]);
    put_thousandths(hash, link->width);
    put_thousandths(hash, link->shape.reach_sideways);
    put_thousandths(hash, link->cost < 0 ? -1 : link->cost);
    put_agent_type(hash, link->agent_type);
}

static void put_door(hasher *hash, const map_door *door, const nav_door_plan *shape) {
    static const int kinds[] = {
        [NAV_DOOR_PART] = 0, [NAV_DOOR_LINK] = 1, [NAV_DOOR_AREA] = 2, [NAV_DOOR_BOX] = 3};
    put_text(hash, door->name);
    put(hash, door->closed);
    put(hash, kinds[shape->kind]);
    if (shape->kind == NAV_DOOR_BOX) {
        put_point(hash, shape->min);
        put_point(hash, shape->max);
    } else {
        put(hash, shape->index);
    }
}

static void put_shape(hasher *hash, const nav_shape *shape) {
    const int64_t numbers[] = {shape->centre.x,    shape->centre.y,           shape->centre.z,
                               shape->direction.x, shape->direction.z,        shape->height,
                               shape->radius,      shape->half_angle_degrees, shape->width,
                               shape->length,      shape->point_count};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put(hash, numbers[i]);
    for (uint32_t i = 0; i < shape->point_count; i++) {
        put(hash, shape->points[i].x);
        put(hash, shape->points[i].z);
    }
}

static map_version_text version_of(const map_plan *plan, bool whole) {
    digest *meshes = NEW(digest, plan->meshes.count);
    for (uint32_t i = 0; i < plan->meshes.count; i++)
        meshes[i] = mesh_digest(hashed_mesh(plan, i, whole), whole);
    hasher hash;
    hasher_start(&hash);
    put_text(&hash, "navgate map 1");
    put(&hash, plan->parts.count);
    for (uint32_t i = 0; i < plan->parts.count; i++) {
        map_part part = plan->parts.items[i];
        const mesh *content = hashed_mesh(plan, part.mesh, whole);
        if (content != map_plan_mesh(plan, i))
            map_part_take_defaults(&part, content);
        put_part(&hash, &part, &meshes[part.mesh]);
        if (whole)
            put_cost(&hash, part.cost);
    }
    free(meshes);
    put_thousandths(&hash, plan->weld);
    put(&hash, plan->links.count);
    for (uint32_t i = 0; i < plan->links.count; i++) {
        put_link(&hash, &plan->links.items[i]);
        if (whole)
            put_cost(&hash, plan->links.items[i].shape.cost);
    }
    put(&hash, plan->doors.count);
    for (uint32_t i = 0; i < plan->doors.count; i++)
        put_door(&hash, &plan->doors.items[i], &plan->door_shapes.items[i]);
    // With no count before them, so that a map that has none keeps its version.
    for (uint32_t i = 0; i < plan->sight.count; i++) {
        put(&hash, plan->sight.items[i].blocks);
        put_shape(&hash, &plan->sight.items[i].shape);
    }

    digest all = hasher_finish(&hash);
    map_version_text text;
    for (size_t i = 0; i < sizeof all.bytes; i++)
        snprintf(&text.digits[2 * i], 3, "%02x", all.bytes[i]);
    return text;
}

map_version_text map_plan_version(const map_plan *plan) {
    bool whole = false;
    for (uint32_t i = 0; i < plan->meshes.count; i++)
        whole |= plan->meshes.items[i].content.is_hashed_whole;
    return version_of(plan, whole);
}

bool map_plans_are_alike(const map_plan *a, const map_plan *b) {
    bool are_alike = strcmp(version_of(a, true).digits, version_of(b, true).digits) == 0 &&
                     strcmp(map_plan_version(a).digits, map_plan_version(b).digits) == 0;
    for (uint32_t i = 0; are_alike && i < a->obstacles.count; i++)
        are_alike =
            strcmp(a->obstacles.items[i].source->name, b->obstacles.items[i].source->name) == 0;
    return are_alike;
}
