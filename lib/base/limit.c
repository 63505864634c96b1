#include "base/limit.h"

#include "base/option_name.h"

/* The highest values keep every id within 32 bits and every length within an int. */
const hpa_limit_info hpa_limit_table[HPA_LIMIT_KINDS] = {
    [HPA_LIMIT_LINE] = {"line", "bytes in a line or a string", 16U << 20, 1U << 29},
    [HPA_LIMIT_DEPTH] = {"depth", "frames in a stack", 1000000, 1U << 30},
    [HPA_LIMIT_NESTING] = {"nesting", "levels of JSON or XML", 64, 1U << 30},
    [HPA_LIMIT_COUNT] = {"count", "frames, stacks, sizes, snapshots or live blocks", 50000000,
                         1U << 30},
    [HPA_LIMIT_FRAMES] = {"frames", "frames in all stacks together", 200000000, UINT64_MAX},
    [HPA_LIMIT_DECOMPRESSED] = {"decompressed", "bytes after decompression", 16ULL << 30,
                                UINT64_MAX},
};

void hpa_fail_for_limit(hpa_pool *pool, const hpa_limits *limits, hpa_limit limit)
{
    hpa_fail(pool, HPA_BAD_INPUT, "past the limit of %" PRIu64 " %s; raise it with %s %s=N",
             hpa_limit_value(limits, limit), hpa_limit_table[limit].what,
             hpa_option_name(pool, "limit"), hpa_limit_table[limit].name);
}
