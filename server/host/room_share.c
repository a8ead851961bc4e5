// Each room's share of the loop. A room works on what it is given at once, until it has used its
// share of the present millisecond. Then its inputs wait in its inbox, with the times at which they
// came, and it takes turns with the other rooms that are behind. It alone runs late.
#include "host/private.h"

// In a room's units of work, for each millisecond: for one room at once, and for all that are
// behind.
#define ROOM_SHARE 4000u
#define BACKLOG_SHARE 6000u
#define BACKLOG_TURN 2000u
// A room that is this far behind skips periodic work, and is reported.
#define LATE_MS 50
// After this, the backlog of a stall has long been read.
#define STALL_MEMORY_MS 5000

static void set_late(hosted_room *hosted, uint64_t behind) {
    bool is_late = behind >= (hosted->is_late ? 1 : LATE_MS);
    if (is_late == hosted->is_late)
        return;
    metrics *counts = hosted->host->setup.metrics;
    hosted->is_late = is_late;
    metric_add(&counts->rooms_late, is_late ? 1 : -1);
    if (!is_late)
        return;
    metric_add(&counts->rooms_fell_behind, 1);
    LOG(LEVEL_WARN, "room_late", log_text("room", hosted->name),
        log_number("behind_ms", (double)behind), log_number("agents", hosted->agent_count),
        log_number("waiting", hosted->waiting.count));
}

static void begin_step(hosted_room *hosted, uint64_t time, const decoded_input *input) {
    uint64_t now = host_now(hosted->host), due = room_next_wake(hosted->room);
    hosted->time = LARGER(time, hosted->time);
    hosted->step_due = SMALLER(due, hosted->time);
    hosted->is_in_step = true;
    hosted->is_step_a_request = input->input.tag.connection;
    hosted->has_closed = input->input.kind == INPUT_CLOSE;
    uint64_t wall_clock = now - hosted->step_due >= LATE_MS ? now : 0;
    journal_begin_step(hosted->journal, hosted->room, hosted->time, wall_clock, input);
}

static void begin_advance(hosted_room *hosted, uint64_t time) {
    begin_step(hosted, time, &(decoded_input){.input.kind = INPUT_ADVANCE});
}

static void begin_save(hosted_room *hosted) {
    hosted->step_due = SMALLER(host_now(hosted->host), room_next_wake(hosted->room));
    if (hosted->waiting.first)
        hosted->step_due = SMALLER(hosted->step_due, hosted->waiting.first->arrived);
    hosted->is_in_step = true;
    saving_begin(hosted);
}

static void end_step(hosted_room *hosted) {
    hosted->is_in_step = hosted->is_step_a_request = false;
    if (hosted->saving.is_under_way) {
        saving_finish(hosted);
        if (hosted->export.closer)
            begin_step(hosted, hosted->time, &(decoded_input){.input.kind = INPUT_CLOSE});
        return;
    }
    journal_end_step(hosted->journal);
    if (hosted->welcomed_player)
        client_finish_welcome(hosted);
}

// These two are not the room's to answer, but take their turn among its requests.
static void take_export_or_resume(hosted_room *hosted, const decoded_input *decoded) {
    const Navgate__V1__Request *request = (const Navgate__V1__Request *)decoded->message;
    if (request->body_case == NAVGATE__V1__REQUEST__BODY_RESUME_ROOM) {
        if (hosted->lost_time)
            saving_mark_unsaved(hosted);
        hosted->mending_ends = hosted->lost_time = 0;
        host_reply(hosted->host, decoded->input.tag, REASON_NONE, "");
    } else if (export_begin(hosted, decoded->input.tag, request->export_room)) {
        begin_save(hosted);
    }
}

// Nothing is due by `time`.
static void deliver(hosted_room *hosted, const decoded_input *decoded, uint64_t time) {
    const room_input *input = &decoded->input;
    if (input->tag.connection && room_is_placing(hosted->room)) {
        if (inbox_holds_too_many(&hosted->held))
            host_reply(hosted->host, input->tag, REASON_OVERLOADED, HELD_TOO_MANY);
        else
            inbox_push(&hosted->held, decoded, time);
    } else if (input->kind == INPUT_ADVANCE) {
        take_export_or_resume(hosted, decoded);
    } else if (input->kind != INPUT_PLAYER_CONNECTED || client_welcome(hosted, input)) {
        if (changes_players(input->kind))
            saving_note_request(hosted, decoded->bytes);
        begin_step(hosted, time, decoded);
    }
}

static void count_waiting(const hosted_room *hosted, const room_input *input, int change) {
    hosted_player *player = id_map_get(&hosted->players, input->player_id);
    if (player && (change > 0 || player->waiting_inputs))
        player->waiting_inputs += (uint32_t)change;
    host_peer *asker = input->kind == INPUT_GET_ROOM
                           ? id_map_get(&hosted->host->controls, input->tag.connection)
                           : NULL;
    if (asker)
        asker->waiting_listings += (uint32_t)change;
}

static void deliver_first(hosted_room *hosted, inbox *from) {
    inbox_item *item = inbox_pop(from);
    decoded_input decoded;
    inbox_item_open(item, &hosted->host->inbox_arena, &decoded);
    if (from == &hosted->waiting)
        count_waiting(hosted, &decoded.input, -1);
    deliver(hosted, &decoded, item->arrived);
    inbox_item_free(item);
}

static bool can_release_held(const hosted_room *hosted) {
    return hosted->held.count && !room_is_placing(hosted->room);
}

