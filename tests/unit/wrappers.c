#include "support.h"

#include "base/wildcards.h"
#include "model/frame_label.h"
#include "transform/go_name.h"

typedef struct {
    const char *frames; /* Valgrind's labels from the allocation outward, each on a line */
    unsigned callers;
    bool has_one_size;
    bool counts_no_blocks;
} program;

/* The site, when `callers` different functions each call the outermost of the frames. */
static const char *site_of(hpa_pool *pool, program subject)
{
    hpa_profile *profile = hpa_profile_new(pool, &(hpa_limits){0});
    for (unsigned i = 0; i < subject.callers; i++) {
        const char *labels =
            hpa_format(pool, "0x1: malloc\n%s\n0x9%u: f%c (a.c:%u)\n0x8: main (a.c:99)",
                       subject.frames, i, 'a' + (char)i, i + 1);
        hpa_ids stack = {0};
        for (hpa_text rest = hpa_text_of(labels), label; hpa_take_field(&rest, "\n", &label);)
            HPA_PUSH(pool, stack, hpa_intern_frame(profile, hpa_parse_frame_label(profile, label)));
        hpa_stack_id record = hpa_append_record(profile, hpa_record_of(&stack));
        uint64_t size = subject.has_one_size ? 56 : 24 + 40 * i, blocks = 3 + 2 * i;
        hpa_charge(profile, record, HPA_TOTAL_BYTES, size * blocks);
        if (!subject.counts_no_blocks)
            hpa_charge(profile, record, HPA_TOTAL_BLOCKS, blocks);
    }
    const hpa_selection *selection = default_selection(pool, profile);
    return selection->symbols.items[hpa_symbol_at(selection, selection->rows.items, 0)].bare;
}

#define SITE(...) site_of(pool, (program){.frames = __VA_ARGS__})

static const char *label(hpa_pool *pool, const char *name)
{
    return hpa_format(pool, "0x2: %s (x.c:5)", name);
}

POOL_TEST(wrappers, an_allocators_name_is_enough)
{
    static const char *const NAMES[] = {
        "safe_malloc", "zmalloc",           "try_calloc",
        "palloc0",     "mem_alloc",         "av_mallocz",
        "av_realloc",  "pstrdup",           "Arena::Allocate(int)",
        "allocate",    "NodePool::alloc()", "LinearAllocator::allocate(int)"};
    for (size_t i = 0; i < HPA_COUNT(NAMES); i++)
        cr_expect_str_eq(SITE(label(pool, NAMES[i]), .callers = 1), "fa", "%s", NAMES[i]);
}

POOL_TEST(wrappers, what_builds_one_kind_of_object_is_a_site_whatever_its_shape)
{
    static const char *const NAMES[] = {"table_new",    "make_node",    "alloc_node",
                                        "pool_new",     "arena_create", "State::GetNode",
                                        "Order::Order", "test_malloc",  "string_sized"};
    for (size_t i = 0; i < HPA_COUNT(NAMES); i++)
        cr_expect_str_eq(SITE(label(pool, NAMES[i]), .callers = 8), NAMES[i]);
}

POOL_TEST(wrappers, shape_is_enough_with_many_callers_and_varied_sizes)
{
    const char *grab = label(pool, "grab");
    for (int counts_no_blocks = 0; counts_no_blocks < 2; counts_no_blocks++) {
        cr_expect_str_eq(SITE(grab, .callers = 6, .counts_no_blocks = counts_no_blocks), "fa");
        cr_expect_str_eq(SITE(grab, .callers = 3, .counts_no_blocks = counts_no_blocks), "grab");
        cr_expect_str_eq(
            SITE(grab, .callers = 8, .has_one_size = true, .counts_no_blocks = counts_no_blocks),
            "grab");
    }
    cr_expect_str_eq(SITE("0x2: std::string::reserve(int)\n0x3: join (x.c:5)", .callers = 8),
                     "join");
    cr_expect_str_eq(SITE("0x2: make_node (x.c:2)\n0x3: grab (x.c:5)", .callers = 8), "make_node");
}

