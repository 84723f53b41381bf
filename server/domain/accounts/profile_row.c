#include "profile_row.h"

bool profile_row_has(const reply *row, enum profile_column column, const char *text) {
    const char *value = reply_text(reply_at(row, column));
    return value && strcmp(value, text) == 0;
}

void profile_row_write(buffer *out, const char *id, const reply *row) {
    buffer_add_text(out, "{\"id\":\"");
    buffer_add_text(out, id);
    buffer_add_text(out, "\",\"username\":");
    buffer_add_json_text(out, reply_text(reply_at(row, ROW_USERNAME)));
    buffer_add_text(out, ",\"name\":");
    buffer_add_json_text(out, reply_text(reply_at(row, ROW_NAME)));
    buffer_add_text(out, ",\"avatar\":");
    buffer_add_json_text(out, reply_text(reply_at(row, ROW_AVATAR)));
    const char *data = reply_text(reply_at(row, ROW_DATA));
    if (data) {
        buffer_add_text(out, ",\"data\":");
        buffer_add_text(out, data);
    }
}
