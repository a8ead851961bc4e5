// Records the scripted match into the file given, with plain names or with markup in them; or the
// voyage.
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "support/recorded_match.h"

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("Usage: record_fixture plain|markup|voyage FILE.journal\n", stderr);
        return 2;
    }
    log_set_level(LEVEL_ERROR);
    file_bytes bytes = {0};
    problem why;
    match_names names = strcmp(argv[1], "markup") == 0 ? MARKUP_NAMES : PLAIN_NAMES;
    const char *recorded =
        strcmp(argv[1], "voyage") == 0
            ? record_voyage("journals")
            : record_scripted_match("journals", names, movement_settings_default());
    bool ok = file_read(recorded, 1 << 20, &bytes, &why) &&
              file_write_atomically(argv[2], bytes.data, bytes.size, &why);
    if (!ok)
        fprintf(stderr, "%s\n", why.text);
    free(bytes.data);
    return !ok;
}
