/* What the reader and the writer of the native format agree on. docs/hpz.md specifies it. */
#pragma once

/* The high bit and the line ends show a transfer that took the file for text. */
#define HPA_HPZ_MAGIC "\x89HPZ\r\n\x1a\n"

enum { HPA_HPZ_VERSION = 2, HPA_HPZ_VERSION_BYTES = 4 };

/* Whether a reader that does not know a section may pass over it. */
enum { HPA_HPZ_OPTIONAL, HPA_HPZ_REQUIRED };

/* How a string starts. From HPA_HPZ_KNOWN_STRING on, it is one of those before, by number. */
enum { HPA_HPZ_NO_STRING, HPA_HPZ_NEW_STRING, HPA_HPZ_KNOWN_STRING };

/* The flags of a frame, of which version 1 has only the first, and those of a mapping. */
enum { HPA_HPZ_HAS_OFFSET = 1, HPA_HPZ_HAS_MAPPING = 2, HPA_HPZ_IS_INLINED = 4 };
enum { HPA_HPZ_HAS_BIAS = 1, HPA_HPZ_HAS_RETURN_ADDRESSES = 2 };

/* The flags of a survey. */
enum { HPA_HPZ_AT_EXIT = 1, HPA_HPZ_LOWER_BOUND = 2, HPA_HPZ_PARTIAL = 4 };

enum {
    HPA_HPZ_PLAIN_SNAPSHOT,
    HPA_HPZ_DETAILED_SNAPSHOT,
    HPA_HPZ_PEAK_SNAPSHOT,
    HPA_HPZ_REWOUND /* added to a kind when a rewind of the clock follows */
};
