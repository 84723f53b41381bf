# Prints the calls of one round of the demo as lines of "METHOD JSON". Round 0 makes the first
# users, follows and books; each later round brings one new user.
# Variables: round, host (the id of the visitor's account), books (a file).

function id(n) {
    return "made-up-" n
}

# Low numbers come up most, so a few users become popular.
function someone() {
    return int(FIRST_USERS * rand() ^ 3)
}

function put_user(n,    adjective, animal, lap) {
    adjective = ADJECTIVES[n % ADJECTIVE_COUNT + 1]
    animal = ANIMALS[n % ANIMAL_COUNT + 1]
    lap = int(n / (ADJECTIVE_COUNT * ANIMAL_COUNT))
    printf "put_user {\"user\":\"%s\",\"username\":\"%s\",\"name\":\"%s %s\"}\n", id(n),
        tolower(adjective "_" animal) (lap ? lap + 1 : ""), adjective, animal
}

function follow(from, to) {
    if (from != to) {
        printf "follow {\"as\":\"%s\",\"user\":\"%s\"}\n", from, to
    }
}

function names(list) {
    gsub(/;/, "\",\"", list)
    return "[\"" list "\"]"
}

function put_books(first, last,    n, line, book) {
    while ((getline line < books) > 0) {
        if (line !~ /^#/ && ++n >= first && n <= last) {
            split(line, book, "|")
            printf "put_book {\"title\":\"%s\",\"authors\":%s,\"topics\":%s,", book[1],
                names(book[2]), names(book[3])
            printf "\"pages\":%d,\"price\":\"%d.50\",\"description\":\"%s\"}\n",
                120 + rand() * 400, 8 + rand() * 16, book[4]
        }
    }
}

function set_scene(    n) {
    for (n = 0; n < FIRST_USERS; n++) {
        put_user(n)
    }
    for (n = 0; n < FIRST_USERS; n++) {
        follow(id(n), id(someone()))
        follow(id(n), id(someone()))
        follow(id(n), id(someone()))
        if (n % 2 == 0) {
            follow(id(n), host)
        }
        if (n % 3 == 0) {
            follow(host, id(n))
        }
    }
    put_books(1, FIRST_BOOKS)
    follow(host, "topic:1")
}

function bring_user(n,    book) {
    put_user(n)
    follow(id(n), id(someone()))
    follow(id(n), id(int(4 * rand())))
    # Fans come in waves, which gives the chart a shape.
    if (rand() < 0.6 + 0.45 * cos(round / 12)) {
        follow(id(n), host)
    }
    if (round % 45 == 0) {
        printf "announce {\"as\":\"%s\",\"data\":{\"text\":\"%s\"}}\n", id(3 * int(6 * rand())),
            "Hello to all my fans, from a made-up user!"
    }
    if (round % 60 == 0) {
        book = FIRST_BOOKS + round / 60
        put_books(book, book)
    }
}

BEGIN {
    FIRST_USERS = 60
    FIRST_BOOKS = 12
    # The counts share no factor, so every pairing comes up before one repeats.
    ADJECTIVE_COUNT = split("Amber Brisk Cosmic Dapper Eager Fuzzy Gentle Humble Indigo Jolly " \
        "Keen Lucky Mellow Nimble Polite Quiet Rusty Sunny Tidy Velvet Witty Young Zesty",
        ADJECTIVES, " ")
    ANIMAL_COUNT = split("Otter Heron Badger Lynx Puffin Gecko Walrus Marmot Finch Tapir Newt " \
        "Bison Lemur Magpie Seal Wombat Ibis Yak Koala", ANIMALS, " ")
    srand(round + 1)
    if (round == 0) {
        set_scene()
    } else {
        bring_user(FIRST_USERS + round - 1)
    }
}
