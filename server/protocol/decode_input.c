#include "protocol/decode_input.h"

#define BODY(NAME) NAVGATE__V1__REQUEST__BODY_##NAME

static optional_vec3 point_of(const Navgate__V1__Vec3 *v) {
    return v ? (optional_vec3){true, {v->x, v->y, v->z}} : (optional_vec3){0};
}

static rotation_field rotation_of(const Navgate__V1__Quaternion *q) {
    return q ? (rotation_field){true, {q->x, q->y, q->z, q->w}} : (rotation_field){0};
}

static agent_traits traits_of(const Navgate__V1__Traits *traits) {
    if (!traits)
        return (agent_traits){0};
    return (agent_traits){traits->radius, traits->priority, traits->teams, traits->sight_radius};
}

static vec3 read_point(const void *items, size_t index) {
    return point_of(((Navgate__V1__Vec3 *const *)items)[index]).value;
}

static move_intent intent_of(const Navgate__V1__MoveBegin *begin) {
    return (move_intent){
        .agent_id = begin->agent_id,
        .sequence = begin->sequence,
        .strategy = (uint32_t)begin->strategy,
        .sync = (uint32_t)begin->sync,
        .source = point_of(begin->source),
        .target = point_of(begin->target),
        .face = point_of(begin->face),
        .speed = begin->speed,
        .epoch = begin->epoch,
        .stopping_distance = begin->stopping_distance,
        .grant_id = begin->grant_id,
        .target_agent = begin->target_agent,
        .relative = begin->relative,
        .extra = begin->extra.data,
        .extra_size = begin->extra.len,
        .part = begin->part,
        .range = begin->range,
        .flee = begin->flee,
        .waypoints = {(const void *)begin->waypoints, begin->n_waypoints, read_point},
        .loop = begin->loop,
        .stop_on_contact = begin->stop_on_contact,
    };
}

static void read_shape(const void *source, shape_input *out) {
    static const Navgate__V1__Shape no_shape = NAVGATE__V1__SHAPE__INIT;
    const Navgate__V1__Shape *shape = source ? source : &no_shape;
    *out = (shape_input){shape->center,
                         {.centre = point_of(shape->center).value,
                          .direction = nav_xz_of(point_of(shape->direction).value),
                          .height = shape->height,
                          .radius = shape->radius,
                          .half_angle_degrees = shape->half_angle_degrees,
                          .width = shape->width,
                          .length = shape->length,
                          .point_count = (uint32_t)shape->n_points}};
    for (size_t i = 0; i < SMALLER(shape->n_points, NAV_SHAPE_POINT_LIMIT); i++)
        out->shape.points[i] = (nav_xz){shape->points[i]->x, shape->points[i]->z};
}

static void read_obstacle(const void *items, size_t index, obstacle_input *out) {
    const Navgate__V1__Obstacle *obstacle = ((Navgate__V1__Obstacle *const *)items)[index];
    shape_input given;
    read_shape(obstacle->shape, &given);
    *out = (obstacle_input){
        .id = obstacle->obstacle_id,
        .has_centre = given.has_centre,
        .shape = given.shape,
        .lifetime = obstacle->lifetime,
        .ignored_by = (const char *const *)obstacle->ignored_by,
        .ignored_count = obstacle->n_ignored_by,
        .blocks_sight = obstacle->blocks_sight,
    };
}

obstacles_field obstacles_of(const Navgate__V1__Obstacles *message) {
    return (obstacles_field){(const void *)message->set, message->n_set, read_obstacle};
}

// One reader for each type of field in world/input.h.
#define READ_flag(message, field) ((message)->field != 0)
#define READ_u32(message, field) ((uint32_t)(message)->field)
#define READ_u64(message, field) ((message)->field)
#define READ_text(message, field) ((message)->field)
#define READ_point(message, field) point_of((message)->field)
#define READ_rotation(message, field) rotation_of((message)->field)
#define READ_traits(message, field) traits_of((message)->field)
#define READ_ids(message, field) ((ids_field){(message)->field, (message)->n_##field})
#define READ_map(message, field) ((map_field){.name = (message)->field})
#define READ_obstacles(message, field) obstacles_of(message)
#define READ_shape(message, field) ((shape_field){(message)->field, read_shape})
#define READ_intent(message, field) intent_of(message)

