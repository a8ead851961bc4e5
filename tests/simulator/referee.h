// Judges a room by its inputs and outputs alone, with arithmetic of its own. One thread.
#pragma once

#include "simulator/match.h"

// The intent is in ground coordinates.
void referee_note_request(sim_match *self, uint32_t player, const move_intent *intent);
void referee_note_command(sim_match *self, const room_input *input);
void referee_hear(sim_match *self, const room_output *output);
// Once everything has had time to be answered.
void referee_close(sim_match *self);

// referee_walks.c
void walks_note_agent(sim_match *self, const agent_state *state);
// At the start of every millisecond.
void walks_tick(sim_match *self);
// Before the dossier takes the move. `request` is NULL unless it answers one.
void walks_check_move(sim_match *self, const told_move *move, const seen_request *request);
void walks_check_position(sim_match *self, uint32_t agent);

// referee_orders.c
void orders_hear_agent(sim_match *self, const agent_state *state);
// Once the dossier has taken the move. `grant` is the one that it spent, or NULL.
void orders_hear_move(sim_match *self, uint32_t id, const grant_input *grant);
void orders_hear_arrival(sim_match *self, const arrived_event *arrived);
// Every millisecond.
void orders_check_charges(sim_match *self);

// referee_crowds.c; every millisecond.
void crowds_check_bodies(sim_match *self);

// referee_obstacles.c
void obstacles_hear(sim_match *self, const obstacle_news *news);
void obstacles_hear_expiry(sim_match *self, const obstacle_news *news);
// A point of the agent's frame.
bool obstacles_may_cover(const sim_match *self, uint32_t agent, vec3 point);
// Whether one that is not on the part may lie across what is left of the agent's move.
bool obstacles_reach_aboard(const sim_match *self, uint32_t agent, frame_id part);
// After a RoomMap of the harbour.
void obstacles_check_ground(sim_match *self);
// Before the dossier takes the move.
void obstacles_check_move(sim_match *self, const told_move *move);
void obstacles_check_position(sim_match *self, uint32_t agent);

// referee_cargo.c; only in the harbour.
// As the room takes the request, which may have been held back.
void cargo_note_request(sim_match *self, const obstacles_field *set);
// `is_new`: a request has just set it.
void cargo_hear(sim_match *self, const obstacle_state *told, bool is_new);
// After riders_note_map.
void cargo_note_map(sim_match *self);

// referee_zones.c
void zones_hear_crossing(sim_match *self, const crossing_event *made);
// `jump` is from where the agent was shown to where its move starts.
void zones_hear_claim(sim_match *self, uint32_t id, double jump);
// Of a request that was not refused.
void zones_hear_reply(sim_match *self, const room_input *input, const room_reply *reply);
// By the crossings told so far.
uint32_t zones_give_speed(const sim_match *self, uint32_t id);
// At the end of every millisecond.
void zones_check(sim_match *self);

// referee_riders.c
frame_id riders_frame_named(const sim_match *self, const move_intent *intent);
// In the coordinates that the map has now for the part that it names.
move_intent riders_intent(const sim_match *self, const seen_request *request);
// On which the intent's claim still holds.
uint32_t riders_oldest_epoch(const sim_match *self, uint32_t id, const move_intent *intent);
// These four only in the harbour. The last comes before any check of the move.
void riders_note_request(sim_match *self, uint32_t id, const seen_request *request);
void riders_note_map(sim_match *self, room_map now);
void riders_note_obstacles(sim_match *self);
void riders_note_move(sim_match *self, const told_move *move);

// Whether brush leaves an agent in view of an eye that is not of its teams.
certainty zones_let_see(const sim_match *self, uint32_t eye, uint32_t id);

// referee_fog.c
// After every input, and every millisecond.
void fog_survey(sim_match *self);
// Whether a player's view of an agent is what the battle server was told of its team's.
bool fog_agrees(const sim_match *self, uint32_t player, uint32_t agent, bool knows);
// `is_new`: the player did not know the agent.
void fog_hear_telling(sim_match *self, uint32_t player, const agent_move *move, bool is_new);
void fog_note_position(sim_match *self, uint32_t agent, bool has_blinked);
void fog_hear_loss(sim_match *self, uint32_t player, uint32_t agent);
// Somebody has gone in or out, perhaps for less time than lies between two surveys.
void fog_hear_brush(sim_match *self);
void fog_hear_sighting(sim_match *self, sighting_event sighting);
// Whether somebody sees one of them and not the other.
bool fog_sets_apart(const sim_match *self, uint32_t agent, uint32_t other);

// referee_visibility.c
void visibility_audit_output(sim_match *self, const room_output *output);
// After every input.
void visibility_audit_tellings(sim_match *self);
void visibility_audit_knowledge(sim_match *self, uint32_t agent);
