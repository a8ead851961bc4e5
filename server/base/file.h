// Whole files and their paths. Results belong to the caller. These block: never on the loop.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/problem.h"

typedef struct file_bytes {
    uint8_t *data; // Followed by a NUL that `size` does not count. Release with free().
    size_t size;
} file_bytes;

// Refuses anything but a regular file of at most `size_limit` bytes. `why` names the path.
bool file_read(const char *path, size_t size_limit, file_bytes *out, problem *why);
// As much of its start as fits before a NUL; none if it cannot be read.
void file_read_start(const char *path, char *out, size_t size);
// Readers see the old content or the new, never a part.
bool file_write_atomically(const char *path, const void *data, size_t size, problem *why);
// The same, with mode 0600.
bool file_write_privately(const char *path, const void *data, size_t size, problem *why);
// 0 if files can be made in that folder, or it is missing and could be made; otherwise an errno.
int folder_writing_error(const char *path);
// From the root, with no "." or ".." and no link followed.
char *path_absolute(const char *path);
// `path` as seen from the folder of the file that names it.
char *path_beside(const char *naming_file, const char *path);
