#include "checker.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "fanwire/clock.h"
#include "fanwire/map.h"

#define SUSPECTS_MAX 2000
#define REMEMBERED_MAX 100000
#define LOOKS 3
#define MENDS 2
#define LOOK_PAUSE_MS 50
// Longer than a running server takes to pick up what a dead one left.
#define JOURNAL_PATIENCE_MS 10000

struct finding {
    buffer fault;
    buffer facts;
    bool is_pending;
};

struct suspect {
    const struct inspection *inspection;
    char *id;
    char *detail;
    struct finding finding;
    int looks;
    bool is_confirmed;
    bool is_mended;
};

struct checker {
    app *app;
    progress progress;
    map suspects;
    map reported; // both sides of a pair can lead to one fault
    bool is_journal_idle;
    struct tally tally;
};

checker *checker_new(app *app) {
    checker *checker = memory_new(sizeof *checker);
    checker->app = app;
    return checker;
}

static void finding_free(struct finding *finding) {
    buffer_free(&finding->fault);
    buffer_free(&finding->facts);
}

static void suspect_free(void *value) {
    struct suspect *suspect = value;
    finding_free(&suspect->finding);
    free(suspect->id);
    free(suspect->detail);
    free(suspect);
}

void checker_free(checker *checker) {
    map_clear(&checker->suspects, suspect_free);
    map_clear(&checker->reported, NULL);
    free(checker);
}

app *checker_app(const checker *checker) {
    return checker->app;
}

progress *checker_progress(checker *checker) {
    return &checker->progress;
}

struct tally checker_tally(const checker *checker) {
    return checker->tally;
}

void checker_report(checker *checker, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    progress_print(&checker->progress, stdout, "%s", line);
    checker->tally.faults++;
}

static void add_facts(buffer *out, const reply *answer) { // NOLINT(misc-no-recursion)
    const char *text = reply_text(answer);
    buffer_printf(out, "%s %lld,", text ? text : "", (long long)reply_int(answer));
    for (size_t i = 0; i < reply_count(answer); i++) {
        add_facts(out, reply_at(answer, i));
    }
}

static bool look(app *app, const struct suspect *suspect, struct finding *finding) {
    struct subject subject = {suspect->id, suspect->detail};
    redis_call *calls[INSPECTION_CALLS_MAX];
    reply *answers[INSPECTION_CALLS_MAX];
    size_t count = suspect->inspection->ask(app, subject, calls);
    *finding = (struct finding){0};
    if (!await_calls(app, calls, count, answers)) {
        return false;
    }
    suspect->inspection->judge(subject, answers, &finding->fault);
    for (size_t i = 0; i < count; i++) {
        finding->is_pending = finding->is_pending || trail_is_pending(answers[i]);
        add_facts(&finding->facts, answers[i]);
        reply_free(answers[i]);
    }
    return true;
}

// Takes one more look, and drops the suspect if that clears it.
static bool examine(checker *checker, const char *key, struct suspect *suspect, bool *is_open) {
    struct finding now;
    if (!look(checker->app, suspect, &now)) {
        return false;
    }
    bool has_changed = suspect->looks > 0 &&
                       strcmp(buffer_text(&now.facts), buffer_text(&suspect->finding.facts)) != 0;
    finding_free(&suspect->finding);
    suspect->finding = now;
    suspect->is_confirmed =
        ++suspect->looks >= LOOKS && (!now.is_pending || checker->is_journal_idle);
    if (now.fault.length == 0 || has_changed) {
        suspect_free(map_remove(&checker->suspects, key));
    } else if (!suspect->is_confirmed) {
        *is_open = true;
    }
    return true;
}

// Leaves only the suspects that are faults.
static bool confirm(checker *checker) {
    int64_t patience_ends = clock_steady_ms() + JOURNAL_PATIENCE_MS;
    for (int64_t round = 1;; round++) {
        bool is_any_open = false;
        for (map_entry *entry = map_first(&checker->suspects), *next; entry; entry = next) {
            next = map_next(entry);
            struct suspect *suspect = map_value(entry);
            if (!suspect->is_confirmed &&
                !examine(checker, map_key(entry), suspect, &is_any_open)) {
                return false;
            }
        }
        if (!is_any_open) {
            return true;
        }
        progress_show(&checker->progress, "waiting for changes in flight");
        await_pause(checker->app, LOOK_PAUSE_MS * MIN_OF(round, 10));
        checker->is_journal_idle = checker->is_journal_idle || clock_steady_ms() > patience_ends;
    }
}

