#include "navgate/ctl/units.h"

#include <string.h>

field_unit unit_of(const ProtobufCMessageDescriptor *type, const ProtobufCFieldDescriptor *field) {
    const field_unit *row = field_units;
    while (row->message &&
           (strcmp(row->field, field->name) != 0 || strcmp(row->message, type->name) != 0))
        row++;
    return *row;
}

double unit_scale(unit which) {
    return which == UNIT_MM || which == UNIT_MM_PER_SECOND || which == UNIT_MM_STEPS ? 1000 : 1;
}

const char *unit_placeholder(unit which) {
    switch (which) {
    case UNIT_MM:
    case UNIT_MM_STEPS:
        return "METRES";
    case UNIT_MM_PER_SECOND:
        return "METRES_PER_SECOND";
    case UNIT_MS:
        return "MILLISECONDS";
    case UNIT_DEGREES:
        return "DEGREES";
    case UNIT_PERCENT:
        return "PERCENT";
    case UNIT_NONE:
        break;
    }
    return "N";
}
