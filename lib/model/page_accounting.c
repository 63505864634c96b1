/* One sweep in the order of addresses. A page that blocks fill only in part is "open" until the
 * sweep has passed it, and its free bytes are then shared equally among those blocks. */
#include "model/page_accounting.h"

/* Less free room than this share of a page counts as rounding: densely packed blocks pin nothing.
 */
enum { DENSE_PAGE_SLACK = 16 };
/* A smaller block is not worth reporting as untouched. */
enum { LARGE_BLOCK_BYTES = 64 << 10 };
/* tcmalloc gives memory back in pages of its own. */
enum { TCMALLOC_PAGE_BYTES = 8192 };

typedef struct {
    hpa_survey_row row;
    hpa_vote between;
} stack_sums;

/* What one block has in the open page. */
typedef struct {
    uint32_t sums; /* an index */
    uint64_t live;
} piece;

typedef struct {
    uint64_t used, free; /* the bytes of extents, and those of wholly free pages */
} map_cell;

typedef struct {
    hpa_pool *pool;
    hpa_survey survey;
    const hpa_page_runs *runs;
    const hpa_holes *holes;
    const hpa_placed_blocks *cached;
    size_t next_cached;
    uint64_t page_bytes;
    size_t cursor;     /* a run near the latest address */
    uint64_t position; /* all before it is accounted for, or in the open page */
    HPA_VEC(stack_sums) sums;
    hpa_map sums_by_record;
    HPA_VEC(piece) pieces; /* of the open page, which ends at `position` */
    uint64_t used;         /* the resident bytes of their extents */
    map_cell cells[HPA_MOST_MAP_CELLS];
    uint64_t mapped_bytes; /* of all cells */
} sweep;

static uint32_t sums_of(sweep *self, hpa_stack_id record)
{
    uint32_t index =
        hpa_map_put(self->pool, &self->sums_by_record, record, (uint32_t)self->sums.count);
    if (index == self->sums.count)
        HPA_PUSH(self->pool, self->sums, (stack_sums){.row.record = record});
    return index;
}

static void charge(sweep *self, uint32_t sums, hpa_surveyed figure, uint64_t amount)
{
    self->sums.items[sums].row.figures[figure] += amount;
}

/* ---- Resident pages ---- */

/* The index of the first run that ends after the address. */
static size_t run_from(sweep *self, uint64_t address)
{
    const hpa_page_run *runs = self->runs->items;
    while (self->cursor && runs[self->cursor - 1].end > address)
        self->cursor--;
    while (self->cursor < self->runs->count && runs[self->cursor].end <= address)
        self->cursor++;
    return self->cursor;
}

static uint64_t resident_between(sweep *self, uint64_t start, uint64_t end)
{
    const hpa_page_run *runs = self->runs->items;
    uint64_t bytes = 0;
    for (size_t i = run_from(self, start);
         start < end && i < self->runs->count && runs[i].start < end; i++)
        bytes += HPA_MIN(runs[i].end, end) - HPA_MAX(runs[i].start, start);
    return bytes;
}

/* ---- The map ---- */

static void double_cells(sweep *self)
{
    enum { HALF = HPA_MOST_MAP_CELLS / 2 };
    map_cell *cells = self->cells;
    for (size_t i = 0; i < HALF; i++)
        cells[i] = (map_cell){cells[2 * i].used + cells[2 * i + 1].used,
                              cells[2 * i].free + cells[2 * i + 1].free};
    memset(cells + HALF, 0, HALF * sizeof *cells);
    self->survey.cell_bytes *= 2;
}

/* Appends heap pages. Without a used byte they are free. Cells double in size as the map fills. */
static void add_to_map(sweep *self, uint64_t bytes, uint64_t used)
{
    bool is_free = !used;
    while (bytes) {
        if (self->mapped_bytes / HPA_MOST_MAP_CELLS >= self->survey.cell_bytes)
            double_cells(self);
        uint64_t cell_bytes = HPA_MAX(self->survey.cell_bytes, 1U),
                 step = HPA_MIN(bytes, cell_bytes - self->mapped_bytes % cell_bytes),
                 used_here = HPA_MIN(used, step);
        map_cell *cell = &self->cells[self->mapped_bytes / cell_bytes];
        cell->used += used_here;
        cell->free += is_free ? step : 0;
        self->mapped_bytes += step;
        bytes -= step;
        used -= used_here;
    }
}

/* A mean over free pages and full ones would look like pinned ones, so a cell goes by its majority.
 */
static hpa_text finished_map(const sweep *self)
{
    hpa_buffer cells = {0};
    uint64_t cell_bytes = self->survey.cell_bytes;
    for (uint64_t start = 0; start < self->mapped_bytes; start += cell_bytes) {
        map_cell cell = self->cells[cells.count];
        uint64_t in_use = HPA_MIN(cell_bytes, self->mapped_bytes - start) - cell.free;
        double fullness =
            cell.free > in_use ? 0 : 1 + (double)cell.used / (double)in_use * (HPA_FULL_CELL - 1);
        HPA_PUSH(self->pool, cells, (char)(uint8_t)fullness);
    }
    return hpa_buffer_text(&cells);
}

