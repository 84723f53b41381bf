#include "headings.h"

#include <stdlib.h>

#include "../bulk/await.h"
#include "fanwire/catalog.h"

#define REMEMBERED_MAX 50000

// Returns the id here, or "" if there is none, or NULL after log_fatal.
static char *look_up(app *app, const char *id, const char *name) {
    char *folded = *name ? catalog_fold_name(name) : NULL;
    const char *index = id_kind_of(id) == ID_AUTHOR ? "author_ids" : "topic_ids";
    store_key key = store_area_key(app->store, "library", *name ? index : "names");
    redis_call *call = key_command(app->redis, "HGET", key.text);
    redis_arg(call, !*name ? id : folded ? folded : "");
    free(folded);
    reply *answer = await_call(app, call);
    if (!answer) {
        return NULL;
    }
    char *found = text_copy(!reply_text(answer) ? "" : *name ? reply_text(answer) : id);
    reply_free(answer);
    return found;
}

bool headings_resolve(struct headings *headings, struct edge *edge, const char *name) {
    if (edge->problem || id_kind_of(edge->target) == ID_USER) {
        return true;
    }
    name = name ? name : "";
    char *key = text_format("%s %s", edge->target, name);
    char *id = map_get(&headings->found, key);
    if (!id && (id = look_up(headings->app, edge->target, name))) {
        if (map_count(&headings->found) == REMEMBERED_MAX) {
            map_clear(&headings->found, free);
        }
        map_put(&headings->found, key, id);
    }
    if (id && !*id) {
        headings->problem.length = 0;
        buffer_printf(&headings->problem, "%s is not in the library; import the books first",
                      *name ? name : edge->target);
        edge->problem = buffer_text(&headings->problem);
    }
    edge->target = id;
    free(key);
    return id != NULL;
}

void headings_free(struct headings *headings) {
    map_clear(&headings->found, free);
    buffer_free(&headings->problem);
}
