#include <stdlib.h>

#include "../bulk/await.h"
#include "../bulk/walk.h"
#include "exporters.h"
#include "fanwire/cell.h"
#include "fanwire/id.h"

struct edge_export {
    app *app;
    const struct relation *relation;
    bool is_requests;
    buffer text;

    // The sets at hand.
    struct collection sets[WALK_KEYS_MAX];
    char owners[WALK_KEYS_MAX][ID_MAX + 1];
    reply *owner_fields[WALK_KEYS_MAX]; // state and name
    const struct member *members;
};

// Each result says whether the member lives: one that is being erased is still in some sets.
static void add_edge(void *context, size_t index, const reply *is_live) {
    struct edge_export *export = context;
    const struct member *member = &export->members[index];
    const char *owner = export->owners[member->collection];
    const reply *fields = export->owner_fields[member->collection];
    const char *state = reply_text(reply_at(fields, 0));
    if (!reply_text(is_live) || !state || strcmp(state, "live") != 0) {
        return;
    }
    bool is_follow = export->relation->is_kept_by_target;
    cell_add_id(&export->text, is_follow ? member->name : owner);
    buffer_add_text(&export->text, ",");
    cell_add_id(&export->text, is_follow ? owner : member->name);
    buffer_add_text(&export->text, ",");
    cell_add_time(&export->text, (int64_t)strtod(member->value, NULL));
    if (is_follow) {
        buffer_add_text(&export->text, export->is_requests ? ",true," : ",false,");
        cell_add_text(&export->text,
                      id_kind_of(owner) == ID_USER ? NULL : reply_text(reply_at(fields, 1)));
    }
    buffer_add_text(&export->text, "\n");
}

static bool write_members(void *context, const struct member *members, size_t count) {
    struct edge_export *export = context;
    batch *batch = batch_new(export->app->store, "export/is_live");
    for (size_t i = 0; i < count; i++) {
        batch_item(batch, members[i].name);
    }
    export->members = members;
    return await_batch(export->app, batch, add_edge, export) && export_write(&export->text);
}

static bool write_sets(void *context, const char *const *keys, size_t key_count) {
    struct edge_export *export = context;
    app *app = export->app;
    redis_call *calls[WALK_KEYS_MAX] = {0};
    size_t count = 0;
    for (size_t i = 0; i < key_count; i++) {
        if (store_key_id(app->store, keys[i], export->owners[count], ID_MAX + 1)) {
            store_key user = store_account_key(app->store, export->owners[count], "user");
            calls[count] = key_command(app->redis, "HMGET", user.text);
            redis_arg(calls[count], "state");
            redis_arg(calls[count], "name");
            export->sets[count++] = (struct collection){keys[i], COLLECTION_SORTED_SET};
        }
    }
    if (!await_calls(app, calls, count, export->owner_fields)) {
        return false;
    }
    bool succeeded = walk_members(app, app->redis, export->sets, count, write_members, export);
    for (size_t i = 0; i < count; i++) {
        reply_free(export->owner_fields[i]);
    }
    return succeeded;
}

static bool write_all(struct edge_export *export, const char *key_name) {
    app *app = export->app;
    store_key pattern = store_account_key(app->store, "*", key_name);
    return walk_keys(app, app->redis, pattern.text, write_sets, export);
}

bool export_edges(app *app, const struct relation *relation) {
    struct edge_export export = {app, relation};
    for (size_t i = 0; i < relation->layout.count; i++) {
        buffer_printf(&export.text, "%s%c", relation->layout.fields[i].name,
                      i + 1 < relation->layout.count ? ',' : '\n');
    }
    // Requests come first, so that one which is accepted meanwhile is not missed.
    export.is_requests = relation->change == CHANGE_FOLLOW;
    bool succeeded =
        export_write(&export.text) && (!export.is_requests || write_all(&export, "requests"));
    export.is_requests = false;
    succeeded = succeeded && write_all(&export, relation->key_name);
    buffer_free(&export.text);
    return succeeded;
}
