// Journals' files: their names and caps, a disk that fails, and damage of every kind.
#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/random.h"
#include "clock/fake_clock.h"
#include "journal/disk.h"
#include "journal/reader.h"
#include "support/navgated.h"
#include "support/recorded_match.h"

#define CAP 1000000
#define STEP_BYTES 400000
#define NO_CAP (UINT64_C(1) << 40)

typedef struct reading {
    bool failed;
    uint64_t step_count;
    const char *loss;
    problem why;
} reading;

static journal_store *open_store(const char *name, uint64_t room_cap, uint64_t total_cap) {
    problem why;
    journal_store *store = journal_store_open(scratch_path(name), room_cap, total_cap, &why);
    require(store);
    return store;
}

static bool append_entry(journal_file *file, journal_field field, const ProtobufCMessage *message) {
    byte_array entry = {0};
    journal_put(&entry, field, message);
    bool recording = journal_file_append(file, (wire_bytes){entry.items, entry.count});
    array_free(&entry);
    return recording;
}

static journal_file *start_file(journal_store *store, const char *room_name) {
    journal_file *file = journal_file_open(store, room_name);
    Navgate__V1__JournalHeader header = NAVGATE__V1__JOURNAL_HEADER__INIT;
    append_entry(file, ENTRY_HEADER, &header.base);
    return file;
}

// Step number `index`, padded with bytes that do not compress.
static bool append_step(journal_file *file, uint64_t index, size_t padding) {
    Navgate__V1__JournalStep step = NAVGATE__V1__JOURNAL_STEP__INIT;
    Navgate__V1__JournalInput input = NAVGATE__V1__JOURNAL_INPUT__INIT;
    random_state random = {index};
    input.extra = (ProtobufCBinaryData){padding, NEW(uint8_t, padding)};
    for (size_t i = 0; i < padding; i++)
        input.extra.data[i] = (uint8_t)random_next(&random);
    step.time = index;
    step.input = &input;
    bool recording = append_entry(file, ENTRY_STEP, &step.base);
    free(input.extra.data);
    return recording;
}

static void await_disk(journal_store *store) {
    for (uint64_t start = test_clock_ms(); journal_store_counts(store).queued_bytes;) {
        require(test_clock_ms() - start < PATIENCE_MS);
        test_sleep_ms(10);
    }
}

// Whatever happens, the steps that come out are the first ones, in order.
static reading read_stream(FILE *stream) {
    require(stream);
    reading got = {.failed = true};
    journal_reader *reader = journal_reader_new(stream, &got.why);
    if (reader) {
        const Navgate__V1__JournalStep *step;
        read_status status;
        while ((status = journal_read(reader, &step, &got.why)) == READ_STEP)
            assert_int_equal(step->time, got.step_count++);
        got.failed = status == READ_FAILED;
        got.loss = journal_reader_loss(reader);
    }
    journal_reader_free(reader);
    fclose(stream);
    return got;
}

static reading read_only_journal(const char *name) {
    return read_stream(fopen(only_journal_in(scratch_path(name)), "rb"));
}

static reading read_bytes(const void *data, size_t size) {
    return read_stream(fmemopen((void *)data, size, "rb"));
}

static uint64_t size_of(const char *path) {
    struct stat status;
    require(stat(path, &status) == 0);
    return (uint64_t)status.st_size;
}

TEST(any_room_name_gets_a_private_file_of_its_own_inside_the_folder) {
    static const char *const names[] = {"../up", "/abs", ".",  "..",     "",    "a/b",
                                        "a_b",   "a_b",  "-r", "\n\x1b", "部屋"};
    journal_store *store = open_store("names", NO_CAP, NO_CAP);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        journal_file_close(start_file(store, names[i]));
    journal_store_close(store);
    DIR *listing = opendir(scratch_path("names"));
    require(listing);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct stat status;
        require(fstatat(dirfd(listing), entry->d_name, &status, 0) == 0);
        if (S_ISDIR(status.st_mode))
            continue;
        count++;
        assert_int_equal(status.st_mode & 0007, 0);
        for (const char *c = entry->d_name; *c; c++)
            assert_true(*c > ' ' && *c < 0x7f);
    }
    closedir(listing);
    assert_int_equal(count, COUNT_OF(names));
}

