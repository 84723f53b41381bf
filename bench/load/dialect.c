#include "dialect.h"

#include <inttypes.h>

const char *text_after(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static const char *skip_digits(const char *text) {
    return text + strspn(text, "0123456789");
}

int64_t text_number(const char *text, const char *marker, const char **cursor) {
    const char *digit = strstr(text, marker);
    if (!digit) {
        return -1;
    }
    int64_t number = 0;
    for (digit += strlen(marker); *digit >= '0' && *digit <= '9'; digit++) {
        number = number * 10 + (*digit - '0');
    }
    if (cursor) {
        *cursor = digit;
    }
    return number;
}

// `id` is where the answer's id starts, and `opening` what follows it in a result.
static struct message read_answer(const char *id, const char *opening) {
    const char *result = text_after(skip_digits(id), opening);
    return result ? (struct message){MESSAGE_RESULT, result} : (struct message){MESSAGE_ERROR, id};
}

static void write_json_rpc(buffer *out, int64_t id, const char *method, const char *params) {
    buffer_printf(out, "{\"jsonrpc\":\"2.0\",\"id\":%" PRId64 ",\"method\":\"%s\",\"params\":%s}",
                  id, method, params);
}

static struct message read_json_rpc(wire *wire, const char *text) {
    (void)wire;
    const char *event = text_after(text, "{\"jsonrpc\":\"2.0\",\"method\":\"");
    if (event) {
        return (struct message){MESSAGE_EVENT, event};
    }
    const char *id = text_after(text, "{\"jsonrpc\":\"2.0\",\"id\":");
    return read_answer(id ? id : text, ",\"result\":");
}

static void write_socket_io(buffer *out, int64_t id, const char *method, const char *params) {
    buffer_printf(out, "42%" PRId64 "[\"%s\",%s]", id, method, params);
}

static struct message read_socket_io(wire *wire, const char *text) {
    const char *event = text_after(text, "42[\"");
    if (event) {
        return (struct message){MESSAGE_EVENT, event};
    }
    if (text_after(text, "40")) {
        return (struct message){MESSAGE_WELCOME, text};
    }
    if (text[0] == '0' || text[0] == '2') {
        // "Open" is answered by joining the main namespace, and "ping" by "pong".
        const char *reply = text[0] == '0' ? "40" : "3";
        wire_queue(wire, reply, strlen(reply));
        return (struct message){MESSAGE_OTHER, text};
    }
    return read_answer(text, "[{\"result\":");
}

const struct dialect json_rpc_dialect = {"/ws", false, write_json_rpc, read_json_rpc};
const struct dialect socket_io_dialect = {"/socket.io/?EIO=4&transport=websocket", true,
                                          write_socket_io, read_socket_io};
