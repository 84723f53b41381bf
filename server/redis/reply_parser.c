#include <hiredis/hiredis.h>
#include <stdalign.h>
#include <stdlib.h>

#include "fanwire/arena.h"
#include "fanwire/log.h"
#include "fanwire/memory.h"
#include "reply.h"

// Far beyond what we ask for. It keeps a peer that is not Redis from exhausting memory in one line.
#define MAX_ELEMENTS (1 << 24)

#if HIREDIS_MAJOR >= 1
typedef size_t element_count;
#else
typedef int element_count;
#endif

struct reply_parser {
    redisReader *reader;
    redisReplyObjectFunctions builders;
    reply root;
    bool is_root_handed_out;
    arena arena;
    alignas(max_align_t) char space[16384];
};

static reply *place(const redisReadTask *task, reply value) {
    reply_parser *parser = task->privdata;
    reply *parent = task->parent ? task->parent->obj : NULL;
    reply *slot = parent ? &parent->elements[task->idx] : &parser->root;
    *slot = value;
    return slot;
}

static void *build_text(const redisReadTask *task, char *bytes, size_t length) {
    reply_parser *parser = task->privdata;
    enum reply_status status = task->type == REDIS_REPLY_ERROR ? REPLY_ERROR : REPLY_OK;
    char *text = arena_copy(&parser->arena, bytes, length);
    return place(task, (reply){REPLY_TYPE_TEXT, status, length, .text = text});
}

static void *build_array(const redisReadTask *task, element_count count) {
    reply_parser *parser = task->privdata;
    if (count > MAX_ELEMENTS) {
        return NULL;
    }
    reply *elements = arena_alloc(&parser->arena, (size_t)count * sizeof *elements);
    return place(task, (reply){REPLY_TYPE_ARRAY, REPLY_OK, (size_t)count, .elements = elements});
}

static void *build_integer(const redisReadTask *task, long long number) {
    return place(task, (reply){REPLY_TYPE_INTEGER, .integer = number});
}

static void *build_nil(const redisReadTask *task) {
    return place(task, (reply){REPLY_TYPE_NIL});
}

reply_parser *reply_parser_new(void) {
    reply_parser *parser = memory_new(sizeof *parser);
    parser->builders = (redisReplyObjectFunctions){.createString = build_text,
                                                   .createArray = build_array,
                                                   .createInteger = build_integer,
                                                   .createNil = build_nil};
    parser->reader = redisReaderCreateWithFunctions(&parser->builders);
    if (!parser->reader) {
        log_fatal("out of memory");
        abort();
    }
    parser->reader->privdata = parser;
    // With the default, the reader would free its buffer and make another after most full reads.
    parser->reader->maxbuf = (size_t)256 * 1024;
    arena_seed(&parser->arena, parser->space, sizeof parser->space);
    return parser;
}

void reply_parser_free(reply_parser *parser) {
    redisReaderFree(parser->reader);
    arena_free(&parser->arena);
    free(parser);
}

void reply_parser_feed(reply_parser *parser, const char *bytes, size_t length) {
    redisReaderFeed(parser->reader, bytes, length);
}

reply *reply_parser_next(reply_parser *parser) {
    if (parser->is_root_handed_out) {
        arena_free(&parser->arena);
        arena_seed(&parser->arena, parser->space, sizeof parser->space);
        parser->root = (reply){REPLY_TYPE_NIL};
    }
    void *whole = NULL;
    redisReaderGetReply(parser->reader, &whole);
    parser->is_root_handed_out = whole != NULL;
    return whole ? &parser->root : NULL;
}

bool reply_parser_has_failed(const reply_parser *parser) {
    return parser->reader->err != 0;
}
