// What a signal begins: draining, or handing the rooms over to the next daemon.
#include <signal.h>

#include "base/clock.h"
#include "daemon/server.h"

void server_say_goodbye(server *self) {
    const char *detail = "the server is stopping";
    if (self->status.phase == PHASE_STOPPING)
        return;
    self->status.phase = PHASE_STOPPING;
    deadline_set(&self->schedule, &self->drain_end, DEADLINE_NEVER);
    deadline_set(&self->schedule, &self->takeover_retry, DEADLINE_NEVER);
    if (!self->host)
        return;
    host_close_rooms(self->host, REASON_SHUTTING_DOWN, detail);
    server_answer_requests(self, &self->current_requests, REASON_SHUTTING_DOWN, detail);
    server_answer_requests(self, &self->next_requests, REASON_SHUTTING_DOWN, detail);
    network_stop(self->network, REASON_SHUTTING_DOWN, detail);
}

void server_on_drain_end(deadline *due) {
    server_say_goodbye(OWNER_OF(due, server, drain_end));
}

static void begin_draining(server *self) {
    uint32_t drain_ms = self->resources.catalog->config->drain_ms;
    self->status.phase = PHASE_DRAINING;
    host_drain(self->host);
    deadline_set(&self->schedule, &self->drain_end, self->schedule.now + drain_ms);
    LOG(LEVEL_NOTICE, "draining", log_number("rooms", host_room_count(self->host)),
        log_number("seconds", drain_ms / 1000.0));
}

// The ports and the lock go first, so that the next daemon starts while this one says Goodbye. To
// the battle server it is a dropped connection.
static void hand_over(server *self) {
    uint64_t stopped_at = unix_time_ms();
    uint32_t rooms = host_room_count(self->host);
    self->status.phase = PHASE_STOPPING;
    deadline_set(&self->schedule, &self->handover_retry, DEADLINE_NEVER);
    bool has_saved_all = host_save_rooms(self->host);
    host_send_players_on(self->host);
    network_stop(self->network, REASON_NONE, NULL);
    admin_stop(self->admin);
    uint32_t failed = writer_stop(self->writer, has_saved_all ? stopped_at : 0);
    uint32_t unsaved = SMALLER(rooms, failed + host_unsaved_room_count(self->host));
    folder_close(self->folder);
    self->admin = NULL;
    self->writer = NULL;
    self->folder = NULL;
    if (unsaved)
        LOG(LEVEL_ERROR, "not_saved", log_number("rooms", unsaved),
            log_text("detail", "they go back to their last checkpoints; see state_write_failed"));
    LOG(LEVEL_NOTICE, "saved", log_number("rooms", rooms - unsaved),
        log_number("ms", (double)(unix_time_ms() - stopped_at)));
    host_close_rooms(self->host, REASON_MOVED, "");
    array_free(&self->current_requests);
    array_free(&self->next_requests);
}

// Players play on meanwhile.
void server_try_handing_over(deadline *due) {
    server *self = OWNER_OF(due, server, handover_retry);
    if (host_finish_requests(self->host) || self->schedule.now >= self->handover_due)
        hand_over(self);
    else
        deadline_set(&self->schedule, due, self->schedule.now + TAKEOVER_RETRY_MS);
}

void server_on_signal(uv_signal_t *handle, int number) {
    server *self = server_woken(handle->loop);
    if (number == SIGHUP) {
        self->wants_reload = true;
    } else if (self->writer && self->status.phase == PHASE_SERVING) {
        self->status.phase = PHASE_FINISHING;
        self->handover_due = self->schedule.now + self->resources.catalog->config->drain_ms;
        server_try_handing_over(&self->handover_retry);
    } else if (self->writer) {
        hand_over(self);
    } else if (self->status.phase == PHASE_SERVING) {
        begin_draining(self);
    } else {
        server_say_goodbye(self);
        uv_stop(&self->loop);
    }
}

void server_stop_serving(server *self) {
    if (self->host) {
        network_close(self->network);
        host_free(self->host);
        workers_stop(self->workers);
    }
    admin_stop(self->admin);
    folder_close(self->folder);
    journal_store_close(self->status.journals);
    if (self->exit_status == EXIT_SUCCESS)
        LOG(LEVEL_INFO, "stopped", log_text("version", NAVGATE_VERSION));
}
