/* In a file of Valgrind's --xtree-memory, each snapshot is a metric, named by its root's label. */
#pragma once

#include "model/metric.h"

#define HPA_XTREE_DESCRIPTION "xtree.produce_report"

static const struct {
    const char *key, *meaning;
    hpa_metric metric;
} HPA_XTREE_TABLES[] = {
    {"curB :", "currently allocated Bytes", HPA_END_BYTES},
    {"curBk :", "currently allocated Blocks", HPA_END_BLOCKS},
    {"totB :", "total allocated Bytes", HPA_TOTAL_BYTES},
    {"totBk :", "total allocated Blocks", HPA_TOTAL_BLOCKS},
    {"totFdB :", "total Freed Bytes", HPA_FREED_BYTES},
    {"totFdBk :", "total Freed Blocks", HPA_FREED_BLOCKS},
};

/* The metric of a tree with this root, or HPA_NO_METRIC for an ordinary snapshot. */
static inline hpa_metric hpa_xtree_metric(hpa_text root_label)
{
    for (size_t i = 0; i < HPA_COUNT(HPA_XTREE_TABLES); i++)
        if (hpa_starts(hpa_trim(root_label), HPA_XTREE_TABLES[i].key))
            return HPA_XTREE_TABLES[i].metric;
    return HPA_NO_METRIC;
}