// False if there is nothing to do.
static bool take_next(hosted_room *hosted) {
    const inbox_item *first = hosted->waiting.first;
    uint64_t time = first ? first->arrived : host_now(hosted->host);
    if (hosted->saving.is_due)
        begin_save(hosted);
    else if (can_release_held(hosted))
        deliver_first(hosted, &hosted->held);
    else if (room_next_wake(hosted->room) <= time)
        begin_advance(hosted, time);
    else if (first)
        deliver_first(hosted, &hosted->waiting);
    else
        return false;
    return true;
}

// Whether it has done all that there is before its work comes to `limit`.
static bool run(hosted_room *hosted, uint64_t limit) {
    for (;;) {
        uint64_t work = room_work(hosted->room);
        if (hosted->is_in_step) {
            if (!room_catch_up(hosted->room, hosted->time, limit > work ? limit - work : 0))
                return false;
            end_step(hosted);
        } else if (!hosted->has_closed && work >= limit) {
            return false;
        } else if (hosted->has_closed || !take_next(hosted)) {
            return true;
        }
    }
}

static void join_backlog(hosted_room *hosted) {
    host *self = hosted->host;
    hosted->is_behind = true;
    TAILQ_INSERT_TAIL(&self->backlog, hosted, in_backlog);
    deadline_set(self->setup.schedule, &self->backlog_turn, host_now(self) + 1);
}

static void leave_backlog(hosted_room *hosted) {
    host *self = hosted->host;
    if (!hosted->is_behind)
        return;
    hosted->is_behind = false;
    TAILQ_REMOVE(&self->backlog, hosted, in_backlog);
    if (TAILQ_EMPTY(&self->backlog))
        deadline_set(self->setup.schedule, &self->backlog_turn, DEADLINE_NEVER);
}

// It may free the room. Gives the work done.
static uint64_t run_until(hosted_room *hosted, uint64_t limit) {
    uint64_t before = room_work(hosted->room);
    bool is_done = run(hosted, limit);
    uint64_t work = room_work(hosted->room) - before;
    set_late(hosted, is_done ? 0 : host_now(hosted->host) - hosted->step_due);
    if (!is_done)
        join_backlog(hosted);
    if (is_done && hosted->has_closed)
        hosted_finish_closing(hosted);
    else
        hosted_note_progress(hosted);
    return work;
}

void host_serve_backlog(deadline *due) {
    host *self = OWNER_OF(due, host, backlog_turn);
    hosted_room *hosted;
    for (uint64_t work = 0; work < BACKLOG_SHARE && (hosted = TAILQ_FIRST(&self->backlog));) {
        leave_backlog(hosted);
        work += 1 + run_until(hosted, room_work(hosted->room) + BACKLOG_TURN);
    }
    if (!TAILQ_EMPTY(&self->backlog))
        deadline_set(self->setup.schedule, due, host_now(self) + 1);
}

static uint64_t share_limit(hosted_room *hosted) {
    if (hosted->share_time != host_now(hosted->host)) {
        hosted->share_time = host_now(hosted->host);
        hosted->share_limit = room_work(hosted->room) + ROOM_SHARE;
    }
    return hosted->share_limit;
}

// Before the room's clock passes it, so that nothing lapses meanwhile.
static void report_stall(hosted_room *hosted) {
    const host *self = hosted->host;
    if (hosted->stall_seen == self->stall_ended)
        return;
    hosted->stall_seen = self->stall_ended;
    uint64_t began = LARGER(self->stall_began, hosted->time);
    if (began >= self->stall_ended || host_now(self) > self->stall_ended + STALL_MEMORY_MS ||
        !room_connected_count(hosted->room))
        return;
    room_input stall = {INPUT_DAEMON_STALLED,
                        .stall_length =
                            (uint32_t)SMALLER(self->stall_ended - began, STALL_LENGTH_LIMIT_MS)};
    inbox_push(&hosted->waiting, &(decoded_input){.input = stall},
               self->stall_ended - stall.stall_length);
}

void hosted_wake(hosted_room *hosted) {
    report_stall(hosted);
    if (!hosted->is_behind)
        run_until(hosted, share_limit(hosted));
}

void hosted_submit(hosted_room *hosted, const decoded_input *input) {
    uint64_t now = host_now(hosted->host), limit = share_limit(hosted);
    report_stall(hosted);
    if (!hosted->is_behind && (hosted->waiting.count || room_next_wake(hosted->room) <= now) &&
        !run(hosted, limit))
        join_backlog(hosted);
    if (hosted->is_behind || hosted->has_closed || room_work(hosted->room) >= limit) {
        inbox_push(&hosted->waiting, input, now);
        count_waiting(hosted, &input->input, 1);
    } else {
        deliver(hosted, input, now);
    }
    if (!hosted->is_behind)
        run_until(hosted, limit);
}

void hosted_apply(hosted_room *hosted, room_input input) {
    hosted_submit(hosted, &(decoded_input){.input = input});
}

void hosted_finish_now(hosted_room *hosted) {
    leave_backlog(hosted);
    run_until(hosted, UINT64_MAX);
}

void hosted_finish_step(hosted_room *hosted) {
    while (hosted->is_in_step) {
        room_catch_up(hosted->room, hosted->time, UINT64_MAX);
        end_step(hosted);
    }
}

void hosted_apply_at_once(hosted_room *hosted, const decoded_input *input) {
    begin_step(hosted, hosted->time, input);
    hosted_finish_step(hosted);
    hosted_note_progress(hosted);
}
