#include "base/decoder.h"
#include "base/encoder.h"
#include "generate.h"
#include "model/column.h"
#include "readers/formats.h"
#include "readers/read.h"
#include "writers/formats.h"

enum { HEADER_BYTES = 12 };

static hpa_text generated_file(hpa_pool *pool, profile_shape shape)
{
    return convert_profile(pool, generate_profile(pool, 7, shape, false), "hpz", NULL).bytes;
}

static hpa_buffer payload_of(hpa_pool *pool, hpa_text file)
{
    static const hpa_limits LIMITS = {0};
    hpa_stream *source =
        hpa_decoded(hpa_stream_of_text(pool, &LIMITS, hpa_after(file, HEADER_BYTES)));
    hpa_buffer payload = {0};
    hpa_append(pool, &payload, hpa_stream_peek(source, SIZE_MAX));
    return payload;
}

static hpa_text file_of(hpa_pool *pool, char version, hpa_text payload)
{
    hpa_output *file = hpa_output_to_memory(pool), *compressor = hpa_zstd_into(file);
    hpa_put(file, "\x89HPZ\r\n\x1a\n");
    hpa_write(file, (hpa_text){(char[]){version, 0, 0, 0}, 4});
    hpa_write(compressor, payload);
    hpa_output_finish(compressor);
    return hpa_buffer_text(&file->pending);
}

/* Written from the specification in hpz/layout.h. `tail` is the sizes and all that follows. */
static hpa_text small_file(hpa_pool *pool, const char *tail, size_t tail_length)
{
    static const char HEAD[] = "\1\1\6future\1\1x"                     /* an unknown word */
                               "\1\1\3pid\x2a"                         /* one fact */
                               "\0\0"                                  /* no notes */
                               "\1\0\0\1\4main\0\0\0\0\0\x20"          /* a frame at 16 */
                               "\2\0\0\0\1\0\0\1\0\1\0"                /* main, and main main */
                               "\2\1\11end-bytes\x64\x0a\x14\2\3\1\2"; /* and an unknown metric */
    hpa_buffer payload = {0};
    hpa_append(pool, &payload, (hpa_text){HEAD, sizeof HEAD - 1});
    hpa_append(pool, &payload, (hpa_text){tail, tail_length});
    return file_of(pool, 1, hpa_buffer_text(&payload));
}

#define SMALL_FILE(pool, tail) small_file(pool, tail, sizeof(tail) - 1)

static void assert_refused(hpa_text file, const char *reason)
{
    hpa_error error = reading_error(file);
    cr_assert_eq(error.status, HPA_BAD_INPUT, "%s", reason);
    cr_assert(strstr(error.message, reason), "%s", error.message);
}

POOL_TEST(hpz, reads_a_file_made_from_the_specification)
{
    const hpa_profile *profile =
        hpa_read_text(pool, "input", SMALL_FILE(pool, "\0\0\0\0"), &(hpa_read_options){0});
    cr_assert_eq(profile->coverage.pid, 42);
    cr_assert_eq(profile->frames.items[0].address, 16);
    cr_assert_str_eq(describe_stacks(pool, profile, HPA_END_BYTES, NULL),
                     "(not attributed to a stack) 70\nmain 10\nmain;main 20\n");
    cr_assert_not_null(hpa_find_note(&profile->warnings, "unknown-metric"));
}

POOL_TEST(hpz, refuses_values_that_no_profile_has)
{
    assert_refused(SMALL_FILE(pool, "\1\2\1\0\0\0\0\0\0\0\0"), "a stack does not exist");
    assert_refused(SMALL_FILE(pool, "\1\0\x0b\0\0\0\0\x16\0\0\0"), "more than its total");
    assert_refused(SMALL_FILE(pool, "\0\0\1\0\0\1\0"), "access counts is empty");
    assert_refused(SMALL_FILE(pool, "\0\0\2\0\x80\x80\4\1\0\1\1\0"), "too long a block");
    assert_refused(SMALL_FILE(pool, "\0\0\1\0\1\x80\x80\4\0"), "count is too high");
    assert_refused(SMALL_FILE(pool, "\0\0\0\1\0\0\1\0\0\6"), "unknown kind of snapshot");
    assert_refused(SMALL_FILE(pool, "\0\0\0\1\0\0\1\0\0\1\2\4\1"), "a stack that does not exist");
    assert_refused(SMALL_FILE(pool, "\0\0\0\1\0\0\1\0\0\1\xff\xff\xff\xff\xff\x7f"), "cut off");
    assert_refused(SMALL_FILE(pool, "\xff\xff\xff\xff\x7f"), "past the limit");
    assert_refused(SMALL_FILE(pool, "\0\0\0\0\0"), "something follows");
}

POOL_TEST(hpz, refuses_a_newer_version_by_number)
{
    hpa_text file = generated_file(pool, SHAPE_TOTALS);
    ((char *)file.data)[8] = 3;
    assert_refused(file, "version 3");
}

