// Work that the host sends off the loop, and its way back.
#include "daemon/server.h"

// Then the sockets have a turn.
#define JOBS_PER_PASS 256

void server_run_job(void *context, uint64_t room_serial, room_job *job) {
    server *self = context;
    metric_add(&self->status.counts.jobs, 1);
    workers_submit(self->workers, room_serial, job,
                   self->resources.catalog->config->limits.search_wait_ms);
}

void server_on_jobs_finished(uv_async_t *async) {
    server *self = server_woken(async->loop);
    metrics *counts = &self->status.counts;
    finished_job job;
    for (int i = 0; i < JOBS_PER_PASS; i++) {
        if (!workers_take(self->workers, &job))
            return;
        metric_add(&counts->jobs, -1);
        histogram_add(&counts->job_wait, job.wait_ns);
        histogram_add(&counts->job_time, job.run_ns);
        host_job_done(self->host, job.room_serial, job.done);
    }
    uv_async_send(async);
}

static void import_in_background(uv_work_t *work) {
    arrival_run(work->data);
}

static void on_import_finished(uv_work_t *work, int status) {
    (void)status;
    server *self = work->loop->data;
    if (self->status.phase == PHASE_STOPPING)
        arrival_free(work->data);
    else
        host_import_done(server_woken(work->loop)->host, work->data);
    free(work);
}

void server_run_import(void *context, room_arrival *arrival) {
    server *self = context;
    uv_work_t *work = NEW(uv_work_t, 1);
    work->data = arrival;
    uv_queue_work(&self->loop, work, import_in_background, on_import_finished);
}
