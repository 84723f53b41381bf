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
    // As params of every method, since the fuzzer would be slow to guess their names.
    for (size_t i = 0; i < method_count(); i++) {
        each = rpc_read_body(&app, method_at(i)->name, text, length);
        each->id = "1";
        answer_and_free(each);
    }
}
