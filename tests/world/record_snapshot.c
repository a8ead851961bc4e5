// Writes a snapshot of a busy match to standard output, and what is in it to standard error.
#include <stdio.h>

#include "support/busy_match.h"

int main(int count, char **arguments) {
    agent_profile profiles[2];
    const map_generation *map = busy_map(profiles);
    busy_match match;
    busy_match_open(&match, map, count > 1 ? strtoull(arguments[1], NULL, 10) : 1, 1000000);
    busy_match_play(&match, 20000);
    byte_array sealed = save_room(match.twins.playing.room);
    bool is_written = fwrite(sealed.items, 1, sealed.count, stdout) == sealed.count;
    print_room(match.twins.playing.room, stderr);
    array_free(&sealed);
    busy_match_close(&match);
    map_release(map);
    return !is_written;
}
