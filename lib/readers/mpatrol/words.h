/* What mpatrol's two files share: a magic, then words of the producer's size and byte order. */
#pragma once

#include "readers/reader.h"

#define HPA_MPATROL_PROFILE_MAGIC "MPTL"
#define HPA_MPATROL_TRACE_MAGIC "MTRC"

typedef struct {
    hpa_reader *reader;
    size_t bytes;
    bool big_endian;
} hpa_words;

/* Reads the magic and the word 1, which shows the size and order of all words. */
hpa_words hpa_open_words(hpa_reader *reader, const char *magic);

/* `what` names the part of the file, should it end here. */
uint64_t hpa_read_word(hpa_words *words, const char *what);

void hpa_check_mpatrol_version(hpa_reader *reader, uint64_t version);

/* Reads the closing magic, and warns of anything after it. */
void hpa_close_words(hpa_reader *reader, const char *magic);
