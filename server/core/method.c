#include "fanwire/method.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "fanwire/app.h"

// Every domain's rows, sorted by name. Built once, and constant from then on.
struct table {
    const struct method *rows[STATS_METHODS];
    size_t count;
};

static int by_name(const void *left, const void *right) {
    return strcmp((*(const struct method *const *)left)->name,
                  (*(const struct method *const *)right)->name);
}

static const struct table *table(void) {
    static struct table table;
    if (table.count > 0) {
        return &table;
    }
    for (const struct domain *const *domain = app_domains; *domain; domain++) {
        for (const struct method *row = (*domain)->methods; row && row->name; row++) {
            assert(table.count < STATS_METHODS);
            table.rows[table.count++] = row;
        }
    }
    qsort(table.rows, table.count, sizeof(const struct method *), by_name);
    return &table;
}

static const struct method *const *find_row(const char *name) {
    const struct method wanted = {.name = name};
    const struct method *key = &wanted;
    return bsearch(&key, table()->rows, table()->count, sizeof(const struct method *), by_name);
}

const struct method *method_find(const char *name) {
    const struct method *const *row = find_row(name);
    return row ? *row : NULL;
}

size_t method_count(void) {
    return table()->count;
}

const struct method *method_at(size_t index) {
    return table()->rows[index];
}

size_t method_index(const struct method *method) {
    size_t index = 0;
    while (table()->rows[index] != method) {
        index++;
    }
    return index;
}
