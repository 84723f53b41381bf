// Ids of users, authors and topics. An id needs no escaping in JSON, and holds no space or brace,
// so it can stand in a hash tag and in a line of words.
#pragma once

#include <stdbool.h>

#define ID_MAX 128
// For error messages.
#define ID_RULE "1 to 128 printable ASCII characters without space, braces, quote or backslash"

enum id_kind { ID_USER, ID_AUTHOR, ID_TOPIC };

bool id_is_valid(const char *text);
// "author:" or "topic:" and then only digits is the library's.
enum id_kind id_kind_of(const char *id);
