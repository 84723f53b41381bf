// Replies, and the parser that builds each in an arena rather than with a malloc for each element.
#pragma once

#include "fanwire/redis.h"

enum reply_type { REPLY_TYPE_NIL, REPLY_TYPE_TEXT, REPLY_TYPE_INTEGER, REPLY_TYPE_ARRAY };

struct reply {
    enum reply_type type;
    enum reply_status status;
    size_t size; // of the text, or of the array
    union {
        char *text;
        int64_t integer;
        reply *elements;
    };
};

typedef struct reply_parser reply_parser;

reply_parser *reply_parser_new(void);
void reply_parser_free(reply_parser *parser);
void reply_parser_feed(reply_parser *parser, const char *bytes, size_t length);
// The next whole reply, valid until this is called again; or NULL.
reply *reply_parser_next(reply_parser *parser);
// Whether the bytes were not Redis's protocol.
bool reply_parser_has_failed(const reply_parser *parser);

// Borrows `why`.
reply reply_of_failure(enum reply_status status, const char *why);
bool reply_equals(const reply *reply, const char *text);
// Whether this is an error from Redis whose first word is `code`.
bool reply_has_code(const reply *reply, const char *code);
