#include "support/input_bytes.h"

#include "journal/format.h"
#include "support/testing.h"

#define OBSTACLE_LIMIT 4
#define WAYPOINTS_WRITTEN 16

typedef struct message_parts {
    Navgate__V1__Obstacle obstacles[OBSTACLE_LIMIT], *obstacle_list[OBSTACLE_LIMIT];
    Navgate__V1__Shape shapes[OBSTACLE_LIMIT];
    Navgate__V1__Vec3 *outlines[OBSTACLE_LIMIT][NAV_SHAPE_POINT_LIMIT];
    Navgate__V1__Vec3 points[OBSTACLE_LIMIT * (2 + NAV_SHAPE_POINT_LIMIT)];
    Navgate__V1__Vec3 *waypoints[WAYPOINTS_WRITTEN];
    uint32_t point_count;
    Navgate__V1__Quaternion rotation;
    Navgate__V1__Traits traits;
} message_parts;

static Navgate__V1__Vec3 *point_in(message_parts *parts, optional_vec3 point) {
    require(parts->point_count < COUNT_OF(parts->points));
    Navgate__V1__Vec3 *out = &parts->points[parts->point_count++];
    navgate__v1__vec3__init(out);
    *out = (Navgate__V1__Vec3){out->base, point.value.x, point.value.y, point.value.z};
    return point.is_set ? out : NULL;
}

static Navgate__V1__Quaternion *rotation_in(message_parts *parts, rotation_field rotation) {
    quaternion q = rotation.value;
    navgate__v1__quaternion__init(&parts->rotation);
    parts->rotation = (Navgate__V1__Quaternion){parts->rotation.base, (float)q.x, (float)q.y,
                                                (float)q.z, (float)q.w};
    return rotation.is_set ? &parts->rotation : NULL;
}

static Navgate__V1__Traits *traits_in(message_parts *parts, agent_traits traits) {
    navgate__v1__traits__init(&parts->traits);
    parts->traits.radius = traits.radius;
    parts->traits.priority = traits.priority;
    parts->traits.teams = traits.teams;
    parts->traits.sight_radius = traits.sight_radius;
    return traits.radius || traits.priority || traits.teams || traits.sight_radius ? &parts->traits
                                                                                   : NULL;
}

static void write_intent(message_parts *parts, const move_intent *intent,
                         Navgate__V1__MoveBegin *out) {
    navgate__v1__move_begin__init(out);
    out->agent_id = intent->agent_id;
    out->sequence = intent->sequence;
    out->strategy = (Navgate__V1__Strategy)intent->strategy;
    out->sync = (Navgate__V1__SyncKind)intent->sync;
    out->source = point_in(parts, intent->source);
    out->target = point_in(parts, intent->target);
    out->face = point_in(parts, intent->face);
    out->speed = intent->speed;
    out->epoch = intent->epoch;
    out->stopping_distance = intent->stopping_distance;
    out->grant_id = intent->grant_id;
    out->target_agent = intent->target_agent;
    out->relative = intent->relative;
    out->range = intent->range;
    out->flee = intent->flee;
    out->loop = intent->loop;
    out->stop_on_contact = intent->stop_on_contact;
    out->waypoints = parts->waypoints;
    out->n_waypoints = intent->waypoints.count;
    require(out->n_waypoints <= WAYPOINTS_WRITTEN);
    for (size_t i = 0; i < out->n_waypoints; i++)
        out->waypoints[i] =
            point_in(parts, (optional_vec3){true, point_list_at(&intent->waypoints, i)});
    out->part = (char *)(intent->part ? intent->part : "");
    out->extra = (ProtobufCBinaryData){intent->extra_size, (uint8_t *)intent->extra};
}

static optional_vec3 flat(nav_xz point) {
    return (optional_vec3){true, {point.x, 0, point.z}};
}

static Navgate__V1__Shape *shape_in(message_parts *parts, size_t slot, shape_field field) {
    Navgate__V1__Shape *out = &parts->shapes[slot];
    shape_input given;
    shape_field_read(field, &given);
    navgate__v1__shape__init(out);
    out->center = point_in(parts, (optional_vec3){given.has_centre, given.shape.centre});
    out->direction = point_in(parts, flat(given.shape.direction));
    out->height = given.shape.height;
    out->radius = given.shape.radius;
    out->half_angle_degrees = given.shape.half_angle_degrees;
    out->width = given.shape.width;
    out->length = given.shape.length;
    out->n_points = given.shape.point_count;
    out->points = parts->outlines[slot];
    for (uint32_t k = 0; k < given.shape.point_count; k++)
        out->points[k] = point_in(parts, flat(given.shape.points[k]));
    return out;
}

