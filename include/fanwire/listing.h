// Answers with a page whose items a script has written as JSON (lib/listing.lua).
#pragma once

#include "fanwire/list.h"

struct listing_row {
    const char *member;
    int64_t score;
    const char *item;
};

bool listing_has_more(const reply *listing);
size_t listing_count(const reply *listing);
struct listing_row listing_row(const reply *listing, size_t index);

// Finishes the request.
void listing_answer(request *request, const list_query *query, const reply *listing);
// Adds the query to the call and sends it. The script's listing, or its failure, ends the request.
void listing_send(request *request, list_query *query, redis_call *call);
