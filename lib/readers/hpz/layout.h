/* What the reader and the writer of the native format agree on. docs/hpz.md specifies it. */
#pragma once

/* The high bit and the line ends show a transfer that took the file for text. */
#define HPA_HPZ_MAGIC "\x89HPZ\r\n\x1a\n"

enum { HPA_HPZ_VERSION = 1, HPA_HPZ_VERSION_BYTES = 4 };

/* How a string starts. From HPA_HPZ_KNOWN_STRING on, it is one of those before, by number. */
enum { HPA_HPZ_NO_STRING, HPA_HPZ_NEW_STRING, HPA_HPZ_KNOWN_STRING };

enum {
    HPA_HPZ_PLAIN_SNAPSHOT,
    HPA_HPZ_DETAILED_SNAPSHOT,
    HPA_HPZ_PEAK_SNAPSHOT,
    HPA_HPZ_SET_BACK /* added to a kind when a setback follows */
};