static Navgate__V1__Obstacle **obstacles_in(message_parts *parts, const obstacles_field *field) {
    require(field->count <= OBSTACLE_LIMIT);
    for (size_t i = 0; i < field->count; i++) {
        obstacle_input given;
        obstacles_field_read(field, i, &given);
        Navgate__V1__Obstacle *out = parts->obstacle_list[i] = &parts->obstacles[i];
        navgate__v1__obstacle__init(out);
        out->obstacle_id = given.id;
        out->lifetime = given.lifetime;
        out->ignored_by = (char **)given.ignored_by;
        out->n_ignored_by = given.ignored_count;
        out->blocks_sight = given.blocks_sight;
        out->shape =
            shape_in(parts, i, (shape_field){&(shape_input){given.has_centre, given.shape}, NULL});
    }
    return parts->obstacle_list;
}

#define WRITE_obstacles(field)                                                                     \
    body.field = obstacles_in(&parts, &asked->field), body.n_##field = asked->field.count;
#define WRITE_shape(field) body.field = shape_in(&parts, 0, asked->field);
#define WRITE_flag(field) body.field = asked->field;
#define WRITE_u32(field) body.field = (__typeof__(body.field))asked->field;
#define WRITE_u64(field) body.field = asked->field;
#define WRITE_text(field) body.field = (char *)asked->field;
#define WRITE_point(field) body.field = point_in(&parts, asked->field);
#define WRITE_rotation(field) body.field = rotation_in(&parts, asked->field);
#define WRITE_traits(field) body.field = traits_in(&parts, asked->field);
#define WRITE_ids(field)                                                                           \
    body.field = (uint32_t *)asked->field.items, body.n_##field = asked->field.count;
#define WRITE_map(field) body.field = (char *)asked->field.name;
#define WRITE_intent(field) write_intent(&parts, &asked->field, &body);
#define WRITE_FIELD(type, field) WRITE_##type(field)
#define WRITE_REQUEST(NAME, name, handler, reply, fields)                                          \
    if (input->kind == INPUT_##NAME) {                                                             \
        __attribute__((unused)) __auto_type asked = &input->name;                                  \
        __typeof__(*request.name) body;                                                            \
        protobuf_c_message_init(body_type, &body);                                                 \
        fields request.name = &body;                                                               \
        journal_pack(out, &request.base);                                                          \
    }

static void write_request(const room_input *input, byte_array *out) {
    message_parts parts = {0};
    Navgate__V1__Request request = NAVGATE__V1__REQUEST__INIT;
    request.id = input->tag.id;
    request.body_case = (Navgate__V1__Request__BodyCase)request_body_case(input->kind);
    const ProtobufCMessageDescriptor *body_type =
        protobuf_c_message_descriptor_get_field(request.base.descriptor, request.body_case)
            ->descriptor;
    ROOM_REQUESTS(WRITE_REQUEST, WRITE_FIELD)
}

static void write_client_message(const room_input *input, byte_array *out) {
    message_parts parts = {0};
    Navgate__V1__ClientMessage message = NAVGATE__V1__CLIENT_MESSAGE__INIT;
    Navgate__V1__MapLoaded loaded = NAVGATE__V1__MAP_LOADED__INIT;
    Navgate__V1__MoveBegin begin;
    if (input->kind == INPUT_MAP_LOADED) {
        loaded.map_version = (char *)input->map_version;
        message.body_case = NAVGATE__V1__CLIENT_MESSAGE__BODY_MAP_LOADED;
        message.map_loaded = &loaded;
    } else {
        write_intent(&parts, &input->move, &begin);
        message.body_case = NAVGATE__V1__CLIENT_MESSAGE__BODY_MOVE_BEGIN;
        message.move_begin = &begin;
    }
    journal_pack(out, &message.base);
}

decoded_input as_sent(room_input input) {
    static byte_array bytes;
    static decode_arena arena = {.limit = 1 << 20};
    decoded_input sent = {.input = input};
    problem why;
    bytes.count = 0;
    if (is_request(input.kind)) {
        write_request(&input, &bytes);
        decode_request(&arena, (wire_bytes){bytes.items, bytes.count}, &sent, &why);
    } else if (input.kind == INPUT_CLIENT_MOVE || input.kind == INPUT_MAP_LOADED) {
        write_client_message(&input, &bytes);
        decode_client_message(&arena, (wire_bytes){bytes.items, bytes.count}, &sent, &why);
    }
    require(sent.input.kind == input.kind);
    sent.input.player_id = input.player_id;
    if (input.kind == INPUT_CHANGE_MAP)
        sent.input.change_map = input.change_map;
    return sent;
}
