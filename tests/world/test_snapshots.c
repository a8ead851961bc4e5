// Snapshots of a busy match: that they are complete, and what is refused.
#include <glob.h>
#include <string.h>

#include "base/crc32.h"
#include "base/file.h"
#include "navgate/v1/snapshot.pb-c.h"
#include "support/busy_match.h"
#include "support/snapshot_mutation.h"
#include "support/testing.h"
#include "world/core/saved.h"

// As a varint, its last three bytes stay the same for days.
#define CLOCK (UINT64_C(0x1abcd) << 28)
#define CLOCK_BYTES "\xcd\xd7\x06"

static const map_generation *map;
static busy_match match;

static uint32_t rounds(uint32_t usual) {
    const char *times = getenv("NAVGATE_TEST_ROUNDS");
    return usual * (times ? (uint32_t)strtoul(times, NULL, 10) : 1);
}

// Leaves the match open.
static byte_array play_and_save(uint64_t seed) {
    busy_match_open(&match, map, seed, CLOCK);
    busy_match_play(&match, 10000);
    return save_room(match.twins.playing.room);
}

static snapshot_bytes room_of(const byte_array *sealed) {
    snapshot opened;
    problem why;
    require(snapshot_open((snapshot_bytes){sealed->items, sealed->count}, &opened, &why));
    return opened.room;
}

static void assert_refused(const byte_array *sealed, const char *cause) {
    problem why = {""};
    uint32_t generations = map_generations_alive();
    assert_false(busy_match_restore(&match, sealed, &why));
    assert_contains(why.text, cause);
    assert_int_equal(map_generations_alive(), generations);
}

TEST(a_restored_match_goes_on_as_it_would_have) {
    uint32_t differences = 0, on_cut_ground = 0, rounded_apart = 0;
    for (uint32_t seed = 1; seed <= rounds(20); seed++) {
        busy_match_open(&match, map, seed, CLOCK);
        for (uint32_t restarts = 0; restarts < 10; restarts++) {
            busy_match_play(&match, 1 + random_below(&match.random, 4000));
            if (match.twins.has_differed)
                print_message("seed %u: %s\n", seed, match.twins.difference.text);
            differences += match.twins.has_differed;
            busy_match_restart(&match, random_below(&match.random, 500), restarts % 3 ? 0 : 2000);
        }
        on_cut_ground += match.twins.restarts_on_cut_ground;
        rounded_apart += match.twins.rounded_apart;
        busy_match_close(&match);
    }
    print_message("%u of %u restarts among obstacles ended in rounding\n", rounded_apart,
                  on_cut_ground);
    assert_int_equal(differences, 0);
    assert_true(rounded_apart * 8 < on_cut_ground);
}

TEST(state_that_is_lost_shows_as_a_difference) {
    byte_array sealed = play_and_save(1);
    busy_match_restart(&match, 0, 0);
    room *restored = match.twins.playing.room;
    for (uint32_t i = 0; i < restored->agents.count; i++)
        restored->agents.items[i]->traits.priority = restored->agents.items[i]->id;
    busy_match_play(&match, 20000);
    assert_true(match.twins.has_differed);
    busy_match_close(&match);
    array_free(&sealed);
}

TEST(it_holds_nothing_of_the_clock) {
    for (uint32_t seed = 1; seed <= 8; seed++) {
        byte_array sealed = play_and_save(seed), again[2];
        assert_null(memmem(sealed.items, sealed.count, CLOCK_BYTES, sizeof CLOCK_BYTES - 1));
        for (int i = 0; i < 2; i++) {
            problem why;
            match.now = i ? 3 * CLOCK : 1000000;
            require(busy_match_restore(&match, &sealed, &why));
            again[i] = save_room(match.twins.playing.room);
        }
        assert_int_equal(again[0].count, again[1].count);
        assert_memory_equal(again[0].items, again[1].items, again[0].count);
        busy_match_close(&match);
        array_free(&sealed);
        array_free(&again[0]);
        array_free(&again[1]);
    }
}

TEST(protobuf_reads_it_and_writes_the_same_bytes) {
    byte_array sealed = play_and_save(2);
    Navgate__V1__SavedRoom *read =
        navgate__v1__saved_room__unpack(NULL, sealed.count, sealed.items);
    require(read);
    assert_int_equal(read->n_agents, room_agent_count(match.twins.playing.room));
    assert_string_equal(read->map_version, map_version(map));
    assert_int_equal(crc32_of((const uint8_t *)"The quick brown fox jumps over the lazy dog", 43),
                     0x414fa339);
    assert_int_equal(read->checksum, crc32_of(sealed.items, sealed.count - 6));
    assert_int_equal(navgate__v1__saved_room__get_packed_size(read), sealed.count);
    uint8_t *packed = NEW(uint8_t, sealed.count);
    navgate__v1__saved_room__pack(read, packed);
    assert_memory_equal(packed, sealed.items, sealed.count);
    free(packed);
    navgate__v1__saved_room__free_unpacked(read, NULL);
    busy_match_close(&match);
    array_free(&sealed);
}

