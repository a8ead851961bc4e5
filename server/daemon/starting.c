// From the config file to serving: ports, maps, and taking over the state folder.
#include "daemon/server.h"
#include "daemon/takeover.h"

// A daemon that was killed may lose its lock before its ports.
#define PORT_WAIT_MS 1000

static void gather_players(void *context) {
    network_gather(((server *)context)->network);
}

static void open_host(server *self) {
    takeover found = self->folder ? takeover_of(self->folder)
                                  : (takeover){.record.clock_offset = least_clock_offset()};
    host_setup setup = {
        &self->schedule, &self->status.counts, self->status.journals, self,
        server_run_job,  server_ask_reload,    server_run_import,     found.record.clock_offset};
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
    server_woken(&self->loop);
    found.record.boot_id =
        host_restore_rooms(self->host, self->folder, &found.restart, gather_players);
    self->writer =
        writer_start(self->folder, &found.record, server_wake_loop, &self->state_written);
    host_keep_rooms(self->host, self->writer);
    if (host_room_count(self->host))
        network_expect_rush(server_woken(&self->loop)->network);
}

static void begin_serving(server *self) {
    const catalog *maps = self->resources.catalog;
    self->workers = workers_start(maps->config->workers, server_wake_loop, &self->jobs_finished);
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

void server_fail_to_start(server *self, const problem *why) {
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
void server_try_taking_over(deadline *due) {
    server *self = OWNER_OF(due, server, takeover_retry);
    problem why;
    if (self->wants_reload || self->loader.is_busy) {
        // Rooms may be on the maps that the reload brings.
        deadline_set(&self->schedule, due, self->schedule.now + TAKEOVER_RETRY_MS);
    } else if (has_lock(self) && open_ports(self, self->resources.catalog->config, &why)) {
        begin_serving(self);
    } else if (self->locked_at && self->schedule.now > self->locked_at + PORT_WAIT_MS) {
        server_fail_to_start(self, &why);
        uv_stop(&self->loop);
    } else {
        if (self->status.phase != PHASE_WAITING && !self->locked_at)
            LOG(LEVEL_NOTICE, "waiting", log_text("state_directory", self->folder->path));
        self->status.phase = PHASE_WAITING;
        deadline_set(&self->schedule, due, self->schedule.now + TAKEOVER_RETRY_MS);
    }
}

void server_on_load_finished(uv_async_t *async) {
    server *self = server_woken(async->loop);
    problem why;
    if (!self->loader.is_done || (!self->host && self->status.phase == PHASE_STOPPING))
        return;
    if (self->resources.catalog) {
        server_finish_reload(self);
    } else if (!loader_finish(&self->loader, &self->resources, &why)) {
        server_fail_to_start(self, &why);
        uv_stop(&self->loop);
    } else if (self->folder) {
        server_try_taking_over(&self->takeover_retry);
    } else {
        begin_serving(self);
    }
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

bool server_begin_loading(server *self, const char *config_path, problem *why) {
    config *settings = config_read(config_path, why);
    if (!settings)
        return false;
    log_set_level(settings->log_level);
    if (!open_journals(self, settings, why) || !open_early(self, settings, why)) {
        config_free(settings);
        return FAIL_WITHIN(why, "%s", config_path);
    }
    self->loader = (loader){config_path, server_wake_loop, .context = &self->load_finished};
    loader_begin(&self->loader, settings);
    return true;
}
