#include "site.h"

#include <sodium.h>

#include "fanwire/assets.h"
#include "fanwire/map.h"
#include "fanwire/openrpc.h"
#include "response.h"

#define ETAG_BYTES 16
// Avatars are addresses that users or the app chose, so images alone may come from elsewhere.
#define PAGE_POLICY                                                                                \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' https: data:; "       \
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors"

struct file {
    struct asset asset;
    const char *type;
    char etag[2 * ETAG_BYTES + sizeof "\"\""]; // made at the first request
};

struct site {
    map files; // by path, without its first slash
    buffer openrpc;
    buffer widget_policy;
};

static const struct page {
    const char *path;
    const char *file;
    bool is_widget; // read-only, so allowed origins may frame it
} pages[] = {
    {"", "index.html", false},
    {"overlay", "overlay.html", true},
    {"wall", "wall.html", true},
};

static const char *type_of(const char *name) {
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
        {".json", TYPE_JSON},
    };
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++) {
        if (strcmp(extension, types[i][0]) == 0) {
            return types[i][1];
        }
    }
    return "application/octet-stream";
}

static void add_file(site *site, const struct asset *asset) {
    struct file *file = memory_new(sizeof *file);
    *file = (struct file){.asset = *asset, .type = type_of(asset->name)};
    map_put(&site->files, asset->name, file);
}

site *site_new(const options *options) {
    site *site = memory_new(sizeof *site);
    for (const struct asset *asset = web_assets; asset->name; asset++) {
        add_file(site, asset);
    }
    openrpc_write(&site->openrpc);
    add_file(site, &(struct asset){"openrpc.json", site->openrpc.data, site->openrpc.length});
    buffer_add_text(&site->widget_policy, PAGE_POLICY " 'self'");
    for (size_t i = 0; i < options->allowed_origins.count; i++) {
        buffer_printf(&site->widget_policy, " %s", options->allowed_origins.items[i]);
    }
    return site;
}

void site_free(site *site) {
    map_clear(&site->files, free);
    buffer_free(&site->openrpc);
    buffer_free(&site->widget_policy);
    free(site);
}

static const char *etag_of(struct file *file) {
    if (!file->etag[0]) {
        unsigned char hash[ETAG_BYTES];
        char hex[2 * ETAG_BYTES + 1];
        crypto_generichash(hash, sizeof hash, (const unsigned char *)file->asset.bytes,
                           file->asset.length, NULL, 0);
        sodium_bin2hex(hex, sizeof hex, hash, sizeof hash);
        snprintf(file->etag, sizeof file->etag, "\"%s\"", hex);
    }
    return file->etag;
}

static const struct page *find_page(const char *path) {
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        if (strcmp(path, pages[i].path) == 0 || strcmp(path, pages[i].file) == 0) {
            return &pages[i];
        }
    }
    return NULL;
}

bool site_answer(site *site, exchange *exchange) {
    const char *path = exchange->head.path + (exchange->head.path[0] == '/');
    const struct page *page = find_page(path);
    struct file *file = map_get(&site->files, page ? page->file : path);
    if (!file) {
        return false;
    }
    struct response response = {.status = 304, .etag = etag_of(file)};
    if (page && page->is_widget) {
        response.policy = buffer_text(&site->widget_policy);
    } else if (page) {
        response.policy = PAGE_POLICY " 'none'";
        response.headers = "X-Frame-Options: DENY\r\nCross-Origin-Opener-Policy: same-origin\r\n";
    }
    const char *cached = exchange->head.if_none_match;
    if (!cached || !strstr(cached, response.etag)) {
        response.status = 200;
        response.type = file->type;
        response.body = file->asset.bytes;
        response.length = file->asset.length;
    }
    response_send(exchange, &response);
    return true;
}