POOL_TEST(wrappers, the_file_and_the_callers_settle_a_doubtful_name)
{
    cr_expect_str_eq(SITE("0x2: newobj (vm.c:5)", .callers = 2), "newobj");
    cr_expect_str_eq(SITE("0x2: newobj (gc.c:5)", .callers = 2), "fa");
    cr_expect_str_eq(SITE("0x2: tuple_alloc (x.c:5)", .callers = 2), "tuple_alloc");
}

POOL_TEST(wrappers, a_chain_is_folded_with_its_helpers)
{
    cr_expect_str_eq(SITE("0x2: refill (x.c:1)\n0x3: carve (x.c:2)\n0x4: arena_alloc (x.c:3)\n"
                          "0x5: grab (y.c:4)",
                          .callers = 6),
                     "fa");
}

POOL_TEST(wrappers, other_allocators_and_libraries_are_folded)
{
    static const char *const STACKS[] = {
        "0x2: ??? (in /lib/libgcc_s.so.1)\n0x3: malloc_usable_size (in /lib/libjemalloc.so.2)",
        "0x2: ??? (in /lib/libtcmalloc.so.4)",
        "0x2: ??? (in /lib/libasan.so.8)",
        "0x2: __interceptor_strdup (asan_interceptors.cpp:439)",
        "0x2: arena_bin_refill (x.c:1)\n0x3: _rjem_mallocx (jemalloc.c:2)",
        "0x2: allocate_dtv (dl-tls.c:375)\n0x3: pthread_create@@GLIBC_2.34 (pthread_create.c:647)",
        "0x2: __alloc_dir (opendir.c:118)\n0x3: opendir_tail (opendir.c:69)",
        "0x2: build_trtable (regexec.c:1)\n0x3: regexec@@GLIBC_2.3.4 (regexec.c:2)",
        "0x2: absl::lts_2022::container_internal::raw_hash_set<P>::resize(unsigned long)",
        "0x2: tsl::robin_map<int, int>::insert(int)\n0x3: boost::container::vector<int>::grow()",
        "0x2: slab_allocator_alloc_chunk (x.c:1)\n0x3: g_slice_alloc (x.c:2)",
        "0x2: CRYPTO_zalloc (in /lib/libcrypto.so.3)",
        "0x2: allocator_alloc (apr_pools.c:1)\n0x3: apr_pstrdup (apr_strings.c:2)",
        "0x2: __talloc_with_prefix (talloc.c:1)\n0x3: _talloc_zero (talloc.c:2)",
        "0x2: <bag::Bag<T> as core::iter::traits::collect::Extend<T>>::extend (lib.rs:1)",
        "0x2: <bag::Bag<T> as core::iter::traits::collect::FromIterator<T>>::from_iter (lib.rs:1)",
        ("0x2: alloc (alloc.rs:100)\n0x2: try_allocate_in<u8> (raw_vec.rs:230)\n"
         "0x2: with_capacity<u8> (mod.rs:699)")};
    for (size_t i = 0; i < HPA_COUNT(STACKS); i++)
        cr_expect_str_eq(SITE(STACKS[i], .callers = 1), "fa", "%s", STACKS[i]);
    cr_expect_str_eq(SITE("0x2: alloc (alloc.rs:100)\n0x2: parse (mod.rs:7)", .callers = 1),
                     "parse");
}

static const char *folded_site(hpa_pool *pool, const char *stack, hpa_select_options options)
{
    const hpa_selection *selection =
        hpa_select(pool, profile_from(pool, hpa_format(pool, "%s 1\n", stack)), &options);
    return selection->symbols.items[hpa_symbol_at(selection, selection->rows.items, 0)].shown;
}

