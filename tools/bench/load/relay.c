// The floor that navgated is measured against: it reads a frame and sends one to each member of the
// room, with one write per connection in each turn of its loop. It validates nothing, trusts
// everyone and listens only on loopback. Like navgated, it logs its ports in a `ready` line.
#include <arpa/inet.h>
#include <errno.h>
#include <navgate/messages.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/id_map.h"
#include "base/random.h"
#include "wire/frame.h"

enum {
    // With these a frame's length is one byte.
    MOVE_LIMIT = 120,
    MOVE_BEGIN_TAG = 2 << 3 | 2,
    MOVE_TAG = 2 << 3 | 2,
    MOVE_SEQUENCE_TAG = 3 << 3
};

typedef ARRAY(struct member *) member_array;

typedef struct member {
    int fd;
    bool is_listener, is_control, is_pending, waits_to_write;
    frame_reader reader;
    byte_array out;
    member_array *room;
} member;

static int poller;
static id_map rooms; // By a hash of the name, which is also the ticket.
static member_array pending;

static void watch(member *who, int change) {
    struct epoll_event wanted = {EPOLLIN | (who->waits_to_write ? EPOLLOUT : 0), {.ptr = who}};
    epoll_ctl(poller, change, who->fd, &wanted);
}

static byte_array *queue_of(member *who) {
    if (!who->is_pending)
        array_push(&pending, who);
    who->is_pending = true;
    return &who->out;
}

static size_t after_varint(const uint8_t *data, size_t at, size_t size) {
    while (at < size && data[at++] & 0x80)
        ;
    return at;
}

// A MoveBegin starts with its agent_id and sequence. The Move has those, and the rest as `extra`.
static void relay_move(const member *from, wire_bytes frame) {
    size_t sequence = after_varint(frame.data, 3, frame.size);
    size_t rest = after_varint(frame.data, sequence + 1, frame.size);
    if (frame.size > MOVE_LIMIT || rest > frame.size)
        return;
    uint8_t move[MOVE_LIMIT + 4] = {(uint8_t)(frame.size + 3), MOVE_TAG, (uint8_t)(frame.size + 1)};
    memcpy(move + 3, frame.data + 2, rest - 2);
    move[sequence + 1] = MOVE_SEQUENCE_TAG;
    memcpy(move + rest + 1, (uint8_t[]){0x82, 0x01, (uint8_t)(frame.size - rest)}, 3);
    memcpy(move + rest + 4, frame.data + rest, frame.size - rest);
    for (uint32_t i = 0; i < from->room->count; i++)
        bytes_append(queue_of(from->room->items[i]), move, frame.size + 4);
}

static void join(member *who, wire_bytes frame) {
    NavgateClientMessage *message =
        navgate__v1__client_message__unpack(NULL, frame.size, frame.data);
    uint64_t key;
    if (message && message->body_case == NAVGATE__V1__CLIENT_MESSAGE__BODY_HELLO &&
        message->hello->ticket.len == sizeof key) {
        memcpy(&key, message->hello->ticket.data, sizeof key);
        if (!id_map_get(&rooms, key))
            id_map_put(&rooms, key, NEW(member_array, 1));
        who->room = id_map_get(&rooms, key);
        array_push(who->room, who);
        NavgateServerMessage *welcome =
            NAVGATE_WITH_BODY(NavgateServerMessage, navgate__v1__server_message__descriptor, ,
                              welcome, .resume_ticket = message->hello->ticket);
        frame_encode(queue_of(who), &welcome->base);
    }
    navgate_free(message);
}

