#include "daemon/daemon.h"

#include <malloc.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descriptors.h"
#include "daemon/admin.h"
#include "daemon/loader.h"
#include "daemon/takeover.h"
#include "daemon/workers.h"
#include "host/limits.h"
#include "transport/network.h"

// Then the sockets have a turn.
#define JOBS_PER_PASS 256
// Larger blocks go back to the system when freed. Left to itself, malloc raises this after a map is
// freed, and later maps then fragment its heaps.
#define OWN_MAPPING_BYTES (128 << 10)
#define TAKEOVER_RETRY_MS 2
// A daemon that was killed may lose its lock before its ports.
#define PORT_WAIT_MS 1000

static const int handled_signals[] = {SIGTERM, SIGINT, SIGHUP};

typedef ARRAY(request_tag) tag_array;

typedef struct server {
    uv_loop_t loop;
    uv_prepare_t pass_end;
    uv_timer_t timer;
    uv_async_t jobs_finished, load_finished, state_written;
    uv_signal_t signals[COUNT_OF(handled_signals)];
    schedule schedule;
    uint64_t timer_due;
    deadline heartbeat, drain_end, takeover_retry, handover_retry;
    uint64_t handover_due; // When it stops waiting for rooms to finish their requests.

    daemon_status status;
    int exit_status;
    int sockets[PORT_COUNT];
    socket_address bound[PORT_COUNT];
    admin *admin;

    state_folder *folder; // NULL without state_directory.
    uint64_t locked_at;   // 0 while another daemon has it.
    state_writer *writer;

    loader loader;
    bool wants_reload;
    // A request is answered by a load that began after it.
    tag_array next_requests, current_requests;

    // These are NULL while it first loads.
    resources resources;
    host *host;
    network *network;
    workers *workers;
} server;

// First in every callback from the loop.
static server *woken(uv_loop_t *loop) {
    server *self = loop->data;
    uv_update_time(loop);
    if (self->host)
        host_set_time(self->host, uv_now(loop));
    else
        self->schedule.now = uv_now(loop);
    return self;
}

static void wake_loop(void *async) {
    uv_async_send(async);
}

static void run_job(void *context, uint64_t room_serial, room_job *job) {
    server *self = context;
    metric_add(&self->status.counts.jobs, 1);
    workers_submit(self->workers, room_serial, job,
                   self->resources.catalog->config->limits.search_wait_ms);
}

static void on_jobs_finished(uv_async_t *async) {
    server *self = woken(async->loop);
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
        host_import_done(woken(work->loop)->host, work->data);
    free(work);
}

static void run_import(void *context, room_arrival *arrival) {
    server *self = context;
    uv_work_t *work = NEW(uv_work_t, 1);
    work->data = arrival;
    uv_queue_work(&self->loop, work, import_in_background, on_import_finished);
}

static void on_state_written(uv_async_t *async) {
    host_hear_writer(woken(async->loop)->host);
}

static bool ask_reload(void *context, request_tag tag) {
    server *self = context;
    if (self->next_requests.count >= RELOAD_WAITER_LIMIT)
        return false;
    array_push(&self->next_requests, tag);
    self->wants_reload = true;
    return true;
}

static void begin_reload(server *self) {
    self->wants_reload = false;
    self->current_requests = self->next_requests;
    self->next_requests = (tag_array){0};
    loader_begin_again(&self->loader, self->resources.catalog);
}

static void answer_requests(server *self, tag_array *requests, reason_code reason,
                            const char *detail) {
    for (uint32_t i = 0; i < requests->count; i++)
        host_reply(self->host, requests->items[i], reason, detail);
    array_free(requests);
}

