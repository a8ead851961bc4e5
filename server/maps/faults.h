// Links that reach no ground and doors that select nothing, in a level designer's words.
// Any thread.
#pragma once

#include "maps/plan.h"
#include "nav/surface.h"

// Such as "its end at 4,0,2 reaches no ground; the nearest is 1.5 m away, at 2.5,0,2".
problem link_fault(const map_plan *plan, const nav_surface *surface, uint32_t link);
typedef ARRAY(problem) note_array;
// Appends what the plan's files hold that was not imported: once, however often a file is placed.
void list_file_notes(const map_plan *plan, note_array *notes);
// False for the first of the manifest's own links and doors that does nothing on `surface`.
bool manifest_takes_effect(const map_plan *plan, const nav_surface *surface, problem *why);
