#include "transform/rules.h"

#include <stddef.h>

#define MALLOC_FAMILY                                                                              \
    "malloc|calloc|realloc|reallocarray|memalign|posix_memalign|aligned_alloc|valloc|pvalloc"
#define RUST_LIBRARY "alloc::*|core::*|std::*|hashbrown::*"

/* A name is also tested without the prefixes of glibc: "__GI___strdup" as "strdup". */
const char HPA_ALLOCATOR_NAMES[] =
    "operator new*|" MALLOC_FAMILY "|" RUST_LIBRARY
    "|__gnu_cxx::*|__cxxabiv1::*|__cxa_allocate_exception|__builtin_new|__builtin_vec_new|"
    "strdup|strndup|wcsdup|asprintf|asprintf_chk|vasprintf|vasprintf_chk|vasprintf_internal|"
    "getline|getdelim|"
    "fopen|fopen64|fopen_internal|puts|printf|printf_chk|vfprintf|vfprintf_internal|outstring_func|"
    "_IO_*|"
    "xmalloc|xcalloc|xrealloc|xreallocarray|xzalloc|xstrdup|xstrndup|xmemdup|xasprintf|"
    "mmap|mmap64|mremap|brk|sbrk|glibc_morecore|default_morecore|sysmalloc|sysmalloc_mmap|_int_"
    "malloc|_int_realloc|tcache_init|"
    "__mp_*|__rust_*|__rdl_*|__rg_*|__rustc::*|*::__rust_*alloc*|*::__rg_*alloc*|dhat::*|"
    "g_malloc*|g_realloc*|g_try_*|g_slice_*|g_str*|g_memdup*|g_vasprintf|g_object_new*|g_type_"
    "create_instance|"
    "_obstack_begin|_obstack_newchunk|new_heap|arena_get2|_int_new_arena|"
    "heap.*Alloc*|mem.Allocator.*|array_list.*|hash_map.*|" /* Zig */
    "g_array_*|g_ptr_array_*|g_byte_array_*|g_bytes_*|g_list_*|g_slist_*|g_queue_*|g_hash_table_*|"
    "g_tree_*|"
    "QArrayData*::*|QTypedArrayData::*|QListData::*|QHash*::*|QMap*::*|QString*::*|QByteArray::*|"
    "QList::*|QVector::*|"
    "QVectorData::*|QSet::*|QVarLengthArray::*|QSharedPointer::*|QtPrivate::*|qMalloc*|qRealloc*";

const char HPA_RUST_LIBRARY_NAMES[] = RUST_LIBRARY;

const char HPA_LIBRARY_PATHS[] = "*/include/c++/*|*/QtCore/*|*/glib-2.0/*|*library/alloc/src/"
                                 "*|*library/core/src/*|*library/std/src/*|"
                                 "*/rustc/*|*/rust/deps/*|*/hashbrown-*|*vg_replace_malloc.c|*/lib/"
                                 "std/*.zig|Allocator.zig|PageAllocator.zig";

/* A header without an extension counts too. */
const char HPA_CXX_HEADERS[] = "stl_*.h|*.tcc|new_allocator.h|alloc_traits.h|allocator.h|allocator_"
                               "traits.h|allocated_ptr.h|basic_string.h|"
                               "hashtable.h|hashtable_policy.h|unordered_map.h|unordered_set.h|"
                               "unique_ptr.h|shared_ptr.h|shared_ptr_base.h|"
                               "std_function.h|std_thread.h|invoke.h|construct_at.h|uninitialized_"
                               "algorithms.h|pair.h|allocate_at_least.h|allocate.h";

const char HPA_QT_HEADERS[] =
    "qobjectdefs_impl.h|qarraydata*.h|qlist.h|qvector.h|qhash.h|qmap.h|qset.h|qstring.h|"
    "qbytearray.h|qvarlengtharray.h|qsharedpointer_impl.h|qshareddata*.h";

const char HPA_HASHBROWN_FILES[] = "src/raw/*.rs|src/raw.rs|src/rustc_entry.rs";
const char HPA_HASHBROWN_FACADES[] = "src/map.rs|src/set.rs|src/table.rs";

const char HPA_LIBRARY_MODULES[] = "vgpreload_*|libheaptrack*|libc.so*|libc-2.*|libstdc++*|libc++.*"
                                   "|libc++abi*|libglib-2.0*|libgobject-2.0*|libQt*Core.*";

const char HPA_CXX_SIGNS[] =
    "operator "
    "new*|*std::*|_Z*|*.cpp|*.cc|*.cxx|*.C|*.tcc|stl_*.h|new_allocator.h|libstdc++*|libc++*";
const char HPA_RUST_SIGNS[] = "*.rs";

