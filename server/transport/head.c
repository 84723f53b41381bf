#include "head.h"

#include "fanwire/memory.h"
#include "origin.h"

#define FORWARDED_HOST "x-forwarded-host:"
#define LENGTH_DIGITS_MAX 18

static char *copy_header(struct lws *wsi, enum lws_token_indexes token) {
    int length = lws_hdr_total_length(wsi, token);
    if (length <= 0) {
        return NULL;
    }
    // Some versions want room for a separator after the last part of a repeated header.
    int size = length + 2;
    char *value = memory_new((size_t)size);
    lws_hdr_copy(wsi, value, size, token);
    return value;
}

static bool header_has(struct lws *wsi, enum lws_token_indexes token, const char *word) {
    char *value = copy_header(wsi, token);
    bool is_found = value && strcasestr(value, word);
    free(value);
    return is_found;
}

static enum verb verb_of(int method) {
    switch (method) {
    case LWSHUMETH_GET:
        return VERB_GET;
    case LWSHUMETH_HEAD:
        return VERB_HEAD;
    case LWSHUMETH_POST:
        return VERB_POST;
    case LWSHUMETH_OPTIONS:
        return VERB_OPTIONS;
    default:
        return VERB_OTHER;
    }
}

static void read_body_kind(struct head *head, struct lws *wsi) {
    char *length = copy_header(wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH);
    size_t digits = length ? strspn(length, "0123456789") : 0;
    if (lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_TRANSFER_ENCODING) > 0) {
        head->body_kind = BODY_CHUNKED;
    } else if (!length) {
        bool may_have_body = head->verb == VERB_POST || head->verb == VERB_OTHER;
        head->body_kind = may_have_body ? BODY_UNSTATED : BODY_SIZED;
    } else if (digits == 0 || digits > LENGTH_DIGITS_MAX || length[digits] != '\0') {
        head->body_kind = BODY_INVALID;
    } else {
        head->body_kind = BODY_SIZED;
        head->body_length = strtoull(length, NULL, 10);
    }
    free(length);
}

static bool is_own_page(const peer *peer, const char *origin) {
    bool has_tls = peer->transport->listeners->tls && !peer->is_proxy;
    char forwarded[256];
    if (peer->is_proxy &&
        lws_hdr_custom_copy(peer->wsi, forwarded, sizeof forwarded, FORWARDED_HOST,
                            sizeof FORWARDED_HOST - 1) > 0 &&
        origin_is_own(origin, forwarded, has_tls)) {
        return true;
    }
    char *host = copy_header(peer->wsi, WSI_TOKEN_HOST);
    bool is_own = host && origin_is_own(origin, host, has_tls);
    free(host);
    return is_own;
}

// An allowed origin is repeated in a header of the answer, so its form is checked too.
static bool is_allowed(const peer *peer, const char *origin) {
    return (origin_is_well_formed(origin) || strcmp(origin, "null") == 0) &&
           (origin_is_listed(&peer->transport->app->options->allowed_origins, origin) ||
            is_own_page(peer, origin));
}

static struct in6_addr find_client(const peer *peer) {
    struct in6_addr client = peer->address;
    char *hops = peer->is_proxy ? copy_header(peer->wsi, WSI_TOKEN_X_FORWARDED_FOR) : NULL;
    if (hops) {
        address_follow_hops(&peer->transport->listeners->proxies, hops, &client);
        free(hops);
    }
    return client;
}

void head_read(struct head *head, const peer *peer) {
    struct lws *wsi = peer->wsi;
    char *path = NULL;
    int length = 0;
    enum verb verb = verb_of(lws_http_get_uri_and_method(wsi, &path, &length));
    *head = (struct head){
        .verb = verb,
        .path = text_copy(path ? path : ""),
        .origin = copy_header(wsi, WSI_TOKEN_ORIGIN),
        .authorization = copy_header(wsi, WSI_TOKEN_HTTP_AUTHORIZATION),
        .if_none_match = copy_header(wsi, WSI_TOKEN_HTTP_IF_NONE_MATCH),
        .expects_continue = header_has(wsi, WSI_TOKEN_HTTP_EXPECT, "100-continue"),
        .wants_close = header_has(wsi, WSI_TOKEN_CONNECTION, "close") ||
                       !header_has(wsi, WSI_TOKEN_HTTP, "1.1"),
        .client = find_client(peer),
    };
    head->is_foreign = head->origin && !is_allowed(peer, head->origin);
    read_body_kind(head, wsi);
}

void head_clear(struct head *head) {
    free(head->path);
    free(head->origin);
    free(head->authorization);
    free(head->if_none_match);
}

const char *head_token(const struct head *head) {
    static const char scheme[] = "Bearer ";
    if (!head->authorization || strncasecmp(head->authorization, scheme, sizeof scheme - 1) != 0) {
        return NULL;
    }
    const char *token = head->authorization + sizeof scheme - 1;
    return token + strspn(token, " ");
}
