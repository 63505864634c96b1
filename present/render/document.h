/* A view's result, ready for any renderer. Renderers lay it out and compute no figure. */
#pragma once

#include "base/json.h"
#include "measure/callers.h"
#include "transform/selection.h"

typedef enum { HPA_PLAIN, HPA_STRONG, HPA_FAINT, HPA_BAD, HPA_GOOD } hpa_tone;

/* What a cell's text stands for, so that a page can sort, draw or link it without parsing it. */
typedef enum {
    HPA_IS_PLAIN,
    HPA_IS_FIGURE,   /* `figure` */
    HPA_IS_SHARE,    /* `figure`, from 0 to 1 */
    HPA_IS_PLACE,    /* `place` */
    HPA_IS_SITE,     /* `site`: a function, then its place and a remark */
    HPA_IS_CALLERS,  /* `callers` */
    HPA_IS_CURVE,    /* `curve` */
    HPA_IS_REMAINDER /* its row sums up those that are left out */
} hpa_cell_role;

typedef struct {
    const char *name, *place, *remark; /* the last two may be NULL */
    const hpa_frame *frame;            /* of the place */
} hpa_site_text;

/* Bytes over time: a value for each snapshot. */
typedef struct {
    hpa_snapshots snapshots;
    const uint64_t *values;
} hpa_curve;

/* A zeroed cell is absent: blank for people and in CSV, and without a key in JSON. */
typedef struct {
    enum {
        HPA_CELL_ABSENT,
        HPA_CELL_TEXT,
        HPA_CELL_INTEGER,
        HPA_CELL_NUMBER,
        HPA_CELL_FLAG,
        HPA_CELL_LIST,
        HPA_CELL_BAR
    } kind;
    hpa_tone tone;
    hpa_symbol_id link; /* the function that it names; 0, the root, for none */
    uint32_t count;     /* of a list */
    const char *text;   /* for people; raw, so each renderer escapes it */
    const char *guide;  /* our own lines and arrows before the text */
    union {
        const char *data; /* for programs: a text in full, or a number spelt out */
        uint64_t integer;
        const uint64_t *list;
        double bar; /* from 0 to 1 */
    };
    hpa_cell_role role;
    union {
        double figure;
        const hpa_frame *place;
        const hpa_site_text *site;
        const hpa_callers *callers;
        const hpa_curve *curve;
    };
} hpa_cell;

enum {
    HPA_RIGHT = 1,     /* aligned so */
    HPA_NAMES = 2,     /* is clipped in the middle if the line is too long */
    HPA_CLIPPABLE = 4, /* is clipped at the end, before names are */
    HPA_WRAPPED = 8,   /* a last column of prose */
    HPA_OPTIONAL = 16, /* is left out of a narrow terminal */
    HPA_JSON_ONLY = 32,
    HPA_CSV_ONLY = 64,
    HPA_ASIDE = 128 /* on a narrow terminal, goes on a line of its own under the first rows */
};

/* Without a key it is for people only, and without a title for programs only. People are not
 * shown a column that is blank in every row. */
typedef struct {
    const char *key, *title;
    unsigned flags;
    const char *long_title; /* for a page, which has room for it; or NULL */
} hpa_column;

typedef struct {
    hpa_pool *pool;
    HPA_VEC(hpa_column) columns;
    HPA_VEC(hpa_cell) cells; /* row by row */
    size_t row_count, next_column;
    bool has_no_header;
    bool is_drawing; /* its guides only line up in a fixed-width font */
} hpa_table;

hpa_table *hpa_table_new(hpa_pool *pool);

/* The calls that fill the first row also declare the columns; all rows make the same calls. */
void hpa_begin_row(hpa_table *table);
void hpa_add_cell(hpa_table *table, const char *key, const char *title, unsigned flags,
                  hpa_cell cell);

/* For the column of the cell that was added last. */
void hpa_set_long_title(hpa_table *table, const char *title);

/* Keeps the columns of a table whose only row was made to declare them. */
void hpa_drop_rows(hpa_table *table);

