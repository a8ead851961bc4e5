#!/usr/bin/env bash
# Takes one rule at a time out of a copy of its source file, and checks that the simulator notices.
# A rule that it does not need in CLAIMS claims must be held by one of the directed tests instead.
# Run by `make simulate-mutants`, which sets its variables. ONLY=text picks the rules with that text.
# With --check it only fails if the text of a rule is no longer found.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
missed=0
only_checks=${1:-}
only_level=

# shellcheck disable=SC2086 # These are lists of words.
link_mutant() {
    $LINK -o "$work/program" "$work/mutant.o" $1 $LIBRARIES
}

first_failing_test() {
    local object
    for object in $DIRECTED_TESTS; do
        link_mutant "$object $SCENE"
        "$work/program" 2>&1 | sed -nE 's/^\[ +FAILED +\] ([a-z]\w+)$/\1/p' || true
    done | sed -n 1p
}

# without RULE FILE OLD NEW
without() {
    local rule=$1 source kind level seed
    [[ $rule == *"${ONLY:-}"* ]] || return 0
    source=$(<"server/world/$2")
    if [[ $source != *"$3"* ]]; then
        echo "$0: for the rule \"$rule\", server/world/$2 no longer has: $3" >&2
        missed=1
        return 0
    fi
    [ -z "$only_checks" ] || return 0
    echo "${source/"$3"/"$4"}" >"$work/mutant.c"
    $COMPILE -c "$work/mutant.c" -o "$work/mutant.o"
    link_mutant "$SIMULATOR_OBJECTS"
    IFS=, read -r kind level seed <<<"$("$work/program" --claims "$CLAIMS" --first-fault ${only_level:+--level "$only_level"} |
        sed -nE 's/^FAULT \(([a-z ]+)\) --level ([^ ]+) --seed ([0-9]+) .*/\1,\2,\3/p')"
    if [ -z "$kind" ]; then
        kind=$(first_failing_test)
        echo "| $rule | No | ${kind:-NOTHING FAILS} |"
        [ -n "$kind" ] || missed=1
    elif "$SIMULATOR" --level "$level" --seed "$seed" >/dev/null; then
        echo "| $rule | In match $seed | $kind |"
    else
        echo "Match $seed fails with every rule in place; run make simulate." >&2
        exit 1
    fi
}

[ -n "$only_checks" ] ||
    printf '| Rule taken out | Caught by the simulator | Fault, or failing test |\n|---|---|---|\n'

without "The odometer" fairness/claim.c 'if (unspent < 0)' 'if (false)'
without "A claim spends its distance" fairness/claim.c 'ruling.balance.unspent = unspent;' ';'
without "The reserve is cut to a credit at a claim" fairness/fairness.c \
    'fmin(balance.unspent, pace_credit(&own->pace, &self->movement, time))' 'balance.unspent'
without "The reserve refills only to a credit" fairness/pace.c \
    'fmin(self->reserve + unused, pace_credit(speeds, rules, end))' 'self->reserve + unused'
without "The reserve refills" fairness/pace.c 'unused > 0' 'false'
without "The reserve refills after the agent outran its pace" fairness/fairness.c \
    'fmin(meter->extent, progress_at(meter, mover, path_point_of(self, mover)))' 'meter->progress'
without "A step of following refills nothing" move/start.c 'started->balance.is_led = is_rooms' \
    'started->balance.unspent += is_rooms * 1e9; started->balance.is_led = is_rooms'
without "An owner may lag behind the steps of following" fairness/claim.c '!check->mover->fairness->is_led' 'true'
without "An owner may lag behind a cut in its route" fairness/fairness.c 'is_led |= dropped > 0' 'is_led |= false'
without "Rounding gains nothing" fairness/claim.c 'balance.overrun >= 1' 'false'
without "A falling credit does not shrink the reserve" fairness/pace.c 'fmax(self->reserve, refilled)' 'refilled'
without "Progress counts no faster than the speed asked for" fairness/pace.c \
    'within_asked(self, reading.highest)' 'reading.highest'
without "Pace outlasts a slow" fairness/pace.c 'forgotten <= time' 'true'
without "Pace is 0 while rooted" fairness/pace.c 'if (self->items[step].rooted)' 'if (false)'
without "Distances are walked, not straight" fairness/claim.c 'nav_sees(check->view, from, to) ?' 'true ?'
without "The leash" fairness/claim.c '!from_published && !is_on_leash(check, ruling.spot)' 'false'
without "The leash lengthens when speeds change" fairness/leash.c 'fmax(reading.ahead, reading.behind)' '0'
without "The leash at most doubles" fairness/leash.c 'fmin(base, drift + catching_up)' 'drift + catching_up'
without "A claim may be 2 s behind on its route" fairness/leash.c 'distance_behind(check, claimed) > 0' 'false'
without "A backlog may catch up" fairness/claim.c 'distance = own->distance;' ';'
without "An early claim waits" move/queue.c '|| !is_early(self, mover, request)' '|| true'
without "The daemon's stall counts against nobody" fairness/fairness.c '? own->stall_length : 0' '? 0 : 0'
without "A late owner may be above a one-way link" fairness/leash.c 'is_above_link(check, claimed);' 'false;'
without "A backlog waits for its newest claim" move/queue.c '&& fairness_credit_is_falling(self, mover)' '&& false'
without "A granted move's end is the last believed source" fairness/claim.c \
    'check.believed = polyline_end(route);' 'check.believed = route.corners[0].spot;'
