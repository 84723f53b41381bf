#include "address.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IPV4_OFFSET 12
#define IPV4_PREFIX_BITS 96
#define ADDRESS_BITS 128

static struct in6_addr map_ipv4(const struct in_addr *ipv4) {
    struct in6_addr mapped = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(mapped.s6_addr + IPV4_OFFSET, ipv4, sizeof *ipv4);
    return mapped;
}

static bool parse(const char *text, size_t length, struct in6_addr *address) {
    char copy[INET6_ADDRSTRLEN];
    if (length >= sizeof copy) {
        return false;
    }
    memcpy(copy, text, length);
    copy[length] = '\0';
    struct in_addr ipv4;
    if (inet_pton(AF_INET, copy, &ipv4) == 1) {
        *address = map_ipv4(&ipv4);
        return true;
    }
    return inet_pton(AF_INET6, copy, address) == 1;
}

struct in6_addr address_of_socket(const struct sockaddr_storage *socket_address) {
    if (socket_address->ss_family == AF_INET) {
        return map_ipv4(&((const struct sockaddr_in *)socket_address)->sin_addr);
    }
    return ((const struct sockaddr_in6 *)socket_address)->sin6_addr;
}

void address_name_client(const struct in6_addr *address, char name[CLIENT_NAME_SIZE]) {
    if (IN6_IS_ADDR_V4MAPPED(address)) {
        inet_ntop(AF_INET, address->s6_addr + IPV4_OFFSET, name, CLIENT_NAME_SIZE);
        return;
    }
    struct in6_addr network = {0};
    memcpy(&network, address, sizeof network / 2);
    char text[CLIENT_NAME_SIZE - (sizeof "/64" - 1)];
    inet_ntop(AF_INET6, &network, text, sizeof text);
    snprintf(name, CLIENT_NAME_SIZE, "%s/64", text);
}

// Some proxies add the port: "192.0.2.1:50000", "[2001:db8::1]:50000".
static bool parse_hop(const char *hop, struct in6_addr *address) {
    if (hop[0] == '[') {
        return parse(hop + 1, strcspn(hop + 1, "]"), address);
    }
    bool has_one_colon = strchr(hop, ':') == strrchr(hop, ':');
    return parse(hop, has_one_colon ? strcspn(hop, ":") : strlen(hop), address);
}

void address_follow_hops(const struct network_list *proxies, char *header,
                         struct in6_addr *client) {
    char *hop = header + strlen(header);
    while (hop > header && network_list_has(proxies, client)) {
        while (hop > header && strchr(", \t", hop[-1])) {
            *--hop = '\0';
        }
        while (hop > header && !strchr(", \t", hop[-1])) {
            hop--;
        }
        struct in6_addr address;
        if (!parse_hop(hop, &address)) {
            return;
        }
        *client = address;
    }
}

bool network_parse(const char *text, struct network *network) {
    size_t length = strcspn(text, "/");
    if (!parse(text, length, &network->base)) {
        return false;
    }
    network->bits = ADDRESS_BITS;
    if (text[length] == '\0') {
        return true;
    }
    const char *digits = text + length + 1;
    size_t count = strspn(digits, "0123456789");
    if (count == 0 || count > 3 || digits[count] != '\0') {
        return false;
    }
    network->bits = (int)strtol(digits, NULL, 10) + (strchr(text, ':') ? 0 : IPV4_PREFIX_BITS);
    return network->bits <= ADDRESS_BITS;
}

static bool network_has(const struct network *network, const struct in6_addr *address) {
    int whole = network->bits / 8;
    int rest = network->bits % 8;
    return memcmp(&network->base, address, (size_t)whole) == 0 &&
           (rest == 0 ||
            (network->base.s6_addr[whole] ^ address->s6_addr[whole]) >> (8 - rest) == 0);
}

bool network_list_has(const struct network_list *list, const struct in6_addr *address) {
    for (size_t i = 0; i < list->count; i++) {
        if (network_has(&list->items[i], address)) {
            return true;
        }
    }
    return false;
}
