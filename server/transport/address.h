// IP addresses and networks. IPv4 is held in its IPv6-mapped form, so one comparison serves both.
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>

#define CLIENT_NAME_SIZE sizeof "ffff:ffff:ffff:ffff::/64"

struct network {
    struct in6_addr base;
    int bits;
};

struct network_list {
    struct network *items;
    size_t count;
};

struct in6_addr address_of_socket(const struct sockaddr_storage *socket_address);
// What limits count by: the IPv4 address, or the /64 around an IPv6 one, which one home can own.
void address_name_client(const struct in6_addr *address, char name[CLIENT_NAME_SIZE]);
// Replaces `client` with the rightmost hop of X-Forwarded-For that is not a trusted proxy. Hops
// further left were written by the client itself. Cuts `header` up.
void address_follow_hops(const struct network_list *proxies, char *header, struct in6_addr *client);

// "10.0.0.0/8", "fd00::/8" or one address.
bool network_parse(const char *text, struct network *network);
bool network_list_has(const struct network_list *list, const struct in6_addr *address);
