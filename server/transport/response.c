#include "response.h"

#include <time.h>

#define STRICTEST_POLICY "default-src 'none'; frame-ancestors 'none'"

static const char *status_text(int status) {
    static const struct {
        int status;
        const char *text;
    } texts[] = {
        {200, "OK"},
        {204, "No Content"},
        {304, "Not Modified"},
        {400, "Bad Request"},
        {401, "Unauthorized"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {405, "Method Not Allowed"},
        {409, "Conflict"},
        {411, "Length Required"},
        {413, "Content Too Large"},
        {426, "Upgrade Required"},
        {429, "Too Many Requests"},
        {503, "Service Unavailable"},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (texts[i].status == status) {
            return texts[i].text;
        }
    }
    return "Error";
}

static void add_header(buffer *out, const char *name, const char *value) {
    if (value) {
        buffer_add_text(out, name);
        buffer_add_text(out, ": ");
        buffer_add_text(out, value);
        buffer_add_text(out, "\r\n");
    }
}

static void add_date(buffer *out) {
    time_t now = time(NULL);
    struct tm parts;
    char date[sizeof "Thu, 01 Jan 1970 00:00:00 GMT"];
    if (strftime(date, sizeof date, "%a, %d %b %Y %T GMT", gmtime_r(&now, &parts)) > 0) {
        add_header(out, "Date", date);
    }
}

static void add_browser_rules(buffer *out, const struct head *head,
                              const struct response *response) {
    add_header(out, "Cache-Control", response->etag ? "no-cache" : "no-store");
    add_header(out, "ETag", response->etag);
    add_header(out, "Content-Security-Policy",
               response->policy ? response->policy : STRICTEST_POLICY);
    buffer_add_text(out, "X-Content-Type-Options: nosniff\r\n"
                         "Referrer-Policy: no-referrer\r\n"
                         "Vary: Origin\r\n");
    if (head->origin && !head->is_foreign) {
        add_header(out, "Access-Control-Allow-Origin", head->origin);
        add_header(out, "Access-Control-Expose-Headers", "Retry-After");
    }
}

void response_send(exchange *exchange, const struct response *response) {
    buffer *out = &exchange->answer;
    buffer_reserve(out, 512 + response->length);
    buffer_printf(out, "HTTP/1.1 %d %s\r\n", response->status, status_text(response->status));
    add_date(out);
    if (response->type) {
        buffer_printf(out, "Content-Type: %s\r\nContent-Length: %zu\r\n", response->type,
                      response->length);
    }
    if (response->retry_ms > 0) {
        buffer_printf(out, "Retry-After: %lld\r\n", (long long)(response->retry_ms + 999) / 1000);
    }
    add_header(out, "WWW-Authenticate", response->status == 401 ? "Bearer" : NULL);
    add_browser_rules(out, &exchange->head, response);
    bool is_last = exchange->is_last || exchange->peer->transport->drain;
    add_header(out, "Connection", is_last ? "close" : NULL);
    buffer_add_text(out, response->headers ? response->headers : "");
    buffer_add_text(out, "\r\n");
    if (exchange->head.verb != VERB_HEAD) {
        buffer_add(out, response->body, response->length);
    }
    exchange_send(exchange);
}

void response_fail(exchange *exchange, struct response response, enum error error,
                   const char *message) {
    buffer body = {0};
    buffer_printf(&body, "{\"error\":{\"code\":%d,\"message\":", error_code(error));
    buffer_add_json_text(&body, message);
    buffer_printf(&body, ",\"data\":{\"reason\":\"%s\"", error_reason(error));
    if (response.retry_ms > 0) {
        buffer_printf(&body, ",\"retry_ms\":%lld", (long long)response.retry_ms);
    }
    buffer_add_text(&body, "}}}");
    response.type = TYPE_JSON;
    response.body = body.data;
    response.length = body.length;
    response_send(exchange, &response);
    buffer_free(&body);
}
