#include "support.h"

#include "model/frame_label.h"

/* The stack that a selection shows for Valgrind's frames, innermost first, each on a line. */
static const char *shown_stack(hpa_pool *pool, const char *labels, hpa_select_options options)
{
    hpa_profile *profile = hpa_profile_new(pool, &(hpa_limits){0});
    hpa_ids stack = {0};
    for (hpa_text rest = hpa_text_of(labels), label; hpa_take_field(&rest, "\n", &label);)
        HPA_PUSH(pool, stack, hpa_intern_frame(profile, hpa_parse_frame_label(profile, label)));
    hpa_charge(profile, hpa_append_record(profile, hpa_record_of(&stack)), HPA_END_BYTES, 1);
    const hpa_selection *selection = hpa_select(pool, profile, &options);
    hpa_buffer text = {0};
    for (uint32_t level = 0; level < selection->rows.items[0].depth; level++)
        hpa_append_item(
            pool, &text, " < ",
            selection->symbols.items[hpa_symbol_at(selection, &selection->rows.items[0], level)]
                .shown);
    return hpa_buffer_string(pool, &text);
}

#define EXPECT_STACK(labels, expected)                                                             \
    cr_expect_str_eq(shown_stack(pool, labels, (hpa_select_options){0}), expected)

POOL_TEST(folding, by_name_file_module_and_address)
{
    EXPECT_STACK(
        "0x1: malloc\n0x2: __GI___strdup (strdup.c:42)\n0x3: xstrdup (x.c:1)\n0x4: load (a.c:2)",
        "load");
    EXPECT_STACK("0x1: allocate (new_allocator.h:137)\n0x1: push_back (list:1564)\n0x1: "
                 "A::add(int) (a.cpp:5)",
                 "A::add");
    EXPECT_STACK("0x1: ??? (in /usr/lib/libglib-2.0.so.0)\n0x2: load (a.c:2)", "load");
    EXPECT_STACK("0x1: allocate (alloc.rs:429)\n0x1: with_capacity (mod.rs:524)\n0x1: "
                 "alloc::fmt::format (fmt.rs:9)\n0x2: shop::label (shop.rs:14)",
                 "shop::label");
    EXPECT_STACK("0x1: <im_rc::ord::map::Entry<shop::Id, u32>>::or_insert\n0x2: shop::load",
                 "shop::load");
}

POOL_TEST(folding, takes_a_template_that_is_named_as_a_container_for_one)
{
    EXPECT_STACK("0x1: lib::dict<int, Cell>::do_rehash() (d.h:1)\n"
                 "0x2: lib::dict<int, Cell>::operator[](int) (d.h:2)\n0x3: load() (a.cpp:3)",
                 "load");
    EXPECT_STACK("0x1: <idx::IndexVec<u32, app::Node>>::push\n0x2: app::load", "app::load");
    EXPECT_STACK("0x1: TokenList::add(std::vector<int>) (a.cpp:1)", "TokenList::add");
    EXPECT_STACK("0x1: Cache<int>::insert(int) (a.cpp:1)", "Cache::insert");
    EXPECT_STACK("0x1: Bitmap<8>::resize(int) (a.cpp:1)", "Bitmap::resize");
    EXPECT_STACK("0x1: Cell::Cell() (a.cpp:1)\n0x2: FlatMap<Cell>::add() (m.h:2)",
                 "Cell::Cell < FlatMap::add");
}

POOL_TEST(folding, takes_a_reserved_name_in_a_header_for_the_cxx_librarys)
{
    EXPECT_STACK("0x1: __grow<char> (buffer_of_next_year.h:5)\n0x1: put() (a.cpp:2)", "put");
    EXPECT_STACK("0x1: __grow (buffer.h:5)\n0x1: put (a.c:2)", "__grow < put");
}

