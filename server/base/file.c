#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

static bool read_open_file(int descriptor, size_t size_limit, file_bytes *out, problem *why) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return FAIL(why, "not a regular file; give the path of a file");
    size_t size = (size_t)status.st_size;
    if (size > size_limit)
        return FAIL(why, "%zu bytes is over the limit of %zu", size, size_limit);
    uint8_t *data = NEW(uint8_t, size + 1);
    for (size_t done = 0; done < size;) {
        ssize_t count = read(descriptor, data + done, size - done);
        if (count <= 0) {
            problem_set(why, "%s", count ? strerror(errno) : "it shrank while read; try again");
            free(data);
            return false;
        }
        done += (size_t)count;
    }
    *out = (file_bytes){data, size};
    return true;
}

bool file_read(const char *path, size_t size_limit, file_bytes *out, problem *why) {
    // Non-blocking, or opening a FIFO would hang before it could be refused.
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return FAIL(why, "%s: %s; check the path and its permissions", path, strerror(errno));
    bool ok = read_open_file(descriptor, size_limit, out, why);
    close(descriptor);
    return ok || FAIL_WITHIN(why, "%s", path);
}

void file_read_start(const char *path, char *out, size_t size) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t count = descriptor < 0 ? 0 : read(descriptor, out, size - 1);
    out[count > 0 ? count : 0] = 0;
    if (descriptor >= 0)
        close(descriptor);
}

static bool write_with_mode(const char *path, const void *data, size_t size, mode_t mode,
                            problem *why) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return FAIL(why, "%s: not a regular file; give the path of a file", path);
    char *draft = memory_format("%s.%d.tmp", path, (int)gettid());
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    bool ok = file && (size == 0 || fwrite(data, 1, size, file) == size) && fflush(file) == 0 &&
              fsync(fileno(file)) == 0 && rename(draft, path) == 0;
    if (!ok)
        problem_set(why, "%s: %s; check that the folder exists, is writable and has space", path,
                    strerror(errno));
    if (file)
        fclose(file);
    if (file && !ok)
        unlink(draft);
    free(draft);
    return ok;
}

bool file_write_atomically(const char *path, const void *data, size_t size, problem *why) {
    return write_with_mode(path, data, size, 0666, why);
}

bool file_write_privately(const char *path, const void *data, size_t size, problem *why) {
    return write_with_mode(path, data, size, 0600, why);
}

static int error_inside(const char *folder) {
    char *inside = memory_format("%s/.", folder);
    int error = access(inside, W_OK | X_OK) == 0 ? 0 : errno;
    free(inside);
    return error;
}

int folder_writing_error(const char *path) {
    int error = error_inside(path);
    if (error != ENOENT)
        return error;
    char *copy = memory_format("%s", path);
    error = error_inside(dirname(copy));
    free(copy);
    return error;
}

char *path_beside(const char *naming_file, const char *path) {
    const char *slash = strrchr(naming_file, '/');
    int folder_length = slash && path[0] != '/' ? (int)(slash - naming_file) + 1 : 0;
    return memory_format("%.*s%s", folder_length, naming_file, path);
}

char *path_absolute(const char *path) {
    char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
    char *whole = memory_format("%s/%s", folder ? folder : "", path);
    char *result = NEW(char, strlen(whole) + 1), *rest = whole;
    size_t size = 0;
    for (const char *step; (step = strsep(&rest, "/"));) {
        if (strcmp(step, "..") == 0)
            size = size ? (size_t)((char *)memrchr(result, '/', size) - result) : 0;
        else if (*step && strcmp(step, ".") != 0)
            size += (size_t)sprintf(result + size, "/%s", step);
    }
    result[0] = '/';
    result[size ? size : 1] = 0;
    free(whole);
    free(folder);
    return result;
}