#define READ_FIELD(type, field) .field = READ_##type(body, field),
#define READ_REQUEST(NAME, name, handler, reply, fields)                                           \
    case BODY(NAME): {                                                                             \
        __attribute__((unused)) __auto_type body = request->name;                                  \
        return (room_input){.kind = INPUT_##NAME, .name = {fields}};                               \
    }

// With no default, a request that is neither in the table nor listed here does not compile.
static room_input input_of_request(const Navgate__V1__Request *request) {
    switch (request->body_case) {
        ROOM_REQUESTS(READ_REQUEST, READ_FIELD)
    case BODY(AUTHENTICATE):
    case BODY(RELOAD):
    case BODY(CREATE_ROOM):
    case BODY(CLOSE_ROOM):
    case BODY(WATCH_ROOM):
    case BODY(EXPORT_ROOM):
    case BODY(IMPORT_ROOM):
    case BODY(RESUME_ROOM):
    case BODY(_NOT_SET):
    case _NAVGATE__V1__REQUEST__BODY__CASE_IS_INT_SIZE:
        break;
    }
    return (room_input){.kind = INPUT_ADVANCE};
}

static room_input input_of_client_message(const Navgate__V1__ClientMessage *message) {
    switch (message->body_case) {
    case NAVGATE__V1__CLIENT_MESSAGE__BODY_MOVE_BEGIN:
        return (room_input){.kind = INPUT_CLIENT_MOVE, .move = intent_of(message->move_begin)};
    case NAVGATE__V1__CLIENT_MESSAGE__BODY_MAP_LOADED:
        return (room_input){.kind = INPUT_MAP_LOADED,
                            .map_version = message->map_loaded->map_version};
    case NAVGATE__V1__CLIENT_MESSAGE__BODY_HELLO:
    case NAVGATE__V1__CLIENT_MESSAGE__BODY_PING:
    case NAVGATE__V1__CLIENT_MESSAGE__BODY__NOT_SET:
    case _NAVGATE__V1__CLIENT_MESSAGE__BODY__CASE_IS_INT_SIZE:
        break;
    }
    return (room_input){.kind = INPUT_ADVANCE};
}

decode_status decode_request(decode_arena *arena, wire_bytes bytes, decoded_input *out,
                             problem *why) {
    decode_status status =
        decode_message(arena, &navgate__v1__request__descriptor, bytes, &out->message, why);
    const Navgate__V1__Request *request = (const Navgate__V1__Request *)out->message;
    out->bytes = bytes;
    out->is_all_read = !arena->has_unread_fields;
    out->memory = bytes.size > DECODE_KEPT_BYTES ? arena->spill : NULL;
    out->input = request ? input_of_request(request) : (room_input){0};
    out->input.tag.id = request ? request->id : 0;
    return status;
}

decode_status decode_client_message(decode_arena *arena, wire_bytes bytes, decoded_input *out,
                                    problem *why) {
    decode_status status =
        decode_message(arena, &navgate__v1__client_message__descriptor, bytes, &out->message, why);
    const Navgate__V1__ClientMessage *message = (const Navgate__V1__ClientMessage *)out->message;
    out->bytes = bytes;
    out->is_all_read = !arena->has_unread_fields;
    out->memory = bytes.size > DECODE_KEPT_BYTES ? arena->spill : NULL;
    out->input = message ? input_of_client_message(message) : (room_input){0};
    return status;
}

const char *request_name(uint32_t body_case) {
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field(&navgate__v1__request__descriptor, body_case);
    return field ? field->name : "unknown";
}

#define BODY_CASE(NAME, ...) [INPUT_##NAME] = BODY(NAME),

uint32_t request_body_case(input_kind kind) {
    static const uint32_t cases[INPUT_KIND_COUNT] = {ROOM_REQUESTS(BODY_CASE, NO_FIELD)};
    return cases[kind];
}

uint32_t input_agent_id(const decoded_input *decoded) {
    if (!is_request(decoded->input.kind))
        return decoded->input.kind == INPUT_CLIENT_MOVE ? decoded->input.move.agent_id : 0;
    // Every member of a oneof is at one address.
    const ProtobufCMessage *body =
        &((const Navgate__V1__Request *)decoded->message)->get_room->base;
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(body->descriptor, "agent_id");
    return field ? *(const uint32_t *)((const char *)body + field->offset) : 0;
}
