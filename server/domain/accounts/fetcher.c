#include "fanwire/fetcher.h"

#include <curl/curl.h>
#include <sodium.h>
#include <stdlib.h>
#include <strings.h>
#include <utlist.h>
#include <uv.h>

#include "fanwire/clock.h"
#include "fanwire/log.h"
#include "signature.h"

#define TRANSFERS_MAX 256
#define REDIRECTS_MAX 3L

struct transfer {
    fetcher *fetcher;
    CURL *easy;
    struct curl_slist *headers;
    buffer answer;
    size_t answer_max;
    long status;
    char error[CURL_ERROR_SIZE];
    fetch_callback done;
    void *context;
    struct transfer *prev, *next;
};

struct watcher {
    uv_poll_t poll;
    fetcher *fetcher;
    curl_socket_t socket;
};

struct fetcher {
    loop *loop;
    CURLM *multi; // NULL once closed
    timer *timer;
    buffer signing_key;
    struct transfer *transfers;
    size_t count;
};

static void report(void *context) {
    struct transfer *transfer = context;
    const char *body = buffer_text(&transfer->answer);
    transfer->done(transfer->context,
                   &(struct fetched){transfer->error[0] ? transfer->error : NULL,
                                     (int)transfer->status, body, transfer->answer.length});
    buffer_free(&transfer->answer);
    free(transfer);
}

static void set_error(struct transfer *transfer, const char *error) {
    snprintf(transfer->error, sizeof transfer->error, "%s", error);
}

static void end_transfer(fetcher *fetcher, struct transfer *transfer) {
    curl_multi_remove_handle(fetcher->multi, transfer->easy);
    curl_easy_cleanup(transfer->easy);
    curl_slist_free_all(transfer->headers);
    DL_DELETE(fetcher->transfers, transfer);
    fetcher->count--;
    loop_later(fetcher->loop, report, transfer);
}

static void advance(fetcher *fetcher, curl_socket_t socket, int events) {
    int left = 0;
    curl_multi_socket_action(fetcher->multi, socket, events, &left);
    for (CURLMsg *message; (message = curl_multi_info_read(fetcher->multi, &left));) {
        char *owner = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        struct transfer *transfer = (struct transfer *)owner;
        curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &transfer->status);
        if (message->data.result == CURLE_WRITE_ERROR) {
            set_error(transfer, "the answer is too long");
        } else if (message->data.result != CURLE_OK) {
            set_error(transfer, curl_easy_strerror(message->data.result));
        } else if (transfer->status / 100 != 2) {
            snprintf(transfer->error, sizeof transfer->error, "HTTP status %ld", transfer->status);
        }
        end_transfer(fetcher, transfer);
    }
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    struct watcher *watcher = poll->data;
    advance(watcher->fetcher, watcher->socket,
            (status < 0 ? CURL_CSELECT_ERR : 0) | (events & UV_READABLE ? CURL_CSELECT_IN : 0) |
                (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
}

static void on_timeout(void *context) {
    advance(context, CURL_SOCKET_TIMEOUT, 0);
}

static void free_watcher(uv_handle_t *handle) {
    free(handle->data);
}

static int watch_socket(CURL *easy, curl_socket_t socket, int what, void *context, void *known) {
    (void)easy;
    fetcher *fetcher = context;
    struct watcher *watcher = known;
    if (what == CURL_POLL_REMOVE) {
        if (watcher) {
            uv_close((uv_handle_t *)&watcher->poll, free_watcher);
        }
        return 0;
    }
    if (!watcher) {
        watcher = memory_new(sizeof *watcher);
        *watcher = (struct watcher){.fetcher = fetcher, .socket = socket};
        if (uv_poll_init_socket(loop_uv(fetcher->loop), &watcher->poll, socket) != 0) {
            free(watcher);
            return 0; // the transfer times out
        }
        watcher->poll.data = watcher;
        curl_multi_assign(fetcher->multi, socket, watcher);
    }
    uv_poll_start(&watcher->poll,
                  (what & CURL_POLL_IN ? UV_READABLE : 0) |
                      (what & CURL_POLL_OUT ? UV_WRITABLE : 0),
                  on_ready);
    return 0;
}

static int set_timeout(CURLM *multi, long delay_ms, void *context) {
    (void)multi;
    fetcher *fetcher = context;
    if (delay_ms < 0) {
        timer_stop(fetcher->timer);
    } else {
        timer_start(fetcher->timer, delay_ms, 0);
    }
    return 0;
}

static size_t take_bytes(char *bytes, size_t size, size_t count, void *context) {
    struct transfer *transfer = context;
    size_t length = size * count;
    if (transfer->answer_max == 0) {
        return length;
    }
    if (transfer->answer.length + length > transfer->answer_max) {
        return 0;
    }
    buffer_add(&transfer->answer, bytes, length);
    return length;
}

static void add_header(struct transfer *transfer, char *line) {
    transfer->headers = curl_slist_append(transfer->headers, line);
    free(line);
}

static void prepare_post(struct transfer *transfer, const struct fetch *fetch) {
    unsigned char random[16];
    char made_up[2 * sizeof random + 1];
    const char *id = fetch->message_id;
    if (!id) {
        randombytes_buf(random, sizeof random);
        id = sodium_bin2hex(made_up, sizeof made_up, random, sizeof random);
    }
    int64_t seconds = clock_now_ms() / 1000;
    char signature[SIGNATURE_SIZE];
    signature_write(signature, &transfer->fetcher->signing_key, id, seconds, fetch->body,
                    fetch->length);
    add_header(transfer, text_copy("content-type: application/json"));
    add_header(transfer, text_copy("Expect:"));
    add_header(transfer, text_format("webhook-id: %s", id));
    add_header(transfer, text_format("webhook-timestamp: %lld", (long long)seconds));
    add_header(transfer, text_format("webhook-signature: %s", signature));
    curl_easy_setopt(transfer->easy, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(transfer->easy, CURLOPT_POSTFIELDSIZE, (long)fetch->length);
    curl_easy_setopt(transfer->easy, CURLOPT_COPYPOSTFIELDS, fetch->body);
}

static bool is_secure(const char *url) {
    return strncasecmp(url, "https://", strlen("https://")) == 0;
}

static void prepare(struct transfer *transfer, const struct fetch *fetch) {
    CURL *easy = transfer->easy;
    curl_easy_setopt(easy, CURLOPT_URL, fetch->url);
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, is_secure(fetch->url) ? "https" : "http,https");
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "fanwire/" FANWIRE_VERSION);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)fetch->timeout_ms);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    // Otherwise giving up on a slow DNS lookup waits for its thread.
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    if (fetch->body) {
        prepare_post(transfer, fetch);
    } else {
        curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 1L);
        curl_easy_setopt(easy, CURLOPT_MAXREDIRS, REDIRECTS_MAX);
    }
}

