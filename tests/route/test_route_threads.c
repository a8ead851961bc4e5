// One view, asked from several threads at once.

#include <pthread.h>

#include "support/route_grid.h"
#include "support/testing.h"

#define SHARED_REQUESTS 200

typedef struct worker {
    const nav_view *view;
    const nav_request *requests;
    uint32_t first;
    uint64_t digests[SHARED_REQUESTS];
} worker;

static void *answer_all(void *context) {
    worker *self = context;
    nav_scratch *scratch = nav_scratch_new();
    nav_path path = {0};
    for (uint32_t i = 0; i < SHARED_REQUESTS; i++) {
        uint32_t number = (self->first + i) % SHARED_REQUESTS;
        uint64_t digest = nav_route(self->view, scratch, &self->requests[number], &path);
        for (uint32_t k = 0; k < path.count; k++) {
            vec3 at = path.items[k].spot.position;
            digest = hash_u64(digest + ((uint64_t)at.x << 32) + (uint64_t)at.z);
        }
        self->digests[number] = digest;
    }
    array_free(&path);
    nav_scratch_free(scratch);
    return NULL;
}

TEST(answers_do_not_depend_on_the_worker_or_what_it_did_before) {
    random_state random = {6};
    yard y = grid_of((grid_recipe){30, 20, 20, 4, 0}, &random);
    array_push(&y.doors, (nav_door_plan){.kind = NAV_DOOR_AREA, .index = 3});
    nav_profile profile = nav_profile_open();
    profile.costs[1] = 3;
    yard_build(&y, &profile);
    yard_look(&y, y.surface, &(nav_door_set){.words = {1}});
    nav_request requests[SHARED_REQUESTS];
    for (int i = 0; i < SHARED_REQUESTS; i++) {
        requests[i] = (nav_request){.from = grid_random_spot(&y, &random),
                                    .ignore_costs = i % 2,
                                    .budget = i % 3 ? NAV_BUDGET_FULL : NAV_BUDGET_QUICK};
        requests[i].to = grid_random_spot(&y, &random);
    }
    worker workers[3];
    pthread_t threads[COUNT_OF(workers)];
    for (uint32_t i = 0; i < COUNT_OF(workers); i++) {
        workers[i] = (worker){y.views[0], requests, .first = i * 70};
        require(pthread_create(&threads[i], NULL, answer_all, &workers[i]) == 0);
    }
    for (uint32_t i = 0; i < COUNT_OF(workers); i++)
        require(pthread_join(threads[i], NULL) == 0);
    for (uint32_t i = 1; i < COUNT_OF(workers); i++)
        assert_memory_equal(workers[i].digests, workers[0].digests, sizeof workers[0].digests);
    yard_free(&y);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_do_not_depend_on_the_worker_or_what_it_did_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
