// Networks, X-Forwarded-For and origins.
#include "fuzz.h"
#include "transport/address.h"
#include "transport/origin.h"

void fuzz_one(char *text, size_t length, arena *arena) {
    (void)length;
    (void)arena;
    origin_is_well_formed(text);
    assert(!origin_is_own(text, "a.test", true) || strncasecmp(text, "https://a.test", 14) == 0);

    struct network network;
    struct network_list proxies = {&network, 1};
    if (network_parse(text, &network)) {
        assert(network_list_has(&proxies, &network.base));
    }
    network_parse("10.0.0.0/8", &network);
    struct in6_addr client = network.base;
    address_follow_hops(&proxies, text, &client);
    char name[CLIENT_NAME_SIZE];
    address_name_client(&client, name);
}
