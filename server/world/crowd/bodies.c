#include "world/crowd/bodies.h"

#include "world/crowd/orders.h"
#include "world/space/agent_index.h"

bool body_update(room *self, agent *mover) {
    uint32_t before = mover->radius;
    mover->radius =
        mover->traits.radius ? mover->traits.radius : profile_of(self, mover)->ground.radius;
    if (has_body(mover))
        index_add(self, mover);
    else
        index_remove(self, mover);
    orders_note_body(self, mover);
    return mover->radius != before;
}

void body_free(room *self, agent *mover) {
    index_remove(self, mover);
}
