#include "uplink.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "failure.h"

enum {
    READ_SIZE = 32 * 1024,
    READS_PER_TURN = 32
};

struct dialling {
    struct addrinfo *addresses, *next;
    char address[300];
};

navgate_tls *navgate_tls_new(const char *ca_file, navgate_error *error) {
    problem why;
    tls_context *context = tls_client_context(ca_file, &why);
    if (!context)
        failure_set(error, NAVGATE_TLS_FAILED, "%s", why.text);
    return (navgate_tls *)context;
}

void navgate_tls_free(navgate_tls *tls) {
    tls_context_free((tls_context *)tls);
}

static bool split_address(const char *address, char host[256], const char **port) {
    const char *colon = strrchr(address, ':');
    if (!colon)
        return false;
    *port = colon + 1;
    long number = strtol(*port, NULL, 10);
    bool bracketed = address[0] == '[' && colon[-1] == ']';
    size_t size = (size_t)(colon - address) - (bracketed ? 2 : 0);
    if (size == 0 || size > 255 || (*port)[strspn(*port, "0123456789")] || number < 1 ||
        number > 65535)
        return false;
    snprintf(host, 256, "%.*s", (int)size, address + bracketed);
    return !strpbrk(host, bracketed ? "[]" : "[]:");
}

// Keep-alive probes find a peer that vanished within a minute.
static void tune(int fd) {
    static const int settings[][3] = {{IPPROTO_TCP, TCP_NODELAY, 1},
                                      {SOL_SOCKET, SO_KEEPALIVE, 1},
                                      {IPPROTO_TCP, TCP_KEEPIDLE, 30},
                                      {IPPROTO_TCP, TCP_KEEPINTVL, 10},
                                      {IPPROTO_TCP, TCP_KEEPCNT, 3}};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        setsockopt(fd, settings[i][0], settings[i][1], &settings[i][2], sizeof(int));
}

