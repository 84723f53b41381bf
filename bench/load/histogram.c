#include "histogram.h"

#define STEPS (1 << HISTOGRAM_STEP_BITS)

void histogram_add(histogram *histogram, int64_t us) {
    int scale = 0;
    while (us >> scale >= STEPS) {
        scale++;
    }
    histogram->buckets[scale * STEPS + (us >> scale)]++;
    histogram->count++;
}

int64_t histogram_percentile(const histogram *histogram, int percent) {
    int64_t bucket = 0;
    for (int64_t seen = histogram->buckets[0]; seen * 100 < histogram->count * percent;) {
        seen += histogram->buckets[++bucket];
    }
    return (bucket % STEPS) << (bucket / STEPS);
}