void fetcher_send(fetcher *fetcher, const struct fetch *fetch, fetch_callback done, void *context) {
    struct transfer *transfer = memory_new(sizeof *transfer);
    *transfer = (struct transfer){
        .fetcher = fetcher, .answer_max = fetch->answer_max, .done = done, .context = context};
    transfer->easy = fetcher->multi && fetcher->count < TRANSFERS_MAX ? curl_easy_init() : NULL;
    if (!transfer->easy) {
        set_error(transfer, fetcher->multi ? "too many requests are running" : "shutting down");
        loop_later(fetcher->loop, report, transfer);
        return;
    }
    prepare(transfer, fetch);
    DL_APPEND(fetcher->transfers, transfer);
    fetcher->count++;
    CURLMcode code = curl_multi_add_handle(fetcher->multi, transfer->easy);
    if (code != CURLM_OK) {
        set_error(transfer, curl_multi_strerror(code));
        end_transfer(fetcher, transfer);
    }
}

bool fetcher_is_url(const char *text) {
    return is_secure(text) || strncasecmp(text, "http://", strlen("http://")) == 0;
}

static bool check_url(const char *flag, const char *url) {
    return !url || fetcher_is_url(url) || log_fatal("%s must start with https:// or http://", flag);
}

fetcher *fetcher_new(loop *loop, const options *options) {
    if (!check_url("--profile-url", options->profile_url) ||
        !check_url("--webhook-url", options->webhook_url)) {
        return NULL;
    }
    buffer key = {0};
    if (options->webhook_secret && !signature_read_secret(options->webhook_secret, &key)) {
        buffer_free(&key);
        log_fatal("FANWIRE_WEBHOOK_SECRET must be base64 after \"whsec_\"");
        return NULL;
    }
    curl_global_init(CURL_GLOBAL_DEFAULT);
    fetcher *fetcher = memory_new(sizeof *fetcher);
    *fetcher = (struct fetcher){.loop = loop, .multi = curl_multi_init(), .signing_key = key};
    fetcher->timer = timer_new(loop, on_timeout, fetcher);
    curl_multi_setopt(fetcher->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(fetcher->multi, CURLMOPT_SOCKETDATA, fetcher);
    curl_multi_setopt(fetcher->multi, CURLMOPT_TIMERFUNCTION, set_timeout);
    curl_multi_setopt(fetcher->multi, CURLMOPT_TIMERDATA, fetcher);
    curl_multi_setopt(fetcher->multi, CURLMOPT_MAXCONNECTS, (long)TRANSFERS_MAX);
    return fetcher;
}

void fetcher_close(fetcher *fetcher) {
    if (!fetcher->multi) {
        return;
    }
    while (fetcher->transfers) {
        set_error(fetcher->transfers, "shutting down");
        end_transfer(fetcher, fetcher->transfers);
    }
    curl_multi_cleanup(fetcher->multi);
    fetcher->multi = NULL;
    timer_stop(fetcher->timer);
}

void fetcher_free(fetcher *fetcher) {
    if (fetcher) {
        fetcher_close(fetcher);
        timer_free(fetcher->timer);
        buffer_free(&fetcher->signing_key);
        free(fetcher);
        curl_global_cleanup();
    }
}