// Names in another alphabet all come to the same file name, as does one that is used again.
TEST(thousands_of_rooms_with_one_file_name_do_not_hold_up_the_disk) {
    const uint32_t room_count = 10000;
    journal_store *store = open_store("namesakes", NO_CAP, NO_CAP);
    for (uint32_t i = 0; i < room_count; i++)
        journal_file_close(start_file(store, "部屋"));
    await_disk(store);
    journal_store_close(store);
    glob_t found;
    require(glob(scratch_path("namesakes/*.journal"), 0, NULL, &found) == 0);
    size_t count = found.gl_pathc;
    globfree(&found);
    assert_int_equal(count, room_count);
}

TEST(a_folder_that_cannot_be_used_is_refused_at_the_start) {
    problem why;
    assert_null(journal_store_open(scratch_file("plain-file", ""), NO_CAP, NO_CAP, &why));
    assert_contains(why.text, "Not a directory; set journal.directory");
}

TEST(checking_a_folder_foresees_the_start_and_makes_nothing) {
    problem why;
    assert_true(journal_folder_check(scratch_path("unmade/"), &why));
    assert_int_equal(access(scratch_path("unmade"), F_OK), -1);
    assert_false(journal_folder_check(scratch_path("unmade/deeper"), &why));
    assert_contains(why.text, "No such file or directory; set journal.directory");
    assert_false(journal_folder_check(scratch_file("plain-file", ""), &why));
}

// Two steps fit under the cap, and the third does not.
static void fill_past_cap(const char *name, journal_store *store, const char *expected_loss) {
    journal_file *file = start_file(store, "room");
    for (uint64_t i = 0; i < 3; i++) {
        assert_true(append_step(file, i, STEP_BYTES));
        await_disk(store);
    }
    assert_false(append_step(file, 3, 0));
    assert_int_equal(journal_store_counts(store).cut_short, 1);
    journal_file_close(file);
    reading got = read_only_journal(name);
    assert_false(got.failed);
    assert_int_equal(got.step_count, 2);
    assert_contains(got.loss, expected_loss);
    assert_true(size_of(only_journal_in(scratch_path(name))) <= CAP);
}

TEST(a_journal_stops_at_its_cap_and_says_so) {
    journal_store *store = open_store("room-cap", CAP, NO_CAP);
    fill_past_cap("room-cap", store, "max_room_mb");
    journal_store_close(store);
}

TEST(a_full_folder_records_again_once_journals_are_removed) {
    journal_store *store = open_store("total-cap", NO_CAP, CAP);
    fill_past_cap("total-cap", store, "max_total_mb");
    require(unlink(only_journal_in(scratch_path("total-cap"))) == 0);
    fake_clock_skip_ms(1000); // The folder is measured at most once a second.
    journal_file *file = start_file(store, "next");
    append_step(file, 0, STEP_BYTES);
    journal_file_close(file);
    journal_store_close(store);
    fake_clock_reset();
    assert_null(read_only_journal("total-cap").loss);
}

TEST(journals_from_before_count_towards_the_cap_and_are_never_deleted) {
    static const char old[CAP - 10];
    const char *path = scratch_bytes("old/old.journal", old, sizeof old);
    journal_store *store = open_store("old", NO_CAP, CAP);
    journal_file_close(start_file(store, "room"));
    await_disk(store);
    assert_int_equal(journal_store_counts(store).cut_short, 1);
    journal_store_close(store);
    assert_string_equal(only_journal_in(scratch_path("old")), path);
}

TEST(daemons_that_share_a_folder_share_its_cap) {
    journal_store *stores[3];
    for (size_t i = 0; i < COUNT_OF(stores); i++)
        stores[i] = open_store("shared", NO_CAP, CAP);
    uint64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(stores); i++) {
        journal_file *file = start_file(stores[i], "room");
        append_step(file, 0, STEP_BYTES);
        await_disk(stores[i]);
        total += journal_store_counts(stores[i]).written_bytes;
        journal_file_close(file);
        journal_store_close(stores[i]);
    }
    assert_in_range(total, 2 * STEP_BYTES, CAP);
}

