// A config file, checked and with its defaults filled in. Millimetres and milliseconds; paths are
// as seen from the working directory. Reading one opens no other file. Any thread.
#pragma once

#include <netinet/in.h>

#include "base/array.h"
#include "base/log.h"
#include "base/problem.h"
#include "world/settings.h"

#define CONFIG_MAP_LIMIT 4096
#define MAP_NAME_LIMIT 64 // Bytes.

typedef union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

typedef struct address_text {
    char text[INET6_ADDRSTRLEN + sizeof "[]:65535"];
} address_text;

// "HOST:PORT", with an IPv6 host in brackets.
address_text address_format(const socket_address *address);

typedef enum port_kind {
    PORT_CLIENTS,
    PORT_CONTROL,
    PORT_WEBSOCKET,
    PORT_ADMIN,
    PORT_COUNT,
} port_kind;

// Their keys under "listen".
extern const char *const port_names[PORT_COUNT];

typedef struct config_map {
    char *name, *path;
} config_map;

typedef ARRAY(config_map) config_maps;
typedef ARRAY(agent_profile) config_profiles;

// Where a profile says what the editor calls an area or an agent type. Each map gives the number.
typedef struct editor_name {
    uint32_t profile;
    enum {
        NAMES_AREA,
        NAMES_COST,
        NAMES_AGENT_TYPE
    } use;
    char *name;
    float cost;
} editor_name;

typedef struct config_limits {
    uint32_t rooms, unauthenticated_connections, client_messages_per_second;
    uint32_t hello_ms, client_silence_ms, control_stall_ms;
    uint32_t ticket_ms, resume_ms, abandoned_room_ms, search_wait_ms;
} config_limits;

typedef struct config {
    socket_address listen[PORT_COUNT]; // All zeros for a port that is off.
    bool uses_tls[PORT_COUNT];
    char *certificate_file, *key_file; // NULL without TLS.
    bool plaintext;
    char *secret_file;
    config_maps maps;
    config_profiles profiles; // Without what they give by name; see config/names.h.
    ARRAY(editor_name) editor_names;
    movement_settings movement;
    uint32_t drain_ms, workers;
    uint32_t log_level;      // A log_level.
    char *state_directory;   // NULL: rooms end with the daemon.
    char *journal_directory; // NULL: no journals.
    uint32_t journal_room_mb, journal_total_mb;
    config_limits limits;
} config;

// NULL on failure; `why` names the file, the key and the remedy. The caller owns it.
config *config_read(const char *path, problem *why);
// Accepts NULL.
void config_free(config *self);

static inline bool config_has_port(const config *self, port_kind port) {
    return self->listen[port].any.sa_family != AF_UNSPEC;
}

// Borrows the profiles.
world_settings config_world_settings(const config *self);
// The place in `maps`, or NAV_NONE.
uint32_t config_find_map(const config *self, const char *name);
// False, naming the key, if `next` changes a setting that needs a restart.
bool config_can_replace(const config *running, const config *next, problem *why);
