// The transport's state in one worker.
#pragma once

#include "listeners.h"
#include "wheel.h"

struct transport {
    app *app;
    listeners *listeners;
    size_t worker;

    struct lws_context *lws;
    struct lws_vhost *site_vhost;
    struct lws_vhost *metrics_vhost;
    struct acceptor *site_acceptor;
    struct acceptor *metrics_acceptor;

    wheel *wheel;
    struct writer *writer;
    struct tls_sockets *tls_sockets;
    struct site *site;
    struct drain *drain; // set once draining has begun

    struct peer *peers; // oldest first
    int64_t scrapers;   // peers of the metrics listener
    int64_t next_warning_ms;
};