TEST(a_disk_that_fills_costs_only_the_tail) {
    struct rlimit before;
    require(getrlimit(RLIMIT_FSIZE, &before) == 0);
    require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){CAP, before.rlim_max}) == 0);
    journal_store *store = open_store("full", NO_CAP, NO_CAP);
    fill_past_cap("full", store, "disk was full");
    require(setrlimit(RLIMIT_FSIZE, &before) == 0);
    journal_store_close(store);
}

TEST(a_disk_that_hangs_never_blocks_the_caller_or_grows_the_queue) {
    journal_store *store = open_store("hung", NO_CAP, NO_CAP);
    journal_file *file = start_file(store, "room");
    await_disk(store);
    // Opening a FIFO to write blocks until somebody reads.
    const char *path = only_journal_in(scratch_path("hung"));
    require(unlink(path) == 0 && mkfifo(path, 0600) == 0);
    uint64_t count = 0;
    while (append_step(file, count, 1 << 20))
        require(++count <= JOURNAL_QUEUE_LIMIT >> 20);
    assert_true(journal_store_counts(store).queued_bytes <= JOURNAL_QUEUE_LIMIT);
    assert_int_equal(journal_store_counts(store).cut_short, 1);
    journal_file_close(file);
    for (uint64_t start = test_clock_ms(); journal_store_counts(store).queued_bytes;) {
        require(test_clock_ms() - start < PATIENCE_MS);
        close(open(path, O_RDONLY | O_NONBLOCK));
        test_sleep_ms(10);
    }
    assert_int_equal(journal_store_counts(store).cut_short, 1);
    int reader = open(path, O_RDONLY | O_NONBLOCK);
    journal_store_close(store);
    close(reader);
}

// Three blocks of a step each, then the end. `ends` is where each block ends.
static file_bytes small_journal(const char *name, size_t ends[3]) {
    journal_store *store = open_store(name, NO_CAP, NO_CAP);
    journal_file *file = start_file(store, "room");
    for (uint64_t i = 0; i < 3; i++) {
        append_step(file, i, 20);
        await_disk(store);
        ends[i] = journal_store_counts(store).written_bytes;
    }
    journal_file_close(file);
    journal_store_close(store);
    file_bytes bytes;
    problem why;
    require(file_read(only_journal_in(scratch_path(name)), 1 << 20, &bytes, &why));
    return bytes;
}

TEST(a_journal_cut_anywhere_keeps_its_whole_blocks_and_reports_the_loss) {
    size_t ends[3];
    file_bytes bytes = small_journal("cut", ends);
    for (size_t size = ends[0]; size < bytes.size; size++) {
        reading got = read_bytes(bytes.data, size);
        assert_false(got.failed);
        assert_int_equal(got.step_count, 1 + (size >= ends[1]) + (size >= ends[2]));
        assert_contains(got.loss, "killed");
    }
    assert_contains(read_bytes(bytes.data, 30).why.text, "ends before its header");
    assert_null(read_bytes(bytes.data, bytes.size).loss);

    memset(bytes.data + ends[1], 0, bytes.size - ends[1]);
    reading after_power_cut = read_bytes(bytes.data, bytes.size);
    assert_false(after_power_cut.failed);
    assert_int_equal(after_power_cut.step_count, 2);
    free(bytes.data);
}

// The disk keeps whole pages, so the zeros seldom start where a block does.
TEST(zeros_from_inside_a_block_to_the_end_are_a_lost_tail) {
    size_t ends[3];
    file_bytes bytes = small_journal("zeros", ends);
    uint8_t *copy = NEW(uint8_t, bytes.size);
    for (size_t kept = ends[0]; kept < ends[1] - 4; kept++) {
        memcpy(copy, bytes.data, kept);
        reading got = read_bytes(copy, bytes.size);
        assert_false(got.failed);
        assert_int_equal(got.step_count, 1);
        assert_non_null(got.loss);
    }
    // A hole with blocks after it is damage, whatever ends the file.
    memset(bytes.data + ends[1] - 10, 0, 10);
    assert_true(read_bytes(bytes.data, bytes.size).failed);
    memset(bytes.data + ends[2], 0, bytes.size - ends[2]);
    assert_true(read_bytes(bytes.data, bytes.size).failed);
    free(copy);
    free(bytes.data);
}

