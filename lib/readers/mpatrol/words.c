#include "readers/mpatrol/words.h"

enum { FIRST_UNKNOWN_VERSION = 10600 };

hpa_words hpa_open_words(hpa_reader *reader, const char *magic)
{
    static const struct {
        const char *one;
        size_t bytes;
        bool big_endian;
    } LAYOUTS[] = {{"\0\0\0\1", 4, true},
                   {"\0\0\0\0\0\0\0\1", 8, true},
                   {"\1\0\0\0\0\0\0\0", 8, false},
                   {"\1\0\0\0", 4, false}};

    hpa_text head = hpa_stream_peek(reader->stream, 12);
    if (!hpa_take(&head, magic))
        hpa_malformed(reader, "expected mpatrol's magic, %s", magic);
    hpa_stream_skip(reader->stream, strlen(magic));
    if (head.length < 8)
        hpa_malformed(reader, "the file is cut off in its header");
    for (size_t i = 0; i < HPA_COUNT(LAYOUTS); i++) {
        if (memcmp(head.data, LAYOUTS[i].one, LAYOUTS[i].bytes) != 0)
            continue;
        hpa_stream_skip(reader->stream, LAYOUTS[i].bytes);
        return (hpa_words){reader, LAYOUTS[i].bytes, LAYOUTS[i].big_endian};
    }
    hpa_malformed(reader, "expected the word 1, in 4 or 8 bytes");
}

uint64_t hpa_read_word(hpa_words *words, const char *what)
{
    hpa_text rest = hpa_stream_peek(words->reader->stream, words->bytes);
    if (rest.length < words->bytes)
        hpa_malformed(words->reader, "the file ends inside %s: it is cut off, or a count is wrong",
                      what);
    uint64_t word = 0;
    for (size_t i = 0; i < words->bytes; i++)
        word = word << 8 | (uint8_t)rest.data[words->big_endian ? i : words->bytes - 1 - i];
    hpa_stream_skip(words->reader->stream, words->bytes);
    return word;
}

void hpa_check_mpatrol_version(hpa_reader *reader, uint64_t version)
{
    if (version >= FIRST_UNKNOWN_VERSION)
        hpa_malformed(reader,
                      "mpatrol version %" PRIu64 " is not known; versions up to 1.5 (105xx) are",
                      version);
}

void hpa_close_words(hpa_reader *reader, const char *magic)
{
    if (!hpa_starts(hpa_stream_peek(reader->stream, strlen(magic)), magic))
        hpa_malformed(reader, "expected the closing %s", magic);
    hpa_stream_skip(reader->stream, strlen(magic));
    if (hpa_stream_peek(reader->stream, 1).length)
        hpa_reader_warn(reader, "trailing-data",
                        "passed over what follows the closing %s; a forked child may have written "
                        "to the same file",
                        magic);
    else if (reader->stream->cut)
        hpa_reader_omit(reader, HPA_CUT_OFF,
                        "the compressed stream is cut off before its checksum");
}
