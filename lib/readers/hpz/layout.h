/*
 * The specification of hpz, the native format, and the constants that its reader and writer share.
 * The layout does not depend on the machine. A profile always gives the same payload, but the
 * compressed bytes can differ between releases of zstd.
 *
 * ---- The file ----
 *
 *     bytes 0 to 7     the magic, 89 48 50 5A 0D 0A 1A 0A
 *     bytes 8 to 11    the version, 2, little-endian
 *     the rest         the payload, as one zstd frame with a content checksum
 *
 * `tail -c +13 base.hpz | zstd -d` prints the payload. It is made of these types:
 *
 *     number   Unsigned LEB128, of at most 64 bits. A field with no other type is a number.
 *     step     A difference d modulo 2^64, as a number: 2d if d >= 0, and -2d - 1 otherwise.
 *     bytes    A length, and then that many bytes.
 *     string   0 for none. 1 and then bytes (at least one, in any encoding, without NUL) for a
 *              new string. n + 2 for the new string number n, counted from 0.
 *     list     A count, and then that many entries.
 *
 * The payload is a sequence of sections, ended by an empty tag. A section is its tag (bytes, at
 * most 64), 1 if it is required or 0 if it is optional, and its content (bytes). A reader skips an
 * optional section that it does not know, and refuses a file with an unknown required one. So a new
 * kind of content needs no new version.
 *
 * ---- The sections ----
 *
 * They come in the order below, each at most once, and an empty one is left out. Each section
 * numbers its strings anew. Its content is a list of the entries that are described here, unless it
 * is said to be no list. Frames and records are numbered from 0. Mappings and label sets are
 * numbered from 1, with 0 for none. A "delta" is a number that is added to the value in the entry
 * before, and a step is relative to that value too; before the first entry, all values are 0. The
 * optional sections have a question mark here.
 *
 *     properties      name (string), value (string)
 *     facts           name (string), value
 *     coverage        no list, but entries up to one without a name: name (string), value,
 *                     text (string)
 *     warnings        code (string), message (string)
 *     suppressions    a pattern that the program embedded (string)
 *     metadata?       key (string), value (string)
 *     label-sets      a list of key (string) and value (string)
 *     mappings        path, build id (strings), start, end, file offset, flags, perhaps a bias
 *     frames          kind, label, function, file, module (four strings), line, homonym, flags,
 *                     perhaps an offset, perhaps a mapping, address (step)
 *     languages?      the language of each frame, from the first: 0 unknown, 1 C, 2 C++, 3 Rust,
 *                     4 Go, 5 Python, 6 JavaScript, 7 Java
 *     records         type (string), inner, outer, a list of frame numbers
 *     record-labels?  no list, but a label set for each record
 *     columns         name, title, phrase (three strings), unit, quantity, moment, 1 if it adds
 *                     up or else 0, the column that counts its blocks (string), precision, the
 *                     precision's amount, a label set
 *     metrics         name (string), total, and then a value for each record
 *     sizes?          record (delta), and then the fields of a bin
 *     bins?           smallest size, largest size minus smallest, blocks allocated, their bytes,
 *                     blocks unfreed, their bytes
 *     accesses?       record (delta), length, count
 *     snapshots?      number (delta), time (delta), heap bytes, overhead bytes, stack bytes,
 *                     kind, perhaps a rewind, and if it is detailed its shares (bytes)
 *     rss?            a snapshot's index in its list (delta), its RSS (step)
 *     allocations?    a snapshot's index, the bytes and the blocks allocated up to it (three
 *                     deltas), and if it is detailed the same by record (bytes)
 *     surveys?        time (delta), and then the fields of a survey
 *
 * A file has fewer than 1,000 each of warnings, metadata and columns.
 *
 * ---- Properties, facts and coverage ----
 *
 * A reader skips the names that it does not know, and what the source did not record has no entry.
 * Properties and facts have the names in model/profile.c and the meanings in model/profile.h. Times
 * are in ticks. The coverage is described in model/coverage.h. Its entries are named by
 * hpa_evidence_names, by the codes in hpa_omission_table, and by hpa_coverage_fields, which include
 * "start-time" and "before-exit". Each has a value or a text. Files of release 1.1 and earlier have
 * no coverage; migration.c derives it from their format, warnings, facts, and metadata whose keys
 * start with "hpanalyze.".
 *
 * ---- Mappings, frames and records ----
 *
 * A mapping is a binary, or a part of one, as the process had loaded it. Its end is not included,
 * and start and end are 0 if they are unknown. The build id is in hexadecimal. Flag 1 says that a
 * bias follows: an address minus the bias is an address of the ELF file. Flag 2 says that the
 * mapping's frames have return addresses.
 *
 * A frame's kind is 0 for code, 1 for stacks below the profiler's threshold, 2 for other memory
 * without a stack, and 3 for the root of a merged input. The label is the whole frame, where the
 * source has it as one string. A line or an address of 0 is unknown. The homonym tells apart
 * functions of one name. Flag 1 says that an offset follows, which is from the module's start if
 * there is a module, and otherwise from the function's. Flag 2 says that a mapping follows, and
 * flag 4 that the frame is inlined into its caller.
 *
 * A record is one row of the source, and two may have the same stack. The stack runs from the
 * allocation site outward: the first `inner` frames of the stack before, then the listed frames,
 * and then the last `outer` frames of the stack before. Together, `inner` and `outer` are at most
 * the depth of that stack.
 *
 * ---- Columns and metrics ----
 *
 * "columns" describes each figure, and "metrics" has its values. They add up to at most the total,
 * and the rest has no stack. A column that does not add up, such as max-bytes, has a total of 0; a
 * file has at least one that does. The names are those of --metric, without spacetime. Of a
 * built-in name, a reader takes only the title and the phrase (none for the usual ones), the
 * precision and the labels. It keeps up to 12 columns of other names, and warns of the rest.
 *
 *     unit        0 bytes, 1 blocks, 2 ticks, 3 bytes times time
 *     quantity    0 other, 1 live, 2 allocated, 3 freed, 4 accessed
 *     moment      0 throughout, 1 the peak, 2 the end, 3 each record's own maximum
 *     precision   0 exact
 *                 1 stacks below a threshold are left out; the amount is that threshold in
 *                   hundredths of a percent
 *                 2 estimated from samples; the amount is the mean bytes between two samples, or
 *                   0 if that is unknown
 *
 * ---- Sizes, bins and access counts ----
 *
 * Sizes belong to a record, and bins to the whole profile; neither adds up to more than its owner
 * has. An open range ends at 2^64 - 1. Both counts of bytes are a step from blocks times smallest
 * size.
 *
 * A record's access counts are runs, in order of offset: `length` bytes were each accessed `count`
 * times. A length is at least 1, and a record's lengths add up to at most 65,536. The highest
 * count, 65,535, means at least that many.
 *
 * ---- Snapshots ----
 *
 * Numbers rise, and times never fall. The kind is 0 for a snapshot without stacks, 1 for a detailed
 * one, and 2 for the detailed one that the profiler marked as the peak. Massif's clock can step
 * back. Then 3 is added to the kind, and the time that Massif wrote is the stored one minus the
 * rewind.
 *
 * Shares are pairs of a record (step) and its live bytes. A record may come more than once, and the
 * bytes add up to at most the heap. Allocations by record are groups of four numbers: a record
 * (step; the records rise), the bytes and the blocks that it allocated since the last detailed
 * snapshot in "allocations", and its live blocks.
 *
 * ---- Surveys of the resident set ----
 *
 *     process          its id, or 0 if that is unknown
 *     program          a string
 *     allocator        0 unknown, 1 glibc, 2 jemalloc, 3 tcmalloc, 4 mimalloc
 *     flags            1 taken at the exit; 2 a lower bound, without residency; 4 a filter has
 *                      left only some stacks
 *     eight parts      live, overhead, pinned, free, mapped, stacks, files, other
 *     heap             all live bytes
 *     untold           the share of "other" that is heap pages
 *     arena ends       the share of "free" at the ends of thread arenas
 *     RSS, recorder    the kernel's figure, and the recorder's share of it
 *     highest RSS      the kernel's high-water mark, or 0
 *     rows             bytes; see below
 *     holders          a list of: part (5, 6 or 7), the name of a thread, file or reason
 *                      (string), its bytes, its number of threads
 *     bytes in a cell  of the map of pages
 *     cells            bytes, at most 1,024: each is 0 if most of its pages are free, and
 *                      otherwise how full the others are, from 1 to 255
 *
 * A row is eleven numbers: a record (step); its live, overhead, pinned and mapped bytes; the bytes
 * and the number of its live blocks; its live bytes in pinned pages; its untouched bytes; the
 * pinned bytes where its freed blocks lay; and the record whose freed blocks lie between its own,
 * plus 1, or 0. The rows add up to their four parts and to the heap, and the holders to their three
 * parts.
 *
 * ---- Version 1 ----
 *
 * Its payload has no tags, flags or lengths. It is the lists properties, facts, warnings,
 * suppressions, frames, records, metrics, sizes, bins, accesses and snapshots. Each of them is
 * present, they share one numbering of strings, and nothing follows them. A frame has only flag 1.
 */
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
