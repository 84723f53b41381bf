#include "relations.h"

#define FROM "from source src actor"
#define TO "to target dst dest destination"
#define TIME                                                                                       \
    "time timestamp createdat created createdon createddate createdtime datecreated creationdate " \
    "insertedat date datetime at since when ts epoch unixtime timems timestampms createdatms "

static const struct field follow_fields[] = {
    {"follower", FIELD_ID, "follower subscriber fan followedby", FROM},
    {"followed", FIELD_ID, "followed followee following followable leader subscribedto", TO},
    {"time", FIELD_TIME, TIME "followedat followedon followedsince followtime followdate"},
    {"requested", FIELD_TEXT, "requested isrequested pending ispending"},
    {"library_name", FIELD_TEXT, "libraryname"},
};

static const struct field block_fields[] = {
    {"blocker", FIELD_ID, "blocker blockedby", FROM},
    {"blocked", FIELD_ID, "blocked blockee", TO},
    {"time", FIELD_TIME, TIME "blockedat blockedon"},
};

static const struct field mute_fields[] = {
    {"muter", FIELD_ID, "muter mutedby", FROM},
    {"muted", FIELD_ID, "muted mutee", TO},
    {"time", FIELD_TIME, TIME "mutedat mutedon"},
};

static const struct relation relations[] = {
    {"follows", CHANGE_FOLLOW, {follow_fields, COUNT_OF(follow_fields), true}, "fans", true},
    {"blocks", CHANGE_BLOCK, {block_fields, COUNT_OF(block_fields), true}, "blocked"},
    {"mutes", CHANGE_MUTE, {mute_fields, COUNT_OF(mute_fields), true}, "muted"},
};

const struct relation *relation_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(relations); i++) {
        if (strcmp(relations[i].name, name) == 0) {
            return &relations[i];
        }
    }
    return NULL;
}
