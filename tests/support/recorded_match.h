// A room with a journal and a clock of its own, and a match scripted on it. Main thread only.
#pragma once

#include "journal/journal.h"
#include "protocol/encode.h"
#include "support/held_requests.h"

#define JOURNAL_FIXTURES "tests/fixtures/journal/"
#define YARD_MAP (JOURNAL_FIXTURES "yard.json")
// Names that would do harm in a page, a path or a terminal.
#define MARKUP_ROOM "../</script><img src=x onerror=\"hacked=1\">&amp;"
#define MARKUP_PROFILE "<b id=\"hacked\">ogre</b><!--<script>"
#define HOSTS_SECRET "the hashes of tickets"
#define RECORDED_AGENT_LIMIT 8

typedef struct match_names {
    const char *room;
    const char *profile; // The one beside "default".
} match_names;

#define PLAIN_NAMES ((match_names){"match-1", "ogre"})
#define MARKUP_NAMES ((match_names){MARKUP_ROOM, MARKUP_PROFILE})

typedef struct match_stage {
    const char *map, *path;
    vision_settings vision;
} match_stage;

typedef struct recorded_room {
    room *room;
    journal *journal;
    journal_store *store;
    const char *folder;
    const map_generation *map;
    agent_profile profiles[2];
    world_settings settings;
    nav_scratch *scratch;
    uint64_t now, request_count;
    ARRAY(room_job *) jobs;
    held_requests held;
    encoder encoder;
    const char *name;
    uint32_t epochs[RECORDED_AGENT_LIMIT], violation_count;
} recorded_room;

// On a scratch copy of the yard. `folder` is a scratch name.
recorded_room *recorded_room_new(const char *folder, match_names names, movement_settings movement);
recorded_room *recorded_room_on(const char *folder, match_names names, movement_settings movement,
                                match_stage stage);
void recorded_room_apply(recorded_room *self, room_input input);
// Lets time pass, waking the room when it is due and finishing its jobs a little late.
void recorded_room_wait(recorded_room *self, uint32_t duration);
// Saves the room and restores it after a pause, with a new journal in another scratch folder.
void recorded_room_restart(recorded_room *self, const char *folder, uint32_t pause);
// Frees it, and returns the journal's path, which lasts until the program exits.
const char *recorded_room_finish(recorded_room *self);

// Twelve seconds with an honest player (agent 1), a cheater (2) and a monster (3).
const char *record_scripted_match(const char *folder, match_names names,
                                  movement_settings movement);

// Agent 1 rides the raft from x = 32 to 22 with a quarter turn, from 1 s to 5 s, and walks on it.
// An obstacle stands at the raft's centre until 5.5 s. The player floods the room with 1,000
// refusals.
const char *record_voyage(const char *folder);

// The path of the only journal in a folder, which lasts until the program exits.
const char *only_journal_in(const char *folder);