static void check_fixture(const char *path) {
    char *notes = memory_format("%.*s.txt", (int)(strlen(path) - strlen(".snapshot")), path), *text;
    file_bytes saved, expected;
    problem why;
    require(file_read(path, 1 << 20, &saved, &why) && file_read(notes, 1 << 20, &expected, &why));
    busy_match_open(&match, map, 1, CLOCK);
    if (!busy_match_restore(&match, &(byte_array){saved.data, (uint32_t)saved.size, 0}, &why))
        fail_msg("%s: %s", path, why.text);
    size_t size;
    FILE *out = open_memstream(&text, &size);
    print_room(match.twins.playing.room, out);
    fclose(out);
    assert_int_equal(size, expected.size);
    assert_memory_equal(text, expected.data, size);
    busy_match_play(&match, 5000);
    busy_match_close(&match);
    free(text);
    free(notes);
    free(saved.data);
    free(expected.data);
}

TEST(those_of_every_release_open_and_play_on) {
    glob_t found;
    require(glob("tests/fixtures/snapshots/*.snapshot", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        check_fixture(found.gl_pathv[i]);
    globfree(&found);
}

TEST(the_hosts_part_comes_back) {
    byte_array sealed = play_and_save(3);
    sealed.count = (uint32_t)room_of(&sealed).size;
    snapshot_seal(&sealed, (snapshot_bytes){(const uint8_t *)"hashes", 6});
    snapshot opened;
    problem why;
    require(snapshot_open((snapshot_bytes){sealed.items, sealed.count}, &opened, &why));
    assert_int_equal(opened.host.size, 6);
    assert_memory_equal(opened.host.data, "hashes", 6);
    assert_string_equal(opened.map, "yard");
    busy_match_close(&match);
    array_free(&sealed);
}

TEST(one_that_is_cut_short_or_has_a_wrong_bit_is_refused) {
    byte_array sealed = play_and_save(4);
    for (uint32_t at = 0; at < sealed.count; at += at < 40 ? 1 : 13) {
        const char *cause = at < sizeof "..navgate-snapshot" - 1 ? "foreign" : "damaged";
        assert_refused(&(byte_array){sealed.items, at, 0}, cause);
        sealed.items[at] ^= (uint8_t)(1 << at % 8);
        assert_refused(&sealed, cause);
        sealed.items[at] ^= (uint8_t)(1 << at % 8);
    }
    busy_match_close(&match);
    array_free(&sealed);
}

// Replaces one run of bytes, in place.
static byte_array resealed_with(byte_array sealed, const char *old, const char *replacement) {
    snapshot_bytes body = room_of(&sealed);
    uint8_t *found = memmem(body.data, body.size, old, strlen(old));
    require(found);
    memcpy(found, replacement, strlen(old));
    sealed.count = (uint32_t)body.size;
    snapshot_seal(&sealed, (snapshot_bytes){0});
    return sealed;
}

TEST(a_newer_format_and_a_newer_field_are_refused) {
    byte_array sealed = resealed_with(play_and_save(5), "shot\x10\x01", "shot\x10\x02");
    assert_refused(&sealed, "newer than this release, which reads up to format 1");
    array_free(&sealed);
    sealed = resealed_with(save_room(match.twins.playing.room), "wide\x10", "wide\x48");
    assert_refused(&sealed, "newer than this release, which lacks field 9 of SavedProfile");
    busy_match_close(&match);
    array_free(&sealed);
}

TEST(another_map_version_and_a_missing_profile_are_refused) {
    byte_array sealed = resealed_with(play_and_save(6), map_version(map),
                                      "0123456789abcdef"
                                      "0123456789abcdef0123456789abcdef0123456789abcdef");
    assert_refused(&sealed, "it is of version 0123456789ab of map \"yard\"");
    array_free(&sealed);
    sealed = resealed_with(save_room(match.twins.playing.room), "default", "retired");
    assert_refused(&sealed, "has profile \"retired\", which the config lacks");
    busy_match_close(&match);
    array_free(&sealed);
}

// `make fuzz` does the same for longer, and with guidance.
TEST(any_content_is_refused_or_plays_on) {
    uint32_t refused = 0, played = 0;
    for (uint32_t seed = 1; seed <= rounds(4); seed++) {
        byte_array sealed = play_and_save(seed * 13 + 6), changed = {0};
        for (int i = 0; i < 150; i++) {
            changed.count = 0;
            mutate_snapshot(room_of(&sealed), &match.random, &changed);
            snapshot_seal(&changed, (snapshot_bytes){0});
            problem why;
            if (busy_match_restore(&match, &changed, &why)) {
                busy_match_play(&match, 1000);
                played++;
            } else {
                assert_contains(why.text, ";");
                refused++;
            }
        }
        busy_match_close(&match);
        array_free(&sealed);
        array_free(&changed);
    }
    assert_true(refused > played / 20 && played > refused);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_restored_match_goes_on_as_it_would_have),
        cmocka_unit_test(state_that_is_lost_shows_as_a_difference),
        cmocka_unit_test(it_holds_nothing_of_the_clock),
        cmocka_unit_test(protobuf_reads_it_and_writes_the_same_bytes),
        cmocka_unit_test(those_of_every_release_open_and_play_on),
        cmocka_unit_test(the_hosts_part_comes_back),
        cmocka_unit_test(one_that_is_cut_short_or_has_a_wrong_bit_is_refused),
        cmocka_unit_test(a_newer_format_and_a_newer_field_are_refused),
        cmocka_unit_test(another_map_version_and_a_missing_profile_are_refused),
        cmocka_unit_test(any_content_is_refused_or_plays_on),
    };
    agent_profile profiles[2];
    map = busy_map(profiles);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    map_release(map);
    return failures;
}
