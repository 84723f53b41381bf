// Tells faults from changes in flight. A sweep names suspects; each is then looked at again by
// itself, and is a fault only if several looks find the very same facts, and the journal does not
// explain them.
#pragma once

#include "../bulk/await.h"
#include "../bulk/progress.h"
#include "fanwire/buffer.h"

#define INSPECTION_CALLS_MAX 2

typedef struct checker checker;

struct subject {
    const char *id;
    const char *detail; // may be empty
};

// One kind of thing that can be wrong.
struct inspection {
    const char *name;
    // Makes the calls that gather the facts, and returns how many. Each answer starts with the
    // result of inspect.trail (lib/inspect.lua).
    size_t (*ask)(app *app, struct subject subject, redis_call **calls);
    // Adds a sentence to `fault` if the facts are wrong.
    void (*judge)(struct subject subject, reply *const *answers, buffer *fault);
    // It may leave its work to the journal. False after log_fatal.
    bool (*mend)(app *app, struct subject subject);
};

static inline bool trail_is_pending(const reply *answer) {
    return reply_int(reply_at(reply_at(answer, 0), 0)) == 1;
}

struct tally {
    int64_t faults;
    int64_t mended;
};

checker *checker_new(app *app);
void checker_free(checker *checker);
app *checker_app(const checker *checker);
progress *checker_progress(checker *checker);
struct tally checker_tally(const checker *checker);

// The rest return false after log_fatal.
// Looks at each subject once, and suspects those that seem wrong.
bool checker_inspect(checker *checker, const struct inspection *inspection,
                     const struct subject *subjects, size_t count);
bool checker_suspect(checker *checker, const struct inspection *inspection, struct subject subject);
// Reports the suspects that are faults, and with --repair mends them.
bool checker_conclude(checker *checker);
// For a fault that no change in flight can cause, and that nothing mends.
void checker_report(checker *checker, const char *format, ...) PRINTF_LIKE(2);
