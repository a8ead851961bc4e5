#include "world/core/work.h"

#include <stdalign.h>

typedef struct room_task {
    struct room_task *next;
    bool (*step)(room *self, void *state); // NULL in a sweep.
    void (*visit)(room *self, agent *subject, void *state);
    void (*finish)(room *self, void *state);
    uint32_t visited;
    alignas(max_align_t) uint8_t state[];
} room_task;

// A step among obstacles looks through pieces, which are scattered in memory.
#define WORK_TO_SEARCH_A_CUT_STEP 8

nav_outcome charged_route(room *self, const nav_view *view, const nav_request *request,
                          nav_path *path) {
    nav_outcome outcome = nav_route(view, self->scratch, request, path);
    uint64_t price = view->surface->cut ? WORK_TO_SEARCH_A_CUT_STEP : WORK_TO_SEARCH_A_STEP;
    charge(self, WORK_TO_TRACE + price * nav_scratch_work(self->scratch));
    return outcome;
}

static room_task *add_task(room *self, size_t state_size) {
    room_task *task = (room_task *)NEW(uint8_t, sizeof *task + state_size);
    *(self->first_task ? &self->last_task->next : &self->first_task) = task;
    self->last_task = task;
    return task;
}

void *task_start(room *self, bool (*step)(room *self, void *state), size_t state_size) {
    room_task *task = add_task(self, state_size);
    task->step = step;
    return task->state;
}

void *sweep_start(room *self, void (*visit)(room *self, agent *subject, void *state),
                  void (*finish)(room *self, void *state), size_t state_size) {
    room_task *task = add_task(self, state_size);
    task->visit = visit;
    task->finish = finish;
    return task->state;
}

static bool step_sweep(room *self, room_task *task) {
    if (task->visited < self->agents.count) {
        task->visit(self, self->agents.items[task->visited++], task->state);
        return false;
    }
    if (task->finish)
        task->finish(self, task->state);
    return true;
}

bool tasks_step(room *self) {
    room_task *task = self->first_task;
    if (!task)
        return false;
    charge(self, WORK_TO_VISIT);
    if (task->step ? task->step(self, task->state) : step_sweep(self, task)) {
        self->first_task = task->next;
        free(task);
    }
    return true;
}
