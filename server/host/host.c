#include "base/clock.h"
#include "host/private.h"

host *host_new(const host_setup *setup, const catalog *maps, const control_secret *secret) {
    host *self = NEW(host, 1);
    self->setup = *setup;
    self->unix_time = unix_time_ms();
    self->scratch = nav_scratch_new();
    self->arena.limit = self->inbox_arena.limit = DECODE_HEAP_LIMIT;
    TAILQ_INIT(&self->write_queues);
    TAILQ_INIT(&self->backlog);
    self->backlog_turn.on_due = host_serve_backlog;
    while (!self->boot_id)
        secret_random_bytes(&self->boot_id, sizeof self->boot_id);
    host_configure(self, maps, secret);
    return self;
}

void host_configure(host *self, const catalog *maps, const control_secret *secret) {
    self->catalog = maps;
    self->limits = &maps->config->limits;
    self->secret = *secret;
    metric_set(&self->setup.metrics->maps, maps->config->maps.count);
}

void host_free(host *self) {
    host_close_rooms(self, REASON_SHUTTING_DOWN, "");
    id_map_free(&self->rooms);
    id_map_free(&self->rooms_by_name);
    id_map_free(&self->controls);
    array_free(&self->saving.record);
    ticket_book_free(&self->tickets);
    forwarding_free(&self->moved_tickets);
    host_free_spare_buffers(self);
    encoder_free(&self->encoder);
    encoder_free(&self->goodbye_encoder);
    decode_arena_release(&self->arena);
    decode_arena_release(&self->inbox_arena);
    nav_scratch_free(self->scratch);
    free(self);
}

void host_set_time(host *self, uint64_t now) {
    schedule *timers = self->setup.schedule;
    now += self->setup.clock_offset;
    if (now > timers->now + 2 * AWAKE_INTERVAL_MS &&
        metric_of_clients(self->setup.metrics->connections)) {
        self->stall_began = timers->now;
        self->stall_ended = now;
        metric_add(&self->setup.metrics->stalls, 1);
        LOG(LEVEL_WARN, "daemon_stalled", log_number("ms", (double)(now - timers->now)));
    }
    if (now != timers->now)
        self->unix_time = unix_time_ms();
    timers->now = now;
}

void host_job_done(host *self, uint64_t room_serial, job_done_input done) {
    hosted_room *hosted = id_map_get(&self->rooms, room_serial);
    if (hosted)
        hosted_apply(hosted, (room_input){.kind = INPUT_JOB_DONE, .job_done = done});
    else
        room_job_free(done.job);
}

void host_reply(host *self, request_tag tag, reason_code reason, const char *detail) {
    host_peer *peer = id_map_get(&self->controls, tag.connection);
    if (reason)
        metric_add(&self->setup.metrics->refusals[PORT_CONTROL][reason], 1);
    if (peer)
        host_answer(peer, encode_outcome(&self->encoder, tag.id, reason, detail));
}

void host_drain(host *self) {
    self->is_draining = true;
}

reason_code host_refuses_room(const host *self, const char *name, problem *why) {
    if (self->is_draining) {
        problem_set(why, "the daemon is stopping; make the room on another");
        return REASON_SHUTTING_DOWN;
    }
    if (hosted_find(self, name)) {
        problem_set(why, "room \"%s\" exists; close it, or use another name", name);
        return REASON_ALREADY_EXISTS;
    }
    if (self->rooms.count < self->limits->rooms)
        return REASON_NONE;
    problem_set(why, "there are %u rooms; close some, or raise limits.rooms", self->rooms.count);
    return REASON_LIMIT_EXCEEDED;
}

void host_send_players_on(host *self) {
    for (uint32_t slot = 0; slot < self->rooms.capacity; slot++) {
        hosted_room *hosted = self->rooms.slots[slot].value;
        if (!hosted)
            continue;
        if (!hosted->is_closing) {
            hosted->close_reason = REASON_MOVED;
            hosted->close_detail = "the server is restarting; resume here";
        }
        hosted_end_players(hosted);
    }
}

uint32_t host_room_count(const host *self) {
    return self->rooms.count;
}

void host_close_rooms(host *self, reason_code reason, const char *detail) {
    // Closing one moves others back, but never into a slot that has been emptied before.
    for (uint32_t slot = 0; slot < self->rooms.capacity; slot++)
        for (hosted_room *hosted; (hosted = self->rooms.slots[slot].value);)
            if (hosted->is_closing)
                hosted_finish_now(hosted);
            else
                hosted_close(hosted, reason, detail);
}
