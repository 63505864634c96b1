#include "base/json.h"

#include "base/unicode.h"
#include "base/yajl_memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <yajl/yajl_gen.h>

struct hpa_json {
    hpa_pool *pool;
    yajl_gen generator;
    bool keep_bytes;
};

static void print_piece(void *output, const char *piece, size_t length)
{
    hpa_write(output, (hpa_text){piece, length});
}

hpa_json *hpa_json_new(hpa_output *output, bool indented)
{
    hpa_json *json = HPA_NEW(output->pool, hpa_json, 1);
    yajl_alloc_funcs memory = hpa_yajl_memory(output->pool);
    *json = (hpa_json){.pool = output->pool, .generator = yajl_gen_alloc(&memory)};
    yajl_gen_config(json->generator, yajl_gen_print_callback, print_piece, output);
    yajl_gen_config(json->generator, yajl_gen_beautify, indented);
    yajl_gen_config(json->generator, yajl_gen_indent_string, " ");
    return json;
}

void hpa_json_keep_bytes(hpa_json *json)
{
    json->keep_bytes = true;
}

static yajl_gen after_string(hpa_json *json, const char *string)
{
    if (!string)
        return json->generator;
    string = json->keep_bytes ? string : hpa_valid_utf8(json->pool, string);
    yajl_gen_string(json->generator, (const unsigned char *)string, strlen(string));
    return json->generator;
}

void hpa_json_object(hpa_json *json, const char *key)
{
    yajl_gen_map_open(after_string(json, key));
}

void hpa_json_end_object(hpa_json *json)
{
    yajl_gen_map_close(json->generator);
}

void hpa_json_array(hpa_json *json, const char *key)
{
    yajl_gen_array_open(after_string(json, key));
}

void hpa_json_end_array(hpa_json *json)
{
    yajl_gen_array_close(json->generator);
}

void hpa_json_string(hpa_json *json, const char *key, const char *value)
{
    if (!value)
        return;
    after_string(json, key);
    after_string(json, value);
}

void hpa_json_number(hpa_json *json, const char *key, const char *digits)
{
    yajl_gen_number(after_string(json, key), digits, strlen(digits));
}

void hpa_json_integer(hpa_json *json, const char *key, uint64_t value)
{
    char digits[24];
    (void)snprintf(digits, sizeof digits, "%" PRIu64, value);
    hpa_json_number(json, key, digits);
}

void hpa_json_bool(hpa_json *json, const char *key, bool value)
{
    yajl_gen_bool(after_string(json, key), value);
}

void hpa_json_real(hpa_json *json, const char *key, double value)
{
    hpa_json_number(json, key, hpa_real_digits(json->pool, value));
}

const char *hpa_real_digits(hpa_pool *pool, double value)
{
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtod(digits, NULL) == value)
            break;
    }
    return hpa_format(pool, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
}
