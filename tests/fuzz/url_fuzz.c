// Redis URLs: one that is accepted leads somewhere.
#include "fuzz.h"
#include "redis/url.h"

void fuzz_one(char *text, size_t length, arena *arena) {
    (void)length;
    (void)arena;
    struct redis_url url = {0};
    if (!redis_url_parse(text, &url)) {
        assert(url.endpoint_count >= 1 && url.endpoint_count <= URL_MAX_ENDPOINTS);
        for (size_t i = 0; i < url.endpoint_count; i++) {
            const struct redis_endpoint *endpoint = &url.endpoints[i];
            assert(endpoint->port ? *endpoint->host && endpoint->port <= 65535 : !!url.socket_path);
            free(redis_endpoint_name(endpoint, &url));
        }
    }
    redis_url_clear(&url);
}
