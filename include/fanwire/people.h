// Answers with a page of people: {items:[{user, at}], total, next}.
#pragma once

#include "fanwire/list.h"

struct people_page {
    const char **ids;
    int64_t *scores;
    size_t count;
    int64_t total; // negative if unknown
    bool has_more;
    // Where the next page starts, if that is past the last item; for walks that skip entries.
    const char *resume_id;
    int64_t resume_score;
    // Optional: sees the whole result just before the request finishes, unless it was cut short or
    // a profile was missing.
    void (*on_result)(request *request);
};

// Reads what page.read() returned into the request's arena.
struct people_page *people_page_read(request *request, const reply *page);
// Looks up the profiles, leaves out deleted accounts, and finishes the request.
void people_answer(request *request, const list_query *query, const struct people_page *page);
