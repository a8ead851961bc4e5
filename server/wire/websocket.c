// On wslay's frame layer. Its event layer allocates for each message that it sends, and holds 8 KiB
// more for each connection.
#include "wire/websocket.h"

#include <openssl/rand.h>
#include <string.h>

#include "base/geometry.h"
#include "base/memory.h"

#define CONTROL_PAYLOAD_LIMIT 125
#define SENT_MESSAGE_LIMIT 65535 // The most that a four-byte header can announce.

struct websocket_reader {
    wslay_frame_context_ptr frames;
    wire_bytes *input;
    bool expects_mask;
    uint64_t frame_left;              // Payload bytes.
    uint32_t message_size, fragments; // Both 0 between messages.
    uint32_t control_size;
    uint8_t control[CONTROL_PAYLOAD_LIMIT];
};

struct websocket_writer {
    wslay_frame_context_ptr frames;
    byte_array *out;
    bool masks;
};

static wslay_frame_context_ptr new_context(struct wslay_frame_callbacks callbacks, void *owner) {
    wslay_frame_context_ptr context;
    if (wslay_frame_context_init(&context, &callbacks, owner) != 0)
        abort();
    return context;
}

static ssize_t give_input(uint8_t *buffer, size_t room, int flags, void *context) {
    (void)flags;
    wire_bytes *input = ((websocket_reader *)context)->input;
    size_t size = SMALLER(room, input->size);
    if (!size)
        return -1;
    memcpy(buffer, input->data, size);
    *input = (wire_bytes){input->data + size, input->size - size};
    return (ssize_t)size;
}

websocket_reader *websocket_reader_new(websocket_side side) {
    websocket_reader *self = NEW(websocket_reader, 1);
    self->frames = new_context((struct wslay_frame_callbacks){.recv_callback = give_input}, self);
    self->expects_mask = side == WEBSOCKET_SERVER;
    return self;
}

void websocket_reader_free(websocket_reader *self) {
    if (self)
        wslay_frame_context_free(self->frames);
    free(self);
}

static bool fail(websocket_event *event, uint16_t code, const char *fault) {
    *event = (websocket_event){.code = code, .fault = fault};
    return false;
}

static bool begin_fragment(websocket_reader *self, const struct wslay_frame_iocb *frame,
                           websocket_event *event) {
    if ((frame->opcode == WSLAY_CONTINUATION_FRAME) != (self->fragments > 0))
        return fail(event, WSLAY_CODE_PROTOCOL_ERROR,
                    "WebSocket fragments are out of order; finish one message, then begin another");
    if (frame->payload_length > WEBSOCKET_MESSAGE_LIMIT - self->message_size)
        return fail(event, WSLAY_CODE_MESSAGE_TOO_BIG,
                    "a WebSocket message is over the limit of 65536 bytes; split it anywhere");
    if (++self->fragments > WEBSOCKET_FRAGMENT_LIMIT)
        return fail(event, WSLAY_CODE_MESSAGE_TOO_BIG,
                    "a WebSocket message has over 1024 fragments; send shorter messages");
    self->message_size += (uint32_t)frame->payload_length;
    if (frame->fin)
        self->message_size = self->fragments = 0;
    return true;
}

static bool begin_frame(websocket_reader *self, const struct wslay_frame_iocb *frame,
                        websocket_event *event) {
    self->frame_left = frame->payload_length;
    self->control_size = 0;
    if (frame->rsv)
        return fail(event, WSLAY_CODE_PROTOCOL_ERROR,
                    "a WebSocket frame has a reserved bit set; use no compression or extension");
    if (frame->mask != self->expects_mask)
        return fail(event, WSLAY_CODE_PROTOCOL_ERROR,
                    "a WebSocket frame is wrongly masked; a client masks every one");
    switch (frame->opcode) {
    case WSLAY_BINARY_FRAME:
    case WSLAY_CONTINUATION_FRAME:
        return begin_fragment(self, frame, event);
    case WSLAY_CONNECTION_CLOSE:
    case WSLAY_PING:
    case WSLAY_PONG:
        return true;
    case WSLAY_TEXT_FRAME:
        return fail(event, WSLAY_CODE_UNSUPPORTED_DATA,
                    "a WebSocket message is text; send the frames' bytes in binary messages");
    default:
        return fail(event, WSLAY_CODE_PROTOCOL_ERROR,
                    "a WebSocket frame has an unknown opcode; send binary messages");
    }
}

static bool may_be_sent(uint16_t code) {
    return (code >= 1000 && code <= 1003) || (code >= 1007 && code <= 1014) ||
           (code >= 3000 && code <= 4999);
}

