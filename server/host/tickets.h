// The random, single-use tickets that let a player in. One thread.
#pragma once

#include "base/id_map.h"
#include "wire/frame.h"

#define TICKET_SIZE 32

typedef enum ticket_use {
    // Good until the client shows that it got the newer one. First, as every message looks at it.
    TICKET_EARLIER_RESUME,
    TICKET_RESUME,
    TICKET_ADMISSION,
    TICKET_USE_COUNT,
} ticket_use;

// One player's. All zeros holds none. It must not move, and is voided before it is freed.
typedef struct ticket_holder {
    struct ticket {
        bool is_good;
        uint8_t bytes[TICKET_SIZE];
    } tickets[TICKET_USE_COUNT];
} ticket_holder;

// Finds holders by ticket. All zeros is an empty one.
typedef struct ticket_book {
    id_map holders;
} ticket_book;

// Voids the holder's tickets and gives an admission ticket, borrowed from the holder.
wire_bytes tickets_admit(ticket_book *book, ticket_holder *holder);
// NULL unless `shown` is a good ticket. Compares in constant time, and spends nothing.
ticket_holder *tickets_find(const ticket_book *book, wire_bytes shown, ticket_use *use);
// Spends the holder's ticket of that use, and gives its next resume ticket, borrowed likewise.
wire_bytes tickets_spend(ticket_book *book, ticket_holder *holder, ticket_use use);
void tickets_void(ticket_book *book, ticket_holder *holder, ticket_use use);
void tickets_void_all(ticket_book *book, ticket_holder *holder);
void ticket_book_free(ticket_book *book);
