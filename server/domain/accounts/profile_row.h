// A profile as profile.read() of lib/profile.lua returns it.
#pragma once

#include "fanwire/buffer.h"
#include "fanwire/redis.h"

enum profile_column {
    ROW_STATE,
    ROW_PRIVATE,
    ROW_SUSPENDED,
    ROW_USERNAME,
    ROW_NAME,
    ROW_AVATAR,
    ROW_DATA,
    ROW_SURNAME,
    ROW_CREATED,
    ROW_HANDLE,
    ROW_REFRESHED,
    ROW_PINNED,
    ROW_IS_LACKING, // --profile-url should be asked
};

// Whether the column holds this text.
bool profile_row_has(const reply *row, enum profile_column column, const char *text);
// Adds the fields that every profile has, and leaves the object open.
void profile_row_write(buffer *out, const char *id, const reply *row);
