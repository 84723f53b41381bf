// JSON-RPC messages and HTTP bodies: whatever comes, the answer is valid JSON.
#include <utlist.h>

#include "core/rpc.h"
#include "fuzz.h"

static void answer_and_free(call *call) {
    assert(call->error || call->request.method);
    if (call->id) {
        buffer answer = {0};
        buffer_add_text(&call->request.result, "{}");
        rpc_write_answer(call, &answer);
        json_t *parsed = json_loadb(answer.data, answer.length, 0, NULL);
        assert(parsed);
        assert(!call->error ||
               json_is_string(json_object_get(json_object_get(parsed, "error"), "message")));
        json_decref(parsed);
        buffer_free(&answer);
    }
    call_free(call);
}

void fuzz_one(char *text, size_t length, arena *arena) {
    (void)arena;
    app app = {0};
    call *calls = rpc_read_message(&app, text, length);
    call *each = NULL;
    call *next = NULL;
    DL_FOREACH_SAFE(calls, each, next) {
        answer_and_free(each);
    }
    // Over HTTP, with the method's name on the first line.
    char *body = memchr(text, '\n', length);
    if (body) {
        *body++ = '\0';
        each = rpc_read_body(&app, text, body, length - (size_t)(body - text));
        each->id = "1";
        answer_and_free(each);
    }
}