// Every request succeeds.
static void answer(member *who, wire_bytes frame) {
    NavgateRequest *request = navgate__v1__request__unpack(NULL, frame.size, frame.data);
    if (!request)
        return;
    uint64_t key = 0;
    for (const char *letter = request->room; *letter; letter++)
        key = hash_u64(key + (uint8_t)*letter);
    Navgate__V1__ControlMessage *message =
        NAVGATE_WITH_BODY(Navgate__V1__ControlMessage, navgate__v1__control_message__descriptor, ,
                          reply, .id = request->id);
    Navgate__V1__Authenticated authenticated = {.boot_id = 1};
    Navgate__V1__Ticket ticket = {.ticket = {sizeof key, (uint8_t *)&key}};
    if (request->body_case == NAVGATE__V1__REQUEST__BODY_AUTHENTICATE)
        navgate_set_body(message->reply, "authenticated", &authenticated);
    if (request->body_case == NAVGATE__V1__REQUEST__BODY_ADMIT_PLAYER)
        navgate_set_body(message->reply, "ticket", &ticket);
    frame_encode(queue_of(who), &message->base);
    navgate_free(request);
}

// It is freed at the end of the turn.
static void leave(member *who) {
    for (uint32_t i = 0; who->room && i < who->room->count; i++)
        if (who->room->items[i] == who)
            who->room->items[i] = who->room->items[--who->room->count];
    close(who->fd);
    who->fd = -1;
    queue_of(who);
}

static void read_from(member *who) {
    static uint8_t buffer[4096];
    ssize_t size = recv(who->fd, buffer, sizeof buffer, 0);
    if (size == 0 || (size < 0 && errno != EAGAIN))
        leave(who);
    wire_bytes input = {buffer, size > 0 ? (size_t)size : 0}, frame;
    while (frame_next(&who->reader, &input, sizeof buffer, &frame) == FRAME_READY) {
        if (who->is_control)
            answer(who, frame);
        else if (!who->room)
            join(who, frame);
        else if (frame.size && frame.data[0] == MOVE_BEGIN_TAG)
            relay_move(who, frame);
    }
}

static void write_to(member *who) {
    byte_array *out = &who->out;
    who->is_pending = false;
    if (who->fd < 0) {
        frame_reader_free(&who->reader);
        array_free(out);
        free(who);
        return;
    }
    ssize_t written = send(who->fd, out->items, out->count, MSG_NOSIGNAL);
    if (written > 0 && (out->count -= (uint32_t)written))
        memmove(out->items, out->items + written, out->count);
    if (who->waits_to_write != (out->count > 0)) {
        who->waits_to_write = out->count > 0;
        watch(who, EPOLL_CTL_MOD);
    }
}

static void accept_from(const member *listener) {
    for (int fd; (fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK)) >= 0;) {
        member *newcomer = NEW(member, 1);
        *newcomer = (member){.fd = fd, .is_control = listener->is_control};
        watch(newcomer, EPOLL_CTL_ADD);
    }
}

// Gives the port.
static int listen_as(member *listener) {
    struct sockaddr_in at = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int fd = listener->fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, (struct sockaddr *)&at, sizeof at) != 0 || listen(fd, SOMAXCONN) != 0 ||
        getsockname(fd, (struct sockaddr *)&at, &(socklen_t){sizeof at}) != 0) {
        perror("relay: cannot listen");
        exit(EXIT_FAILURE);
    }
    watch(listener, EPOLL_CTL_ADD);
    return ntohs(at.sin_port);
}

int main(void) {
    static member clients = {.is_listener = true}, control = {.is_listener = true, true};
    static struct epoll_event events[1024];
    descriptors_allow_all();
    poller = epoll_create1(0);
    fprintf(stderr,
            "{\"event\":\"ready\",\"clients\":\"127.0.0.1:%d\",\"control\":\"127.0.0.1:%d\"}\n",
            listen_as(&clients), listen_as(&control));
    for (;;) {
        int count = epoll_wait(poller, events, COUNT_OF(events), -1);
        for (int i = 0; i < count; i++) {
            member *who = events[i].data.ptr;
            if (events[i].events & EPOLLOUT)
                queue_of(who);
            if (who->is_listener)
                accept_from(who);
            else if (events[i].events != EPOLLOUT)
                read_from(who);
        }
        for (uint32_t i = 0; i < pending.count; i++)
            write_to(pending.items[i]);
        pending.count = 0;
    }
}
