#include "host/tickets.h"

#include <openssl/crypto.h>
#include <string.h>

#include "config/secret.h"

// The time of a lookup can give away these 8 bytes, but nothing of the other 24.
static uint64_t key_of(const uint8_t *bytes) {
    uint64_t key;
    memcpy(&key, bytes, sizeof key);
    return key;
}

static wire_bytes issue(ticket_book *book, ticket_holder *holder, ticket_use use) {
    struct ticket *ticket = &holder->tickets[use];
    do
        secret_random_bytes(ticket->bytes, TICKET_SIZE);
    while (id_map_get(&book->holders, key_of(ticket->bytes)));
    ticket->is_good = true;
    id_map_put(&book->holders, key_of(ticket->bytes), holder);
    return (wire_bytes){ticket->bytes, TICKET_SIZE};
}

void tickets_void(ticket_book *book, ticket_holder *holder, ticket_use use) {
    struct ticket *ticket = &holder->tickets[use];
    if (ticket->is_good)
        id_map_remove(&book->holders, key_of(ticket->bytes));
    ticket->is_good = false;
}

void tickets_void_all(ticket_book *book, ticket_holder *holder) {
    for (ticket_use use = 0; use < TICKET_USE_COUNT; use++)
        tickets_void(book, holder, use);
}

wire_bytes tickets_admit(ticket_book *book, ticket_holder *holder) {
    tickets_void_all(book, holder);
    return issue(book, holder, TICKET_ADMISSION);
}

ticket_holder *tickets_find(const ticket_book *book, wire_bytes shown, ticket_use *use) {
    ticket_holder *holder =
        shown.size == TICKET_SIZE ? id_map_get(&book->holders, key_of(shown.data)) : NULL;
    for (*use = 0; holder && *use < TICKET_USE_COUNT; ++*use) {
        const struct ticket *ticket = &holder->tickets[*use];
        if (ticket->is_good && CRYPTO_memcmp(ticket->bytes, shown.data, TICKET_SIZE) == 0)
            return holder;
    }
    return NULL;
}

wire_bytes tickets_spend(ticket_book *book, ticket_holder *holder, ticket_use use) {
    struct ticket spent = holder->tickets[use];
    tickets_void_all(book, holder);
    if (use != TICKET_ADMISSION) {
        holder->tickets[TICKET_EARLIER_RESUME] = spent;
        id_map_put(&book->holders, key_of(spent.bytes), holder);
    }
    return issue(book, holder, TICKET_RESUME);
}

void ticket_book_free(ticket_book *book) {
    id_map_free(&book->holders);
}
