#include "support/raw_websocket.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

void websocket_frame(byte_array *out, uint8_t first_byte, const void *payload, size_t size) {
    static const uint8_t mask[] = {0x37, 0xfa, 0x21, 0x3d};
    int length_bytes = size < 126 ? 0 : size <= UINT16_MAX ? 2 : 8;
    array_push(out, first_byte);
    array_push(out, (uint8_t)(0x80 | (length_bytes == 8 ? 127 : length_bytes ? 126 : size)));
    while (length_bytes--)
        array_push(out, (uint8_t)(size >> 8 * length_bytes));
    bytes_append(out, mask, sizeof mask);
    for (size_t i = 0; i < size; i++)
        array_push(out, ((const uint8_t *)payload)[i] ^ mask[i % 4]);
}

static void receive_exactly(int fd, void *out, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(fd, (uint8_t *)out + done, size - done, 0);
        require(count > 0);
        done += (size_t)count;
    }
}

raw_websocket *raw_websocket_accepted(int fd) {
    char response[512] = "";
    for (size_t size = 0; !strstr(response, "\r\n\r\n"); size++) {
        require(size < sizeof response - 1);
        receive_exactly(fd, &response[size], 1);
    }
    assert_contains(response, "HTTP/1.1 101 ");
    assert_contains(response, "Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n");
    require(!strstr(response, "Extensions") && !strstr(response, "-Protocol"));
    raw_websocket *self = keep_until_exit(NEW(raw_websocket, 1));
    self->fd = fd;
    return self;
}

raw_websocket *raw_websocket_open(const char *address) {
    int fd = raw_connect(address);
    require(raw_send(fd, WEBSOCKET_REQUEST "\r\n", strlen(WEBSOCKET_REQUEST "\r\n")));
    return raw_websocket_accepted(fd);
}

raw_websocket *raw_websocket_join(const char *address, ProtobufCBinaryData ticket,
                                  const char *map_version, const Navgate__V1__Welcome **welcome) {
    raw_websocket *self = raw_websocket_open(address);
    require(raw_websocket_send_message(
        self, NAVGATE_MESSAGE(hello, .ticket = ticket, .map_version = (char *)map_version)));
    const NavgateServerMessage *first = raw_websocket_expect(self, NAVGATE_SERVER(WELCOME));
    if (welcome)
        *welcome = first->welcome;
    return self;
}

bool raw_websocket_send(raw_websocket *self, uint8_t first_byte, const void *payload, size_t size) {
    byte_array frame = {0};
    websocket_frame(&frame, first_byte, payload, size);
    bool sent = raw_send(self->fd, frame.items, frame.count);
    array_free(&frame);
    return sent;
}

bool raw_websocket_send_message(raw_websocket *self, const void *message) {
    byte_array frame = {0};
    frame_encode(&frame, message);
    bool sent = raw_websocket_send(self, WS_LAST | WS_BINARY, frame.items, frame.count);
    array_free(&frame);
    return sent;
}

static void read_frame(raw_websocket *self) {
    static uint8_t payload[UINT16_MAX + 1];
    uint8_t header[4];
    receive_exactly(self->fd, header, 2);
    size_t size = header[1];
    require(size <= 126);
    if (size == 126) {
        receive_exactly(self->fd, header + 2, 2);
        size = (size_t)header[2] << 8 | header[3];
    }
    receive_exactly(self->fd, payload, size);
    payload[size] = 0;
    if (header[0] == (WS_LAST | WS_BINARY)) {
        self->messages++;
        bytes_append(&self->stream, payload, size);
    } else if (header[0] == (WS_LAST | WS_PONG)) {
        require(size < sizeof self->pong);
        self->pongs++;
        memcpy(self->pong, payload, size + 1);
    } else {
        require(header[0] == (WS_LAST | WS_CLOSE) && size >= 2 && size < sizeof self->close_text);
        self->close_code = (uint32_t)payload[0] << 8 | payload[1];
        memcpy(self->close_text, payload + 2, size - 1);
    }
}

// NULL at the Close frame.
static const NavgateServerMessage *next_message(raw_websocket *self) {
    while (!self->close_code) {
        wire_bytes input = {self->stream.items, self->stream.count}, frame;
        void *message = NULL;
        if (frame_next(&self->reader, &input, 1 << 20, &frame) == FRAME_READY) {
            message = navgate__v1__server_message__unpack(NULL, frame.size, frame.data);
            require(message);
        }
        if (input.size)
            memmove(self->stream.items, input.data, input.size);
        self->stream.count = (uint32_t)input.size;
        if (message)
            return keep_until_exit(message);
        read_frame(self);
    }
    return NULL;
}

const NavgateServerMessage *raw_websocket_expect(raw_websocket *self, int kind) {
    for (;;) {
        const NavgateServerMessage *message = next_message(self);
        require(message);
        if ((int)message->body_case == kind)
            return message;
    }
}

const Navgate__V1__Goodbye *raw_websocket_await_end(raw_websocket *self) {
    const NavgateServerMessage *last = NULL;
    for (const NavgateServerMessage *next; (next = next_message(self));)
        last = next;
    require(!frame_is_unfinished(&self->reader) && !*raw_await_close(self->fd));
    close(self->fd);
    return last && last->body_case == NAVGATE_SERVER(GOODBYE) ? last->goodbye : NULL;
}
