// Reading format 1, which has a kind for each request and spreads its fields over shared ones.
// Any thread.
#pragma once

#include "journal/format.h"

// Appends the Request or ClientMessage that an input of that format stands for, and gives the kind
// that it has now. Any other input keeps its kind, and adds nothing.
Navgate__V1__JournalInput__Kind format_1_message(const Navgate__V1__JournalInput *input,
                                                 byte_array *out);
// The field number in Request.body of such a kind; 0 if it is no request.
uint32_t format_1_body_case(uint32_t kind);
