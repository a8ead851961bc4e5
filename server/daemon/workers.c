#include "daemon/workers.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/queue.h>

#include "base/id_map.h"
#include "host/metrics.h"

typedef struct task {
    finished_job job;
    uint64_t queued_at_ns, expires_at_ns;
    STAILQ_ENTRY(task) next;
} task;

typedef STAILQ_HEAD(task_queue, task) task_queue;

// One room's jobs. It exists while any waits or runs.
typedef struct lane {
    uint64_t room_serial;
    uint64_t spent_ns;
    task_queue waiting;
    uint32_t waiting_count, running_count;
    TAILQ_ENTRY(lane) among_waiting;
} lane;

struct workers {
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    id_map lanes;
    TAILQ_HEAD(, lane) waiting_lanes;
    task_queue finished;
    uint64_t level_ns; // What the last lane to be served had spent; a new one starts there.
    uint32_t waiting_count;
    bool is_stopping;
    void (*wake)(void *context);
    void *context;
    uint32_t count;
    pthread_t *threads;
};

static lane *neediest_lane(const workers *self) {
    lane *best = NULL, *each;
    TAILQ_FOREACH(each, &self->waiting_lanes, among_waiting) {
        if (each->running_count + 1 >= self->count)
            continue;
        if (each->spent_ns <= self->level_ns)
            return each;
        if (!best || each->spent_ns < best->spent_ns)
            best = each;
    }
    return best;
}

static task *begin_task(workers *self, lane *from) {
    task *first = STAILQ_FIRST(&from->waiting);
    STAILQ_REMOVE_HEAD(&from->waiting, next);
    if (--from->waiting_count == 0)
        TAILQ_REMOVE(&self->waiting_lanes, from, among_waiting);
    self->waiting_count--;
    from->running_count++;
    if (from->spent_ns > self->level_ns)
        self->level_ns = from->spent_ns;
    return first;
}

static void run_task(task *self, nav_scratch *scratch) {
    uint64_t started = stopwatch_ns();
    self->job.wait_ns = started - self->queued_at_ns;
    self->job.done.not_run = started > self->expires_at_ns;
    if (!self->job.done.not_run)
        room_job_run(self->job.done.job, scratch);
    self->job.run_ns = stopwatch_ns() - started;
}

static void end_task(workers *self, lane *from, task *done) {
    from->spent_ns += done->job.run_ns;
    if (--from->running_count == 0 && from->waiting_count == 0)
        free(id_map_remove(&self->lanes, from->room_serial));
    STAILQ_INSERT_TAIL(&self->finished, done, next);
}

static void *work(void *context) {
    workers *self = context;
    nav_scratch *scratch = nav_scratch_new();
    pthread_mutex_lock(&self->lock);
    for (;;) {
        lane *from = neediest_lane(self);
        if (!from && self->is_stopping)
            break;
        if (!from) {
            pthread_cond_wait(&self->has_work, &self->lock);
            continue;
        }
        task *current = begin_task(self, from);
        // Its room's next job may have had to wait for this thread's last one.
        if (self->waiting_count && neediest_lane(self))
            pthread_cond_signal(&self->has_work);
        pthread_mutex_unlock(&self->lock);
        run_task(current, scratch);
        pthread_mutex_lock(&self->lock);
        end_task(self, from, current);
        pthread_mutex_unlock(&self->lock);
        self->wake(self->context);
        pthread_mutex_lock(&self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    nav_scratch_free(scratch);
    return NULL;
}

workers *workers_start(uint32_t count, void (*wake)(void *context), void *context) {
    workers *self = NEW(workers, 1);
    *self = (workers){.lock = PTHREAD_MUTEX_INITIALIZER,
                      .has_work = PTHREAD_COND_INITIALIZER,
                      .wake = wake,
                      .context = context,
                      .count = count,
                      .threads = NEW(pthread_t, count)};
    TAILQ_INIT(&self->waiting_lanes);
    STAILQ_INIT(&self->finished);
    for (uint32_t i = 0; i < count; i++) {
        if (pthread_create(&self->threads[i], NULL, work, self) != 0) {
            fputs("navgated: cannot start a worker; raise the limit on threads\n", stderr);
            abort();
        }
        pthread_setname_np(self->threads[i], "navgated-worker");
    }
    return self;
}

static void enqueue(workers *self, lane *to, task *added) {
    if (!to) {
        to = NEW(lane, 1);
        *to = (lane){.room_serial = added->job.room_serial, .spent_ns = self->level_ns};
        STAILQ_INIT(&to->waiting);
        id_map_put(&self->lanes, to->room_serial, to);
    }
    // The room's later requests wait for a placement.
    if (room_job_kind(added->job.done.job) == JOB_PLACEMENT)
        STAILQ_INSERT_HEAD(&to->waiting, added, next);
    else
        STAILQ_INSERT_TAIL(&to->waiting, added, next);
    if (to->waiting_count++ == 0)
        TAILQ_INSERT_TAIL(&self->waiting_lanes, to, among_waiting);
    self->waiting_count++;
}

void workers_submit(workers *self, uint64_t room_serial, room_job *job, uint32_t wait_limit_ms) {
    uint64_t now = stopwatch_ns();
    task *added = NEW(task, 1);
    *added = (task){.job = {.room_serial = room_serial, .done.job = job},
                    .queued_at_ns = now,
                    .expires_at_ns = now + (uint64_t)wait_limit_ms * 1000000};
    pthread_mutex_lock(&self->lock);
    lane *to = id_map_get(&self->lanes, room_serial);
    bool is_full =
        self->waiting_count >= JOB_QUEUE_LIMIT && to && to->waiting_count >= JOB_ROOM_ALLOWANCE;
    bool can_start = !to || to->running_count + 1 < self->count;
    added->job.done.not_run = is_full;
    if (is_full)
        STAILQ_INSERT_TAIL(&self->finished, added, next);
    else
        enqueue(self, to, added);
    pthread_mutex_unlock(&self->lock);
    if (is_full)
        self->wake(self->context);
    else if (can_start)
        pthread_cond_signal(&self->has_work);
}

bool workers_take(workers *self, finished_job *out) {
    pthread_mutex_lock(&self->lock);
    task *first = STAILQ_FIRST(&self->finished);
    if (first)
        STAILQ_REMOVE_HEAD(&self->finished, next);
    pthread_mutex_unlock(&self->lock);
    if (!first)
        return false;
    *out = first->job;
    free(first);
    return true;
}

// The waiting jobs are run too, which takes no time now that their rooms have cancelled them.
void workers_stop(workers *self) {
    pthread_mutex_lock(&self->lock);
    self->is_stopping = true;
    pthread_cond_broadcast(&self->has_work);
    pthread_mutex_unlock(&self->lock);
    for (uint32_t i = 0; i < self->count; i++)
        pthread_join(self->threads[i], NULL);
    for (finished_job left; workers_take(self, &left);)
        room_job_free(left.done.job);
    id_map_free(&self->lanes);
    free(self->threads);
    free(self);
}
