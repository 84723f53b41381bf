// Profile fields as other systems send them. users.h has the rules for one field.
#pragma once

#include <jansson.h>

#include "fanwire/id.h"
#include "fanwire/users.h"

// Two words and a tab fit in a cursor.
#define HANDLE_MAX 256

// The text in NFKC with case folded, whether or not it is a username; free it.
char *text_folded(const char *text);
// The string in `value`, if it is one that the field may hold and is not empty. Otherwise NULL.
const char *field_from_json(enum user_field field, const json_t *value);
// Copies a person's id that was sent as a string or an integer. False for anything else.
bool person_id_from_json(const json_t *value, char id[ID_MAX + 1]);
