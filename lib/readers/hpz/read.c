/* The header of an hpz file, and the framing of its payload in each version. */
#include "base/decoder.h"
#include "readers/hpz/migration.h"
#include "readers/hpz/sections.h"

static bool detect(hpa_text head)
{
    return hpa_starts(head, "\x89HPZ"); /* the rest of the magic may be what is damaged */
}

static void read_header(hpz_reader *self)
{
    enum { HEADER_BYTES = sizeof HPA_HPZ_MAGIC - 1 + HPA_HPZ_VERSION_BYTES };
    hpa_text head = hpa_stream_peek(self->stream, HEADER_BYTES);
    if (!detect(head))
        hpa_malformed(self->reader, "not an hpz file");
    require(self, head.length >= HEADER_BYTES, "it is cut off");
    require(self, hpa_take(&head, HPA_HPZ_MAGIC), "its magic is changed; was it copied as text?");
    uint32_t version = 0;
    for (size_t i = HPA_HPZ_VERSION_BYTES; i-- > 0;)
        version = version << 8 | (uint8_t)head.data[i];
    require(self, version, "its version is 0");
    if (version > HPA_HPZ_VERSION)
        hpa_malformed(self->reader,
                      "this hpz file has version %" PRIu32
                      ", newer than the version %d that this release reads; upgrade hpanalyze",
                      version, HPA_HPZ_VERSION);
    self->version = version;
    hpa_stream_skip(self->stream, HEADER_BYTES);
}

static void open_payload(hpz_reader *self)
{
    /* A fuzzer cannot guess checksums, so it may give the payload uncompressed. */
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    enum { ZSTD_HAS_CHECKSUM = 4 };
    hpa_text head = hpa_stream_peek(self->stream, 5);
    require(self, head.length >= 5, "it is cut off");
    require(self, hpa_take(&head, "\x28\xb5\x2f\xfd") && (head.data[0] & ZSTD_HAS_CHECKSUM),
            "no checksummed zstd frame follows its header");
#endif
    self->stream = self->reader->stream = hpa_decoded(self->stream);
}

/* Version 1 has no framing: each of its sections is there, and they share their strings. */
static void read_version_1(hpz_reader *self)
{
    for (const hpa_hpz_section *section = hpa_hpz_sections; section->tag; section++)
        if (section->since == 1)
            section->read(self);
}

static void skip_bytes(hpz_reader *self, uint64_t length)
{
    while (length) {
        size_t available = hpa_stream_peek(self->stream, 1).length;
        require(self, available, "it is cut off");
        available = (size_t)HPA_MIN(available, length);
        hpa_stream_skip(self->stream, available);
        length -= available;
    }
}

static void read_sections(hpz_reader *self)
{
    enum { LONGEST_TAG = 64 };
    const hpa_hpz_section *earliest = hpa_hpz_sections;
    size_t count = 0;
    for (uint32_t size; (size = get_below(self, LONGEST_TAG + 1, "a tag is too long"));) {
        hpa_check_count(self->profile, ++count);
        hpa_text tag = get_bytes(self, size);
        const hpa_hpz_section *section = hpa_hpz_sections;
        while (section->tag && !hpa_equals(tag, section->tag))
            section++;
        uint32_t need = get_below(self, HPA_HPZ_REQUIRED + 1, "a flag is neither 0 nor 1");
        uint64_t length = get_number(self), start = hpa_stream_offset(self->stream);
        if (!section->tag && need == HPA_HPZ_REQUIRED)
            hpa_malformed(self->reader,
                          "this hpz file needs a section '%.*s', which this release does not "
                          "know; upgrade hpanalyze",
                          HPA_QUOTE(tag));
        if (!section->tag) {
            skip_bytes(self, length);
            continue;
        }
        require(self, section >= earliest, "a section is repeated or out of order");
        earliest = section + 1;
        self->strings.count = 0;
        section->read(self);
        require(self, hpa_stream_offset(self->stream) - start == length,
                "a section does not have its stated length");
    }
}

static void require_metrics(const hpz_reader *self)
{
    bool adds_up = false;
    HPA_EACH_COLUMN (metric, self->profile)
        adds_up = adds_up || hpa_metric_of(self->profile, metric)->adds_up;
    require(self, adds_up, "it has no metric that adds up");
    require(self, self->valued_metrics == self->profile->metrics, "a column has no values");
}

static void read_hpz(hpa_reader *reader)
{
    hpz_reader self = {.reader = reader, .profile = reader->profile, .stream = reader->stream};
    read_header(&self);
    open_payload(&self);
    (self.version == 1 ? read_version_1 : read_sections)(&self);
    require_metrics(&self);
    if (!self.has_coverage)
        hpa_migrate_coverage(reader->profile);
    require(&self, !hpa_stream_peek(self.stream, 1).length, "something follows its end");
    require(&self, !self.stream->cut, "it is cut off");
}

const hpa_readable hpa_hpz_readable = {.name = "hpz",
                                       .title = "hpz",
                                       .detect = detect,
                                       .read = read_hpz,
                                       .sources = {{"`hpanalyze run`", HPA_TRACE_METRICS}}};
