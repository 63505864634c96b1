#include "model/placed_blocks.h"

/* A survey of a running program sorts all its blocks, and qsort takes several times as long as a
 * radix sort. A digit in which all addresses agree needs no pass. */
static void sort_by_address(hpa_pool *pool, hpa_placed_blocks *blocks)
{
    enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
    uint64_t differing = 0;
    HPA_EACH (block, *blocks)
        differing |= block->address ^ blocks->items->address;
    hpa_placed_block *spare = hpa_resize(pool, NULL, blocks->count, sizeof *spare);
    while (differing) {
        int shift = __builtin_ctzll(differing);
        differing &= ~((uint64_t)(DIGITS - 1) << shift);
        size_t starts[DIGITS + 1] = {0};
        HPA_EACH (block, *blocks)
            starts[(block->address >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        HPA_EACH (block, *blocks)
            spare[starts[(block->address >> shift) % DIGITS]++] = *block;
        hpa_placed_block *sorted = spare;
        spare = blocks->items;
        *blocks = (hpa_placed_blocks){sorted, blocks->count, blocks->count};
    }
    hpa_release(spare);
}

void hpa_sort_placed_blocks(hpa_pool *pool, hpa_placed_blocks *blocks)
{
    sort_by_address(pool, blocks);
    for (size_t i = 1; i < blocks->count; i++) {
        hpa_placed_block *before = &blocks->items[i - 1];
        before->size = HPA_MIN(before->size, blocks->items[i].address - before->address);
    }
}

static uint64_t rounded_up(uint64_t number, uint64_t step)
{
    return (number + step - 1) & ~(step - 1);
}

enum { ALIGNMENT = 16 };

/* Size classes, of which each doubling of the size has `classes`. */
static uint64_t class_size(uint64_t size, uint64_t classes)
{
    if (size <= ALIGNMENT)
        return size <= ALIGNMENT / 2 ? ALIGNMENT / 2 : ALIGNMENT;
    uint64_t step = (UINT64_C(1) << (63 - __builtin_clzll(size - 1))) / classes;
    return rounded_up(size, HPA_MAX(step, (uint64_t)ALIGNMENT));
}

/* A chunk starts with its size. If a free chunk follows, malloc_trim keeps that one's header. A
 * large block has a mapping of its own, and starts two words into it. */
static hpa_block_extent glibc_extent(uint64_t page_bytes, const hpa_placed_block *block,
                                     uint64_t next)
{
    enum { WORD = 8, SMALLEST_CHUNK = 32, FREE_HEADER = 40, SMALLEST_MAPPED = 128 << 10 };
    uint64_t start = block->address - HPA_MIN(block->address, (uint64_t)WORD);
    uint64_t end =
        start + HPA_MAX(rounded_up(block->size + WORD, ALIGNMENT), (uint64_t)SMALLEST_CHUNK);
    if (block->size >= SMALLEST_MAPPED && block->address % page_bytes == ALIGNMENT) {
        end = rounded_up(end, page_bytes);
        return (hpa_block_extent){start - WORD, HPA_MIN(end, next - WORD), 0};
    }
    /* A rest that is too small for a chunk stays with the block. */
    if (next < end + WORD + SMALLEST_CHUNK)
        end = next - HPA_MIN(next, (uint64_t)WORD);
    return (hpa_block_extent){start, end, HPA_MIN(end + FREE_HEADER, next - HPA_MIN(next, WORD))};
}

/* tcmalloc and mimalloc have classes of their own, which differ between releases. Blocks of one
 * class lie side by side, so a gap that is small beside the block cannot be a free one. */
static uint64_t end_in_class(hpa_allocator allocator, const hpa_placed_block *block, uint64_t next)
{
    enum { JEMALLOC_CLASSES = 4, FINER_CLASSES = 8, LARGEST_CLASS = 256 << 10, SPAN_PAGE = 8192 };
    if (allocator == HPA_ALLOCATOR_JEMALLOC)
        return block->address + class_size(block->size, JEMALLOC_CLASSES);
    if (block->size > LARGEST_CLASS)
        return block->address + rounded_up(block->size, SPAN_PAGE);
    uint64_t size = class_size(block->size, FINER_CLASSES);
    return next - block->address < size + size / 2 ? next : block->address + size;
}

hpa_block_extent hpa_extent_of(hpa_allocator allocator, uint64_t page_bytes,
                               const hpa_placed_block *block, uint64_t floor, uint64_t next)
{
    uint64_t end = block->address + block->size;
    hpa_block_extent extent =
        allocator <= HPA_ALLOCATOR_GLIBC
            ? glibc_extent(page_bytes, block, next)
            : (hpa_block_extent){block->address, end_in_class(allocator, block, next), 0};
    /* An unknown allocator is taken to round as glibc does, but that adds no page. */
    if (allocator == HPA_ALLOCATOR_UNKNOWN)
        extent = (hpa_block_extent){HPA_MAX(extent.start, block->address & ~(page_bytes - 1)),
                                    HPA_MIN(extent.end, rounded_up(end, page_bytes)), 0};
    extent.start = HPA_MAX(extent.start, floor);
    extent.end = HPA_MAX(HPA_MIN(extent.end, next), end);
    return extent;
}
