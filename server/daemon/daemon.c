#include "daemon/daemon.h"

#include <malloc.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descriptors.h"
#include "daemon/server.h"
#include "host/limits.h"

// Larger blocks go back to the system when freed. Left to itself, malloc raises this after a map is
// freed, and later maps then fragment its heaps.
#define OWN_MAPPING_BYTES (128 << 10)

static const int handled_signals[HANDLED_SIGNAL_COUNT] = {SIGTERM, SIGINT, SIGHUP};

server *server_woken(uv_loop_t *loop) {
    server *self = loop->data;
    uv_update_time(loop);
    if (self->host)
        host_set_time(self->host, uv_now(loop));
    else
        self->schedule.now = uv_now(loop);
    return self;
}

void server_wake_loop(void *async) {
    uv_async_send(async);
}

static void on_state_written(uv_async_t *async) {
    host_hear_writer(server_woken(async->loop)->host);
}

static void on_heartbeat(deadline *due) {
    server *self = OWNER_OF(due, server, heartbeat);
    metric_set(&self->status.heartbeat_ns, stopwatch_ns());
    deadline_set(&self->schedule, due, self->schedule.now + HEARTBEAT_MS);
}

// It only ends the wait: deadlines run at the end of the pass.
static void on_timer(uv_timer_t *timer) {
    server_woken(timer->loop)->timer_due = DEADLINE_NEVER;
}

static void set_timer(server *self) {
    uint64_t due = schedule_next(&self->schedule), now = server_woken(&self->loop)->schedule.now;
    if (metric_of_clients(self->status.counts.connections))
        due = SMALLER(due, now - now % AWAKE_INTERVAL_MS + AWAKE_INTERVAL_MS);
    if (due != self->timer_due)
        uv_timer_start(&self->timer, on_timer, due > now ? due - now : 0, 0);
    self->timer_due = due;
}

static void on_pass_end(uv_prepare_t *prepare) {
    server *self = server_woken(prepare->loop);
    schedule_run(&self->schedule);
    if (self->host) {
        if (self->status.phase == PHASE_DRAINING && host_room_count(self->host) == 0)
            server_say_goodbye(self);
        network_flush(self->network);
        if (self->writer)
            writer_flush(self->writer);
        bool is_stopping = self->status.phase == PHASE_STOPPING;
        if (is_stopping && network_connection_count(self->network) == 0)
            uv_stop(&self->loop);
    }
    if (self->wants_reload && self->resources.catalog && !self->loader.is_busy &&
        self->status.phase != PHASE_STOPPING)
        server_begin_reload(self);
    set_timer(self);
}

static bool open_loop(server *self, problem *why) {
    int error = uv_loop_init(&self->loop);
    if (error)
        return FAIL(why, "cannot start: %s; raise the limit on open files", uv_strerror(error));
    self->loop.data = self;
    server_woken(&self->loop);
    uv_timer_init(&self->loop, &self->timer);
    uv_prepare_init(&self->loop, &self->pass_end);
    uv_prepare_start(&self->pass_end, on_pass_end);
    uv_async_init(&self->loop, &self->jobs_finished, server_on_jobs_finished);
    uv_async_init(&self->loop, &self->load_finished, server_on_load_finished);
    uv_async_init(&self->loop, &self->state_written, on_state_written);
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++) {
        uv_signal_init(&self->loop, &self->signals[i]);
        uv_signal_start(&self->signals[i], server_on_signal, handled_signals[i]);
    }
    self->drain_end.on_due = server_on_drain_end;
    self->takeover_retry.on_due = server_try_taking_over;
    self->handover_retry.on_due = server_try_handing_over;
    self->heartbeat.on_due = on_heartbeat;
    on_heartbeat(&self->heartbeat);
    return true;
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (!uv_is_closing(handle) && handle->type != UV_SIGNAL)
        uv_close(handle, NULL);
}

static void close_loop(server *self) {
    // Closing its handle would let a late signal kill the process, with another status.
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++)
        uv_unref((uv_handle_t *)&self->signals[i]);
    uv_walk(&self->loop, close_handle, NULL);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    if (self->network)
        network_free(self->network);
    resources_free(&self->resources);
    schedule_free(&self->schedule);
}

int daemon_run(const char *config_path) {
    static server self;
    problem why;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    descriptors_allow_all();
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    // Or the small blocks of a large room that has closed are merged all at once, some time later.
    mallopt(M_MXFAST, 0);
    self.status.started_at = (uint64_t)time(NULL);
    if (!open_loop(&self, &why)) {
        server_fail_to_start(&self, &why);
        return self.exit_status;
    }
    if (server_begin_loading(&self, config_path, &why))
        uv_run(&self.loop, UV_RUN_DEFAULT);
    else
        server_fail_to_start(&self, &why);
    server_stop_serving(&self);
    // A load cannot be interrupted, and exit handlers would free what it is using.
    if (self.loader.is_busy) {
        log_flush();
        _exit(self.exit_status);
    }
    close_loop(&self);
    return self.exit_status;
}
