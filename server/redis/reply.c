#include "reply.h"

#include <stdlib.h>
#include <string.h>

#include "fanwire/memory.h"

static bool has_type(const reply *reply, enum reply_type type) {
    return reply && reply->type == type;
}

enum reply_status reply_status(const reply *reply) {
    return reply ? reply->status : REPLY_ERROR;
}

bool reply_failed(const reply *reply) {
    return reply_status(reply) != REPLY_OK;
}

bool reply_is_nil(const reply *reply) {
    return !reply || reply->type == REPLY_TYPE_NIL;
}

const char *reply_text(const reply *reply) {
    return has_type(reply, REPLY_TYPE_TEXT) ? reply->text : NULL;
}

size_t reply_length(const reply *reply) {
    return has_type(reply, REPLY_TYPE_TEXT) ? reply->size : 0;
}

int64_t reply_int(const reply *reply) {
    if (!has_type(reply, REPLY_TYPE_TEXT)) {
        return has_type(reply, REPLY_TYPE_INTEGER) ? reply->integer : 0;
    }
    char *end = NULL;
    int64_t whole = strtoll(reply->text, &end, 10);
    if (*end == '\0') {
        return whole;
    }
    // Redis writes some scores with a fraction or an exponent.
    double real = strtod(reply->text, &end);
    return *end == '\0' && real > -0x1p63 && real < 0x1p63 ? (int64_t)real : 0;
}

size_t reply_count(const reply *reply) {
    return has_type(reply, REPLY_TYPE_ARRAY) ? reply->size : 0;
}

const reply *reply_at(const reply *reply, size_t index) {
    return index < reply_count(reply) ? &reply->elements[index] : NULL;
}

reply reply_of_failure(enum reply_status status, const char *why) {
    return (reply){REPLY_TYPE_TEXT, status, strlen(why), .text = (char *)why};
}

bool reply_equals(const reply *reply, const char *text) {
    return reply_status(reply) == REPLY_OK && reply_text(reply) && strcmp(reply->text, text) == 0;
}

bool reply_has_code(const reply *reply, const char *code) {
    size_t length = strlen(code);
    return reply_failed(reply) && reply_length(reply) > length &&
           memcmp(reply->text, code, length) == 0 && reply->text[length] == ' ';
}

// A kept reply is one block: every element, then every text.
struct block {
    reply *elements;
    char *texts;
};

// NOLINTBEGIN(misc-no-recursion): as deep as the reply, which our own commands and scripts shape.
static void measure(const reply *part, size_t *element_count, size_t *text_bytes) {
    *element_count += reply_count(part);
    *text_bytes += part->type == REPLY_TYPE_TEXT ? part->size + 1 : 0;
    for (size_t i = 0; i < reply_count(part); i++) {
        measure(&part->elements[i], element_count, text_bytes);
    }
}

static void copy_into(reply *copy, const reply *part, struct block *block) {
    *copy = *part;
    if (part->type == REPLY_TYPE_TEXT) {
        copy->text = memcpy(block->texts, part->text, part->size + 1);
        block->texts += part->size + 1;
    } else if (part->type == REPLY_TYPE_ARRAY) {
        copy->elements = block->elements;
        block->elements += part->size;
        for (size_t i = 0; i < part->size; i++) {
            copy_into(&copy->elements[i], &part->elements[i], block);
        }
    }
}
// NOLINTEND(misc-no-recursion)

reply *reply_keep(const reply *reply) {
    if (!reply) {
        return NULL;
    }
    size_t element_count = 1;
    size_t text_bytes = 0;
    measure(reply, &element_count, &text_bytes);
    struct reply *copy = memory_resize(NULL, element_count * sizeof *copy + text_bytes);
    copy_into(copy, reply, &(struct block){copy + 1, (char *)(copy + element_count)});
    return copy;
}

void reply_free(reply *reply) {
    free(reply);
}