static void finish_reload(server *self) {
    resources loaded;
    problem why;
    bool ok = loader_finish(&self->loader, &loaded, &why);
    metric_add(&self->status.counts.reloads[ok], 1);
    metric_set(&self->status.counts.last_reload_failed, !ok);
    if (ok) {
        const config *settings = loaded.catalog->config;
        host_configure(self->host, loaded.catalog, &loaded.secret);
        network_configure(self->network, settings, loaded.tls);
        resources_free(&self->resources);
        self->resources = loaded;
        log_set_level(settings->log_level);
        LOG(LEVEL_NOTICE, "reloaded", log_number("maps", settings->maps.count));
    } else {
        LOG(LEVEL_ERROR, "reload_failed", log_text("detail", why.text));
    }
    answer_requests(self, &self->current_requests, ok ? REASON_NONE : REASON_MALFORMED,
                    ok ? "" : why.text);
}

static void gather_players(void *context) {
    network_gather(((server *)context)->network);
}

static void open_host(server *self) {
    takeover found = self->folder ? takeover_of(self->folder)
                                  : (takeover){.record.clock_offset = least_clock_offset()};
    host_setup setup = {
        &self->schedule, &self->status.counts, self->status.journals,    self, run_job,
        ask_reload,      run_import,           found.record.clock_offset};
    self->host = host_new(&setup, self->resources.catalog, &self->resources.secret);
    network_setup ports = {
        &self->loop,
        self->host,
        &self->schedule,
        &self->status.counts,
        {self->sockets[PORT_CLIENTS], self->sockets[PORT_CONTROL], self->sockets[PORT_WEBSOCKET]}};
    self->network = network_new(&ports, self->resources.catalog->config, self->resources.tls);
    if (!self->folder)
        return;
    woken(&self->loop);
    found.record.boot_id =
        host_restore_rooms(self->host, self->folder, &found.restart, gather_players);
    self->writer = writer_start(self->folder, &found.record, wake_loop, &self->state_written);
    host_keep_rooms(self->host, self->writer);
    if (host_room_count(self->host))
        network_expect_rush(woken(&self->loop)->network);
}

static void begin_serving(server *self) {
    const catalog *maps = self->resources.catalog;
    self->workers = workers_start(maps->config->workers, wake_loop, &self->jobs_finished);
    open_host(self);
    self->status.phase = PHASE_SERVING;
    for (uint32_t i = 0; i < maps->config->maps.count; i++)
        LOG(LEVEL_INFO, "map_loaded", log_text("map", map_name(maps->maps[i])),
            log_text("map_version", map_version(maps->maps[i])));
    LOG(LEVEL_NOTICE, "ready", log_text("clients", address_format(&self->bound[PORT_CLIENTS]).text),
        log_text("control", address_format(&self->bound[PORT_CONTROL]).text),
        log_text(config_has_port(maps->config, PORT_WEBSOCKET) ? "websocket" : NULL,
                 address_format(&self->bound[PORT_WEBSOCKET]).text),
        log_text("admin", address_format(&self->bound[PORT_ADMIN]).text),
        log_text("version", NAVGATE_VERSION));
}

static void fail_to_start(server *self, const problem *why) {
    LOG(LEVEL_ERROR, "start_failed", log_text("detail", why->text));
    self->exit_status = EXIT_FAILURE;
}

static bool open_port(server *self, const config *settings, port_kind port, problem *why) {
    if (self->sockets[port] >= 0 || !config_has_port(settings, port))
        return true;
    self->sockets[port] = network_listen(settings, port, &self->bound[port], why);
    if (self->sockets[port] < 0)
        return false;
    if (port == PORT_ADMIN)
        self->admin = admin_start(self->sockets[port], &self->status, why);
    return port != PORT_ADMIN || self->admin;
}

// Those that are not open yet.
static bool open_ports(server *self, const config *settings, problem *why) {
    for (port_kind port = 0; port < PORT_COUNT; port++)
        if (!open_port(self, settings, port, why))
            return false;
    return true;
}

static bool has_lock(server *self) {
    if (!self->locked_at && folder_try_lock(self->folder))
        self->locked_at = self->schedule.now;
    return self->locked_at;
}

