// The host hears of the disk only when these tests let it, so they see what waits for a write.
#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

#include "host/private.h"
#include "support/fuzzing/live_world.h"
#include "support/testing.h"

static live_world *world;
static state_folder *folder;
static state_writer *writer;
static sem_t has_news;
static _Atomic bool is_disk_stuck; // The writer then stops after its next news.

static void note_news(void *context) {
    sem_post(context);
    while (is_disk_stuck)
        sched_yield();
}

static int begin(void **state) {
    (void)state;
    problem why;
    world = live_world_open((const uint8_t *)"", 0);
    LIVE_REQUEST(world, close_room);
    folder = folder_open(scratch_path("state"), &why);
    sem_init(&has_news, 0, 0);
    writer = writer_start(folder, &(Navgate__V1__DaemonRecord)NAVGATE__V1__DAEMON_RECORD__INIT,
                          note_news, &has_news);
    host_keep_rooms(world->host, writer);
    return 0;
}

static int end(void **state) {
    (void)state;
    is_disk_stuck = false;
    host_save_rooms(world->host);
    writer_stop(writer, 0);
    folder_close(folder);
    live_world_close(world);
    return 0;
}

static void assert_waits_for_the_disk(const live_peer *peer) {
    assert_int_not_equal(peer->hosted.out.count, 0);
    while (peer->hosted.awaits_write) {
        writer_flush(writer);
        sem_wait(&has_news);
        host_hear_writer(world->host);
    }
    live_pass_time(world);
    assert_int_equal(peer->hosted.out.count, 0);
}

TEST(nobody_is_told_of_a_room_a_ticket_or_a_removal_before_it_is_written) {
    live_peer *battle = world->peers, *player = live_player(world, 1);
    LIVE_REQUEST(world, create_room, .map = "arena");
    assert_waits_for_the_disk(battle);
    world->admitting = 1;
    LIVE_REQUEST(world, admit_player, .player_id = 1);
    assert_waits_for_the_disk(battle);
    live_connect_player(world, player, true, 0);
    assert_int_equal(player->hosted.state, PEER_KNOWN);
    assert_waits_for_the_disk(player);
    LIVE_REQUEST(world, remove_player, .player_id = 1);
    assert_int_not_equal(player->hosted.out.count, 0);
    assert_waits_for_the_disk(battle);
    LIVE_REQUEST(world, get_room);
    assert_int_equal(battle->awaited.count, 0);
    LIVE_REQUEST(world, close_room);
    assert_waits_for_the_disk(battle);
}

TEST(a_disk_that_does_not_answer_holds_play_up_only_once) {
    uint64_t failures = writer_count().failures;
    is_disk_stuck = true;
    LIVE_REQUEST(world, create_room, .map = "arena");
    assert_waits_for_the_disk(world->peers);
    LIVE_REQUEST(world, admit_player, .player_id = 2);
    world->schedule.now += WRITE_WAIT_MS;
    live_pass_time(world);
    LIVE_REQUEST(world, admit_player, .player_id = 1);
    assert_int_equal(world->peers->awaited.count, 0);
    assert_int_equal(writer_count().failures, failures + 1);
}

static void await_folder_behind(bool is_behind) {
    writer_flush(writer);
    for (int tries = 0; (bool)folder_read_daemon(folder).is_behind != is_behind; tries++) {
        require(tries < 60000);
        usleep(1000);
    }
}

// No room that a test can afford to make passes the true limit.
TEST(the_next_daemon_would_hear_of_a_room_that_is_too_large_until_it_fits_again) {
    LIVE_REQUEST(world, create_room, .map = "arena");
    assert_waits_for_the_disk(world->peers);
    world->host->saving.checkpoint_limit = 1;
    saving_checkpoint_now(hosted_find(world->host, "r"));
    assert_int_equal(host_unsaved_room_count(world->host), 1);
    await_folder_behind(true);
    world->host->saving.checkpoint_limit = CHECKPOINT_LIMIT;
    saving_checkpoint_now(hosted_find(world->host, "r"));
    assert_int_equal(host_unsaved_room_count(world->host), 0);
    await_folder_behind(false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(
            nobody_is_told_of_a_room_a_ticket_or_a_removal_before_it_is_written, begin, end),
        cmocka_unit_test_setup_teardown(a_disk_that_does_not_answer_holds_play_up_only_once, begin,
                                        end),
        cmocka_unit_test_setup_teardown(
            the_next_daemon_would_hear_of_a_room_that_is_too_large_until_it_fits_again, begin, end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