// `cause` is the errno of the attempt before.
static bool dial_next(uplink *link, int cause, navgate_error *error) {
    struct dialling *dialling = link->dialling;
    while (dialling->next) {
        const struct addrinfo *to = dialling->next;
        dialling->next = to->ai_next;
        int fd = socket(to->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (fd >= 0 && (connect(fd, to->ai_addr, to->ai_addrlen) == 0 || errno == EINPROGRESS)) {
            tune(fd);
            if (link->fd >= 0)
                close(link->fd);
            link->fd = fd;
            return true;
        }
        cause = errno;
        if (fd >= 0)
            close(fd);
    }
    return FAILURE(error, NAVGATE_UNREACHABLE, "cannot connect to %s: %s; %s", dialling->address,
                   strerror(cause),
                   cause == EMFILE ? "raise the limit with ulimit -n"
                                   : "check that navgated runs and listens there");
}

static void stop_dialling(uplink *link) {
    if (link->dialling && link->dialling->addresses)
        freeaddrinfo(link->dialling->addresses);
    free(link->dialling);
    link->dialling = NULL;
}

static bool start(uplink *link, const navgate_options *options, navgate_error *error) {
    char host[256];
    const char *port, *address = options->address ? options->address : "";
    if (!split_address(address, host, &port))
        return FAILURE(error, NAVGATE_MISUSE,
                       "\"%.100s\" is not an address; write HOST:PORT, such as 127.0.0.1:7401",
                       address);
    const char *name = options->server_name ? options->server_name : host;
    if (options->tls && !(link->tls = tls_connect((tls_context *)options->tls, name)))
        return FAILURE(error, NAVGATE_MISUSE, "\"%s\" is not a host name or an IP address", name);

    struct dialling *dialling = link->dialling = NEW(struct dialling, 1);
    snprintf(dialling->address, sizeof dialling->address, "%s", address);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = getaddrinfo(host, port, &hints, &dialling->addresses);
    if (status != 0)
        return FAILURE(error, NAVGATE_UNREACHABLE, "cannot look up %s: %s; check the address", host,
                       gai_strerror(status));
    dialling->next = dialling->addresses;
    return dial_next(link, 0, error);
}

bool uplink_open(uplink *link, const navgate_options *options, navgate_error *error) {
    *link = (uplink){.fd = -1};
    if (start(link, options, error))
        return true;
    uplink_shut(link);
    return false;
}

static void drop_outgoing(uplink *link) {
    array_free(&link->outgoing);
    link->written = 0;
}

void uplink_shut(uplink *link) {
    uplink_flush(link);
    if (link->tls) {
        tls_close(link->tls, &link->outgoing);
        uplink_flush(link);
    }
    if (link->fd >= 0)
        shutdown(link->fd, SHUT_RDWR);
    stop_dialling(link);
    tls_stream_free(link->tls);
    if (link->tunnel)
        link->tunnel->free(link->tunnel);
    frame_reader_free(&link->reader);
    array_free(&link->unwrapped);
    array_free(&link->unsealed);
    drop_outgoing(link);
    *link = (uplink){.fd = link->fd};
}

void uplink_close(uplink *link) {
    uplink_shut(link);
    close(link->fd);
}

bool uplink_wants_to_write(const uplink *link) {
    return !link->connected || link->outgoing.count > 0 ||
           (link->unwrapped.count > 0 && link->tunnel->is_open) ||
           (link->unsealed.count > 0 && tls_is_established(link->tls));
}

static void pass_through_tunnel(uplink *link) {
    byte_array *frames = &link->unwrapped;
    bool is_open = link->tunnel->is_open;
    link->tunnel->wrap(link->tunnel, (wire_bytes){frames->items, is_open ? frames->count : 0},
                       uplink_plain_queue(link));
    if (is_open)
        array_free(frames);
}

void uplink_flush(uplink *link) {
    if (!link->connected)
        return;
    if (link->tunnel)
        pass_through_tunnel(link);
    byte_array *out = &link->outgoing, *unsealed = &link->unsealed;
    if (unsealed->count > 0 && tls_is_established(link->tls)) {
        if (!tls_write(link->tls, (wire_bytes){unsealed->items, unsealed->count}, out))
            link->write_failed = true;
        array_free(unsealed);
    }
    if (out->count > 0 && !link->write_failed) {
        ssize_t size =
            send(link->fd, out->items + link->written, out->count - link->written, MSG_NOSIGNAL);
        link->written += size > 0 ? (uint32_t)size : 0;
        link->write_failed = size < 0 && errno != EAGAIN && errno != EINTR;
    }
    if (link->written == out->count || link->write_failed) {
        drop_outgoing(link);
    } else if (link->written > out->count / 2) {
        out->count -= link->written;
        memmove(out->items, out->items + link->written, out->count);
        link->written = 0;
    }
}

typedef struct delivery {
    uplink *link;
    uplink_frame_handler *handler;
    void *context;
    navgate_error *error;
    bool stopped;
} delivery;

static bool deliver_frames(delivery *to, wire_bytes input) {
    while (!to->stopped) {
        wire_bytes frame;
        frame_status status = frame_next(&to->link->reader, &input, UPLINK_FRAME_LIMIT, &frame);
        if (status == FRAME_NEED_MORE)
            break;
        if (status == FRAME_TOO_LARGE)
            return FAILURE(to->error, NAVGATE_BAD_FRAME, "the peer sent a frame of over %d MB",
                           UPLINK_FRAME_LIMIT >> 20);
        to->stopped = !to->handler(to->context, frame);
    }
    return true;
}

static bool deliver_plain(delivery *to, wire_bytes input) {
    tunnel *through = to->link->tunnel;
    if (!through)
        return deliver_frames(to, input);
    wire_bytes frames;
    do {
        if (!through->unwrap(through, &input, &frames, to->error) || !deliver_frames(to, frames))
            return false;
    } while (frames.size && !to->stopped);
    return true;
}

static bool peer_closed(const delivery *to) {
    return FAILURE(to->error, NAVGATE_DISCONNECTED, "the daemon closed the connection%s",
                   frame_is_unfinished(&to->link->reader) ? " in the middle of a frame" : "");
}

static bool deliver(delivery *to, wire_bytes input) {
    uplink *link = to->link;
    if (!link->tls)
        return deliver_plain(to, input);
    while (!to->stopped) {
        uint8_t buffer[TLS_RECORD_SIZE];
        wire_bytes plain;
        problem why;
        tls_status status = tls_read(link->tls, &input, buffer, &plain, &link->outgoing, &why);
        if (status == TLS_NEED_MORE)
            break;
        if (status == TLS_CLOSED)
            return peer_closed(to);
        if (status == TLS_FAILED)
            return FAILURE(to->error, NAVGATE_TLS_FAILED, "%s", why.text);
        if (!deliver_plain(to, plain))
            return false;
    }
    return true;
}

static bool go_on_dialling(delivery *to) {
    uplink *link = to->link;
    if (poll(&(struct pollfd){.fd = link->fd, .events = POLLOUT}, 1, 0) <= 0)
        return true;
    int cause = 0;
    getsockopt(link->fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
    // These two mean that it did connect, and a reason may be waiting to be read.
    if (cause != 0 && cause != ECONNRESET && cause != EPIPE)
        return dial_next(link, cause, to->error);
    stop_dialling(link);
    link->connected = true;
    return deliver(to, (wire_bytes){0});
}

bool uplink_receive(uplink *link, uplink_frame_handler *handler, void *context,
                    navgate_error *error) {
    delivery to = {link, handler, context, error, false};
    if (!link->connected)
        return go_on_dialling(&to);
    uint8_t buffer[READ_SIZE];
    for (int turn = 0; turn < READS_PER_TURN && !to.stopped; turn++) {
        ssize_t size = recv(link->fd, buffer, sizeof buffer, 0);
        if (size == 0)
            return peer_closed(&to);
        if (size < 0)
            return errno == EAGAIN || errno == EINTR ||
                   FAILURE(error, NAVGATE_DISCONNECTED, "the connection was lost: %s",
                           strerror(errno));
        if (!deliver(&to, (wire_bytes){buffer, (size_t)size}))
            return false;
        if (size < READ_SIZE)
            break;
    }
    return true;
}
