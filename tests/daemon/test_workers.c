// The queue alone, with jobs that have nothing to do and workers that stop after each.
#include <pthread.h>
#include <semaphore.h>

#include "clock/fake_clock.h"
#include "daemon/workers.h"
#include "support/navgated.h"
#include "world/core/jobs.h"

#define LONG_WAIT_MS 3600000

static pthread_t main_thread;
static sem_t has_stopped, may_go_on;

static void stop_worker(void *unused) {
    (void)unused;
    if (pthread_equal(pthread_self(), main_thread))
        return;
    sem_post(&has_stopped);
    sem_wait(&may_go_on);
}

static void release_nothing(room_job *job) {
    (void)job;
}

static void submit(workers *pool, uint64_t room_serial, job_kind kind, uint32_t wait_limit_ms) {
    static job_type types[JOB_PLACEMENT + 1];
    types[kind] = (job_type){.kind = kind, .release = release_nothing};
    room_job *job = NEW(room_job, 1);
    job->type = &types[kind];
    job->done = true;
    workers_submit(pool, room_serial, job, wait_limit_ms);
}

static void assert_finished(workers *pool, uint64_t room_serial, job_kind kind, bool was_run) {
    finished_job next;
    require(workers_take(pool, &next));
    assert_int_equal(next.room_serial, room_serial);
    assert_int_equal(room_job_kind(next.done.job), kind);
    assert_int_equal(next.done.not_run, !was_run);
    room_job_free(next.done.job);
    assert_false(workers_take(pool, &next));
}

static workers *start_stopped(void) {
    main_thread = pthread_self();
    sem_init(&has_stopped, 0, 0);
    sem_init(&may_go_on, 0, 0);
    workers *pool = workers_start(2, stop_worker, NULL);
    for (int i = 0; i < 2; i++) {
        submit(pool, 1, JOB_ROUTE, LONG_WAIT_MS);
        sem_wait(&has_stopped);
        assert_finished(pool, 1, JOB_ROUTE, true);
    }
    return pool;
}

static void run_one(void) {
    sem_post(&may_go_on);
    sem_wait(&has_stopped);
}

static void finish(workers *pool) {
    for (int i = 0; i < 2 * JOB_QUEUE_LIMIT; i++)
        sem_post(&may_go_on);
    workers_stop(pool);
}

TEST(a_full_queue_turns_away_the_rooms_that_filled_it_and_only_while_it_is_full) {
    workers *pool = start_stopped();
    for (int i = 0; i <= JOB_QUEUE_LIMIT; i++)
        submit(pool, 2, JOB_QUERY, LONG_WAIT_MS);
    assert_finished(pool, 2, JOB_QUERY, false);
    run_one();
    assert_finished(pool, 2, JOB_QUERY, true);
    submit(pool, 2, JOB_QUERY, LONG_WAIT_MS);
    for (int i = 0; i <= JOB_ROOM_ALLOWANCE; i++)
        submit(pool, 3, JOB_ROUTE, LONG_WAIT_MS);
    assert_finished(pool, 3, JOB_ROUTE, false);
    finish(pool);
}

TEST(a_placement_goes_before_its_rooms_searches_and_one_that_waited_too_long_is_not_run) {
    workers *pool = start_stopped();
    submit(pool, 2, JOB_ROUTE, 1);
    submit(pool, 2, JOB_PLACEMENT, LONG_WAIT_MS);
    fake_clock_skip_ms(2);
    run_one();
    assert_finished(pool, 2, JOB_PLACEMENT, true);
    run_one();
    assert_finished(pool, 2, JOB_ROUTE, false);
    finish(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_full_queue_turns_away_the_rooms_that_filled_it_and_only_while_it_is_full),
        cmocka_unit_test(
            a_placement_goes_before_its_rooms_searches_and_one_that_waited_too_long_is_not_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