// Once the maps are loaded.
static void try_taking_over(deadline *due) {
    server *self = OWNER_OF(due, server, takeover_retry);
    problem why;
    if (has_lock(self) && open_ports(self, self->resources.catalog->config, &why)) {
        begin_serving(self);
    } else if (self->locked_at && self->schedule.now > self->locked_at + PORT_WAIT_MS) {
        fail_to_start(self, &why);
        uv_stop(&self->loop);
    } else {
        if (self->status.phase != PHASE_WAITING && !self->locked_at)
            LOG(LEVEL_NOTICE, "waiting", log_text("state_directory", self->folder->path));
        self->status.phase = PHASE_WAITING;
        deadline_set(&self->schedule, due, self->schedule.now + TAKEOVER_RETRY_MS);
    }
}

static void on_load_finished(uv_async_t *async) {
    server *self = woken(async->loop);
    problem why;
    if (!self->loader.is_done || (!self->host && self->status.phase == PHASE_STOPPING))
        return;
    if (self->host) {
        finish_reload(self);
    } else if (!loader_finish(&self->loader, &self->resources, &why)) {
        fail_to_start(self, &why);
        uv_stop(&self->loop);
    } else if (self->folder) {
        try_taking_over(&self->takeover_retry);
    } else {
        begin_serving(self);
    }
}

static void say_goodbye(server *self) {
    const char *detail = "the server is stopping";
    if (self->status.phase == PHASE_STOPPING)
        return;
    self->status.phase = PHASE_STOPPING;
    deadline_set(&self->schedule, &self->drain_end, DEADLINE_NEVER);
    deadline_set(&self->schedule, &self->takeover_retry, DEADLINE_NEVER);
    if (!self->host)
        return;
    host_close_rooms(self->host, REASON_SHUTTING_DOWN, detail);
    answer_requests(self, &self->current_requests, REASON_SHUTTING_DOWN, detail);
    answer_requests(self, &self->next_requests, REASON_SHUTTING_DOWN, detail);
    network_stop(self->network, REASON_SHUTTING_DOWN, detail);
}

static void on_drain_end(deadline *due) {
    say_goodbye(OWNER_OF(due, server, drain_end));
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
    writer_stop(self->writer, has_saved_all ? stopped_at : 0);
    folder_close(self->folder);
    self->admin = NULL;
    self->writer = NULL;
    self->folder = NULL;
    LOG(LEVEL_NOTICE, "saved", log_number("rooms", rooms),
        log_number("ms", (double)(unix_time_ms() - stopped_at)));
    host_close_rooms(self->host, REASON_MOVED, "");
    array_free(&self->current_requests);
    array_free(&self->next_requests);
}

// Players play on meanwhile.
static void try_handing_over(deadline *due) {
    server *self = OWNER_OF(due, server, handover_retry);
    if (host_finish_requests(self->host) || self->schedule.now >= self->handover_due)
        hand_over(self);
    else
        deadline_set(&self->schedule, due, self->schedule.now + TAKEOVER_RETRY_MS);
}

static void on_signal(uv_signal_t *handle, int number) {
    server *self = woken(handle->loop);
    if (number == SIGHUP) {
        self->wants_reload = true;
    } else if (self->writer && self->status.phase == PHASE_SERVING) {
        self->status.phase = PHASE_FINISHING;
        self->handover_due = self->schedule.now + self->resources.catalog->config->drain_ms;
        try_handing_over(&self->handover_retry);
    } else if (self->writer) {
        hand_over(self);
    } else if (self->status.phase == PHASE_SERVING) {
        begin_draining(self);
    } else {
        say_goodbye(self);
        uv_stop(&self->loop);
    }
}

static void on_heartbeat(deadline *due) {
    server *self = OWNER_OF(due, server, heartbeat);
    metric_set(&self->status.heartbeat_ns, stopwatch_ns());
    deadline_set(&self->schedule, due, self->schedule.now + HEARTBEAT_MS);
}

// It only ends the wait: deadlines run at the end of the pass.
static void on_timer(uv_timer_t *timer) {
    woken(timer->loop)->timer_due = DEADLINE_NEVER;
}

