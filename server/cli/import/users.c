#include <stdlib.h>

#include "../bulk/await.h"
#include "../bulk/pins.h"
#include "../bulk/scratch.h"
#include "fanwire/arena.h"
#include "fanwire/cell.h"
#include "fanwire/id.h"
#include "importers.h"
#include "roster.h"

#define USERS_IN_FLIGHT 500
// After the id come the fields of `enum user_field`, up to the password, and then these.
enum { FIRST_FIELD = 1, CREATED = FIRST_FIELD + USER_PASSWORD, PINS };

static const struct field user_fields[] = {
    {"id", FIELD_ID, "id user uid uuid account sub"},
    {"username", FIELD_TEXT, "username handle screenname login nickname nick"},
    {"name", FIELD_TEXT, "name displayname firstname givenname fullname"},
    {"surname", FIELD_TEXT, "surname lastname familyname"},
    {"avatar", FIELD_TEXT, "avatar avatarurl picture pictureurl photo photourl image imageurl"},
    {"data", FIELD_TEXT, "data"},
    {"private", FIELD_TEXT, "private isprivate protected"},
    {"suspended", FIELD_TEXT, "suspended issuspended banned isbanned"},
    [CREATED] = {"created", FIELD_TIME,
                 "created createdat createdon datecreated joined joinedat datejoined registered "
                 "registeredat signupdate insertedat time timestamp"},
    [PINS] = {PINS_COLUMN, FIELD_TEXT, "pinnedfields"},
};

const struct layout user_layout = {user_fields, COUNT_OF(user_fields)};

struct user_import {
    app *app;
    struct report *report;
    scratch_set *imagined; // what a dry run would have written
    arena arena;
    struct user_change changes[USERS_IN_FLIGHT];
    int64_t lines[USERS_IN_FLIGHT];
    size_t count;
};

static const char *compact_json(arena *arena, const char *text) {
    json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL);
    if (!value) {
        return NULL;
    }
    buffer out = {0};
    buffer_add_json(&out, value);
    const char *compact = arena_text(arena, buffer_text(&out));
    buffer_free(&out);
    json_decref(value);
    return compact;
}

// An empty cell changes nothing. Returns what is wrong, or NULL.
static const char *read_field(arena *arena, enum user_field field, const char *cell,
                              const char **value) {
    if (!cell || !*cell) {
        return NULL;
    }
    if (field == USER_PRIVATE || field == USER_SUSPENDED) {
        bool flag = false;
        bool is_flag = cell_read_flag(cell, &flag);
        *value = flag ? "1" : "";
        return is_flag ? NULL : "must be true or false";
    }
    *value = field == USER_DATA ? compact_json(arena, cell) : arena_text(arena, cell);
    return *value ? user_field_problem(field, *value) : "is not JSON";
}

static void add_user(struct user_import *import, const struct record *record) {
    struct origin origin = {record->line};
    if (record->problem || id_kind_of(record->cells[0]) != ID_USER) {
        report_reject(import->report, origin, "%s",
                      record->problem ? record->problem : "the id is reserved for the library");
        return;
    }
    struct user_change change = {arena_text(&import->arena, record->cells[0]),
                                 .stamp = record->time};
    for (enum user_field field = 0; field < USER_PASSWORD; field++) {
        const char *problem = read_field(&import->arena, field, record->cells[FIRST_FIELD + field],
                                         &change.fields[field]);
        if (problem) {
            report_reject(import->report, origin, "%s %s", user_field_names[field], problem);
            return;
        }
    }
    const char *pins = record->cells[PINS];
    if (pins && *pins && !(change.pins = pins_read_names(&import->arena, pins))) {
        report_reject(import->report, origin,
                      PINS_COLUMN " must be none, or names of fields with spaces between them");
        return;
    }
    import->lines[import->count] = record->line;
    import->changes[import->count++] = change;
}

// The store cannot show a dry run what earlier rows would have done.
static void imagine(scratch_set *imagined, const struct user_change *change,
                    struct user_result *result) {
    char *handle =
        change->fields[USER_USERNAME] ? username_handle(change->fields[USER_USERNAME]) : NULL;
    if (handle && !result->is_username_taken) {
        char *claim = text_format("%s\t%s", handle, change->id);
        bool is_free = scratch_set_add(imagined, "handle", handle);
        result->is_username_taken = !is_free && !scratch_set_has(imagined, "claim", claim);
        if (is_free) {
            scratch_set_add(imagined, "claim", claim);
        }
        free(claim);
    }
    free(handle);
    buffer row = {0};
    buffer_add_text(&row, change->id);
    for (size_t field = 0; field < USER_PASSWORD; field++) {
        buffer_add_json_text(&row, change->fields[field]);
    }
    buffer_add_json_text(&row, change->pins);
    bool is_new_row = scratch_set_add(imagined, "row", buffer_text(&row));
    if (!scratch_set_add(imagined, "id", change->id)) {
        result->outcome = is_new_row ? USER_CHANGED : USER_UNCHANGED;
    }
    buffer_free(&row);
}

static void report_user(struct user_import *import, size_t index, struct user_result result) {
    const struct user_change *change = &import->changes[index];
    struct report *report = import->report;
    const char *objection = user_objection(result.outcome);
    if (objection) {
        report_reject(report, (struct origin){import->lines[index]}, "%s %s", change->id,
                      objection);
        return;
    }
    if (import->imagined) {
        imagine(import->imagined, change, &result);
    }
    if (result.is_username_taken) {
        progress_print(&report->progress, stderr,
                       "line %lld: the username %s is taken, so %s is imported without it",
                       (long long)import->lines[index], change->fields[USER_USERNAME], change->id);
    }
    report_row(report, result.outcome == USER_CREATED   ? FATE_IMPORTED
                       : result.outcome == USER_CHANGED ? FATE_UPDATED
                                                        : FATE_PRESENT);
}

static bool flush(struct user_import *import) {
    struct user_result results[USERS_IN_FLIGHT];
    bool succeeded = await_users(import->app, import->changes, import->count,
                                 import_rules(import->app->options), results);
    for (size_t i = 0; succeeded && i < import->count; i++) {
        report_user(import, i, results[i]);
    }
    import->count = 0;
    arena_free(&import->arena);
    return succeeded;
}

bool import_users(app *app, table *table, struct report *report) {
    struct user_import *import = memory_new(sizeof *import);
    import->app = app;
    import->report = report;
    import->imagined = app->options->dry_run ? scratch_set_new() : NULL;
    bool succeeded = !app->options->dry_run || import->imagined;
    int64_t rows = 0;
    for (const struct record *record; succeeded && (record = table_next(table));) {
        add_user(import, record);
        succeeded = ++rows % USERS_IN_FLIGHT != 0 || flush(import);
    }
    succeeded = succeeded && flush(import);
    scratch_set_free(import->imagined);
    free(import);
    return succeeded;
}
