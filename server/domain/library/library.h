// What the files of the library domain share.
#pragma once

#include "fanwire/id.h"
#include "fanwire/request.h"

void handle_put_book(request *request);
void handle_delete_book(request *request);
void handle_book(request *request);
void handle_books(request *request);
void handle_put_author(request *request);
void handle_put_topic(request *request);
void handle_delete_author(request *request);
void handle_delete_topic(request *request);
void handle_authors(request *request);
void handle_topics(request *request);

redis_call *library_script(const request *request, const char *name);
// Fails the request and returns false unless the id is NULL or that of an author or topic, as
// `kind` says.
bool library_check_heading(request *request, const char *id, enum id_kind kind);
// "author" or "topic".
const char *library_kind_name(enum id_kind kind);
