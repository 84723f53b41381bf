// Single values in a CSV file: the guard that keeps text from running as a formula, ids and times.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "fanwire/arena.h"
#include "fanwire/buffer.h"
#include "fanwire/options.h"

#define CELL_DIGITS_MAX 32

// Adds the text as one field: quoted if need be, and behind an apostrophe if a spreadsheet would
// take it for a formula, or cell_read_text for no value. NULL is an empty field.
void cell_add_text(buffer *out, const char *text);
// As cell_add_text, but also guards an id that cell_read_id would take for a damaged number.
void cell_add_id(buffer *out, const char *id);
// Joined by semicolons, with a backslash before each semicolon or backslash in a name.
void cell_add_names(buffer *out, struct text_list names);
// In a form that cell_read_time reads back exactly.
void cell_add_time(buffer *out, int64_t ms);

// Undoes the guard of cell_add_text, and leaves any other apostrophe. A database's NULL or \N is
// "".
const char *cell_read_text(const char *cell);
// Returns NULL and sets `id`, or says what is wrong with the cell, as in "is empty".
const char *cell_read_id(const char *cell, const char **id);
// Undoes cell_add_names, after cell_read_text. For NULL, `items` is NULL.
struct text_list cell_read_names(arena *arena, const char *cell);
// A spreadsheet's #N/A, #REF! and the like.
bool cell_starts_with_error(const char *text);
// If the text starts with digits in groups of three, such as 1,234 or 1 234 567, copies the digits
// and returns what follows. Otherwise NULL.
const char *cell_read_groups(const char *text, char *digits, size_t size);
// True, false, yes, no, 1, 0 and their short forms, in any case.
bool cell_read_flag(const char *cell, bool *flag);

enum date_order { DATE_ORDER_UNKNOWN, DATE_DAY_FIRST, DATE_MONTH_FIRST };

enum time_reading {
    TIME_READ,
    TIME_ABSENT, // empty, 0 or NULL
    TIME_INVALID,
    TIME_NEEDS_ORDER, // 01/02/2024, in a file whose order is unknown
    TIME_MAY_BE_DATE, // 20240102, or a spreadsheet's day number: absurd as seconds
    TIME_ROUNDED,     // 1.7E+12
};

// Epoch numbers in any unit from seconds to nanoseconds, ISO 8601, and dates as spreadsheets write
// them. A time without a zone is UTC.
enum time_reading cell_read_time(const char *cell, enum date_order order, int64_t *ms);
// The order that this cell proves, as 13/02/2024 does.
enum date_order cell_date_order(const char *cell);
// By more than a wrong zone or clock explains.
bool time_is_future(int64_t ms);