static inline const hpa_cell *hpa_cell_at(const hpa_table *table, size_t row, size_t column)
{
    return &table->cells.items[row * table->columns.count + column];
}

bool hpa_column_is_shown(const hpa_table *table, size_t column);

hpa_cell hpa_text_cell(const char *text); /* absent for NULL */
hpa_cell hpa_integer_cell(hpa_pool *pool, uint64_t value);
hpa_cell hpa_real_cell(hpa_pool *pool, double value, const char *text);
hpa_cell hpa_share_cell(hpa_pool *pool, uint64_t part, uint64_t whole);
hpa_cell hpa_ratio_cell(double ratio, const char *text);
hpa_cell hpa_figure_cell(double figure, const char *text); /* text, but sorted as a number */
hpa_cell hpa_flag_cell(bool value, const char *text);
hpa_cell hpa_bar_cell(double length);
hpa_cell hpa_list_cell(hpa_pool *pool, const uint64_t *values, size_t count);

static inline hpa_cell hpa_cell_if(bool is_known, hpa_cell cell)
{
    return is_known ? cell : (hpa_cell){0};
}

static inline hpa_cell hpa_toned(hpa_tone tone, hpa_cell cell)
{
    cell.tone = tone;
    return cell;
}

/* Of a chart in text. 0 fits the terminal. */
typedef struct {
    size_t columns, rows;
} hpa_chart_size;

/* One band of a stacked chart. */
typedef struct {
    const char *name;
    const char *glyph; /* fills it in text */
    uint32_t rgb;
    uint64_t *values; /* one for each snapshot of the series */
} hpa_chart_layer;

/* Memory over time. */
typedef struct {
    const hpa_profile *profile;
    hpa_snapshots series;
    hpa_chart_size size;
    const char *peak_name; /* NULL if the series is the heap */
    bool is_count;         /* and not bytes */
    /* They add up to the series, the lowest first. Without any, the series is drawn in one piece.
     */
    HPA_VEC(hpa_chart_layer) layers;
} hpa_chart;

typedef struct {
    enum {
        HPA_BLOCK_TITLE,
        HPA_BLOCK_HEADING,
        HPA_BLOCK_PARAGRAPH,
        HPA_BLOCK_FINDING,
        HPA_BLOCK_TABLE,
        HPA_BLOCK_CHART
    } kind;
    hpa_tone tone;
    const char *text;
    const char *detail; /* follows a title; for a finding, the command that shows more */
    const char *lead;   /* of a title: the detail without the name of the view, or NULL */
    const hpa_table *table;
    hpa_chart chart;
} hpa_block;

typedef struct hpa_document hpa_document;

struct hpa_document {
    hpa_pool *pool;
    HPA_VEC(hpa_block) blocks; /* for people */

    /* For programs. CSV is `data`. JSON is the one row of `fields`, then `data` under `data_key`
     * if that is set, then whatever `write_json` adds. */
    hpa_table *fields;
    const hpa_table *data;
    const char *data_key;
    void (*write_json)(hpa_json *json, const void *context);
    bool is_estimate; /* CSV has no place for fields, so it says this in a column */

    /* Where a part is costly, the view leaves it to these, and only what is asked for is made. */
    void (*add_blocks)(hpa_document *document, const void *context);
    const hpa_table *(*make_data)(const void *context);
    const void *context;
};

/* Whether a block that was added so far contains this text. */
bool hpa_document_says(const hpa_document *document, const char *text);

/* Each completes a document: the first its blocks, the second its data. */
hpa_document *hpa_with_blocks(hpa_document *document);
hpa_document *hpa_with_data(hpa_document *document);

hpa_document *hpa_document_new(hpa_pool *pool);
void hpa_add_block(hpa_document *document, hpa_block block);
void hpa_add_table(hpa_document *document, const hpa_table *table);
HPA_PRINTF(3)
void hpa_add_paragraph(hpa_document *document, hpa_tone tone, const char *format, ...);

/* Adds to the one row of a table of named values. */
void hpa_add_field(hpa_table *fields, const char *key, hpa_cell cell);
