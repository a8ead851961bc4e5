// Bytes on the WebSocket port of a live world. The frames' reader must make the same of them
// however they are split. The daemon must answer with HTTP and then whole frames, end with a Close
// frame, and keep everybody else.
#include <string.h>

#include "base/random.h"
#include "support/fuzzing/live_world.h"
#include "support/raw_websocket.h"
#include "transport/websocket.h"

// Appends the stream, and then how it ended. A `largest` of 0 does not split.
static void read_frames(wire_bytes bytes, uint32_t largest, websocket_side side, byte_array *seen) {
    websocket_reader *reader = websocket_reader_new(side);
    random_state random = {bytes.size};
    websocket_status status = WEBSOCKET_NEED_MORE;
    for (size_t at = 0, size; at < bytes.size && status == WEBSOCKET_NEED_MORE; at += size) {
        size = largest ? 1 + random_below(&random, largest) : bytes.size;
        size = SMALLER(size, bytes.size - at);
        uint8_t *piece = memory_copy(bytes.data + at, size, 1);
        wire_bytes input = {piece, size};
        websocket_event event;
        while ((status = websocket_read(reader, &input, &event)) < WEBSOCKET_NEED_MORE)
            if (status != WEBSOCKET_NOTHING)
                bytes_append(seen, event.payload.data, event.payload.size);
        live_insist(status != WEBSOCKET_NEED_MORE || !input.size, "all input is taken");
        free(piece);
    }
    array_push(seen, (uint8_t)status);
    websocket_reader_free(reader);
}

static void check_splitting(wire_bytes bytes, uint32_t largest) {
    byte_array whole = {0}, split = {0};
    read_frames(bytes, 0, WEBSOCKET_SERVER, &whole);
    read_frames(bytes, largest, WEBSOCKET_SERVER, &split);
    live_insist(whole.count == split.count && !memcmp(whole.items, split.items, whole.count),
                "splitting changes nothing");
    array_free(&whole);
    array_free(&split);
}

static void check_answer_bytes(const byte_array *sent) {
    const uint8_t *end = memmem(sent->items, sent->count, "\r\n\r\n", 4);
    live_insist(end && !memcmp(sent->items, "HTTP/1.1 ", 9), "the answer is HTTP");
    if (memcmp(sent->items + 9, "101", 3) != 0)
        return;
    byte_array seen = {0};
    end += 4;
    read_frames((wire_bytes){end, sent->count - (size_t)(end - sent->items)}, 0, WEBSOCKET_CLIENT,
                &seen);
    live_insist(*array_last(&seen) == WEBSOCKET_CLOSED, "the frames end with a Close frame");
    array_free(&seen);
}

// A fuzzer cannot guess a ticket, and is slow to find a whole request.
static byte_array opening_of(live_world *world, uint32_t stage) {
    byte_array bytes = {0}, hello = {0};
    if (stage > 0)
        bytes_append(&bytes, WEBSOCKET_REQUEST "\r\n", strlen(WEBSOCKET_REQUEST) + 2 * (stage > 1));
    const byte_array *ticket = &live_player(world, 1)->ticket;
    frame_encode(&hello, &NAVGATE_MESSAGE(hello, .ticket = {ticket->count, ticket->items},
                                          .map_version = (char *)world->script.map_versions[0])
                              ->base);
    if (stage > 2)
        websocket_frame(&bytes, WS_LAST | WS_BINARY, hello.items, hello.count);
    array_free(&hello);
    return bytes;
}

static void write_out(websocket_layer *layer, host_peer *peer, byte_array *sent) {
    websocket_layer_wrap(layer, (wire_bytes){peer->out.items, peer->out.count},
                         peer->state == PEER_ENDED, sent);
    host_sent(peer, 0, true);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2)
        return 0;
    uint32_t largest = 1u + data[1];
    check_splitting((wire_bytes){data + 2, size - 2}, largest);

    live_world *world = live_world_open(data, 0);
    byte_array bytes = opening_of(world, data[0] % 4), sent = {0};
    bytes_append(&bytes, data + 2, size - 2);
    host_peer peer = {0};
    websocket_writer *writer = websocket_writer_new(WEBSOCKET_SERVER);
    websocket_layer *layer = websocket_layer_new(&peer, writer);
    host_open(world->host, &peer, PORT_WEBSOCKET, &(socket_address){.v4.sin_family = AF_INET});
    for (uint32_t at = 0; at < bytes.count && peer.state != PEER_ENDED; at += largest) {
        websocket_layer_receive(layer,
                                (wire_bytes){bytes.items + at, SMALLER(largest, bytes.count - at)});
        if (peer.state != PEER_ENDED)
            write_out(layer, &peer, &sent);
    }
    host_end(&peer, REASON_TIMED_OUT, "over");
    write_out(layer, &peer, &sent);
    check_answer_bytes(&sent);
    host_release(&peer);
    live_insist(live_player(world, 2)->hosted.state == PEER_KNOWN, "the others stay connected");

    websocket_layer_free(layer);
    websocket_writer_free(writer);
    array_free(&bytes);
    array_free(&sent);
    live_world_close(world);
    return 0;
}
