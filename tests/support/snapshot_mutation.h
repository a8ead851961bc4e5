// Changes one field of a snapshot and keeps it well formed, so that the change gets past the
// framing to the rules. Any thread.
#pragma once

#include "base/random.h"
#include "world/snapshot.h"

// Appends `saved`, an unsealed snapshot, with one field changed, left out or doubled.
void mutate_snapshot(snapshot_bytes saved, random_state *random, byte_array *out);
