#include "routes.h"

#include "fanwire/connection.h"
#include "metrics.h"
#include "response.h"
#include "site.h"

#define API_PREFIX "/api/"
#define SOCKET_PATH "/ws"
#define RETRY_MS 1000

static bool is_at(const exchange *exchange, const char *path) {
    return strcmp(exchange->head.path, path) == 0;
}

// Returns false, so that a check can end with it.
static bool refuse(exchange *exchange, int status, enum error error, const char *message) {
    struct response response = {.status = status};
    response.retry_ms = status == 429 || status == 503 ? RETRY_MS : 0;
    response_fail(exchange, response, error, message);
    return false;
}

static void refuse_verb(exchange *exchange, const char *allow, const char *message) {
    response_fail(exchange, (struct response){.status = 405, .headers = allow},
                  ERROR_INVALID_REQUEST, message);
}

static bool check_body(exchange *exchange) {
    if (exchange->head.body_kind == BODY_CHUNKED) {
        return refuse(exchange, 411, ERROR_INVALID_REQUEST,
                      "send the body with a Content-Length, not in chunks");
    }
    if (exchange->head.body_kind == BODY_INVALID) {
        return refuse(exchange, 400, ERROR_INVALID_REQUEST, "Content-Length must be one number");
    }
    return exchange->head.body_length <= MESSAGE_MAX ||
           refuse(exchange, 413, ERROR_INVALID_REQUEST, "a body may have 64 KiB at most");
}

static bool check_origin(exchange *exchange) {
    return !exchange->head.is_foreign ||
           refuse(exchange, 403, ERROR_FORBIDDEN,
                  "pages of this origin may not use the server; see --allow-origin");
}

// Anyone else was counted when the socket was accepted.
static bool check_proxied_client(exchange *exchange) {
    return !exchange->peer->is_proxy || peer_count_as(exchange->peer, &exchange->head.client) ||
           refuse(exchange, 429, ERROR_RATE_LIMITED, "too many connections from this address");
}

static void send_result(void *context, const struct api_output *output) {
    exchange *exchange = context;
    exchange->call = NULL;
    response_send(exchange, &(struct response){.status = output->status,
                                               .type = TYPE_JSON,
                                               .body = output->json,
                                               .length = output->length,
                                               .retry_ms = output->retry_ms});
}

static void answer_api(exchange *exchange) {
    static const char preflight[] = "Access-Control-Allow-Methods: POST\r\n"
                                    "Access-Control-Allow-Headers: Authorization, Content-Type\r\n"
                                    "Access-Control-Max-Age: 7200\r\n";
    const struct head *head = &exchange->head;
    if (head->verb == VERB_OPTIONS) {
        response_send(exchange, &(struct response){.status = 204, .headers = preflight});
    } else if (head->verb != VERB_POST) {
        refuse_verb(exchange, "Allow: POST, OPTIONS\r\n", "methods are called with POST");
    } else {
        struct api_input input = {.method = head->path + strlen(API_PREFIX),
                                  .token = head_token(head),
                                  .address = exchange->peer->client,
                                  .body = buffer_text(&exchange->body),
                                  .length = exchange->body.length};
        exchange->call =
            api_call_start(exchange->peer->transport->app, &input, send_result, exchange);
    }
}

static void send_text(exchange *exchange, const char *type, const char *text) {
    response_send(exchange, &(struct response){
                                .status = 200, .type = type, .body = text, .length = strlen(text)});
}

static void answer_readiness(exchange *exchange) {
    const transport *transport = exchange->peer->transport;
    if (transport->drain) {
        refuse(exchange, 503, ERROR_OVERLOADED, "the server is shutting down");
    } else if (!app_is_ready(transport->app)) {
        refuse(exchange, 503, ERROR_STORE_UNAVAILABLE, "Redis is not answering");
    } else {
        send_text(exchange, TYPE_TEXT, "ready\n");
    }
}

static void answer_metrics(exchange *exchange) {
    const listeners *listeners = exchange->peer->transport->listeners;
    buffer text = {0};
    metrics_write(&text, listeners->all_stats, listeners->workers);
    send_text(exchange, METRICS_TYPE, buffer_text(&text));
    buffer_free(&text);
}

static void answer_get(exchange *exchange) {
    const peer *peer = exchange->peer;
    if (is_at(exchange, "/healthz")) {
        send_text(exchange, TYPE_TEXT, "ok\n");
    } else if (is_at(exchange, "/readyz")) {
        answer_readiness(exchange);
    } else if (peer->is_scraper && is_at(exchange, "/metrics")) {
        answer_metrics(exchange);
    } else if (!peer->is_scraper && is_at(exchange, SOCKET_PATH)) {
        response_fail(exchange,
                      (struct response){.status = 426, .headers = "Upgrade: websocket\r\n"},
                      ERROR_INVALID_REQUEST,
                      "this path takes a WebSocket; a proxy must pass the Upgrade header on");
    } else if (peer->is_scraper || !site_answer(peer->transport->site, exchange)) {
        refuse(exchange, 404, ERROR_NOT_FOUND, "nothing is at this path");
    }
}

void routes_answer(exchange *exchange) {
    const struct head *head = &exchange->head;
    if (!check_body(exchange) || !check_proxied_client(exchange)) {
        return;
    }
    if (!exchange->peer->is_scraper && strncmp(head->path, API_PREFIX, strlen(API_PREFIX)) == 0) {
        if (check_origin(exchange)) {
            answer_api(exchange);
        }
    } else if (head->verb == VERB_GET || head->verb == VERB_HEAD) {
        answer_get(exchange);
    } else {
        refuse_verb(exchange, "Allow: GET, HEAD\r\n", "only paths under /api/ take more than GET");
    }
}

bool routes_admit_websocket(exchange *exchange) {
    if (exchange->peer->is_scraper || exchange->head.verb != VERB_GET ||
        !is_at(exchange, SOCKET_PATH)) {
        return refuse(exchange, 404, ERROR_NOT_FOUND, "the WebSocket is at " SOCKET_PATH);
    }
    if (exchange->peer->transport->drain) {
        return refuse(exchange, 503, ERROR_OVERLOADED, "the server is shutting down");
    }
    return check_origin(exchange) && check_proxied_client(exchange);
}