POOL_TEST(folding, leaves_the_users_code_alone)
{
    EXPECT_STACK(
        "0x1: malloc\n0x2: compare (a.c:1)\n0x3: qsort (in /lib/libc.so.6)\n0x4: main (a.c:9)",
        "compare < qsort < main");
    EXPECT_STACK("0x1: insert (hashtable.h:10)\n0x2: main (a.c:9)", "insert < main");
    EXPECT_STACK("0x1: insert (src/map.rs:10)\n0x2: app::run (src/main.rs:9)", "insert < app::run");
    EXPECT_STACK("0x1: load(int) (stl_vector.h:100)\n0x2: main (new_allocator.h:9)", "load < main");
    EXPECT_STACK("0x1: std::unique_ptr<Node> search::build(int) (a.cpp:1)", "search::build");
    EXPECT_STACK("0x1: <shop::Order as core::clone::Clone>::clone (shop.rs:5)",
                 "shop::Order::clone");
    EXPECT_STACK("0x1: Registry::Registry() (a.cpp:1)\n0x2: call_init (libc-start.c:145)\n0x3: "
                 "(below main) (libc-start.c:347)",
                 "Registry::Registry < call_init");
}

POOL_TEST(folding, names_what_has_no_site)
{
    EXPECT_STACK("0x1: ??? (in /lib/libstdc++.so.6)\n0x2: call_init (dl-init.c:74)\n0x3: _dl_init "
                 "(dl-init.c:121)",
                 "(library start-up)");
    EXPECT_STACK("0x1: malloc\nin 2 places, all below massif's threshold (1.00%)",
                 "(below the profiler's threshold)");
    cr_expect(strstr(
        shown_stack(pool, "0x1: malloc\n0x2: std::string::reserve(int)", (hpa_select_options){0}),
        "caller not recorded"));
}

POOL_TEST(folding, a_constructor_in_the_program_s_own_library_is_a_site)
{
#define LOADER "\n0x2: call_init (dl-init.c:74)\n0x3: _dl_init (dl-init.c:121)"
    EXPECT_STACK("0x1: load_table (table.c:3)" LOADER, "load_table < call_init < _dl_init");
    EXPECT_STACK("0x1: load_table (in /opt/app/libt.so)" LOADER,
                 "load_table < call_init < _dl_init");
    EXPECT_STACK("0x1: load_table (in /usr/lib/libt.so)" LOADER, "(library start-up)");
    EXPECT_STACK("0x1: dl_main (rtld.c:1)\n0x2: _dl_start (rtld.c:2)", "(library start-up)");
#undef LOADER
}

POOL_TEST(folding, a_thread_s_body_that_was_inlined_into_the_library_is_a_site)
{
    EXPECT_STACK("0x1: operator new(unsigned long) (in /lib/libstdc++.so.6)\n"
                 "0x2: std::thread::_State_impl<F>::_M_run() (in /opt/app)\n"
                 "0x3: ??? (in /lib/libstdc++.so.6)\n0x4: start_thread (in /lib/libc.so.6)",
                 "std::thread::_State_impl::_M_run");
}

POOL_TEST(folding, drops_what_lies_outside_main)
{
    EXPECT_STACK("0x1: f (a.c:1)\n0x2: main (a.c:2)\n0x3: __libc_start_main (l.c:3)\n0x4: _start",
                 "f < main");
    EXPECT_STACK("0x1: work() (a.cpp:1)\n0x2: std::thread::_M_run()\n0x3: start_thread "
                 "(p.c:3)\n0x4: clone (clone.S:9)",
                 "work");
}

POOL_TEST(folding, follows_the_options)
{
    const char *stack = "0x1: malloc\n0x2: pool_get (p.c:1)\n0x3: helper (a.c:1)\n0x4: f "
                        "(a.c:5)\n0x5: main (m.c:2)";
    const char *wrapper[] = {"pool_*"}, *helper[] = {"^helper$"};
    cr_expect_str_eq(
        shown_stack(pool, stack, (hpa_select_options){.keep_allocators = true, .depth = 2}),
        "malloc < pool_get");
    cr_expect_str_eq(shown_stack(pool, stack, (hpa_select_options){.alloc_fns = {wrapper, 1, 0}}),
                     "helper < f < main");
    cr_expect_str_eq(
        shown_stack(pool, stack,
                    (hpa_select_options){.alloc_fns = {wrapper, 1, 0}, .keep_allocators = true}),
        "helper < f < main");
    cr_expect_str_eq(shown_stack(pool, stack, (hpa_select_options){.hide = {helper, 1, 0}}),
                     "pool_get < f < main");
    cr_expect_str_eq(shown_stack(pool, stack, (hpa_select_options){.by = HPA_BY_FILE}),
                     "p.c < a.c < m.c");
    cr_expect_str_eq(shown_stack(pool, stack, (hpa_select_options){.by = HPA_BY_LINE, .depth = 1}),
                     "pool_get (p.c:1)");
}
