// The random, single-use tickets that let a player in. Only their hashes are kept, so nothing in
// memory or on disk can be shown as one. One thread.
#pragma once

#include "base/id_map.h"
#include "wire/frame.h"

#define TICKET_SIZE 32

typedef struct ticket_text {
    uint8_t bytes[TICKET_SIZE];
} ticket_text;

typedef struct ticket_hash {
    uint8_t bytes[32]; // SHA-256.
} ticket_hash;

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
        ticket_hash hash;
    } tickets[TICKET_USE_COUNT];
} ticket_holder;

// Finds holders by ticket. All zeros is an empty one.
typedef struct ticket_book {
    id_map holders;
} ticket_book;

ticket_hash ticket_hash_of(wire_bytes shown);
// For an id_map. Two hashes may have the same.
uint64_t ticket_key(const ticket_hash *hash);

// Voids the holder's tickets and gives an admission ticket.
ticket_text tickets_admit(ticket_book *book, ticket_holder *holder);
// NULL unless it is a good ticket's. Spends nothing.
ticket_holder *tickets_find(const ticket_book *book, const ticket_hash *shown, ticket_use *use);
// Spends the holder's ticket of that use, and gives its next resume ticket.
ticket_text tickets_spend(ticket_book *book, ticket_holder *holder, ticket_use use);
// For a use that the holder has no ticket of. False if the book already has one like it.
bool tickets_put(ticket_book *book, ticket_holder *holder, ticket_use use, const ticket_hash *hash);
void tickets_void(ticket_book *book, ticket_holder *holder, ticket_use use);
void tickets_void_all(ticket_book *book, ticket_holder *holder);
void ticket_book_free(ticket_book *book);
