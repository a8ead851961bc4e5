// What zones keep, and what their files ask of each other. Only this folder includes it.
#pragma once

#include "nav/outline.h"
#include "world/core/emit.h"
#include "world/move/moves.h"
#include "world/space/agent_index.h"
#include "world/space/trajectory.h"
#include "world/zones/zones.h"

// An agent that moves looks this far ahead, and then again.
#define LOOK_MS 1000
// How far its track goes: others read it until it looks again, and look as far themselves.
#define TRACK_MS (2 * LOOK_MS)
_Static_assert(TRACK_MS <= INDEX_FORECAST_MS, "the index must know the whole track");

// A re-timed move starts on a whole millimetre, which may be just across an edge.
#define ROUNDING_MM 1.5
#define WORK_PER_STEP 400
#define FULL_PERCENT 100
// A speed share is in hundredths of a percent.
#define FULL_SHARE (FULL_PERCENT * FULL_PERCENT)
#define SHARE_LIMIT (FULL_PERCENT * ZONE_SPEED_PERCENT_LIMIT)
#define LEAD_LIMIT_MS 30000
#define TOLL_LIMIT_MS 600000

// The strongest slow and the strongest haste of some zones, in percent.
typedef struct speed_mix {
    uint32_t slow, haste;
} speed_mix;

#define NO_SPEED_MIX ((speed_mix){FULL_PERCENT, FULL_PERCENT})

static inline speed_mix speed_mixed(speed_mix mix, uint32_t percent) {
    return (speed_mix){percent ? SMALLER(mix.slow, percent) : mix.slow, LARGER(mix.haste, percent)};
}

static inline uint32_t share_of_mix(speed_mix mix) {
    return mix.slow * mix.haste;
}

// A claim moves an agent at once, and it is taken to have walked there. On the world's ground. All
// zeros is none.
typedef struct jump {
    point3 from, to;
} jump;

static inline bool is_jump(const jump *way) {
    return fabs(way->to.x - way->from.x) + fabs(way->to.z - way->from.z) > ROUNDING_MM;
}

#define WALK_CORNER_LIMIT 10

// On the world's ground.
typedef struct claimed_walk {
    point3 corners[WALK_CORNER_LIMIT];
    uint32_t count;
    double length;  // In XZ.
    bool is_routed; // Otherwise it is the straight line, whether or not that can be walked.
} claimed_walk;

typedef struct zone {
    index_entry entry; // Its `mover` is the carrier, or NULL, and its forecast that of its centre.
    uint64_t course;   // Differs after any change of its shape or its motion.
    uint64_t mark;     // Of the last look that has dealt with it.
    uint64_t left_at;  // When an agent last left it.
    uint64_t set_at;   // When the battle server last set it, or it ended.
    bool has_changed;  // Since its last look.
    bool has_ended;    // It is no longer listed, and only its members have yet to leave.
    double reach;      // Nothing of it is so far from its centre.
    nav_outline outline;
    jump jump; // Of its carrier.
    zone_terms terms;
    uint64_t expires;
    deadline due;
    ARRAY(struct agent_zones *) members;
} zone;

// An agent's stay in a zone.
typedef struct visit {
    zone *zone;
    bool is_acted_on; // If not, it is of another team in a concealing zone, and only sees inside.
    bool is_covered;
    uint32_t speed_percent;
} visit;

typedef struct crossing {
    double time;
    uint64_t course; // It comes only if the zone still has this one.
    uint32_t zone_id;
    bool enters;
    vec3 position;
} crossing;

typedef ARRAY(crossing) crossing_array;

// The lowest and the highest ground on a track.
typedef struct height_range {
    double low, high;
} height_range;

// The time that an owner's claims have saved it; see tolls.c.
typedef struct toll_account {
    double lead, toll;   // What is forgiven, and what is not.
    uint32_t held_share; // Its speed share is no higher until the toll is paid; or 0.
    // It pays with the time that it does not need: `ease` of each millisecond while it walks.
    uint64_t settled_at, walks_until;
    double ease;
    // The highest share that it has dropped from, since one was last too old to matter.
    uint32_t earlier_share;
    uint64_t slowed_at;
    // A slow that it did not walk into has a grace of its own: so many millimetres, up to the first
    // claim after that time.
    double excused;
    uint64_t excused_until;
} toll_account;

typedef struct agent_zones {
    agent *mover;
    deadline due;
    uint64_t looks_at, mark, left_at;
    ARRAY(visit) visits;
    crossing_array ahead; // Those of one zone are in order.
    ARRAY(zone *) carried;

    // As of its last look.
    frame_id frame;
    uint32_t teams;
    uint32_t rider_slot; // Counted from 1; or 0.
    forecast aboard;     // A rider's track. Any other's is its forecast.
    uint64_t track_ends;
    bool stands, knows_heights;
    height_range heights;

    // Since then.
    bool has_changed;
    bool is_walked;      // It got from `was_at` to the start of its move on foot.
    point3 was_at;       // In `frame`.
    ARRAY(point3) bends; // Of that walk, in the world.
    bool covers_are_stale;

    uint32_t speed_share;
    bool speed_is_stale, speed_is_held, met_moving_zone, met_new_zone;
    uint64_t sped_up_at, speeds_up_from;
    toll_account account;
} agent_zones;

