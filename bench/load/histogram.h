// Durations in buckets that are less than 1% wide.
#pragma once

#include <stdint.h>

#define HISTOGRAM_STEP_BITS 8
#define HISTOGRAM_SCALES 32

typedef struct histogram {
    int64_t count;
    int64_t buckets[HISTOGRAM_SCALES << HISTOGRAM_STEP_BITS];
} histogram;

void histogram_add(histogram *histogram, int64_t us);
// 0 if it is empty.
int64_t histogram_percentile(const histogram *histogram, int percent);