static bool mend_all(checker *checker) {
    for (map_entry *entry = map_first(&checker->suspects); entry; entry = map_next(entry)) {
        const struct suspect *suspect = map_value(entry);
        struct subject subject = {suspect->id, suspect->detail};
        if (!suspect->is_mended && !suspect->inspection->mend(checker->app, subject)) {
            return false;
        }
    }
    await_journal(checker->app);
    for (map_entry *entry = map_first(&checker->suspects); entry; entry = map_next(entry)) {
        struct suspect *suspect = map_value(entry);
        struct finding after = {0};
        if (!suspect->is_mended && !look(checker->app, suspect, &after)) {
            return false;
        }
        suspect->is_mended = after.fault.length == 0;
        finding_free(&after);
    }
    return true;
}

static void report(checker *checker, const char *key, struct suspect *suspect) {
    const char *outcome = suspect->is_mended              ? " (repaired)"
                          : checker->app->options->repair ? " (not repaired)"
                          : suspect->finding.is_pending   ? " (work that no server has finished)"
                                                          : "";
    checker_report(checker, "%s%s", buffer_text(&suspect->finding.fault), outcome);
    checker->tally.mended += suspect->is_mended;
    if (map_count(&checker->reported) == REMEMBERED_MAX) {
        map_remove(&checker->reported, map_key(map_first(&checker->reported)));
    }
    map_put(&checker->reported, key, checker);
}

bool checker_conclude(checker *checker) {
    if (!confirm(checker)) {
        return false;
    }
    // One mend can call for another, as when it leaves a tie on the side that was settled last.
    bool mends = checker->app->options->repair && map_count(&checker->suspects) > 0;
    for (int turn = 0; mends && turn < MENDS; turn++) {
        if (!mend_all(checker)) {
            return false;
        }
    }
    for (map_entry *entry = map_first(&checker->suspects); entry; entry = map_next(entry)) {
        report(checker, map_key(entry), map_value(entry));
    }
    map_clear(&checker->suspects, suspect_free);
    return true;
}

bool checker_suspect(checker *checker, const struct inspection *inspection,
                     struct subject subject) {
    char *key = text_format("%s %s %s", inspection->name, subject.id, subject.detail);
    if (!map_get(&checker->suspects, key) && !map_get(&checker->reported, key)) {
        struct suspect *suspect = memory_new(sizeof *suspect);
        *suspect = (struct suspect){inspection, text_copy(subject.id), text_copy(subject.detail)};
        map_put(&checker->suspects, key, suspect);
    }
    free(key);
    return map_count(&checker->suspects) < SUSPECTS_MAX || checker_conclude(checker);
}

bool checker_inspect(checker *checker, const struct inspection *inspection,
                     const struct subject *subjects, size_t count) {
    redis_call **calls = memory_new((count * INSPECTION_CALLS_MAX + 1) * sizeof(redis_call *));
    reply **answers = memory_new((count * INSPECTION_CALLS_MAX + 1) * sizeof(reply *));
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += inspection->ask(checker->app, subjects[i], calls + total);
    }
    bool was_answered = await_calls(checker->app, calls, total, answers);
    bool succeeded = was_answered;
    buffer fault = {0};
    for (size_t i = 0; succeeded && i < count; i++) {
        fault.length = 0;
        inspection->judge(subjects[i], answers + i * (total / count), &fault);
        succeeded = fault.length == 0 || checker_suspect(checker, inspection, subjects[i]);
    }
    for (size_t i = 0; was_answered && i < total; i++) {
        reply_free(answers[i]);
    }
    buffer_free(&fault);
    free(answers);
    free(calls);
    return succeeded;
}