typedef struct room_zones {
    id_map by_id;
    schedule agents_due, zones_due;
    ARRAY(agent_zones *) riders;
    uint64_t courses, marks;
    uint32_t concealing_count, speed_zone_count, standing_count;
    uint64_t brush_moved_at; // When the move of an agent that carries some last changed.
    uint32_t visit_count;    // With every crossing that waits.
    uint64_t crossing_count, missed_count;

    // The look that is under way, of an agent or of a zone.
    agent_zones *looker;
    zone *looking_zone;
    jump jump; // Of the looker.
    entry_array found;
    uint32_t next;
    nav_path detour;
    entry_array nearby; // For what is done at once, perhaps in the middle of a look.
} room_zones;

static inline zone *zone_of(index_entry *entry) {
    return OWNER_OF(entry, zone, entry);
}

static inline agent_zones *carrier_of(const zone *area) {
    return area->entry.mover ? area->entry.mover->zones : NULL;
}

// Where its centre is when its carrier is there.
static inline point3 with_offset(const zone *area, point3 carrier) {
    vec3 offset = area->terms.shape.centre;
    return (point3){carrier.x + offset.x, carrier.y + offset.y, carrier.z + offset.z};
}

static inline bool acts_on(const zone *area, uint32_t teams) {
    return !area->terms.teams || (area->terms.teams & teams);
}

// Whether an agent of those teams can be inside it at all.
static inline bool heeds(const zone *area, const agent *mover, uint32_t teams) {
    return mover != area->entry.mover && (area->terms.conceals || acts_on(area, teams));
}

// zones.c

void zones_open(room *self);
agent_zones *give_agent_zones(agent *mover);
// With no terms yet.
zone *zone_new(room *self, uint32_t id);
void zone_note_change(room *self, zone *area);
// As on the wire.
vec3 zone_centre(const room *self, const zone *area);
void zone_end(room *self, zone *area);
// Of one that has ended and has no members.
void zone_free(room *self, zone *area);

// tracks.c: an agent's motion in the world.

void track_renew(room *self, agent_zones *own);
void track_free(room *self, agent_zones *own);
height_range track_heights(room *self, agent_zones *own);
// Both give points as on the wire.
vec3 track_on_wire(const room *self, const agent_zones *own, point3 ground);
vec3 track_position(room *self, agent_zones *own, double time);

static inline const forecast *track_of(const agent_zones *own) {
    return own->rider_slot ? &own->aboard : forecast_of(own->mover);
}

// solving.c

// Adds their crossings within LOOK_MS to the agent's. `stay` is its visit, or NULL.
void solve_crossings(room *self, zone *area, agent_zones *own, const visit *stay);

// Both leave out the pairs in which an agent that is outside plainly stays there. The first also
// leaves out zones that have changed, which are about to look for themselves.
void drop_clear_zones(room *self, const forecast *track, entry_array *zones);
void drop_clear_agents(room *self, const zone *area, entry_array *agents);

// looks.c

void look_for_zones(room *self, agent_zones *own);
void look_for_agents(room *self, zone *area);
void schedule_agent(room *self, agent_zones *own);
void note_change(room *self, agent_zones *own);

// visits.c

visit *find_visit(room *self, const agent_zones *own, const zone *area);
// Makes those that are due, or a step's worth of them. Gives whether any are left.
bool make_crossings(room *self, agent_zones *own);
void leave_zone(room *self, agent_zones *own, zone *area, vec3 position);
// After the zone has been replaced.
void renew_visit(const room *self, agent_zones *own, visit *stay);
// For one that has come from nowhere, and that viewers are about to be told of.
void cover_early(room *self, agent_zones *own);
// Gives its agent the covers of its visits, beside those that it has.
void add_covers(const agent_zones *own);
// Makes its agent's covers those of its visits. The second tells vision too, if they are stale.
void list_covers(const agent_zones *own);
void settle_covers(room *self, agent_zones *own);

// speeds.c

uint32_t share_in_zones(room *self, const agent_zones *own);
void settle_speed(room *self, agent_zones *own);

// claims.c

void zones_note_claim(room *self, agent *mover, const believed_claim *claim);

// tolls.c

// Its owner took one walk where the other was told.
void toll_note_claim(room *self, agent_zones *own, const claimed_walk *told,
                     const claimed_walk *taken);
// Its speed has fallen by so much, and not by its owner's choice.
void toll_excuse(const room *self, agent_zones *own, uint32_t drop);
// Before its speed share falls.
void toll_note_slowing(const room *self, agent_zones *own);
// After its move or its zones have changed, and when the toll is paid.
void toll_settle(room *self, agent_zones *own);
uint64_t toll_paid_at(const toll_account *account);
