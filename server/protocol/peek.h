// What the first bytes of a Request say, before the rest has come. Any thread.
#pragma once

#include "wire/frame.h"

// The number of its first field that is not `id` or `room`. 0 if more bytes must come to tell, and
// UINT32_MAX if they are no Request's.
uint32_t peek_request_body(wire_bytes start);
