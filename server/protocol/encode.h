// A room's outputs, and the daemon's own messages, as frames. Each result lies in the encoder until
// its next use, to be copied to every receiver. One thread at a time for each encoder.
#pragma once

#include "wire/frame.h"
#include "world/output.h"

// All zeros is a new one. Once it has grown, ordinary messages allocate nothing.
typedef struct encoder {
    byte_array frame;
    byte_array parts;     // The structs that protobuf-c packs.
    ARRAY(void *) spills; // Those that did not fit there.
} encoder;

void encoder_free(encoder *self);

// A ServerMessage if it is for players, and else a ControlMessage. A job has no frame, and
// a listing's page gives bytes for encode_listing.
wire_bytes encode_output(encoder *self, const char *room_name, const room_output *output);

// ServerMessages.

wire_bytes encode_welcome(encoder *self, uint32_t player_id, uint64_t now, room_map map,
                          wire_bytes resume_ticket);
wire_bytes encode_pong(encoder *self, uint64_t client_time, uint64_t now);
wire_bytes encode_goodbye(encoder *self, reason_code reason, const char *detail);
// A Goodbye with REASON_MOVED.
wire_bytes encode_moved(encoder *self, const char *address, const char *detail);

// ControlMessages.

wire_bytes encode_move_event(encoder *self, const char *room_name, const agent_move *move);
wire_bytes encode_room_closed(encoder *self, const char *room_name);
wire_bytes encode_reply(encoder *self, const room_reply *reply);
// The start of the reply to get_room. Its pages, of that size in all, must follow.
wire_bytes encode_listing(encoder *self, const room_reply *reply, size_t pages_size);
// A Reply with no body.
wire_bytes encode_outcome(encoder *self, uint64_t id, reason_code reason, const char *detail);
wire_bytes encode_authenticated(encoder *self, uint64_t id, uint64_t boot_id, uint64_t now,
                                uint32_t lost_time);
wire_bytes encode_export(encoder *self, uint64_t id, wire_bytes data);
wire_bytes encode_ticket(encoder *self, uint64_t id, wire_bytes ticket);
