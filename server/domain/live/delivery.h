// Turns an account's lines into events for its connections. Each function takes what follows the
// line's kind, and may change it in place.
#pragma once

#include "topic.h"

// "PREVIOUS_SEQ ENTRY"
void delivery_event(topic *topic, char *text);
// "READ_SEQ UNREAD"
void delivery_read(topic *topic, char *text);
// "ORIGIN OTHER"
void delivery_relation(topic *topic, char *text);
