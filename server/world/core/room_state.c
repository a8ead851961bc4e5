#include "world/core/room_state.h"

void agent_set_owner(const room *self, agent *mover, uint32_t owner) {
    player *before = mover->player;
    if (before) {
        agent *last = before->agents.items[--before->agents.count];
        before->agents.items[mover->owned_slot] = last;
        last->owned_slot = mover->owned_slot;
    }
    mover->owner = owner;
    mover->player = find_player(self, owner);
    if (!mover->player)
        return;
    mover->owned_slot = mover->player->agents.count;
    array_push(&mover->player->agents, mover);
}
