// Listening and accepting, and who must go when there is no room for a newcomer.
#include <errno.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "transport/connection.h"

#define ACCEPT_QUEUE 4096
#define ACCEPTS_PER_PASS 16
#define ACCEPT_RETRY_MS 50

// Accepted sockets inherit these. Probes find a peer that has vanished in about a minute.
static bool set_options(int socket) {
    static const struct {
        int level, name, value;
    } options[] = {
        {SOL_SOCKET, SO_REUSEADDR, 1},    {IPPROTO_TCP, TCP_NODELAY, 1},
        {SOL_SOCKET, SO_KEEPALIVE, 1},    {IPPROTO_TCP, TCP_KEEPIDLE, 30},
        {IPPROTO_TCP, TCP_KEEPINTVL, 10}, {IPPROTO_TCP, TCP_KEEPCNT, 4},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (setsockopt(socket, options[i].level, options[i].name, &options[i].value, sizeof(int)))
            return false;
    return true;
}

static const char *listen_remedy(int error) {
    if (error == EADDRINUSE)
        return "stop the program that has the port, or choose another";
    if (error == EACCES)
        return "choose a port above 1023";
    return "give an address of this machine";
}

int network_listen(const config *settings, port_kind port, socket_address *bound, problem *why) {
    const socket_address *address = &settings->listen[port];
    socklen_t size = sizeof *bound;
    int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && set_options(fd) && bind(fd, &address->any, size) == 0 &&
        listen(fd, ACCEPT_QUEUE) == 0 && getsockname(fd, &bound->any, &size) == 0)
        return fd;
    int error = errno;
    problem_set(why, "listen.%s: cannot listen on %s (%s); %s", port_names[port],
                address_format(address).text, strerror(error), listen_remedy(error));
    if (fd >= 0)
        close(fd);
    return -1;
}

// One IPv6 customer has a whole /64.
static bool same_source(const socket_address *a, const socket_address *b) {
    if (a->any.sa_family != b->any.sa_family)
        return false;
    if (a->any.sa_family == AF_INET)
        return a->v4.sin_addr.s_addr == b->v4.sin_addr.s_addr;
    bool is_v4 = IN6_IS_ADDR_V4MAPPED(&a->v6.sin6_addr);
    return memcmp(&a->v6.sin6_addr, &b->v6.sin6_addr, is_v4 ? 16 : 8) == 0;
}

// The oldest from the newcomer's address if that has many, or else the oldest of all.
static connection *stranger_to_evict(const listener *self, const socket_address *newcomer) {
    connection *oldest = NULL, *oldest_alike = NULL, *each;
    uint32_t alike = 0;
    TAILQ_FOREACH(each, &self->strangers.oldest_first, in_list) {
        // It has just authenticated, and moves to its own list when it is written to.
        if (each->peer.state == PEER_KNOWN)
            continue;
        oldest = oldest ? oldest : each;
        if (!same_source(&each->peer.address, newcomer))
            continue;
        oldest_alike = oldest_alike ? oldest_alike : each;
        if (++alike == STRANGERS_PER_ADDRESS)
            return oldest_alike;
    }
    return oldest;
}

static bool evict(connection *victim) {
    if (victim)
        connection_abort(victim, REASON_OVERLOADED,
                         "too many connections have yet to authenticate; try again");
    return victim;
}

// How many connections this port may fill the process up to. The rest of the descriptors are for
// reloads, journals and probes, and for a battle server to come back when clients have taken all.
static uint32_t connection_limit(network *self, port_kind port) {
    if (self->files_counted_at != self->setup.schedule->now) {
        uint64_t allowed = descriptors_allowed();
        self->files_allowed = (uint32_t)SMALLER(allowed, INT32_MAX);
        self->files_counted_at = self->setup.schedule->now;
    }
    uint32_t total = self->files_allowed;
    uint32_t kept = DESCRIPTORS_KEPT + (port != PORT_CONTROL ? DESCRIPTORS_KEPT_FOR_CONTROL : 0);
    return total > 4 * DESCRIPTORS_KEPT ? total - kept : total / (port != PORT_CONTROL ? 3 : 2);
}

bool listener_has_room(const listener *self) {
    return network_connection_count(self->owner) < connection_limit(self->owner, self->port);
}

static bool make_room(listener *self, const socket_address *newcomer) {
    network *owner = self->owner;
    if (self->strangers.count >= owner->config->limits.unauthenticated_connections)
        evict(stranger_to_evict(self, newcomer));
    if (listener_has_room(self) || evict(TAILQ_FIRST(&owner->leaving.oldest_first)) ||
        evict(stranger_to_evict(self, newcomer)))
        return true;
    // A battle server that is coming back is the last to go.
    static const port_kind others[] = {PORT_WEBSOCKET, PORT_CLIENTS, PORT_CONTROL};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (evict(stranger_to_evict(&owner->listeners[others[i]], newcomer)))
            return true;
    return false;
}

