// Inputs into a journal and out again, in both formats.
#include <string.h>

#include "journal/inputs.h"
#include "support/input_bytes.h"
#include "support/testing.h"

// clang-format off
#define P(n) {true, {n, -(n), 2 * (n)}}
#define V(n) &(Navgate__V1__Vec3){PROTOBUF_C_MESSAGE_INIT(&navgate__v1__vec3__descriptor), n, -(n), 2 * (n)}
// clang-format on

static input_storage storage = {.arena.limit = 1 << 20};

static void assert_reads_as(const Navgate__V1__JournalInput *stored, room_input expected) {
    decoded_input read;
    assert_true(input_read(stored, &storage, &read));
    decoded_input sent = as_sent(expected);
    assert_int_equal(read.input.kind, expected.kind);
    assert_int_equal(read.input.player_id,
                     expected.player_id ? expected.player_id : stored->player_id);
    assert_int_equal(read.bytes.size, sent.bytes.size);
    assert_memory_equal(read.bytes.data, sent.bytes.data, sent.bytes.size);
}

static byte_array step_for(const decoded_input *input) {
    byte_array bytes = {0};
    input_put(&bytes, (Navgate__V1__JournalStep)NAVGATE__V1__JOURNAL_STEP__INIT, input);
    return bytes;
}

static const uint32_t ids[] = {4, 5};
// Each field has the value that the second test gives the field that format 1 stored it in.
static const struct {
    Navgate__V1__JournalInput__Kind format_1;
    room_input input;
} cases[] = {
    {JOURNAL_KIND(MAP_LOADED), {INPUT_MAP_LOADED, 2, .map_version = "name"}},
    {JOURNAL_KIND(CLIENT_MOVE),
     {INPUT_CLIENT_MOVE, 2,
      .move = {4, 5, 6, 1, P(8), P(9), P(10), 11, 12, 15, 16, 17, true, (const uint8_t *)"x", 1}}},
    {JOURNAL_KIND(MOVE_AGENT),
     {INPUT_MOVE_AGENT, .move_agent.intent = {4, 5, 6, 1, P(8), P(9), P(10), 11, 12, 15, 16, 17,
                                              true, (const uint8_t *)"x", 1}}},
    {JOURNAL_KIND(ADMIT_PLAYER), {INPUT_ADMIT_PLAYER, .admit_player = {2, 25}}},
    {JOURNAL_KIND(REMOVE_PLAYER), {INPUT_REMOVE_PLAYER, .remove_player = {2}}},
    {JOURNAL_KIND(GET_ROOM), {.kind = INPUT_GET_ROOM}},
    {JOURNAL_KIND(SPAWN_AGENT),
     {INPUT_SPAWN_AGENT, .spawn_agent = {4, 26, "name", P(24), P(10), 11, 27, 2}}},
    {JOURNAL_KIND(DESPAWN_AGENT), {INPUT_DESPAWN_AGENT, .despawn_agent = {4}}},
    {JOURNAL_KIND(GET_AGENT), {INPUT_GET_AGENT, .get_agent = {4}}},
    {JOURNAL_KIND(SET_SPEED), {INPUT_SET_SPEED, .set_speed = {4, 11}}},
    {JOURNAL_KIND(SET_CONDITION), {INPUT_SET_CONDITION, .set_condition = {4, 2, 29}}},
    {JOURNAL_KIND(SET_VISIBILITY), {INPUT_SET_VISIBILITY, .set_visibility = {4, 27}}},
    {JOURNAL_KIND(SET_PROFILE), {INPUT_SET_PROFILE, .set_profile = {4, "name"}}},
    {JOURNAL_KIND(SET_OWNER), {INPUT_SET_OWNER, .set_owner = {4, 26}}},
    {JOURNAL_KIND(GRANT), {INPUT_GRANT, .grant = {4, 16, 6, 31, 11, 29, true}}},
    {JOURNAL_KIND(REVOKE_GRANT), {INPUT_REVOKE_GRANT, .revoke_grant = {4, 16}}},
    {JOURNAL_KIND(GET_POSITIONS), {INPUT_GET_POSITIONS, .get_positions = {{ids, 2}, UINT64_MAX}}},
    {JOURNAL_KIND(SET_DOOR), {INPUT_SET_DOOR, .set_door = {"name", true}}},
    {JOURNAL_KIND(PLACE_PART),
     {INPUT_PLACE_PART, .place_part = {"name", true, P(24), {true, {0.5, 0.25, 1, 2}}}}},
    {JOURNAL_KIND(SAMPLE_POSITION),
     {INPUT_SAMPLE_POSITION, .sample_position = {"name", P(24), 31}}},
    {JOURNAL_KIND(FIND_PATH), {INPUT_FIND_PATH, .find_path = {"name", P(8), P(9)}}},
    {JOURNAL_KIND(RAYCAST), {INPUT_RAYCAST, .raycast = {"name", P(8), P(9)}}},
    {JOURNAL_KIND(RANDOM_POINT),
     {INPUT_RANDOM_POINT,
      .random_point = {"name", P(24), P(10), P(8), 30, 31, 32, UINT64_MAX - 1}}},
};

