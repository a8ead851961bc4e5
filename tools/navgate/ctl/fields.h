// Messages as the shell writes and reads them, driven by their descriptors and units: lengths in
// metres, enum values by their short names, bytes in hexadecimal. Main thread only.
#pragma once

#include <cjson/cJSON.h>
#include <navgate/messages.h>
#include <stdio.h>

#include "base/problem.h"
#include "navgate/ctl/units.h"

// fields.c

// "nav_move" for STRATEGY_NAV_MOVE. Valid until the next call.
const char *enum_short_name(const ProtobufCEnumDescriptor *type, const ProtobufCEnumValue *value);
// Whether it holds a message that has named fields in the shell, unlike a point or a rotation.
bool field_is_nested(const ProtobufCFieldDescriptor *field);
// Whether commas separate the items of a list of these.
bool field_takes_commas(const ProtobufCFieldDescriptor *field);
// Of one value, or one item of a list, in its struct.
size_t field_item_size(const ProtobufCFieldDescriptor *field);
// What a value of the field looks like, such as "X,Y,Z". The caller frees it.
char *field_form(const ProtobufCMessageDescriptor *type, const ProtobufCFieldDescriptor *field);
// An object with the form of every field, by its path. The caller owns it.
cJSON *message_forms(const ProtobufCMessageDescriptor *type);
// Adds `item` to a text that may be NULL, and frees the old text.
char *text_join(char *list, const char *separator, const char *item);

// values.c

// Reads one value, or one item of a list, into `out`. The field is not nested.
bool value_parse(const ProtobufCFieldDescriptor *field, unit in, const char *text, void *out);

// assign.c. Both work on the heap, as navgate_free expects.

ProtobufCMessage *message_new(const ProtobufCMessageDescriptor *type);
// Takes PATH=VALUE, or a flag's path alone. A path is field names and list indices, joined by
// dots. A list grows by each value given, and a message or a list of them also takes JSON.
bool message_assign(ProtobufCMessage *message, const char *assignment, problem *why);

// show.c

// The caller owns it.
cJSON *message_to_json(const ProtobufCMessage *message);
// An object as indented lines of "key: value".
void print_outline(FILE *out, const cJSON *object, int depth);
// An event as one line of "path=value", leaving out what is zero or empty.
void print_event(FILE *out, const cJSON *event);
