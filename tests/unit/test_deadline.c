#include "base/deadline.h"
#include "base/random.h"
#include "support/testing.h"

typedef struct timer {
    deadline deadline;
    uint64_t expected;
} timer;

static schedule timers;
static uint64_t last_run;

static void on_due(deadline *due) {
    timer *self = OWNER_OF(due, timer, deadline);
    assert_in_range(self->expected, last_run, timers.now);
    last_run = self->expected;
    self->expected = DEADLINE_NEVER;
}

TEST(each_runs_once_and_in_order_however_it_was_moved) {
    timer all[200];
    random_state random = {1};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        all[i] = (timer){{.on_due = on_due}, DEADLINE_NEVER};
    for (int step = 0; step < 20000; step++) {
        timer *moved = &all[random_below(&random, COUNT_OF(all))];
        moved->expected =
            random_below(&random, 5) ? timers.now + random_below(&random, 300) : DEADLINE_NEVER;
        deadline_set(&timers, &moved->deadline, moved->expected);
        timers.now += random_below(&random, 2);
        schedule_run(&timers);
        uint64_t earliest = DEADLINE_NEVER;
        for (size_t i = 0; i < COUNT_OF(all); i++)
            earliest = all[i].expected < earliest ? all[i].expected : earliest;
        assert_true(earliest > timers.now);
        assert_int_equal(schedule_next(&timers), earliest);
    }
    schedule_free(&timers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_runs_once_and_in_order_however_it_was_moved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
