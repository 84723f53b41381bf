// The words in a column's name. A list is lower-case words with a space between them.
#pragma once

#include <limits.h>
#include <stdbool.h>

#define NO_MATCH INT_MAX

// The place in the list of the word that is the whole name, or is followed only by one of
// `endings`, or NO_MATCH. Case, punctuation and a remark in brackets do not count. Either list may
// be NULL.
int words_rank(const char *name, const char *list, const char *endings);
// Whether one of the name's words is listed, as "follower" is in keyOfFollower.
bool words_include(const char *name, const char *list);
// Whether the last one is.
bool words_end_in(const char *name, const char *list);

static inline bool words_match(const char *name, const char *list, const char *endings) {
    return words_rank(name, list, endings) != NO_MATCH;
}