/* ---- Pages without a live block ---- */

static void give_to_holder(sweep *self, const hpa_page_run *run, uint64_t bytes)
{
    self->survey.holders.items[run->owner].bytes += bytes;
    self->survey.untold += run->use == HPA_PAGES_UNTOLD ? bytes : 0;
}

static void count_as_free(sweep *self, uint64_t bytes)
{
    self->survey.parts[HPA_RSS_FREE] += bytes;
    add_to_map(self, bytes, 0);
}

static void settle_unclaimed(sweep *self, const hpa_page_run *run, uint64_t start, uint64_t end)
{
    while (start < end) {
        uint64_t bytes = HPA_MIN(end - start, HPA_TRACT_BYTES - start % HPA_TRACT_BYTES);
        if (hpa_is_heap_tract(self->holes, start))
            count_as_free(self, bytes);
        else
            give_to_holder(self, run, bytes);
        start += bytes;
    }
}

/* Counts the pages that hold a cached block as pinned by its stack, and the rest as free. Returns
 * how many free bytes follow the last such page. */
static uint64_t settle_heap(sweep *self, uint64_t start, uint64_t end)
{
    uint64_t mask = ~(self->page_bytes - 1);
    for (; self->next_cached < self->cached->count; self->next_cached++) {
        const hpa_placed_block *block = &self->cached->items[self->next_cached];
        uint64_t from = HPA_MAX(block->address & mask, start),
                 to = ((block->address + block->size) | ~mask) + 1;
        if (from >= end)
            break;
        if (to <= from)
            continue;
        count_as_free(self, from - start);
        start = HPA_MIN(to, end);
        charge(self, sums_of(self, block->record), HPA_SURVEYED_PINNED, start - from);
        add_to_map(self, start - from, 1);
    }
    count_as_free(self, end - start);
    return end - start;
}

static void pass_empty_pages(sweep *self, uint64_t until)
{
    const hpa_page_run *runs = self->runs->items;
    for (size_t i = run_from(self, self->position);
         self->position < until && i < self->runs->count && runs[i].start < until; i++) {
        const hpa_page_run *run = &runs[i];
        uint64_t start = HPA_MAX(run->start, self->position), end = HPA_MIN(run->end, until);
        if (run->use == HPA_PAGES_OF_HEAP) {
            uint64_t last = settle_heap(self, start, end);
            self->survey.arena_ends += run->arena_end && until >= run->arena_end ? last : 0;
        } else if (run->use == HPA_PAGES_OF_MAPPING) {
            charge(self, sums_of(self, run->owner), HPA_SURVEYED_MAPPED, end - start);
        } else if (run->use == HPA_PAGES_UNCLAIMED) {
            settle_unclaimed(self, run, start, end);
        } else if (run->use != HPA_PAGES_UNKNOWN) {
            give_to_holder(self, run, end - start);
        }
    }
    self->position = until;
}

/* ---- Pages with live blocks ---- */

static void share_out(sweep *self, uint64_t slack, uint64_t page)
{
    bool is_pinned = slack > self->page_bytes / DENSE_PAGE_SLACK;
    hpa_stack_id maker = is_pinned ? hpa_hole_maker(self->holes, page) : HPA_NONE;
    if (maker != HPA_NONE)
        charge(self, sums_of(self, maker), HPA_SURVEYED_HOLES, slack);
    uint64_t each = slack / self->pieces.count, rest = slack % self->pieces.count;
    for (size_t i = 0; i < self->pieces.count; i++) {
        const piece *one = &self->pieces.items[i];
        uint64_t share = each + (i < rest);
        charge(self, one->sums, is_pinned ? HPA_SURVEYED_PINNED : HPA_SURVEYED_OVERHEAD, share);
        charge(self, one->sums, HPA_SURVEYED_PINNING, is_pinned ? one->live : 0);
        if (maker != HPA_NONE)
            hpa_cast_vote(&self->sums.items[one->sums].between, maker, (uint32_t)share, UINT32_MAX);
    }
}

static void close_page(sweep *self)
{
    if (!self->pieces.count)
        return;
    uint64_t page = self->position - self->page_bytes,
             resident = resident_between(self, page, self->position), slack = resident - self->used;
    if (slack) {
        const hpa_page_run *run = &self->runs->items[run_from(self, page)];
        if (run->use == HPA_PAGES_UNTOLD)
            give_to_holder(self, run, slack);
        else
            share_out(self, slack, page);
    }
    add_to_map(self, resident, HPA_MAX(self->used, 1U));
    self->pieces.count = self->used = 0;
}

/* Enters what a block and its extent have in one page. */
static void add_piece(sweep *self, uint64_t page, const hpa_placed_block *block,
                      hpa_block_extent extent, uint32_t sums)
{
    uint64_t end = page + self->page_bytes;
    if (end != self->position) {
        close_page(self);
        pass_empty_pages(self, page);
        self->position = end;
    }
    self->used += resident_between(self, HPA_MAX(extent.start, page), HPA_MIN(extent.end, end));
    HPA_PUSH(self->pool, self->pieces,
             (piece){sums, resident_between(self, HPA_MAX(block->address, page),
                                            HPA_MIN(block->address + block->size, end))});
}