POOL_TEST(wrappers, an_allocator_is_cut_off_with_all_inside_it)
{
    const char *names[] = {"obtain"};
    hpa_select_options named = {.alloc_fns = {names, 1, 0}}, usual = {0};
    cr_expect_str_eq(folded_site(pool, "main;load;obtain;raw_get", usual), "raw_get");
    cr_expect_str_eq(folded_site(pool, "main;load;obtain;raw_get", named), "load");
    named.keep_allocators = true;
    cr_expect_str_eq(folded_site(pool, "main;load;obtain;raw_get", named), "load");
    cr_expect_str_eq(folded_site(pool, "main;load;xmalloc;raw_get", usual), "load");
    cr_expect_str_eq(folded_site(pool, "main;std::sort;compare;malloc", usual), "compare");
    cr_expect_str_eq(
        folded_site(pool, "main;load;obtain;xmalloc;raw_get",
                    (hpa_select_options){.keep_fns = {(const char *[]){"xmalloc"}, 1, 0}}),
        "xmalloc");
}

POOL_TEST(go, names_lose_their_directories_and_type_arguments)
{
    static const char *const NAMES[][2] = {
        {"net/http.(*conn).serve", "http.(*conn).serve"},
        {"main.(*Ring[...]).Push", "main.(*Ring[...]).Push"},
        {"example.com/a/b.Map[go.shape.*example.com/c.T].func1", "b.Map[...].func1"},
        {"github.com/redis/go-redis/v9.NewClient", "go-redis/v9.NewClient"}};
    for (size_t i = 0; i < HPA_COUNT(NAMES); i++)
        cr_expect_str_eq(hpa_short_go_name(pool, NAMES[i][0]), NAMES[i][1]);
}

POOL_TEST(go, only_the_standard_library_is_folded)
{
    static const char *const STACKS[][2] = {
        {"runtime.main;main.main;main.load;encoding/json.Marshal;bytes.growSlice", "main.load"},
        {"runtime.main;main.main;shop/internal/store.Put;strings.Repeat", "store.Put"},
        {"runtime.main;main.main;example.com/shop/strings.Join", "strings.Join"},
        {"runtime.main;main.main;go.uber.org/zap.New", "zap.New"},
        {"net/http.(*conn).serve;net/http.newBufioReader;bufio.NewReader", "http.newBufioReader"}};
    for (size_t i = 0; i < HPA_COUNT(STACKS); i++)
        cr_expect_str_eq(folded_site(pool, STACKS[i][0], (hpa_select_options){0}), STACKS[i][1]);
    cr_expect(hpa_is_go_library("index/suffixarray.New", "/usr/lib/go/src/index/suffixarray/s.go"));
    cr_expect(!hpa_is_go_library("index/store.New", "/home/me/src/shop/store/store.go"));
}

static const char *random_text(hpa_pool *pool, uint64_t *state, const char *letters)
{
    char *text = hpa_alloc(pool, 13, 1);
    for (size_t length = random_below(state, 13); length--;)
        text[length] = letters[random_below(state, strlen(letters))];
    return text;
}

POOL_TEST(wildcards, a_set_agrees_with_its_patterns_one_by_one)
{
    uint64_t state = 1, matches = 0;
    for (int round = 0; round < 30; round++) {
        hpa_wildcards set = {0};
        const char *patterns[64];
        for (size_t i = 0; i < HPA_COUNT(patterns); i++) {
            patterns[i] = random_text(pool, &state, "aabb*");
            hpa_add_wildcard(pool, &set, hpa_text_of(patterns[i]), 1ULL << i);
        }
        for (int trial = 0; trial < 100; trial++) {
            const char *string = random_text(pool, &state, "ab");
            uint64_t expected = 0;
            for (size_t i = 0; i < HPA_COUNT(patterns); i++)
                expected |= (uint64_t)hpa_wildcard_match(patterns[i], string) << i;
            cr_assert_eq(hpa_matching_tags(&set, string), expected, "%s", string);
            matches += expected != 0;
        }
    }
    cr_expect_gt(matches, 1000);
}
