// The self-contained web page that plays a match. Its source is in web/, and its data is typed in
// web/data.d.ts. The caller owns a page. Main thread only.
#pragma once

#include "navgate/replay/match.h"

#define PAGE_BYTES_LIMIT (256u << 20)
#define PAGE_LIST_LIMIT 10000 // Of violations, and of refusals.

typedef struct page page;

page *page_new(selection shown);
// Accepts NULL.
void page_free(page *self);
// For every output of the replay.
void page_observe(page *self, const room *source, const room_output *output);
bool page_write(page *self, const replayed_match *match, const char *path, problem *why);
