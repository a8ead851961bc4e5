#include "world/core/jobs.h"

#include "world/core/emit.h"

void *job_new(room *self, const job_type *type, const room_input *request) {
    room_job *job = (room_job *)NEW(uint8_t, type->size);
    job->type = type;
    job->id = ++self->job_count;
    job->map = map_retain(self->map);
    job->request = request ? request->kind : INPUT_ADVANCE;
    if (request)
        job->tag = request->tag;
    return job;
}

void job_send(room *self, room_job *job) {
    id_map_put(&self->jobs, job->id, job);
    emit(self, &(room_output){.kind = OUTPUT_JOB, .job = job});
}

void job_cancel(room_job *job) {
    if (job)
        atomic_store_explicit(&job->cancelled, true, memory_order_relaxed);
}

void job_take_back(room *self, job_done_input returned) {
    room_job *job = returned.job;
    if (job && id_map_get(&self->jobs, job->id) == job) {
        id_map_remove(&self->jobs, job->id);
        job->done &= !returned.not_run;
        job->type->finish(self, job);
    }
    room_job_free(job);
}

void jobs_abandon(room *self, const refusal *why) {
    for (uint32_t i = 0; i < self->jobs.capacity; i++) {
        room_job *job = self->jobs.slots[i].value;
        job_cancel(job);
        if (why && job && job->request != INPUT_ADVANCE) {
            const room_input request = job_request(job);
            reply_plainly(self, &request, *why);
        }
    }
    id_map_free(&self->jobs);
}

uint64_t room_job_id(const room_job *job) {
    return job->id;
}

job_kind room_job_kind(const room_job *job) {
    return job->type->kind;
}

void room_job_run(room_job *job, nav_scratch *scratch) {
    if (job->done || atomic_load_explicit(&job->cancelled, memory_order_relaxed))
        return;
    job->type->run(job, scratch);
    job->done = true;
}

void room_job_free(room_job *job) {
    if (!job)
        return;
    if (job->type->release)
        job->type->release(job);
    map_release(job->map);
    free(job);
}