without "An owner ahead by a slow does not wait for a link" move/queue.c 'claim_lead_from_slows(self, mover)' '0'
without "An owner may turn aside before a link" move/queue.c 'claim_is_before_link(self, mover, claimed))' 'false)'
without "Input waits for a dash" move/queue.c 'return motion_of(mover)->end_time;' 'return 0;'
without "A waiting grant is never replaced" move/queue.c '!needs_grant(request) && !is_forced' '!is_forced'
without "Requests are paced" move/queue.c 'rate_debt += 1000;' 'rate_debt += 0;'
without "Old epochs are refused" move/admit.c '!epoch_holds(mover, request)' 'false'
without "A root raises the epoch" move/moves.c 'nav_spot landing;
    raise_epoch(mover);' 'nav_spot landing;'
without "A warp or knockback raises the epoch" move/start.c 'return mover->owner || is_forced(request);' 'return false;'
without "The rooted do not move" move/admit.c 'is_held(mover)' 'false'
without "The commanded do not obey their owners" move/admit.c 'mover->condition == CONDITION_COMMANDED' 'false'
without "A command cannot be claimed back" room/agents.c 'moves_release(self, mover);' ';'
without "A route that outlasts a command starts again" move/moves.c 'mover->owner && mover->moves->pending' 'false'
without "A granted charge stops" move/start.c 'given ? given->stop_on_contact' 'given ? false'
without "Speed is clamped" move/admit.c '(request->fixed_speed || asked < mover->speed)' 'true'
without "The profile's list of strategies" move/admit.c \
    '!(profile_of(self, mover)->strategies & STRATEGY_BIT(intent->strategy))' 'false'
without "An update repeats no leap" move/admit.c \
    'is_grantable(intent->strategy) || intent->strategy == STRATEGY_KNOCKBACK' 'false'
without "A grant is used once" move/start.c 'grant_spend(mover, request->intent.grant_id);' ';'
without "A grant's range" move/direct_path.c 'given && length > given->range' 'false'
without "A leap lands on reachable ground" move/direct_path.c '!given->land_anywhere' 'false'
without "A leap stops at a shut door" move/direct_path.c '!view->has_closed_door' 'true'
without "A stopped leaper comes down where it is" move/landing.c '*out = below;' '*out = end;'
without "A grant's lifetime" fairness/grants.c '&& time < given->lapses' ''
without "Routes are repaired when a door shuts" ground/doors.c 'if (input->set_door.closed)' 'if (false)'
without "Agents are carried by a moved part" ground/parts.c 'change.moved_part = moved->is_removed ? NAV_NONE : moved->part;' ';'
without "An old generation never commits" move/gate.c 'token.generation == generation' 'true'
without "No blame for ground not yet heard of" fairness/excuses.c 'i < self->fairness->past_maps.count' 'false'
without "An excuse covers only what it explains" fairness/excuses.c \
    'double reach = own->reach +' 'double reach = 1e9 +'
without "hidden_from" vision/publish.c 'may_see(self->connected.items[i], subject)' 'true'
without "A refusal hides an unseen agent" move/admit.c '|| !visibility_shows(self, viewer, mover)' ''
without "Agents leave view as they walk" vision/radius.c 'alarm_set(self, subject, ALARM_VISIBILITY, next_look(self, subject, step - drift));' ''
without "Other teams get slices" vision/publish.c 'return !(teams >> viewer->team & 1);' 'return false;'
without "Walls hide" vision/sight.c 'if (!walls_let_see(self, from, to))' 'if (!walls_let_see(self, from, to) && false)'
without "Obstacles hide" vision/sight.c 'if (!sight_of(self)->obstacles.count)' 'if (true)'
without "No flicker at a corner" vision/review.c '#define FADE_MS 300' '#define FADE_MS 0'
without "Shown within 100 ms" vision/looks.c '#define LOOK_MS 80' '#define LOOK_MS 200'
without "A blink into fog is not told" vision/fog.c 'jumps |= published_move(subject)->strategy == STRATEGY_TELEPORT;' 'jumps = false;'
without "The next slice comes in time" vision/slices.c 'return horizon - SLICE_OVERLAP_MS;' 'return horizon;'

only_level=harbour
without "An obstacle is put on a gliding part" ground/obstacles.c 'if (nearest) {' 'if (false) {'
without "An obstacle cuts its gliding part" ../maps/obstacles.c 'kept->obstacle.frame};' 'WORLD_FRAME};'
without "An obstacle is turned to suit its gliding part" ground/obstacles.c 'shape->direction = where.direction;' ';'
# The parts after the ferry have no walls of their own.
without "A claim walks round the obstacles on a gliding part" fairness/claim.c 'nav_sees(check->view, from, to) ?' \
    '(check->mover->frame > frame_of_part(1) || nav_sees(check->view, from, to)) ?'
without "A cut at the dock of a gliding part raises the epoch" ground/repair.c \
    'else if (displaces || repair->cut)' 'else if (!repair->carried && (displaces || repair->cut))'

exit "$missed"
