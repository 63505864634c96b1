/* Writes JSON as a stream. A NULL key is an array's element, or the document itself. */
#pragma once

#include "base/output.h"

typedef struct hpa_json hpa_json;

hpa_json *hpa_json_new(hpa_output *output, bool indented);

/* Copies strings byte for byte, valid UTF-8 or not, as Valgrind does. */
void hpa_json_keep_bytes(hpa_json *json);

void hpa_json_object(hpa_json *json, const char *key);
void hpa_json_end_object(hpa_json *json);
void hpa_json_array(hpa_json *json, const char *key);
void hpa_json_end_array(hpa_json *json);

/* Writes nothing for a NULL value: what is absent has no key. */
void hpa_json_string(hpa_json *json, const char *key, const char *value);
void hpa_json_integer(hpa_json *json, const char *key, uint64_t value);
void hpa_json_bool(hpa_json *json, const char *key, bool value);
void hpa_json_real(hpa_json *json, const char *key, double value);

/* `digits` is a number already spelt as JSON wants it. */
void hpa_json_number(hpa_json *json, const char *key, const char *digits);

/* The shortest spelling that reads back as `value`, always with a point or an exponent. */
const char *hpa_real_digits(hpa_pool *pool, double value);
