#include "fanwire/stats.h"

const int64_t stats_bucket_us[STATS_BUCKETS] = {
    250, 1000, 2500, 5000, 10000, 25000, 100000, 500000, 2500000, INT64_MAX,
};

void stats_record_call(struct method_stats *method, int64_t duration_us) {
    int bucket = 0;
    while (duration_us > stats_bucket_us[bucket]) {
        bucket++;
    }
    method->calls[bucket]++;
    method->total_us += duration_us;
}
