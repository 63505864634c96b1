#include "support.h"

#include "transform/clean_name.h"
#include "transform/short_name.h"

#define STRING "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"

POOL_TEST(names, read_as_a_person_would_write_them)
{
    static const char *const CASES[][2] = {
        {"search::tokenize(" STRING " const&)", "search::tokenize"},
        {"void std::vector<int, std::allocator<int> >::_M_realloc_insert<int const&>(int*, int "
         "const&)",
         "std::vector::_M_realloc_insert"},
        {"std::__1::map<int, int>::operator[](int const&)", "std::map::operator[]"},
        {"Model::addObjects(QObject*) [clone .isra.0]", "Model::addObjects"},
        {"_IO_file_underflow@@GLIBC_2.2.5", "_IO_file_underflow"},
        {"parse.constprop.0.isra.12.cold", "parse"},
        {"name[abi:cxx11](int)", "name"},
        {"(anonymous namespace)::Grid::operator()(unsigned long) const", "Grid::operator()"},
        {"main::{lambda(int)#1}::operator()(int) const", "main::{lambda#1}::operator()"},
        {"A::run(int) const::{lambda()#2}::operator()() const", "A::run::{lambda#2}::operator()"},
        {"std::ostream& operator<< <char>(std::ostream&, char)", "operator<<"},
        {"bool Less<A>::operator<(A const&)", "Less::operator<"},
        {"Ptr<A>::operator->() const", "Ptr::operator->"},
        {"operator new[](unsigned long)", "operator new[]"},
        {"A::operator bool() const", "A::operator bool"},
        {"std::unique_ptr<Node> search::build(int)", "search::build"},
        {"decltype (auto) call<(1>2)>(int)", "call"},
        {"non-virtual thunk to Widget::paint(int)", "Widget::paint"},
        {"(below main)", "(below main)"},
        {"my function (script.py)", "my function (script.py)"},
        {"Tensor(f32).copy", "Tensor.copy"},
        {"<shop::Order as core::clone::Clone>::clone", "shop::Order::clone"},
        {"<<a::T as a::A>::U as a::B>::f", "a::T::U::f"},
        {"<&mut a::T as core::fmt::Debug>::fmt", "a::T::fmt"},
        {"alloc::slice::<impl [T]>::repeat", "alloc::slice::repeat"},
        {"a::call::<fn() -> u8>", "a::call"},
        {"hashbrown::map::HashMap$LT$K$C$V$GT$::insert::ha60b2998f22445b8",
         "hashbrown::map::HashMap::insert"},
        {"_$LT$shop..Order$u20$as$u20$core..clone..Clone$GT$::clone::h00330a5efbb668ba",
         "shop::Order::clone"},
        {"_RNvMNtCslNYArtu3iFV_5alloc6stringNtB2_6String8push_str",
         "alloc::string::String::push_str"},
        {"_ZN4shop4load17h234f9f909d0433b8E.llvm.123456", "shop::load"},
        {"_ZN4GridclEm", "Grid::operator()"},
        {"f", "f"},
        {"_RNvCs1_04main", "::main"}, /* an empty crate name */
    };
    for (size_t i = 0; i < HPA_COUNT(CASES); i++)
        cr_expect_str_eq(hpa_short_name(pool, hpa_clean_name(pool, CASES[i][0]), HPA_BARE),
                         CASES[i][1]);
}

POOL_TEST(names, that_would_look_alike_get_back_what_tells_them_apart)
{
    const hpa_selection *selection = default_selection(
        pool, profile_from(pool, "a::put(int) 1\na::put(" STRING
                                 ") 2\nvoid a::get<1>() 3\nvoid a::get<2>() 4\na::one(int) 5\n"));
    static const char *const SHOWN[] = {"a::put(int)", "a::put(std::string)", "a::get<1>()",
                                        "a::get<2>()", "a::one"};
    for (size_t i = 0; i < HPA_COUNT(SHOWN); i++)
        cr_expect_str_eq(
            selection->symbols.items[hpa_symbol_at(selection, &selection->rows.items[i], 0)].shown,
            SHOWN[i]);
}

POOL_TEST(names, of_rust_get_back_their_types_without_modules)
{
    cr_expect_str_eq(
        hpa_short_name(pool, "<db::cache::Slot>::fill::<db::Row<[u8; 8]>>", HPA_WITH_TEMPLATES),
        "<Slot>::fill::<Row<[u8; 8]>>");
    cr_expect_str_eq(hpa_short_name(pool, "void db::fill<db::Row>()", HPA_WITH_TEMPLATES),
                     "db::fill<db::Row>()");
}

POOL_TEST(names, a_mangled_name_cannot_expand_without_bound)
{
    /* Each level names the one before it twice. */
    hpa_buffer name = {0};
    hpa_append_string(pool, &name, "_Z1f1PIiiE");
    for (const char *level = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *level; level++)
        hpa_append_format(pool, &name, "S_IS%c_S%c_E", *level, *level);
    const char *mangled = hpa_buffer_string(pool, &name);
    cr_assert_str_eq(hpa_clean_name(pool, mangled), mangled);
    cr_assert_str_eq(hpa_clean_name(pool, "_Z1f1PIiiES_IS0_S0_E"),
                     "f(P<int, int>, P<P<int, int>, P<int, int> >)");
}
