#include "host/tickets.h"

#include <openssl/sha.h>
#include <string.h>

#include "config/secret.h"

// The time of a lookup can give away bytes of a hash, but nothing of its ticket.
uint64_t ticket_key(const ticket_hash *hash) {
    uint64_t key;
    memcpy(&key, hash->bytes, sizeof key);
    return key;
}

ticket_hash ticket_hash_of(wire_bytes shown) {
    ticket_hash hash;
    SHA256(shown.data, shown.size, hash.bytes);
    return hash;
}

bool tickets_put(ticket_book *book, ticket_holder *holder, ticket_use use,
                 const ticket_hash *hash) {
    if (id_map_get(&book->holders, ticket_key(hash)))
        return false;
    holder->tickets[use] = (struct ticket){true, *hash};
    id_map_put(&book->holders, ticket_key(hash), holder);
    return true;
}

static ticket_text issue(ticket_book *book, ticket_holder *holder, ticket_use use) {
    ticket_text text;
    ticket_hash hash;
    do {
        secret_random_bytes(text.bytes, TICKET_SIZE);
        hash = ticket_hash_of((wire_bytes){text.bytes, TICKET_SIZE});
    } while (!tickets_put(book, holder, use, &hash));
    return text;
}

void tickets_void(ticket_book *book, ticket_holder *holder, ticket_use use) {
    struct ticket *ticket = &holder->tickets[use];
    if (ticket->is_good)
        id_map_remove(&book->holders, ticket_key(&ticket->hash));
    ticket->is_good = false;
}

void tickets_void_all(ticket_book *book, ticket_holder *holder) {
    for (ticket_use use = 0; use < TICKET_USE_COUNT; use++)
        tickets_void(book, holder, use);
}

ticket_text tickets_admit(ticket_book *book, ticket_holder *holder) {
    tickets_void_all(book, holder);
    return issue(book, holder, TICKET_ADMISSION);
}

ticket_holder *tickets_find(const ticket_book *book, const ticket_hash *shown, ticket_use *use) {
    ticket_holder *holder = id_map_get(&book->holders, ticket_key(shown));
    for (*use = 0; holder && *use < TICKET_USE_COUNT; ++*use) {
        const struct ticket *ticket = &holder->tickets[*use];
        if (ticket->is_good && memcmp(&ticket->hash, shown, sizeof *shown) == 0)
            return holder;
    }
    return NULL;
}

ticket_text tickets_spend(ticket_book *book, ticket_holder *holder, ticket_use use) {
    ticket_hash spent = holder->tickets[use].hash;
    tickets_void_all(book, holder);
    if (use != TICKET_ADMISSION)
        tickets_put(book, holder, TICKET_EARLIER_RESUME, &spent);
    return issue(book, holder, TICKET_RESUME);
}

void ticket_book_free(ticket_book *book) {
    id_map_free(&book->holders);
}