static void set_timer(server *self) {
    uint64_t due = schedule_next(&self->schedule), now = woken(&self->loop)->schedule.now;
    if (metric_of_clients(self->status.counts.connections))
        due = SMALLER(due, now - now % AWAKE_INTERVAL_MS + AWAKE_INTERVAL_MS);
    if (due != self->timer_due)
        uv_timer_start(&self->timer, on_timer, due > now ? due - now : 0, 0);
    self->timer_due = due;
}

static void on_pass_end(uv_prepare_t *prepare) {
    server *self = woken(prepare->loop);
    schedule_run(&self->schedule);
    if (self->host) {
        if (self->status.phase == PHASE_DRAINING && host_room_count(self->host) == 0)
            say_goodbye(self);
        network_flush(self->network);
        if (self->writer)
            writer_flush(self->writer);
        bool is_stopping = self->status.phase == PHASE_STOPPING;
        if (is_stopping && network_connection_count(self->network) == 0)
            uv_stop(&self->loop);
        if (!is_stopping && self->wants_reload && !self->loader.is_busy)
            begin_reload(self);
    }
    set_timer(self);
}

static bool open_loop(server *self, problem *why) {
    int error = uv_loop_init(&self->loop);
    if (error)
        return FAIL(why, "cannot start: %s; raise the limit on open files", uv_strerror(error));
    self->loop.data = self;
    woken(&self->loop);
    uv_timer_init(&self->loop, &self->timer);
    uv_prepare_init(&self->loop, &self->pass_end);
    uv_prepare_start(&self->pass_end, on_pass_end);
    uv_async_init(&self->loop, &self->jobs_finished, on_jobs_finished);
    uv_async_init(&self->loop, &self->load_finished, on_load_finished);
    uv_async_init(&self->loop, &self->state_written, on_state_written);
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++) {
        uv_signal_init(&self->loop, &self->signals[i]);
        uv_signal_start(&self->signals[i], on_signal, handled_signals[i]);
    }
    self->drain_end.on_due = on_drain_end;
    self->takeover_retry.on_due = try_taking_over;
    self->handover_retry.on_due = try_handing_over;
    self->heartbeat.on_due = on_heartbeat;
    on_heartbeat(&self->heartbeat);
    return true;
}

static bool open_journals(server *self, const config *settings, problem *why) {
    if (!settings->journal_directory)
        return true;
    self->status.journals =
        journal_store_open(settings->journal_directory, (uint64_t)settings->journal_room_mb << 20,
                           (uint64_t)settings->journal_total_mb << 20, why);
    return self->status.journals || FAIL_WITHIN(why, "journal.directory");
}

// Before the maps, so that a port in use is reported at once and /readyz answers meanwhile. But
// another daemon in the state folder may have the same ports, and a killed one may still hold them.
static bool open_early(server *self, const config *settings, problem *why) {
    for (port_kind port = 0; port < PORT_COUNT; port++)
        self->sockets[port] = -1;
    if (!settings->state_directory)
        return open_ports(self, settings, why);
    self->folder = folder_open(settings->state_directory, why);
    if (!self->folder)
        return false;
    if (has_lock(self))
        open_ports(self, settings, why);
    else
        open_port(self, settings, PORT_ADMIN, why);
    return true;
}

static bool begin_loading(server *self, const char *config_path, problem *why) {
    config *settings = config_read(config_path, why);
    if (!settings)
        return false;
    log_set_level(settings->log_level);
    if (!open_journals(self, settings, why) || !open_early(self, settings, why)) {
        config_free(settings);
        return FAIL_WITHIN(why, "%s", config_path);
    }
    self->loader = (loader){config_path, wake_loop, .context = &self->load_finished};
    loader_begin(&self->loader, settings);
    return true;
}

static void stop_serving(server *self) {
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
        fail_to_start(&self, &why);
        return self.exit_status;
    }
    if (begin_loading(&self, config_path, &why))
        uv_run(&self.loop, UV_RUN_DEFAULT);
    else
        fail_to_start(&self, &why);
    stop_serving(&self);
    // A load cannot be interrupted, and exit handlers would free what it is using.
    if (self.loader.is_busy) {
        log_flush();
        _exit(self.exit_status);
    }
    close_loop(&self);
    return self.exit_status;
}
