// A room's input as the message that a peer would have sent for it. Main thread only.
#pragma once

#include "protocol/decode_input.h"

// Encoded and decoded again. Valid until the next call.
decoded_input as_sent(room_input input);
