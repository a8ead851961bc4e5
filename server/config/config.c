#include "config/config.h"

#include <string.h>

#include "config/setting.h"

const char *const port_names[PORT_COUNT] = {"clients", "control", "websocket", "admin"};

#define AT(field) offsetof(config, field)
#define DAY 86400
#define COUNT(key, field, fallback, low, high)                                                     \
    { key, read_count, AT(field), fallback, .min = (low), .max = (high) }
#define SECONDS(key, field, fallback)                                                              \
    { key, read_thousandths, AT(field), fallback, .min = 0.01, .max = DAY }

static const setting tls_rows[] = {
    {"certificate", read_path, .offset = AT(certificate_file)},
    {"key", read_path, .offset = AT(key_file)},
    {"clients", read_flag, AT(uses_tls[PORT_CLIENTS]), .fallback = "true"},
    {"control", read_flag, AT(uses_tls[PORT_CONTROL]), .fallback = "true"},
    {"websocket", read_flag, AT(uses_tls[PORT_WEBSOCKET]), .fallback = "true"},
    {0},
};

static bool read_tls(const reading *in) {
    json_value certificate = json_member(in->value, "certificate");
    json_value key = json_member(in->value, "key");
    return !in->value->node ||
           (read_section(in) && json_require(&certificate, "\"fullchain.pem\"", in->why) &&
            json_require(&key, "\"key.pem\"", in->why));
}

static const setting listen_rows[] = {
    {"clients", read_address, AT(listen[PORT_CLIENTS]), .fallback = "\"127.0.0.1:7400\""},
    {"control", read_address, AT(listen[PORT_CONTROL]), .fallback = "\"127.0.0.1:7401\""},
    {"websocket", read_address, .offset = AT(listen[PORT_WEBSOCKET])},
    {"admin", read_address, AT(listen[PORT_ADMIN]), .fallback = "\"127.0.0.1:7402\""},
    {"tls", read_tls, .rows = tls_rows},
    {"plaintext", read_flag, AT(plaintext), .fallback = "false"},
    {0},
};

// The defaults are movement_settings_default's.
static const setting movement_rows[] = {
    COUNT("lag_credit_ms", movement.lag_credit_ms, NULL, 0, MOVEMENT_WINDOW_LIMIT_MS),
    COUNT("slow_grace_ms", movement.slow_grace_ms, NULL, 0, MOVEMENT_WINDOW_LIMIT_MS),
    {"leash", read_thousandths, AT(movement.leash), .min = 0, .max = 100000},
    COUNT("moves_per_second", movement.moves_per_second, NULL, 1, 1000),
    COUNT("route_horizon_ms", movement.route_horizon_ms, NULL, 0, ROUTE_HORIZON_LIMIT_MS),
    {"enforce", read_flag, .offset = AT(movement.enforce)},
    {0},
};

static const setting log_rows[] = {
    {"level", read_level, AT(log_level), .fallback = "\"info\""},
    {0},
};

static const setting journal_rows[] = {
    {"directory", read_path, .offset = AT(journal_directory)},
    COUNT("max_room_mb", journal_room_mb, "64", 1, 65536),
    COUNT("max_total_mb", journal_total_mb, "4096", 1, 16777216),
    {0},
};

static const setting limit_rows[] = {
    COUNT("rooms", limits.rooms, "10000", 1, 1000000),
    COUNT("unauthenticated_connections", limits.unauthenticated_connections, "1024", 1, 65536),
    COUNT("client_messages_per_second", limits.client_messages_per_second, "2000", 1, 1000000),
    SECONDS("hello_seconds", limits.hello_ms, "5"),
    SECONDS("client_silence_seconds", limits.client_silence_ms, "120"),
    SECONDS("control_stall_seconds", limits.control_stall_ms, "30"),
    SECONDS("ticket_seconds", limits.ticket_ms, "300"),
    SECONDS("resume_seconds", limits.resume_ms, "600"),
    SECONDS("abandoned_room_seconds", limits.abandoned_room_ms, "600"),
    SECONDS("search_wait_seconds", limits.search_wait_ms, "5"),
    {0},
};

