#include "info.h"

#include <stdio.h>
#include <string.h>

// `label` is a line break, the field's name and a colon.
static void copy_field(const char *text, const char *label, char *value, size_t size) {
    const char *line = strstr(text, label);
    const char *start = line ? line + strlen(label) : "";
    snprintf(value, size, "%.*s", (int)strcspn(start, "\r\n"), start);
}

void info_parse(const reply *reply, struct server_info *info) {
    const char *text = reply_text(reply) ? reply_text(reply) : "";
    if (reply_failed(reply)) {
        *info = (struct server_info){.error = text};
        return;
    }
    *info = (struct server_info){.is_sentinel = strstr(text, "_mode:sentinel") != NULL,
                                 .is_cluster = strstr(text, "\ncluster_enabled:1") != NULL,
                                 .is_replica = strstr(text, "\nrole:slave") != NULL,
                                 .is_loading = strstr(text, "\nloading:1") != NULL};
    copy_field(text, "\nredis_version:", info->version, sizeof info->version);
    copy_field(text, "\nrun_id:", info->run_id, sizeof info->run_id);
    copy_field(text, "\nmaxmemory_policy:", info->eviction_policy, sizeof info->eviction_policy);
}
