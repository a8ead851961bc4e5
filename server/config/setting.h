// A row of the settings table, and a reader for each kind of value. Private to config/.
#pragma once

#include "base/json.h"
#include "config/config.h"

typedef struct setting setting;

typedef struct reading {
    const setting *row;
    const json_value *value; // Absent only for a section.
    void *field;             // What the row's offset leads to.
    const char *file;        // The config's path.
    problem *why;
} reading;

typedef bool setting_reader(const reading *in);

struct setting {
    const char *key; // NULL ends a table.
    setting_reader *read;
    size_t offset;        // From its section's field.
    const char *fallback; // As JSON. NULL: an absent key leaves the field as it is.
    double min, max;
    const setting *rows; // Of a section.
};

setting_reader read_section;     // Whatever its rows fill.
setting_reader read_nothing;     // A string, for editors.
setting_reader read_flag;        // bool
setting_reader read_count;       // uint32_t
setting_reader read_thousandths; // 32 bits: metres to millimetres, seconds to milliseconds.
setting_reader read_path;        // char *
setting_reader read_address;     // socket_address
setting_reader read_level;       // uint32_t
setting_reader read_maps;        // config_maps
setting_reader read_profiles;    // config

// Checks an object of 1 to `count_limit` members, whose keys are names of 1 to `name_limit` bytes.
bool check_names(const reading *in, uint32_t count_limit, size_t name_limit);