void listener_admit(listener *self, const arrival *newcomer) {
    bool has_room = make_room(self, &newcomer->address);
    connection *opened = connection_open(self, newcomer->socket, &newcomer->address);
    if (has_room || !opened)
        return;
    LOG(LEVEL_WARN, "out_of_descriptors", log_text("port", port_names[self->port]),
        log_text("detail", "a connection was turned away; raise the limit on open files"));
    connection_abort(opened, REASON_OVERLOADED, "the server is full; try again later");
}

static void on_arrival(uv_poll_t *poll, int status, int events);

static void on_retry(deadline *due) {
    uv_poll_start(&OWNER_OF(due, listener, retry)->poll, UV_READABLE, on_arrival);
}

// The waiting connection stays readable, so the loop would spin.
static void pause_accepting(listener *self, int error) {
    schedule *timers = self->owner->setup.schedule;
    LOG(LEVEL_WARN, "out_of_descriptors", log_text("port", port_names[self->port]),
        log_text("detail", strerror(error)));
    uv_poll_stop(&self->poll);
    deadline_set(timers, &self->retry, timers->now + ACCEPT_RETRY_MS);
}

bool listener_accept(listener *self, arrival *out) {
    *out = (arrival){0};
    socklen_t size = sizeof out->address;
    out->socket = accept4(self->socket, &out->address.any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (out->socket < 0 &&
        (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM))
        pause_accepting(self, errno);
    return out->socket >= 0;
}

static void on_arrival(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    listener *self = poll->data;
    network_wake(self->owner);
    if (rush_is_on(self) && rush_gather(self))
        return;
    arrival next;
    for (int i = 0; i < ACCEPTS_PER_PASS && listener_accept(self, &next); i++)
        listener_admit(self, &next);
}

network *network_new(const network_setup *setup, const config *settings, tls_context *tls) {
    network *self = NEW(network, 1);
    self->setup = *setup;
    network_configure(self, settings, tls);
    uv_idle_init(setup->loop, &self->more_to_write);
    self->websocket_writer = websocket_writer_new(WEBSOCKET_SERVER);
    TAILQ_INIT(&self->known.oldest_first);
    TAILQ_INIT(&self->leaving.oldest_first);
    for (port_kind port = 0; port < PEER_PORT_COUNT; port++) {
        listener *each = &self->listeners[port];
        *each = (listener){self, port, -1, .retry.on_due = on_retry};
        TAILQ_INIT(&each->strangers.oldest_first);
        if (!config_has_port(settings, port))
            continue;
        each->socket = setup->sockets[port];
        uv_poll_init(setup->loop, &each->poll, each->socket);
        each->poll.data = each;
        on_retry(&each->retry);
    }
    return self;
}

void network_configure(network *self, const config *settings, tls_context *tls) {
    self->config = settings;
    self->tls = tls;
}

#define LISTS_OF(self)                                                                             \
    {                                                                                              \
        &(self)->known, &(self)->leaving, &(self)->listeners[PORT_CLIENTS].strangers,              \
            &(self)->listeners[PORT_CONTROL].strangers,                                            \
            &(self)->listeners[PORT_WEBSOCKET].strangers                                           \
    }

uint32_t network_connection_count(const network *self) {
    const connection_list *lists[] = LISTS_OF(self);
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        count += lists[i]->count;
    for (port_kind port = 0; port < PEER_PORT_COUNT; port++)
        count += self->listeners[port].line.count - self->listeners[port].line_start;
    return count;
}

void network_stop(network *self, reason_code reason, const char *detail) {
    for (port_kind port = 0; port < PEER_PORT_COUNT; port++) {
        listener *each = &self->listeners[port];
        if (each->socket < 0)
            continue;
        deadline_set(self->setup.schedule, &each->retry, DEADLINE_NEVER);
        uv_close((uv_handle_t *)&each->poll, NULL);
        close(each->socket);
        rush_turn_away(each);
    }
    connection_list *lists[] = LISTS_OF(self);
    connection *each;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        TAILQ_FOREACH(each, &lists[i]->oldest_first, in_list)
    host_end(&each->peer, reason, detail);
}

void network_close(network *self) {
    connection_list *lists[] = LISTS_OF(self);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        while (lists[i]->count)
            connection_abort(TAILQ_FIRST(&lists[i]->oldest_first), REASON_NONE, NULL);
}

void network_free(network *self) {
    websocket_writer_free(self->websocket_writer);
    array_free(&self->messages);
    array_free(&self->encrypted);
    free(self);
}
