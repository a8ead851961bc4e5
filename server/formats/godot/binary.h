// Godot's binary resources and scenes, plain or compressed. They hold what the text form does, so
// they are read by rewriting them as text. Any thread.
#pragma once

#include "formats/reader.h"

bool godot_binary_recognizes(const mesh_source *source);

typedef struct godot_rewrite {
    byte_array text;  // Followed by a NUL. The caller frees it, even after a failure.
    bool has_doubles; // Its vectors have more digits than a float keeps.
} godot_rewrite;

// Resources that navigation never needs are left out. It takes at most `size_limit` bytes of text.
bool godot_binary_rewrite(const mesh_source *source, size_t size_limit, godot_rewrite *out,
                          problem *why);

// How many bytes from the file's start hold its uid, judging by those that `head` has.
size_t godot_binary_head_size(const mesh_source *head);
// 0 if it has none.
uint64_t godot_binary_uid(const mesh_source *head);
