#include "base/random.h"
#include "navgate/v1/client.pb-c.h"
#include "navgate/v1/control.pb-c.h"
#include "protocol/encode.h"
#include "support/testing.h"
#include "wire/decode.h"

#define CORNER_LIMIT 8192
#define MOVE_FIELDS 20
#define AGENT_FIELDS 9

static const char longest_name[] =
    "0123456789012345678901234567890123456789012345678901234567890123";
static random_state dice = {7};

// Zero, the highest, and every length of varint are all common.
static uint64_t any_number(uint32_t bits) {
    uint32_t kept = random_below(&dice, bits + bits / 2);
    uint64_t highest = UINT64_MAX >> (64 - bits);
    if (kept >= bits)
        return kept % 2 ? highest : 0;
    return (random_next(&dice) & highest) >> kept;
}

static uint32_t any_u32(void) {
    return (uint32_t)any_number(32);
}

static int32_t any_signed(uint32_t bits) {
    int32_t size = (int32_t)any_number(bits);
    return random_below(&dice, 2) ? size : -size - 1;
}

static vec3 any_point(uint32_t bits) {
    return (vec3){any_signed(bits), any_signed(bits), any_signed(bits)};
}

static agent_move any_move(uint32_t corner_count) {
    static vec3 corners[CORNER_LIMIT];
    static uint32_t links[CORNER_LIMIT];
    static uint8_t extra[MOVE_EXTRA_LIMIT];
    static move_frame frame;
    frame = (move_frame){0, longest_name + random_below(&dice, 64),
                         transform_of((point3){1, 2, 3}, (quaternion){0, 0.6, 0, 0.8}, false)};
    for (uint32_t i = 0; i < corner_count; i++) {
        corners[i] = any_point(29);
        links[i] = any_u32();
        extra[i % MOVE_EXTRA_LIMIT] = (uint8_t)any_u32();
    }
    return (agent_move){.agent_id = any_u32(),
                        .version = any_number(64),
                        .sequence = any_u32(),
                        .epoch = any_u32(),
                        .generation = any_u32(),
                        .strategy = random_below(&dice, STRATEGY_COUNT),
                        .sync = random_below(&dice, SYNC_UPDATE + 1),
                        .start_time = any_number(64),
                        .corners = corners,
                        .corner_count = corner_count,
                        .link_segments = links,
                        .link_segment_count = random_below(&dice, corner_count),
                        .distance = any_u32(),
                        .duration = any_u32(),
                        .speed = any_u32(),
                        .face = {random_below(&dice, 2), any_point(31)},
                        .wall_normal = {random_below(&dice, 2), any_point(31)},
                        .corrections = any_u32(),
                        .grant_id = any_u32(),
                        .continues = random_below(&dice, 2),
                        .frame = random_below(&dice, 4) ? NULL : &frame,
                        .extra = extra,
                        .extra_size = (uint32_t)any_number(6)};
}

static void assert_point(const Navgate__V1__Vec3 *read, optional_vec3 point) {
    assert_int_equal(read != NULL, point.is_set);
    assert_true(!read || vec3_equal((vec3){read->x, read->y, read->z}, point.value));
}

static void assert_move(const Navgate__V1__Move *read, const agent_move *move) {
    require(read);
#define SAME(field) assert_int_equal(read->field, move->field)
    SAME(agent_id), SAME(version), SAME(sequence), SAME(epoch), SAME(generation), SAME(strategy);
    SAME(sync), SAME(start_time), SAME(distance), SAME(duration), SAME(speed), SAME(corrections);
    SAME(grant_id), SAME(continues);
    assert_point(read->face, move_direction(move, move->face));
    assert_point(read->wall_normal, move_direction(move, move->wall_normal));
    assert_string_equal(read->part, move->frame ? move->frame->name : "");
    assert_int_equal(read->extra.len, move->extra_size);
    assert_memory_equal(read->extra.data, move->extra, move->extra_size);
    assert_int_equal(read->n_link_segments, move->link_segment_count);
    assert_memory_equal(read->link_segments, move->link_segments, 4 * read->n_link_segments);
    assert_int_equal(read->n_corners, 3 * move->corner_count);
    vec3 at = {0};
    for (uint32_t i = 0; i < move->corner_count; i++) {
        const int32_t *step = &read->corners[3 * i];
        at = (vec3){at.x + step[0], at.y + step[1], at.z + step[2]};
        assert_true(vec3_equal(at, move_corner(move, i)));
    }
}

static void assert_agent(const Navgate__V1__Agent *read, const agent_state *agent) {
    assert_int_equal(read->agent_id, agent->agent_id);
    assert_int_equal(read->owner, agent->owner);
    assert_string_equal(read->profile, agent->profile);
    assert_int_equal(read->speed, agent->speed);
    assert_int_equal(read->condition, agent->condition);
    assert_int_equal(read->condition_ends, agent->condition_ends);
    assert_int_equal(read->radius, agent->radius);
    assert_point(read->position, (optional_vec3){true, agent->position});
    assert_move(read->move, &agent->move);
}

static decode_arena arena = {.limit = 16 << 20};

// With an encoder of its own, whose buffer is no larger than it asked for.
static const void *written_and_read(const ProtobufCMessageDescriptor *type, room_output output) {
    encoder own = {0};
    frame_reader reader = {0};
    wire_bytes written = encode_output(&own, "room", &output), frame;
    ProtobufCMessage *message;
    problem why;
    assert_int_equal(frame_next(&reader, &written, 1 << 24, &frame), FRAME_READY);
    assert_int_equal(written.size, 0);
    assert_int_equal(decode_message(&arena, type, frame, &message, &why), DECODE_OK);
    encoder_free(&own);
    return message;
}

static const Navgate__V1__ServerMessage *for_players(room_output output) {
    return written_and_read(&navgate__v1__server_message__descriptor, output);
}

static const Navgate__V1__Reply *replied(room_reply reply) {
    const Navgate__V1__ControlMessage *message = written_and_read(
        &navgate__v1__control_message__descriptor, (room_output){OUTPUT_REPLY, .reply = &reply});
    return message->reply;
}

TEST(protobuf_c_reads_back_every_field_wherever_a_move_is_sent) {
    assert_int_equal(navgate__v1__move__descriptor.n_fields, MOVE_FIELDS);
    assert_int_equal(navgate__v1__agent__descriptor.n_fields, AGENT_FIELDS);
    for (uint32_t i = 0; i < 4000; i++) {
        agent_move move = any_move(1 + random_below(&dice, i % 200 ? 20 : CORNER_LIMIT));
        agent_state agent = {any_u32(), any_u32(),           longest_name + random_below(&dice, 65),
                             any_u32(), i % CONDITION_COUNT, any_number(64),
                             move,      any_point(31),       any_u32()};
        assert_move(for_players((room_output){OUTPUT_MOVE, .move = &move})->move, &move);
        assert_agent(for_players((room_output){OUTPUT_AGENT, .agent = &agent})->agent, &agent);
        move_rejected rejected = {.current = &move};
        assert_move(for_players((room_output){OUTPUT_REJECTED, .rejected = &rejected})
                        ->move_rejected->current,
                    &move);
        assert_move(replied((room_reply){.body = REPLY_MOVE, .move = &move})->move, &move);
        assert_agent(replied((room_reply){.body = REPLY_AGENT, .agent = &agent})->agent, &agent);
    }
    decode_arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(protobuf_c_reads_back_every_field_wherever_a_move_is_sent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