static void add_block(sweep *self, const hpa_placed_block *block, hpa_block_extent extent)
{
    uint32_t sums = sums_of(self, block->record);
    uint64_t live = resident_between(self, block->address, block->address + block->size);
    charge(self, sums, HPA_SURVEYED_BLOCKS, 1);
    charge(self, sums, HPA_SURVEYED_HEAP, block->size);
    charge(self, sums, HPA_SURVEYED_LIVE, live);
    charge(self, sums, HPA_SURVEYED_OVERHEAD,
           resident_between(self, extent.start, extent.end) - live);
    if (block->size >= LARGE_BLOCK_BYTES)
        charge(self, sums, HPA_SURVEYED_UNTOUCHED, block->size - live);
    if (extent.start == extent.end)
        return;

    uint64_t mask = ~(self->page_bytes - 1), first = extent.start & mask,
             last = (extent.end - 1) & mask;
    add_piece(self, first, block, extent, sums);
    if (last > first) {
        close_page(self);
        uint64_t between = resident_between(self, self->position, last);
        add_to_map(self, between, between);
        self->position = last;
        add_piece(self, last, block, extent, sums);
    }
    if (extent.reach > self->position)
        add_piece(self, self->position, block, extent, sums);
}

/* ---- The result ---- */

static int by_record(const void *left, const void *right)
{
    return HPA_ORDER(((const stack_sums *)left)->row.record,
                     ((const stack_sums *)right)->row.record);
}

static void add_up(sweep *self)
{
    hpa_survey *survey = &self->survey;
    hpa_survey_row_writer writer = {0};
    HPA_SORT(self->sums, by_record);
    HPA_EACH (sums, self->sums) {
        sums->row.between = sums->between.winner_plus_one - 1;
        hpa_write_survey_row(self->pool, &writer, &sums->row);
        survey->heap += sums->row.figures[HPA_SURVEYED_HEAP];
        for (hpa_rss_part part = 0; part < HPA_RSS_PARTS; part++)
            if (hpa_figure_of_rss_part(part) != HPA_SURVEYED_FIGURES)
                survey->parts[part] += sums->row.figures[hpa_figure_of_rss_part(part)];
    }
    survey->rows = hpa_buffer_text(&writer.packed);
    size_t kept = 0;
    HPA_EACH (holder, survey->holders) {
        survey->parts[holder->part] += holder->bytes;
        if (holder->bytes)
            survey->holders.items[kept++] = *holder;
    }
    survey->holders.count = kept;
    survey->cells = finished_map(self);
}

hpa_residency hpa_unknown_residency(hpa_pool *pool)
{
    enum { USUAL_PAGE_BYTES = 4096 };
    hpa_residency residency = {.survey.is_lower_bound = true, .page_bytes = USUAL_PAGE_BYTES};
    HPA_PUSH(pool, residency.runs,
             (hpa_page_run){.end = 2 * HPA_ADDRESS_LIMIT, .use = HPA_PAGES_UNKNOWN});
    return residency;
}

hpa_survey hpa_account_for_pages(hpa_pool *pool, const hpa_residency *residency,
                                 hpa_placed_blocks *blocks, hpa_pool *holes_pool, hpa_holes *holes)
{
    hpa_allocator allocator = residency->survey.allocator;
    sweep *self = HPA_NEW(pool, sweep, 1);
    self->pool = pool;
    self->survey = hpa_copied_survey(pool, &residency->survey);
    self->runs = &residency->runs;
    self->holes = holes;
    self->cached = &residency->cached;
    self->page_bytes = self->survey.cell_bytes = HPA_MAX(
        residency->page_bytes, allocator == HPA_ALLOCATOR_TCMALLOC ? TCMALLOC_PAGE_BYTES : 0U);
    hpa_sort_placed_blocks(pool, blocks);
    if (allocator > HPA_ALLOCATOR_GLIBC)
        HPA_EACH (block, *blocks)
            if (block == blocks->items || (block->address ^ block[-1].address) >= HPA_TRACT_BYTES)
                hpa_note_heap_tract(holes_pool, holes, block->address);

    hpa_block_extent extent = {0};
    HPA_EACH (block, *blocks) {
        uint64_t next = block == &HPA_LAST(*blocks) ? 2 * HPA_ADDRESS_LIMIT : block[1].address;
        extent = hpa_extent_of(allocator, residency->page_bytes, block, extent.end, next);
        add_block(self, block, extent);
    }
    close_page(self);
    pass_empty_pages(self, UINT64_MAX);
    add_up(self);
    return self->survey;
}

hpa_survey hpa_survey_of_dump(hpa_pool *pool, hpa_placed_blocks *blocks)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_residency residency = hpa_unknown_residency(scratch);
    hpa_survey survey =
        hpa_account_for_pages(scratch, &residency, blocks, scratch, &(hpa_holes){0});
    survey = hpa_copied_survey(pool, &survey);
    hpa_pool_free(scratch);
    *blocks = (hpa_placed_blocks){0};
    return survey;
}
