// Files are flushed and rewritten on the settler's thread while changes go on.
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "state/records.h"
#include "state/settler.h"
#include "support/navgated.h"

static state_folder *folder;
static settler *running;
static atomic_uint flushes;
static atomic_bool is_disk_stuck;

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
int __wrap_syncfs(int descriptor) {
    (void)descriptor;
    flushes++;
    while (is_disk_stuck)
        usleep(1000);
    return 0;
}

static int begin(void **state) {
    (void)state;
    problem why;
    folder = folder_open(scratch_path("state"), &why);
    require(folder);
    running = settler_start(folder);
    return 0;
}

static int end(void **state) {
    (void)state;
    settler_stop(running);
    folder_close(folder);
    return 0;
}

static void change(const char *room, file_change how, uint32_t number) {
    byte_array bytes = {0};
    if (how != FILE_APPEND)
        records_begin(&bytes);
    records_add(&bytes, how == FILE_APPEND ? RECORD_CHANGE : RECORD_CHECKPOINT,
                (wire_bytes){(const uint8_t *)&number, sizeof number});
    assert_int_equal(
        settler_change_room(running, room, how, (wire_bytes){bytes.items, bytes.count}), 0);
    array_free(&bytes);
}

// Its live records must be those numbers. Whether it has no others.
static bool holds_only(uint32_t first, uint32_t last) {
    file_bytes bytes;
    record_list records;
    problem why;
    require(file_read(scratch_path("state/r.room"), 1 << 20, &bytes, &why));
    require(records_read((wire_bytes){bytes.data, bytes.size}, RECORD_CHECKPOINT, &records, &why));
    assert_int_equal(records.live.count, last - first + 1);
    for (uint32_t number = first; number <= last; number++)
        assert_memory_equal(records.live.items[number - first].message.data, &number, 4);
    bool is_lean = records_drop_dead(bytes.data, &records).size == bytes.size;
    array_free(&records.live);
    free(bytes.data);
    return is_lean;
}

static void await_only(uint32_t first, uint32_t last) {
    for (uint64_t start = test_clock_ms(); !holds_only(first, last); test_sleep_ms(1))
        require(test_clock_ms() - start < PATIENCE_MS);
}

static void await_flushes(uint32_t count) {
    for (uint64_t start = test_clock_ms(); flushes < count; test_sleep_ms(1))
        require(test_clock_ms() - start < PATIENCE_MS);
}

TEST(additions_share_a_flush_and_do_not_wait_for_one_and_an_idle_folder_has_none) {
    // The first is for what the last daemon left.
    await_flushes(1);
    is_disk_stuck = true;
    change("flushed", FILE_CREATE, 0);
    await_flushes(2);
    uint64_t began = test_clock_ms();
    for (uint32_t number = 1; number <= 100; number++)
        change("flushed", FILE_APPEND, number);
    is_disk_stuck = false;
    await_flushes(3);
    assert_true(test_clock_ms() - began > SETTLER_FLUSH_MS / 2);
    test_sleep_ms(SETTLER_FLUSH_MS + 200);
    assert_int_equal(flushes, 3);
    change("flushed", FILE_APPEND, 101);
    await_flushes(4);
}

TEST(nothing_that_is_added_while_a_file_is_rewritten_is_lost) {
    change("r", FILE_CREATE, 0);
    for (uint32_t first = 100; first <= 1000; first += 100) {
        change("r", FILE_RENEW, first);
        for (uint32_t number = first + 1; number < first + 100; number++) {
            change("r", FILE_APPEND, number);
            holds_only(first, number);
        }
    }
    await_only(1000, 1099);
}

TEST(a_rewrite_brings_back_no_file_that_was_deleted_or_made_anew) {
    for (uint32_t round = 0; round < 20; round++) {
        change("closed", FILE_CREATE, round);
        change("closed", FILE_RENEW, round);
        change("r", FILE_RENEW, round);
        usleep(round * 20);
        change("closed", FILE_DELETE, 0);
        change("r", FILE_DELETE, 0);
        change("r", FILE_CREATE, 5000);
        holds_only(5000, 5000);
    }
    change("r", FILE_RENEW, 6000);
    await_only(6000, 6000);
    assert_int_not_equal(access(scratch_path("state/closed.room"), F_OK), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            additions_share_a_flush_and_do_not_wait_for_one_and_an_idle_folder_has_none),
        cmocka_unit_test(nothing_that_is_added_while_a_file_is_rewritten_is_lost),
        cmocka_unit_test(a_rewrite_brings_back_no_file_that_was_deleted_or_made_anew),
    };
    return cmocka_run_group_tests(tests, begin, end);
}
