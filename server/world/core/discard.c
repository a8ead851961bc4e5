#include "world/core/discard.h"

#include "world/core/emit.h"
#include "world/core/jobs.h"

// So many take about half a millisecond to free.
#define HEAVY_PIECE_COUNT 8192

bool map_is_heavy(const map_generation *map) {
    return obstacle_set_piece_count(map_obstacles(map)) >= HEAVY_PIECE_COUNT;
}

static void let_go(room_job *job, nav_scratch *scratch) {
    (void)scratch;
    map_release(job->map);
    job->map = NULL;
}

void discard_map(room *self, const map_generation *map) {
    static const job_type type = {JOB_DISCARD, sizeof(room_job), .run = let_go};
    room_job *job = job_new(self, &type, NULL);
    map_release(job->map);
    job->map = map;
    emit(self, &(room_output){.kind = OUTPUT_JOB, .job = job});
}
