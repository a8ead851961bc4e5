#include "base/random.h"
#include "navgate/v1/client.pb-c.h"
#include "net/wire_parts.h"
#include "support/testing.h"

#define CORNER_LIMIT 8192
#define FIELDS_WRITTEN 18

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
                        .extra = extra,
                        .extra_size = (uint32_t)any_number(6)};
}

TEST(a_move_is_written_byte_for_byte_as_protobuf_c_writes_it) {
    assert_int_equal(navgate__v1__move__descriptor.n_fields, FIELDS_WRITTEN);
    encoder reference = {0};
    for (uint32_t i = 0; i < 20000; i++) {
        agent_move move = any_move(1 + random_below(&dice, i % 200 ? 20 : CORNER_LIMIT));
        Navgate__V1__ServerMessage message = NAVGATE__V1__SERVER_MESSAGE__INIT;
        message.body_case = NAVGATE__V1__SERVER_MESSAGE__BODY_MOVE;
        message.move = wire_move(&reference, &move);
        wire_bytes expected = wire_finish(&reference, &message.base);
        encoder own = {0};
        wire_bytes written = encode_move(&own, &move);
        assert_int_equal(written.size, expected.size);
        assert_memory_equal(written.data, expected.data, expected.size);
        encoder_free(&own);
    }
    encoder_free(&reference);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_move_is_written_byte_for_byte_as_protobuf_c_writes_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
