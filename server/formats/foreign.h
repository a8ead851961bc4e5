// Sound files that navgate does not read, and what to do about each. Any thread.
#pragma once

#include "formats/reader.h"

// The refusal for a file of a kind that is known by its first bytes; NULL for any other.
const char *foreign_file_refusal(const mesh_source *source);
// The same for a Detour mesh set or tile that failed to read, if it is Unreal's.
const char *foreign_detour_refusal(const mesh_source *source);
