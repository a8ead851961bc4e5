#include "support/raw_socket.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include "wire/frame.h"

#define LOOPBACK "127.0.0.1:"

static int patient(int fd) {
    require(fd >= 0);
    struct timeval patience = {.tv_sec = PATIENCE_MS / 1000};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return fd;
}

static struct sockaddr_in loopback(long port) {
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)port),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static struct sockaddr_in parse_loopback(const char *address) {
    require(strncmp(address, LOOPBACK, strlen(LOOPBACK)) == 0);
    return loopback(strtol(address + strlen(LOOPBACK), NULL, 10));
}

int raw_begin_connect(const char *address) {
    struct sockaddr_in to = parse_loopback(address);
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    require(fd >= 0 && setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0);
    require(connect(fd, (struct sockaddr *)&to, sizeof to) == 0 || errno == EINPROGRESS);
    return fd;
}

int raw_connect(const char *address) {
    struct sockaddr_in to = parse_loopback(address);
    int fd = patient(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    require(connect(fd, (struct sockaddr *)&to, sizeof to) == 0);
    return fd;
}

int raw_listen(const char **address) {
    struct sockaddr_in at = loopback(0);
    int fd = patient(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    require(bind(fd, (struct sockaddr *)&at, sizeof at) == 0 && listen(fd, 64) == 0);
    require(getsockname(fd, (struct sockaddr *)&at, &(socklen_t){sizeof at}) == 0);
    *address = keep_until_exit(memory_format(LOOPBACK "%u", ntohs(at.sin_port)));
    return fd;
}

int raw_accept(int listener) {
    return patient(accept4(listener, NULL, NULL, SOCK_CLOEXEC));
}

void raw_reset(int fd) {
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(fd);
}

bool raw_send(int fd, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(fd, (const uint8_t *)data + done, size - done, MSG_NOSIGNAL);
        if (sent < 0) {
            require(errno == EPIPE || errno == ECONNRESET);
            return false;
        }
        done += (size_t)sent;
    }
    return true;
}

bool raw_send_message(int fd, const void *message) {
    byte_array frame = {0};
    frame_encode(&frame, message);
    bool sent = raw_send(fd, frame.items, frame.count);
    array_free(&frame);
    return sent;
}

// 0 once the peer has closed.
static size_t receive_some(int fd, uint8_t *buffer, size_t capacity) {
    ssize_t size = recv(fd, buffer, capacity, 0);
    require(size >= 0 || errno == ECONNRESET);
    return size > 0 ? (size_t)size : 0;
}

void *raw_receive(int fd, const ProtobufCMessageDescriptor *type) {
    frame_reader reader = {0};
    frame_status status = FRAME_NEED_MORE;
    wire_bytes frame = {0};
    uint8_t buffer[4096];
    while (status == FRAME_NEED_MORE) {
        size_t missing = reader.in_body ? reader.length - reader.split.count : 1;
        wire_bytes input = {
            buffer, receive_some(fd, buffer, missing < sizeof buffer ? missing : sizeof buffer)};
        if (input.size == 0) {
            frame_reader_free(&reader);
            return NULL;
        }
        status = frame_next(&reader, &input, 64 << 20, &frame);
    }
    require(status == FRAME_READY);
    void *message = protobuf_c_message_unpack(type, NULL, frame.size, frame.data);
    frame_reader_free(&reader);
    require(message);
    return keep_until_exit(message);
}

const char *raw_await_close(int fd) {
    byte_array all = {0};
    uint8_t buffer[4096];
    for (size_t size; (size = receive_some(fd, buffer, sizeof buffer)) > 0;)
        bytes_append(&all, buffer, size);
    array_push(&all, 0);
    return keep_until_exit(all.items);
}
