// The workers' stats in Prometheus's text format.
#pragma once

#include "fanwire/buffer.h"
#include "fanwire/stats.h"

#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

void metrics_write(buffer *out, const stats *all_stats, size_t workers);
