// The one place where a peer's bytes become a room's input. An input borrows from its message, and
// a message lives in the arena until that is next used. One thread at a time for each arena.
#pragma once

#include "navgate/v1/client.pb-c.h"
#include "navgate/v1/control.pb-c.h"
#include "wire/decode.h"
#include "world/input.h"

// An input, and where it came from. All borrowed.
typedef struct decoded_input {
    room_input input;
    ProtobufCMessage *message;   // A Request or a ClientMessage; NULL for one of the host's own.
    wire_bytes bytes;            // Of that message.
    bool is_all_read;            // Those bytes hold no field that the message lacks.
    struct decode_spill *memory; // All of a large message is in this; else NULL.
} decoded_input;

// Both give the input of a message that is for a room, and INPUT_ADVANCE for any other. A request's
// tag gets only its id, and a map only its name. `message` is NULL with DECODE_MALFORMED.
decode_status decode_request(decode_arena *arena, wire_bytes bytes, decoded_input *out,
                             problem *why);
decode_status decode_client_message(decode_arena *arena, wire_bytes bytes, decoded_input *out,
                                    problem *why);

// Those that it sets.
obstacles_field obstacles_of(const Navgate__V1__Obstacles *message);

// The static name of a Request's body, such as "spawn_agent"; "unknown" for any other number.
const char *request_name(uint32_t body_case);
uint32_t request_body_case(input_kind kind);
// The agent that an input is about, or 0.
uint32_t input_agent_id(const decoded_input *decoded);