TEST(pages_of_zeros_in_a_long_block_are_a_lost_tail) {
    const size_t page = 4096;
    journal_store *store = open_store("pages", NO_CAP, NO_CAP);
    journal_file *file = start_file(store, "room");
    await_disk(store);
    append_step(file, 0, STEP_BYTES);
    journal_file_close(file);
    journal_store_close(store);
    file_bytes bytes;
    problem why;
    require(file_read(only_journal_in(scratch_path("pages")), CAP, &bytes, &why));
    for (size_t kept = bytes.size / page * page; kept; kept -= page) {
        memset(bytes.data + kept, 0, bytes.size - kept);
        reading got = read_bytes(bytes.data, bytes.size);
        assert_true(!got.failed && got.loss);
    }
    free(bytes.data);
}

TEST(no_flipped_bit_passes_for_a_whole_journal_with_other_content) {
    size_t ends[3], refused = 0;
    file_bytes bytes = small_journal("flipped", ends);
    for (size_t bit = 0; bit < bytes.size * 8; bit++) {
        bytes.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        reading got = read_bytes(bytes.data, bytes.size);
        assert_true(got.failed || got.loss || got.step_count == 3);
        if (got.failed)
            assert_contains(got.why.text, "; ");
        refused += got.failed;
        bytes.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    assert_true(refused > bytes.size * 8 * 9 / 10);
    free(bytes.data);
}

TEST(a_missing_block_is_noticed_and_the_remedy_keeps_what_came_before) {
    size_t ends[3];
    file_bytes bytes = small_journal("gap", ends);
    memmove(bytes.data + ends[0], bytes.data + ends[1], bytes.size - ends[1]);
    reading got = read_bytes(bytes.data, bytes.size - (ends[1] - ends[0]));
    assert_true(got.failed);
    assert_contains(got.why.text, "a block is missing");
    assert_contains(got.why.text, keep_until_exit(memory_format("head -c %zu`", ends[0])));

    bytes.data[JOURNAL_SIGNATURE_SIZE] = JOURNAL_FORMAT + 1;
    assert_contains(read_bytes(bytes.data, bytes.size).why.text, "use a newer navgate");
    free(bytes.data);
}

int main(void) {
    log_set_level(LEVEL_ERROR);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_room_name_gets_a_private_file_of_its_own_inside_the_folder),
        cmocka_unit_test(thousands_of_rooms_with_one_file_name_do_not_hold_up_the_disk),
        cmocka_unit_test(a_folder_that_cannot_be_used_is_refused_at_the_start),
        cmocka_unit_test(checking_a_folder_foresees_the_start_and_makes_nothing),
        cmocka_unit_test(a_journal_stops_at_its_cap_and_says_so),
        cmocka_unit_test(a_full_folder_records_again_once_journals_are_removed),
        cmocka_unit_test(journals_from_before_count_towards_the_cap_and_are_never_deleted),
        cmocka_unit_test(daemons_that_share_a_folder_share_its_cap),
        cmocka_unit_test(a_disk_that_fills_costs_only_the_tail),
        cmocka_unit_test(a_disk_that_hangs_never_blocks_the_caller_or_grows_the_queue),
        cmocka_unit_test(a_journal_cut_anywhere_keeps_its_whole_blocks_and_reports_the_loss),
        cmocka_unit_test(zeros_from_inside_a_block_to_the_end_are_a_lost_tail),
        cmocka_unit_test(pages_of_zeros_in_a_long_block_are_a_lost_tail),
        cmocka_unit_test(no_flipped_bit_passes_for_a_whole_journal_with_other_content),
        cmocka_unit_test(a_missing_block_is_noticed_and_the_remedy_keeps_what_came_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
