#include <ctype.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>

#include "fanwire/cell.h"
#include "fanwire/clock.h"

#define DIGITS "0123456789"
// As seconds this is the year 5138, and as milliseconds 1973: smaller numbers are seconds.
#define FIRST_MS INT64_C(100000000000)
#define LAST_MS (FIRST_MS * 1000)
#define DAY_MS INT64_C(86400000)
#define EPOCH_DIGITS_MAX 19

void cell_add_time(buffer *out, int64_t ms) {
    if (ms >= FIRST_MS) {
        buffer_add_int(out, ms);
    } else if (ms > 0) {
        buffer_printf(out, "%d.%03d", (int)(ms / 1000), (int)(ms % 1000));
    }
}

// Reads ".5" or ",500123" if that comes next.
static int read_milliseconds(const char **text) {
    const char *at = *text;
    if ((*at != '.' && *at != ',') || !isdigit((unsigned char)at[1])) {
        return 0;
    }
    int ms = 0;
    at++;
    for (int place = 100; isdigit((unsigned char)*at); at++, place /= 10) {
        ms += (*at - '0') * place;
    }
    *text = at;
    return ms;
}

static bool may_be_date(uint64_t number) {
    bool is_day_number = number >= 36526 && number < 55154; // 2000 to 2050
    uint64_t month = number / 100 % 100;
    uint64_t day = number % 100;
    return is_day_number || (number >= 19900101 && number < 21000101 && month >= 1 && month <= 12 &&
                             day >= 1 && day <= 31);
}

static enum time_reading read_epoch(const char *cell, int64_t *ms) {
    size_t digits = strspn(cell, DIGITS);
    const char *rest = cell + digits;
    bool may_be_thousands = *rest == ',' && digits <= 3;
    int fraction = read_milliseconds(&rest);
    if (digits > 0 && strncasecmp(rest, "e+", 2) == 0) {
        return TIME_ROUNDED;
    }
    if (digits == 0 || digits > EPOCH_DIGITS_MAX || *rest || may_be_thousands) {
        return TIME_INVALID;
    }
    uint64_t number = strtoull(cell, NULL, 10);
    if (number < FIRST_MS) {
        *ms = (int64_t)number * 1000 + fraction;
        bool has_three_decimals = cell + digits + strlen(".000") == rest; // as cell_add_time writes
        if (may_be_date(number) && !has_three_decimals) {
            return TIME_MAY_BE_DATE;
        }
        return *ms > 0 ? TIME_READ : TIME_ABSENT;
    }
    while (number >= LAST_MS) {
        number /= 1000;
    }
    *ms = (int64_t)number;
    return TIME_READ;
}

// Returns what follows the first format that fits, or NULL.
static const char *read_format(const char *text, const char *const *formats, struct tm *time) {
    for (; *formats; formats++) {
        struct tm attempt = *time;
        const char *rest = strptime(text, *formats, &attempt);
        if (rest && !isdigit((unsigned char)*rest) && attempt.tm_year >= 70) {
            *time = attempt;
            return rest;
        }
    }
    return NULL;
}

static const char *read_date(const char *cell, enum date_order order, struct tm *time) {
    static const char *const plain[] = {"%Y-%m-%d", "%Y/%m/%d",     "%d.%m.%Y", "%d.%m.%y",
                                        "%d %b %Y", "%d-%b-%Y",     "%d-%b-%y", "%b %d, %Y",
                                        "%b %d %Y", "%a, %d %b %Y", NULL};
    static const char *const day_first[] = {"%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", NULL};
    static const char *const month_first[] = {"%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", NULL};
    const char *rest = read_format(cell, plain, time);
    if (!rest && order != DATE_ORDER_UNKNOWN) {
        rest = read_format(cell, order == DATE_DAY_FIRST ? day_first : month_first, time);
    }
    return rest;
}

static bool is_utc(const char *zone) {
    return !*zone || strcasecmp(zone, "UTC") == 0 || strcasecmp(zone, "GMT") == 0 ||
           strcmp(zone, "z") == 0;
}

static bool read_calendar(const char *cell, enum date_order order, int64_t *ms) {
    static const char *const clocks[] = {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M", NULL};
    static const char *const zones[] = {"%z", NULL};
    struct tm time = {0};
    const char *rest = read_date(cell, order, &time);
    if (rest && *rest) {
        rest = read_format(rest + strspn(rest, "Tt, "), clocks, &time);
    }
    if (!rest) {
        return false;
    }
    int fraction = read_milliseconds(&rest);
    rest += strspn(rest, " ");
    rest = is_utc(rest) ? "" : read_format(rest, zones, &time);
    if (!rest || !is_utc(rest + strspn(rest, " "))) {
        return false;
    }
    long offset = time.tm_gmtoff;
    int day = time.tm_mday;
    *ms = ((int64_t)timegm(&time) - offset) * 1000 + fraction;
    return time.tm_mday == day && *ms >= 0; // timegm turns 30 February into March
}

enum time_reading cell_read_time(const char *cell, enum date_order order, int64_t *ms) {
    *ms = 0;
    if (!*cell_read_text(cell) || strcasecmp(cell, "null") == 0) {
        return TIME_ABSENT;
    }
    // 1.706.779.800 is one number, but a single mark may be a decimal point.
    char digits[CELL_DIGITS_MAX];
    const char *rest = cell_read_groups(cell, digits, sizeof digits);
    bool is_grouped = rest && !*rest && strlen(digits) > strlen("999999");
    enum time_reading reading = read_epoch(is_grouped ? digits : cell, ms);
    if (reading != TIME_INVALID) {
        return reading;
    }
    if (read_calendar(cell, order, ms)) {
        return *ms > 0 ? TIME_READ : TIME_ABSENT;
    }
    int64_t other = 0;
    bool is_day_first = order == DATE_ORDER_UNKNOWN && read_calendar(cell, DATE_DAY_FIRST, ms);
    bool is_month_first =
        order == DATE_ORDER_UNKNOWN && read_calendar(cell, DATE_MONTH_FIRST, &other);
    if (is_day_first && is_month_first && *ms == other) {
        return TIME_READ;
    }
    return is_day_first || is_month_first ? TIME_NEEDS_ORDER : TIME_INVALID;
}

enum date_order cell_date_order(const char *cell) {
    int64_t ms = 0;
    bool is_day_first = read_calendar(cell, DATE_DAY_FIRST, &ms);
    if (is_day_first == read_calendar(cell, DATE_MONTH_FIRST, &ms)) {
        return DATE_ORDER_UNKNOWN;
    }
    return is_day_first ? DATE_DAY_FIRST : DATE_MONTH_FIRST;
}

bool time_is_future(int64_t ms) {
    return ms > clock_now_ms() + DAY_MS;
}
