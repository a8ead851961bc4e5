// What every reader does with files that are cut short, corrupted, or saved another way.
#include <string.h>

#include "base/random.h"
#include "support/meshes/reading.h"

static bool is_text(const char *reader) {
    return strcmp(reader, "obj") == 0 || strstr(reader, "text");
}

// Text that stops at the end of a line can be a smaller file of its own, so only binary must fail.
static void cut_everywhere(const char *reader, const char *name, const file_writer *file) {
    const char *path = scratch_path(name);
    assert_true(mesh_try_bytes(path, file->bytes.items, file->bytes.count, NULL));
    for (uint32_t size = 0; size < file->bytes.count; size++)
        if (mesh_try_bytes(path, file->bytes.items, size, NULL) && !is_text(reader))
            fail_msg("%s loads when cut to %u bytes", name, size);
}

TEST(a_file_cut_short_is_refused) {
    each_example_file(cut_everywhere);
}

static void corrupt(const char *reader, const char *name, const file_writer *file) {
    const char *path = scratch_path(name);
    random_state random = {file->bytes.count};
    uint32_t refused = 0;
    for (int round = 0; round < 1000; round++) {
        uint8_t *bytes = memory_copy(file->bytes.items, file->bytes.count, 1);
        for (int i = 0; i <= round % 3; i++)
            bytes[random_below(&random, file->bytes.count)] =
                (uint8_t)random_below(&random, is_text(reader) ? 128 : 256);
        refused += !mesh_try_bytes(path, bytes, file->bytes.count, NULL);
        free(bytes);
    }
    assert_true(refused > 100);
}

TEST(a_corrupted_file_is_refused_or_gives_a_valid_mesh) {
    each_example_file(corrupt);
}

static void save_as_on_windows(const char *reader, const char *name, const file_writer *file) {
    if (!is_text(reader))
        return;
    file_writer windows = {0};
    put_text(&windows, "\xef\xbb\xbf");
    for (const uint8_t *c = file->bytes.items; *c; c++)
        put_text(&windows, "%s%c", *c == '\n' ? "\r" : "", *c);
    mesh plain = must_read(scratch_bytes(name, file->bytes.items, file->bytes.count), NULL);
    mesh m = must_read(saved("Copy of level (2).txt", windows), NULL);
    assert_same_mesh(&m, &plain);
    mesh_free(&m);
    mesh_free(&plain);
}

TEST(a_byte_order_mark_and_crlf_change_nothing) {
    each_example_file(save_as_on_windows);
}

TEST(what_is_no_navmesh_is_named_with_its_remedy) {
    const char *const cases[][2] = {
        {"", "empty"},
        {"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "git lfs pull"},
        {"UnityFS", "asset bundle"},
        {"Kaydara FBX Binary", "navgate bake"},
        {"PK\x03\x04 level.obj", "unpack it first"},
        {"PK\x03\x04 graph0.json PK\x03\x04 meta.json", "A* Pathfinding Project graph cache"},
        {"\xc1\x83\x2a\x9e", "an Unreal package"},
        {"; Engine configuration file.\n", "give one of its scenes"},
        {"\xff\xfev", "UTF-8"},
        {"TEST, not a tile cache\n", "not a known navmesh format"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(refusal_of(scratch_file("level.asset", cases[i][0]), NULL), cases[i][1]);
    assert_contains(refusal_of(scratch_path("absent.obj"), NULL), "check the path");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_cut_short_is_refused),
        cmocka_unit_test(a_corrupted_file_is_refused_or_gives_a_valid_mesh),
        cmocka_unit_test(a_byte_order_mark_and_crlf_change_nothing),
        cmocka_unit_test(what_is_no_navmesh_is_named_with_its_remedy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
