// Two battle servers ask for anything, in any order, while players move and jobs finish late.
#include "support/fuzzing/live_world.h"

static void take_step(live_world *world) {
    uint32_t choice = script_choose(&world->script, 64);
    live_peer *control = &world->peers[choice % LIVE_CONTROLS];
    if (choice < 36)
        live_send_message(world, control);
    else if (choice < 45)
        live_send_message(world, live_player(world, choice % LIVE_PLAYERS + 1));
    else if (choice < 53)
        live_pass_time(world);
    else if (choice < 58)
        live_finish_job(world);
    else if (choice < 62)
        live_reconnect(world, &world->peers[choice % LIVE_PEERS]);
    else if (choice < 63)
        live_move_room(world);
    else
        live_send_garbage(world, control);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    live_world *world = live_world_open(data, size);
    for (int step = 0; step < LIVE_STEP_LIMIT && world->script.left.size; step++)
        take_step(world);
    live_world_close(world);
    return 0;
}
