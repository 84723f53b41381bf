#include "webhook.h"

#include <sodium.h>
#include <stdlib.h>
#include <time.h>

#include "fanwire/id.h"

#define ID_PREFIX "msg_"
#define ID_BYTES 16

enum word { WORD_STAMP, WORD_TYPE, WORD_FROM, WORD_TO, WORD_AT, WORD_ALERT, WORD_COUNT };

webhook *webhook_parse(const char *entry) {
    size_t size = strlen(entry) + 1;
    webhook *parsed = memory_new(sizeof *parsed + 2 * size);
    char *whole = memcpy(parsed + 1, entry, size);
    char *rest = memcpy(whole + size, entry, size);
    const char *words[WORD_COUNT];
    for (size_t index = 0; index < WORD_COUNT; index++) {
        words[index] = strsep(&rest, " ");
        // Every word must be safe to put in JSON as it is, which is the rule for ids.
        if (!words[index] || !id_is_valid(words[index])) {
            free(parsed);
            return NULL;
        }
    }
    *parsed = (webhook){.entry = whole,
                        .type = words[WORD_TYPE],
                        .from = words[WORD_FROM],
                        .to = words[WORD_TO],
                        .stamp_us = strtoll(words[WORD_STAMP], NULL, 10),
                        .at = strtoll(words[WORD_AT], NULL, 10),
                        .is_alert = words[WORD_ALERT][0] == '1'};
    return parsed;
}

static bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

bool webhook_is_gap(const webhook *webhook) {
    return same(webhook->type, "gap");
}

bool webhook_is_deletion(const webhook *webhook) {
    return same(webhook->type, "delete");
}

static bool names(const webhook *webhook, const char *id) {
    return same(webhook->from, id) || same(webhook->to, id);
}

// A `delete` has one id for both `from` and `to`.
bool webhook_conflicts(const webhook *a, const webhook *b) {
    return (names(a, b->from) && names(a, b->to)) || (names(b, a->from) && names(b, a->to));
}

webhook_id webhook_id_of(const webhook *webhook) {
    webhook_id id = {ID_PREFIX};
    unsigned char digest[ID_BYTES];
    crypto_generichash(digest, sizeof digest, (const unsigned char *)webhook->entry,
                       strlen(webhook->entry), NULL, 0);
    size_t used = strlen(ID_PREFIX);
    sodium_bin2hex(id.text + used, sizeof id.text - used, digest, sizeof digest);
    return id;
}

static void add_iso_time(buffer *out, int64_t ms) {
    time_t seconds = (time_t)(ms / 1000);
    struct tm parts = {0};
    char text[32] = "";
    gmtime_r(&seconds, &parts);
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts);
    buffer_printf(out, "\"%s.%03dZ\"", text, (int)(ms % 1000));
}

void webhook_write_body(const webhook *webhook, buffer *out) {
    static const char *const kinds[] = {
        [ID_USER] = "user", [ID_AUTHOR] = "author", [ID_TOPIC] = "topic"};
    buffer_printf(out, "{\"type\":\"%s\",\"timestamp\":", webhook->type);
    add_iso_time(out, webhook->at);
    if (webhook_is_gap(webhook)) {
        buffer_add_text(out, ",\"data\":{\"from\":null,\"to\":null,\"kind\":null");
    } else {
        buffer_printf(out, ",\"data\":{\"from\":\"%s\",\"to\":\"%s\",\"kind\":\"%s\"",
                      webhook->from, webhook->to, kinds[id_kind_of(webhook->to)]);
    }
    buffer_printf(out, ",\"at\":%lld,\"alert\":%s}}", (long long)webhook->at,
                  webhook->is_alert ? "true" : "false");
}
