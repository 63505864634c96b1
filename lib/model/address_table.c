#include "model/address_table.h"

void hpa_reserve_addresses(hpa_pool *pool, hpa_address_table *table, size_t more)
{
    /* With a mean of four blocks, one bucket in twenty overflows. */
    enum { BLOCKS_PER_BUCKET = 4 };
    size_t buckets = table->mask + 1;
    if (table->tags && table->count + more <= buckets * BLOCKS_PER_BUCKET)
        return;
    while (table->count + more > buckets * BLOCKS_PER_BUCKET)
        buckets *= 2;
    hpa_address_table larger = {
        .tags = hpa_resize(pool, NULL, buckets, sizeof *larger.tags),
        .slots = hpa_resize(pool, NULL, buckets, HPA_BUCKET_SLOTS * sizeof *larger.slots),
        .mask = buckets - 1};
    memset(larger.tags, 0, buckets * sizeof *larger.tags);
    for (size_t bucket = 0; table->tags && bucket <= table->mask; bucket++)
        for (uint64_t used = table->tags[bucket] & HPA_TOP_TAG_BITS; used; used &= used - 1) {
            hpa_addressed_block block = *hpa_slot_of_tag(table, bucket, used);
            hpa_add_address(&larger, block, hpa_hash_of_address(block.address));
        }
    hpa_release(table->tags);
    hpa_release(table->slots);
    *table = larger;
}