const char HPA_MAIN_NAMES[] = "main|wmain|WinMain|MAIN__";
const char HPA_RUNTIME_NAMES[] =
    "(below "
    "main)|_start|__libc_start_*|start_thread|clone3|__clone*|__GI___clone*|thread_start|_pthread_"
    "start|*__rust_begin_short_backtrace*";
const char HPA_LOADER_NAMES[] = "_dl_init|_dl_start*";
const char HPA_LOADER_FILES[] = "dl-init.c";
const char HPA_LOADER_MODULES[] = "ld-*|ld.so*|ld64.so*";

const char HPA_PLAIN_ALLOCATORS[] =
    "operator new*|" MALLOC_FAMILY
    "|__mp_*|__rust_*|__rdl_*|__rustc::*|*::__r*|dhat::*|alloc::alloc::*";

const char HPA_REGROWERS[] = "realloc|reallocarray|xrealloc|g_realloc*|__mp_realloc|*_M_realloc_"
                             "insert|*_M_realloc_append|*_M_mutate|"
                             "*__push_back_slow_path|*__emplace_back_slow_path|*__grow_by*|*grow_"
                             "amortized|*grow_one|*reallocateAndGrow";

/* The first row that matches a frame names it, so the particular ones come first. */
const hpa_container_rule HPA_CONTAINERS[] = {
    {"std::make_unique", "*make_unique*", NULL},
    {"std::make_shared", "*make_shared|*allocate_shared", NULL},
    {"std::string",
     "std::string::*|std::basic_string::*|std::to_string|std::operator+|std::getline",
     "basic_string.h|basic_string.tcc|string"},
    {"std::vector", "std::vector::*|std::_Vector_base::*",
     "stl_vector.h|vector.tcc|stl_bvector.h|vector"},
    {"std::list", "std::list::*", "stl_list.h|list.tcc|list"},
    {"std::deque", "std::deque::*|std::_Deque_base::*", "stl_deque.h|deque.tcc|deque"},
    {"std::unordered_map", "std::unordered_map::*|std::__detail::_Map_base::*",
     "unordered_map.h|unordered_map"},
    {"std::unordered_set", "std::unordered_set::*", "unordered_set.h|unordered_set"},
    {"std::map", "std::map::*|std::multimap::*", "stl_map.h|stl_multimap.h|map"},
    {"std::set", "std::set::*|std::multiset::*", "stl_set.h|stl_multiset.h|set"},
    {"std::map or set", "std::_Rb_tree::*|std::__tree::*", "stl_tree.h|__tree"},
    {"std::unordered_map or set", "std::_Hashtable::*|std::__hash_table::*",
     "hashtable.h|hashtable_policy.h|__hash_table"},
    {"std::function", "std::function::*|std::_Function_*", "std_function.h"},
    {"std::shared_ptr", "std::shared_ptr::*|std::__shared_*", "shared_ptr.h|shared_ptr_base.h"},
    {"std::stringstream", "std::basic_*stringstream::*|std::basic_stringbuf::*",
     "sstream|sstream.tcc"},
    {"String", "alloc::string::*|alloc::fmt::format*|alloc::str::*", "string.rs"},
    {"HashMap", "std::collections::hash::*|hashbrown::*",
     "*/collections/hash/*.rs|src/raw/*.rs|src/map.rs"},
    {"BTreeMap", "alloc::collections::btree::*", "*/collections/btree/*.rs"},
    {"VecDeque", "alloc::collections::vec_deque::*", "*/collections/vec_deque/*.rs"},
    {"Rc", "alloc::rc::*", "rc.rs"},
    {"Arc", "alloc::sync::*", "*alloc/src/sync.rs"},
    {"Box", "alloc::boxed::*", "boxed.rs"},
    {"Vec", "alloc::vec::*|alloc::raw_vec::*", "*/src/vec/*.rs|*/src/raw_vec/*.rs|raw_vec.rs"},
    {"GString", "g_string_*", NULL},
    {"GHashTable", "g_hash_table_*", NULL},
    {"GPtrArray", "g_ptr_array_*", NULL},
    {"GArray", "g_array_*|g_byte_array_*", NULL},
    {"GList", "g_list_*|g_slist_*|g_queue_*", NULL},
    {"GTree", "g_tree_*", NULL},
    {"QString", "QString::*", "qstring.h"},
    {"QByteArray", "QByteArray::*", "qbytearray.h"},
    {"QHash", "QHash*::*|QSet::*", "qhash.h|qset.h"},
    {"QSharedPointer", "QSharedPointer::*", "qsharedpointer_impl.h"},
    {"QMap", "QMap*::*", "qmap.h"},
    {"QList", "QList*::*|QVector*::*|QArrayDataPointer::*",
     "qlist.h|qvector.h|qarraydatapointer.h"},
    {"stdio", "_IO_*|fopen*|puts|printf*|vfprintf*", NULL},
    {NULL, NULL, NULL},
};