/* Version 2, from the specification: one stack with 7 of 9 bytes in a sampled further column. */
#define MAPPINGS "\10mappings\1\15\1\1\1m\1\2ab\x10\x20\4\3\10"
#define FRAMES "\6frames\1\15\1\0\0\1\1f\0\0\0\0\6\1\x22"
#define RECORDS "\7records\1\6\1\0\0\0\1\0"
#define COLUMNS "\7columns\1\17\1\1\2rs\0\0\0\1\2\1\0\2\x40\0"
#define METRICS "\7metrics\1\7\1\1\2rs\11\7"
#define STACKS MAPPINGS FRAMES RECORDS
/* The literal's own NUL is the empty tag at the end. */
#define SECTIONS(pool, literal) file_of(pool, 2, (hpa_text){literal, sizeof(literal)})

POOL_TEST(hpz, reads_sections_and_passes_over_an_optional_one)
{
    const hpa_profile *profile =
        hpa_read_text(pool, "input", SECTIONS(pool, STACKS "\5later\0\3xyz" COLUMNS METRICS),
                      &(hpa_read_options){0});
    hpa_metric metric = hpa_column_named(pool, profile, hpa_text_of("rs"));
    cr_assert(profile->totals[metric] == 9 && hpa_record_value(profile, 0, metric) == 7);
    cr_assert(hpa_is_estimate(profile, metric) && profile->headers[metric].precision.amount == 64);
    const hpa_frame *frame = &profile->frames.items[0];
    cr_assert(frame->is_inlined && frame->address == 17 && frame->mapping == 1);
    const hpa_mapping *mapping = &profile->mappings.items[0];
    cr_assert_str_eq(mapping->build_id, "ab");
    cr_assert(mapping->start == 16 && mapping->end == 32 && mapping->file_offset == 4);
    cr_assert(mapping->bias == 8 && mapping->has_return_addresses);
}

POOL_TEST(hpz, refuses_sections_that_it_cannot_trust)
{
    assert_refused(SECTIONS(pool, STACKS COLUMNS METRICS "\5later\1\0"), "'later'");
    assert_refused(SECTIONS(pool, STACKS COLUMNS METRICS "\5later\0\77"), "cut off");
    assert_refused(SECTIONS(pool, STACKS COLUMNS METRICS METRICS), "repeated");
    assert_refused(SECTIONS(pool, STACKS COLUMNS METRICS "\4bins\0\2\0\0"), "stated length");
    assert_refused(SECTIONS(pool, STACKS COLUMNS METRICS "\3rss\0\3\1\0\0"), "does not exist");
    assert_refused(SECTIONS(pool, FRAMES RECORDS COLUMNS METRICS), "a mapping does not exist");
    assert_refused(SECTIONS(pool, STACKS COLUMNS), "a column has no values");
    assert_refused(SECTIONS(pool, STACKS), "no metric");
}

POOL_TEST(hpz, keeps_mappings_labels_metadata_and_further_columns)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        const hpa_profile *profile = generate_sampled_profile(pool, seed);
        cr_assert_str_eq(describe_profile(pool, through_format(pool, profile, "hpz", NULL)),
                         describe_profile(pool, profile));
    }
}

POOL_TEST(hpz, refuses_a_file_cut_at_any_byte)
{
    hpa_text file = generated_file(pool, SHAPE_TRACE);
    while (--file.length >= 4)
        assert_refused(file, "cut off");
}

POOL_TEST(hpz, no_flipped_bit_changes_a_figure)
{
    hpa_text file = generated_file(pool, SHAPE_CLASSES);
    const char *expected = describe_profile(pool, generate_profile(pool, 7, SHAPE_CLASSES, false));
    for (size_t bit = 0; bit < file.length * 8; bit++) {
        ((uint8_t *)file.data)[bit / 8] ^= (uint8_t)(1U << bit % 8);
        hpa_status status = reading_error(file).status;
        /* zstd has bits that mean nothing, or only how much memory to take. */
        if (status == HPA_OK)
            cr_assert_str_eq(
                describe_profile(pool, hpa_read_text(pool, "", file, &(hpa_read_options){0})),
                expected);
        else
            cr_assert_eq(status, HPA_BAD_INPUT);
        ((uint8_t *)file.data)[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
}

static void write_every_format(hpa_pool *pool, void *file)
{
    const hpa_profile *profile =
        hpa_read_text(pool, "input", *(hpa_text *)file,
                      &(hpa_read_options){.limits.values[HPA_LIMIT_COUNT] = 10000});
    for (const hpa_writable *const *format = hpa_writables; *format; format++)
        convert_profile(pool, profile, (*format)->name, NULL);
}

/* With a checksum that fits, only the reader's own checks stand before the writers. */
POOL_TEST(hpz, a_changed_payload_is_refused_or_can_be_converted)
{
    uint64_t state = 0, accepted = 0, refused = 0;
    for (profile_shape shape = 0; shape < SHAPES; shape++) {
        hpa_buffer payload = payload_of(pool, generated_file(pool, shape));
        for (int round = 0; round < 40; round++) {
            hpa_pool *scratch = hpa_pool_new(pool);
            char *byte = &payload.items[random_below(&state, payload.count)], original = *byte;
            *byte = (char)random_below(&state, round % 2 ? 4 : 256);
            hpa_text file = file_of(scratch, 2, hpa_buffer_text(&payload));
            hpa_error error;
            *(hpa_run(write_every_format, &file, &error) ? &accepted : &refused) += 1;
            cr_assert(error.status == HPA_OK || error.status == HPA_BAD_INPUT, "%s", error.message);
            *byte = original;
            hpa_pool_free(scratch);
        }
    }
    cr_assert(accepted && refused);
}
