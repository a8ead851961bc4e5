// The network's fixed limits. Those that a config may change are in config_limits.
#pragma once

#define ROOM_NAME_LIMIT 64 // Bytes.
#define SUCCESSOR_LIMIT 255

#define CLIENT_FRAME_LIMIT 512
#define CONTROL_FRAME_LIMIT (1u << 20)
#define STRANGER_CONTROL_FRAME_LIMIT 2048 // Until it has authenticated.
#define EXPORT_LIMIT (60u << 20)
#define IMPORT_FRAME_LIMIT (EXPORT_LIMIT + 1024)
#define DECODE_HEAP_LIMIT (16u << 20)
#define REQUEST_FIELD_LIMIT 160000 // Decoding so many holds the loop for about 5 ms.

#define CLIENT_UNSENT_LIMIT (4u << 20)
#define CONTROL_HOLD_BYTES (1u << 20) // With this much unsent, its requests wait.
#define CONTROL_UNSENT_LIMIT (64u << 20)
// With this much unsent in all, a client may have only CROWDED_UNSENT_LIMIT.
#define TOTAL_UNSENT_LIMIT (256u << 20)
#define CROWDED_UNSENT_LIMIT (64u << 10)

// In the inbox of a room that is behind. Past these, the sender is not read.
#define PLAYER_WAITING_LIMIT 256
#define ROOM_WAITING_BYTES (64u << 20)
#define LISTINGS_WAITING_LIMIT 16 // Requests of one connection whose replies list every agent.

#define CONTROL_CONNECTION_LIMIT 256
#define RELOAD_WAITER_LIMIT 1024
// When the unauthenticated are too many, an address with this many loses its own oldest.
#define STRANGERS_PER_ADDRESS 16

// After a restart, for so long players wait their turn instead.
#define RUSH_MS 10000

// Of the limit on open files, what connections leave free, and what clients leave besides.
#define DESCRIPTORS_KEPT 48
#define DESCRIPTORS_KEPT_FOR_CONTROL 16

#define GOODBYE_WRITE_MS 2000 // To take what is left and the reason.
#define GOODBYE_LINGER_MS 500 // Then to hang up first, since a reset could destroy them.
