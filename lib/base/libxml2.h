/* The functions of libxml2 that we use. With ICU and libstdc++ behind it, loading it takes longer
 * than all the work on a small profile, so only XML, HTML and SVG do. */
#pragma once

#include "base/pool.h"

#include <libxml/parser.h>
#include <libxml/xmlwriter.h>

/* clang-format off */
#define HPA_LIBXML2_FUNCTIONS(X) \
    X(xmlInitParser) X(xmlCreatePushParserCtxt) X(xmlCtxtUseOptions) X(xmlParseChunk) \
    X(xmlStopParser) X(xmlFreeDoc) X(xmlFreeParserCtxt) X(xmlOutputBufferCreateIO) \
    X(xmlOutputBufferClose) X(xmlNewTextWriter) X(xmlFreeTextWriter) X(xmlTextWriterFlush) \
    X(xmlTextWriterStartElement) X(xmlTextWriterWriteAttribute) X(xmlTextWriterWriteString) \
    X(xmlTextWriterWriteRawLen) X(xmlTextWriterFullEndElement) X(xmlTextWriterEndElement)
/* clang-format on */

typedef struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator. */
#define HPA_DECLARE(name) __typeof__(name) *name;
    HPA_LIBXML2_FUNCTIONS(HPA_DECLARE)
#undef HPA_DECLARE
} hpa_libxml2;

/* Fails with `status` if it is not installed. */
const hpa_libxml2 *hpa_load_libxml2(hpa_pool *pool, hpa_status status);