static room_input numbered(room_input input) {
    input.tag.id = 3;
    return input;
}

TEST(every_field_of_every_input_comes_back) {
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        decoded_input sent = as_sent(numbered(cases[i].input));
        byte_array bytes = step_for(&sent);
        Navgate__V1__JournalStep *step =
            navgate__v1__journal_step__unpack(NULL, bytes.count, bytes.items);
        require(step);
        assert_reads_as(step->input, numbered(cases[i].input));
        navgate__v1__journal_step__free_unpacked(step, NULL);
        array_free(&bytes);
    }
}

TEST(every_field_of_format_1_reaches_its_request) {
    // By field number, plus 20 in the details.
    Navgate__V1__JournalDetails details = {
        PROTOBUF_C_MESSAGE_INIT(&navgate__v1__journal_details__descriptor),
        .name = "name",
        .position = V(24),
        .team = 25,
        .owner = 26,
        .hidden_from = 27,
        .condition = 2,
        .duration = 29,
        .min_distance = 30,
        .max_distance = 31,
        .half_angle_degrees = 32,
        .land_anywhere = true,
        .closed = true,
        .removed = true,
        .n_rotation = 4,
        .rotation = (double[]){0.5, 0.25, 1, 2},
        .n_agent_ids = 2,
        .agent_ids = (uint32_t *)ids,
        .time = UINT64_MAX,
        .seed = UINT64_MAX - 1};
    Navgate__V1__JournalInput stored = {
        PROTOBUF_C_MESSAGE_INIT(&navgate__v1__journal_input__descriptor),
        .player_id = 2,
        .request_id = 3,
        .agent_id = 4,
        .sequence = 5,
        .strategy = 6,
        .sync = 1,
        .source = V(8),
        .target = V(9),
        .face = V(10),
        .speed = 11,
        .epoch = 12,
        .relative = true,
        .extra = {1, (uint8_t *)"x"},
        .stopping_distance = 15,
        .grant_id = 16,
        .target_agent = 17,
        .details = &details};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        stored.kind = cases[i].format_1;
        assert_reads_as(&stored, numbered(cases[i].input));
    }
}

static void assert_not_stored(bool is_control, const char *bytes, size_t size) {
    decoded_input decoded;
    problem why;
    (is_control ? decode_request : decode_client_message)(
        &storage.arena, (wire_bytes){(const uint8_t *)bytes, size}, &decoded, &why);
    assert_int_not_equal(decoded.input.kind, INPUT_ADVANCE);
    byte_array step = step_for(&decoded);
    assert_null(memmem(step.items, step.count, "SECRET", 6));
    array_free(&step);
}

#define BYTES(text) text, sizeof(text) - 1

TEST(what_the_room_did_not_read_is_not_stored) {
    // An Authenticate before a get_room, and a Hello before a MoveBegin.
    assert_not_stored(true, BYTES("\x1a\x08\x0a\x06SECRET\x62\x00"));
    assert_not_stored(false, BYTES("\x0a\x08\x0a\x06SECRET\x12\x02\x08\x01"));
    // Field 15 of a MoveBegin's source.
    assert_not_stored(false, BYTES("\x12\x0a\x2a\x08\x7a\x06SECRET"));
}

TEST(nor_is_it_in_a_request_that_is_too_large_to_pack_again) {
    static const char *const starts[] = {"\x1a\x08\x0a\x06SECRET", "\xfa\x7f\x07SECRETS"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        // Then a get_room, and a room's name of 65,536 bytes.
        char *bytes = memory_format("%s\x62?\x12\x80\x80\x04%65536s", starts[i], "");
        size_t size = strlen(bytes);
        *strchr(bytes, '?') = 0;
        assert_not_stored(true, bytes, size);
        free(bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_of_every_input_comes_back),
        cmocka_unit_test(every_field_of_format_1_reaches_its_request),
        cmocka_unit_test(what_the_room_did_not_read_is_not_stored),
        cmocka_unit_test(nor_is_it_in_a_request_that_is_too_large_to_pack_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