static const setting top_rows[] = {
    {"$schema", .read = read_nothing},
    {"listen", read_section, .rows = listen_rows},
    {"control_secret_file", read_path, AT(secret_file), .fallback = "\"navgate.secret\""},
    {"maps", read_maps, .offset = AT(maps)},
    {"profiles", read_profiles, .fallback = "{\"default\": {}}"},
    {"movement", read_section, .rows = movement_rows},
    {"state_directory", read_path, .offset = AT(state_directory)},
    {"drain_seconds", read_thousandths, AT(drain_ms), "25", .min = 0, .max = DAY},
    // At least two, so that one room's searches never hold them all.
    COUNT("workers", workers, "2", 2, 64),
    {"log", read_section, .rows = log_rows},
    {"journal", read_section, .rows = journal_rows},
    {"limits", read_section, .rows = limit_rows},
    {0},
};

static bool is_loopback(const socket_address *address) {
    if (address->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    return ntohl(address->v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static bool same_address(const socket_address *a, const socket_address *b) {
    return a->any.sa_family == b->any.sa_family &&
           strcmp(address_format(a).text, address_format(b).text) == 0;
}

static bool check_listeners(const config *self, problem *why) {
    for (port_kind port = 0; port < PORT_COUNT; port++) {
        if (!config_has_port(self, port))
            continue;
        const socket_address *address = &self->listen[port];
        address_text shown = address_format(address);
        if (port != PORT_ADMIN && !is_loopback(address) && !self->uses_tls[port] &&
            !self->plaintext)
            return FAIL(why,
                        "listen.%s: %s is beyond loopback, where others could read its traffic; "
                        "set listen.tls, or listen.plaintext to true on a network that you trust",
                        port_names[port], shown.text);
        for (port_kind other = 0; other < port; other++)
            if (address->v4.sin_port && same_address(address, &self->listen[other]))
                return FAIL(why, "listen.%s: %s is listen.%s too; give each its own port",
                            port_names[port], shown.text, port_names[other]);
    }
    return true;
}

static bool read_document(config *self, const cJSON *document, const char *path, problem *why) {
    static const setting top = {.rows = top_rows};
    json_value root = json_root(document), maps = json_member(&root, "maps");
    self->movement = movement_settings_default();
    return read_section(&(reading){&top, &root, self, path, why}) &&
           json_require(&maps, "{\"arena\": \"arena.json\"}", why) && check_listeners(self, why);
}

config *config_read(const char *path, problem *why) {
    cJSON *document = json_read_file(path, why);
    if (!document)
        return NULL;
    config *self = NEW(config, 1);
    bool ok = read_document(self, document, path, why);
    cJSON_Delete(document);
    if (ok)
        return self;
    problem_prefix(why, "%s", path);
    config_free(self);
    return NULL;
}

void config_free(config *self) {
    if (!self)
        return;
    for (uint32_t i = 0; i < self->maps.count; i++) {
        free(self->maps.items[i].name);
        free(self->maps.items[i].path);
    }
    array_free(&self->maps);
    array_free(&self->profiles);
    for (uint32_t i = 0; i < self->editor_names.count; i++)
        free(self->editor_names.items[i].name);
    array_free(&self->editor_names);
    free(self->certificate_file);
    free(self->key_file);
    free(self->secret_file);
    free(self->state_directory);
    free(self->journal_directory);
    free(self);
}

world_settings config_world_settings(const config *self) {
    return (world_settings){self->profiles.items, self->profiles.count, self->movement};
}

uint32_t config_find_map(const config *self, const char *name) {
    for (uint32_t i = 0; i < self->maps.count; i++)
        if (strcmp(self->maps.items[i].name, name) == 0)
            return i;
    return NAV_NONE;
}

// Either may be NULL.
static bool same_path(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_journal(const config *a, const config *b) {
    return same_path(a->journal_directory, b->journal_directory) &&
           (!a->journal_directory || (a->journal_room_mb == b->journal_room_mb &&
                                      a->journal_total_mb == b->journal_total_mb));
}

#define NEEDS_RESTART ": changing it needs a restart; restart navgated, or put the old value back"

bool config_can_replace(const config *running, const config *next, problem *why) {
    for (port_kind port = 0; port < PORT_COUNT; port++) {
        if (!same_address(&running->listen[port], &next->listen[port]))
            return FAIL(why, "listen.%s" NEEDS_RESTART, port_names[port]);
        if (config_has_port(running, port) && running->uses_tls[port] != next->uses_tls[port])
            return FAIL(why, "listen.tls" NEEDS_RESTART);
    }
    if (running->workers != next->workers)
        return FAIL(why, "workers" NEEDS_RESTART);
    if (!same_path(running->state_directory, next->state_directory))
        return FAIL(why, "state_directory" NEEDS_RESTART);
    return same_journal(running, next) || FAIL(why, "journal" NEEDS_RESTART);
}