static bool take_close(const websocket_reader *self, websocket_event *event) {
    event->code = WSLAY_CODE_NORMAL_CLOSURE;
    if (!self->control_size)
        return true;
    event->code = (uint16_t)(self->control_size < 2 ? 0 : self->control[0] << 8 | self->control[1]);
    if (!may_be_sent(event->code))
        return fail(event, WSLAY_CODE_PROTOCOL_ERROR,
                    "a WebSocket Close frame has no valid code; send 1000");
    event->payload = (wire_bytes){self->control + 2, self->control_size - 2};
    return true;
}

static websocket_status end_control_frame(const websocket_reader *self, uint8_t opcode,
                                          websocket_event *event) {
    event->payload = (wire_bytes){self->control, self->control_size};
    if (opcode == WSLAY_CONNECTION_CLOSE)
        return take_close(self, event) ? WEBSOCKET_CLOSED : WEBSOCKET_FAILED;
    return opcode == WSLAY_PING ? WEBSOCKET_PING : WEBSOCKET_NOTHING;
}

websocket_status websocket_read(websocket_reader *self, wire_bytes *input, websocket_event *event) {
    self->input = input;
    for (;;) {
        struct wslay_frame_iocb frame;
        ssize_t size = wslay_frame_recv(self->frames, &frame);
        if (size == WSLAY_ERR_WANT_READ)
            return WEBSOCKET_NEED_MORE;
        if (size < 0) {
            fail(event, WSLAY_CODE_PROTOCOL_ERROR,
                 "a WebSocket frame has a bad length, or is a split control frame; see RFC 6455");
            return WEBSOCKET_FAILED;
        }
        if (!self->frame_left && !begin_frame(self, &frame, event))
            return WEBSOCKET_FAILED;
        self->frame_left -= frame.data_length;
        if (!wslay_is_ctrl_frame(frame.opcode)) {
            event->payload = (wire_bytes){frame.data, frame.data_length};
            return size ? WEBSOCKET_DATA : WEBSOCKET_NOTHING;
        }
        memcpy(self->control + self->control_size, frame.data, frame.data_length);
        self->control_size += (uint32_t)frame.data_length;
        if (!self->frame_left)
            return end_control_frame(self, frame.opcode, event);
    }
}

static ssize_t take_output(const uint8_t *data, size_t size, int flags, void *context) {
    (void)flags;
    bytes_append(((websocket_writer *)context)->out, data, size);
    return (ssize_t)size;
}

static int make_mask(uint8_t *mask, size_t size, void *context) {
    (void)context;
    return RAND_bytes(mask, (int)size) == 1 ? 0 : -1;
}

websocket_writer *websocket_writer_new(websocket_side side) {
    websocket_writer *self = NEW(websocket_writer, 1);
    self->frames = new_context((struct wslay_frame_callbacks){take_output, NULL, make_mask}, self);
    self->masks = side == WEBSOCKET_CLIENT;
    return self;
}

void websocket_writer_free(websocket_writer *self) {
    if (self)
        wslay_frame_context_free(self->frames);
    free(self);
}

static void write_frame(websocket_writer *self, uint8_t opcode, wire_bytes payload,
                        byte_array *out) {
    struct wslay_frame_iocb frame = {.fin = 1,
                                     .opcode = opcode,
                                     .payload_length = payload.size,
                                     .mask = self->masks,
                                     .data = payload.data,
                                     .data_length = payload.size};
    self->out = out;
    wslay_frame_send(self->frames, &frame);
}

void websocket_write(websocket_writer *self, wire_bytes stream, byte_array *out) {
    for (size_t at = 0; at < stream.size; at += SENT_MESSAGE_LIMIT)
        write_frame(self, WSLAY_BINARY_FRAME,
                    (wire_bytes){stream.data + at, SMALLER(stream.size - at, SENT_MESSAGE_LIMIT)},
                    out);
}

void websocket_write_pong(websocket_writer *self, wire_bytes payload, byte_array *out) {
    write_frame(self, WSLAY_PONG, payload, out);
}

void websocket_write_close(websocket_writer *self, uint16_t code, const char *text,
                           byte_array *out) {
    uint8_t payload[CONTROL_PAYLOAD_LIMIT] = {(uint8_t)(code >> 8), (uint8_t)code};
    size_t size = strnlen(text, sizeof payload - 2);
    memcpy(payload + 2, text, size);
    write_frame(self, WSLAY_CONNECTION_CLOSE, (wire_bytes){payload, size + 2}, out);
}
