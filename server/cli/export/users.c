#include "../bulk/await.h"
#include "../bulk/pins.h"
#include "../bulk/walk.h"
#include "exporters.h"
#include "fanwire/cell.h"
#include "fanwire/id.h"

// Asked for after the fields of `enum user_field` up to the password, which is never exported.
enum { ASKED_CREATED = USER_PASSWORD, ASKED_PINS, ASKED_STATE };

struct user_export {
    app *app;
    buffer text;
};

static void add_user(buffer *text, const char *id, const reply *fields) {
    cell_add_id(text, id);
    for (size_t field = 0; field < USER_PASSWORD; field++) {
        const char *value = reply_text(reply_at(fields, field));
        bool is_flag = field == USER_PRIVATE || field == USER_SUSPENDED;
        buffer_add_text(text, ",");
        cell_add_text(text, !is_flag ? value : value ? "true" : "false");
    }
    buffer_add_text(text, ",");
    cell_add_time(text, reply_int(reply_at(fields, ASKED_CREATED)));
    buffer_add_text(text, ",");
    pins_add_names(text, reply_text(reply_at(fields, ASKED_PINS)));
    buffer_add_text(text, "\n");
}

static bool write_users(void *context, const char *const *keys, size_t key_count) {
    struct user_export *export = context;
    char ids[WALK_KEYS_MAX][ID_MAX + 1];
    redis_call *calls[WALK_KEYS_MAX] = {0};
    reply *answers[WALK_KEYS_MAX];
    size_t count = 0;
    for (size_t i = 0; i < key_count; i++) {
        if (store_key_id(export->app->store, keys[i], ids[count], sizeof ids[count]) &&
            id_kind_of(ids[count]) == ID_USER) {
            redis_call *call = calls[count++] = key_command(export->app->redis, "HMGET", keys[i]);
            for (size_t field = 0; field < USER_PASSWORD; field++) {
                redis_arg(call, user_field_names[field]);
            }
            redis_arg(call, "created");
            redis_arg(call, "pinned");
            redis_arg(call, "state");
        }
    }
    if (!await_calls(export->app, calls, count, answers)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const char *state = reply_text(reply_at(answers[i], ASKED_STATE));
        if (state && strcmp(state, "live") == 0) {
            add_user(&export->text, ids[i], answers[i]);
        }
        reply_free(answers[i]);
    }
    return export_write(&export->text);
}

bool export_users(app *app) {
    struct user_export export = {app};
    buffer_add_text(&export.text, "id");
    for (size_t field = 0; field < USER_PASSWORD; field++) {
        buffer_printf(&export.text, ",%s", user_field_names[field]);
    }
    buffer_add_text(&export.text, ",created," PINS_COLUMN "\n");
    store_key pattern = store_account_key(app->store, "*", "user");
    bool succeeded = export_write(&export.text) &&
                     walk_keys(app, app->redis, pattern.text, write_users, &export);
    buffer_free(&export.text);
    return succeeded;
}
