#include "transform/rules.h"

#include <stddef.h>

/* clang-format off */
#define MALLOC_FAMILY \
    "operator new*|malloc|calloc|realloc|reallocarray|memalign|posix_memalign|aligned_alloc|" \
    "valloc|pvalloc"
#define OTHER_MALLOCS \
    "mallocx|rallocx|xallocx|je_*alloc*|je_*memalign|_rjem_*|tc_*alloc|tc_*memalign|tc_new|" \
    "tc_newarray*|tc_new_nothrow|tc_new_aligned*|mi_*alloc|mi_*alloc_aligned|mi_new|mi_new_n|" \
    "interceptor_*alloc*|interceptor_*memalign"
#define RUST_LIBRARY "alloc::*|core::*|std::*|hashbrown::*"

const char HPA_ALLOCATOR_NAMES[] =
    MALLOC_FAMILY "|"
    OTHER_MALLOCS "|"
    "__cxa_allocate_exception|__builtin_new|__builtin_vec_new|strdup|strndup|wcsdup|asprintf|"
    "asprintf_chk|vasprintf|vasprintf_chk|interceptor_str*dup|"
    "xmalloc|xcalloc|xrealloc|xreallocarray|xzalloc|xstrdup|xstrndup|xmemdup|xasprintf|xmalloc0|"
    "xnmalloc|xnrealloc|x2realloc|x2nrealloc|ximalloc|xpalloc|xcharalloc|_obstack_begin|"
    "_obstack_begin_1|_obstack_newchunk|"
    /* GLib, Qt, OpenSSL, APR, talloc */
    "g_malloc*|g_realloc*|g_try_malloc*|g_try_realloc*|g_slice_*|g_memdup*|qMalloc*|qRealloc*|"
    "CRYPTO_*alloc*|CRYPTO_*dup|apr_palloc*|apr_pcalloc*|apr_pstr*|apr_pmemdup|apr_p*sprintf|"
    "apr_pool_create*|apr_allocator_*|apr_bucket_alloc*|talloc_named*|talloc_*dup*|"
    "talloc_*asprintf*|talloc_pool|talloc_zero*|talloc_array*|talloc_realloc*|talloc_memdup|"
    "talloc_pooled_object|"
    /* Functions of the C library that never call back into the program */
    "opendir|fdopendir|fopen|fopen64|fdopen|open_memstream|setlocale|newlocale|iconv_open|"
    "regcomp|regexec|re_compile_pattern|getaddrinfo|gethostbyname*|getpwnam*|getpwuid*|getgrnam*|"
    "getgrgid*|tzset|tz_convert|localtime|localtime_r|dcigettext|bindtextdomain|setenv|putenv|"
    "pthread_create|pthread_create_2_1|pthread_setspecific|tls_get_addr";

const char HPA_LIBRARY_NAMES[] =
    /* The C library and its loader */
    "fgets|fgetc|getc|fread|fputs|fputc|putc|putchar|fwrite|fprintf|fprintf_chk|__uflow|__overflow|"
    "getline|getdelim|fopen_internal|puts|printf|printf_chk|vfprintf|vfprintf_internal|"
    "vasprintf_internal|outstring_func|_IO_*|_findbuf|__filbuf|__flsbuf|_putenv|mmap|mmap64|mremap|brk|sbrk|"
    "glibc_morecore|default_morecore|sysmalloc|sysmalloc_mmap|_int_malloc|_int_realloc|"
    "_int_memalign|_mid_memalign|tcache_init|new_heap|alloc_new_heap|arena_get2|_int_new_arena|"
    "allocate_dtv|__alloc_dir|opendir_tail|__opendir*|_dl_*|dl_open_worker*|dlopen|dlopen_doit|"
    "dlopen_implementation|_dlerror_run|_nl_*|__gconv*|__tzfile_*|__tzstring*|__nss_*|_nss_*|"
    "__add_to_environ|__new_exitfn|__internal_atexit|__cxa_atexit|__cxa_thread_atexit*|"
    "__libc_dynarray_*|__libc_scratch_buffer_*|__libc_alloc_buffer_*|__tsearch|__qsort_r|qsort|"
    "qsort_r|__realpath|__getcwd|"
    /* What DHAT counts in its copy mode */
    "memcpy|memmove|mempcpy|strcpy|strncpy|copy_nonoverlapping|"
    /* Allocators and profilers that are linked in */
    "__mp_*|dhat::*|tcmalloc::*|je_*|prof_backtrace*|prof_alloc_prep|prof_tctx_create|imalloc*|"
    "irallocx*|_mi_*|__interceptor_*|___interceptor_*|__asan::*|__lsan::*|__hwasan::*|"
    "__sanitizer::*|__sanitizer_*|"
    /* C++ */
    "__gnu_cxx::*|__cxxabiv1::*|*::operator new*|absl::*|boost::*|tsl::*|robin_hood::*|ankerl::*|"
    "phmap::*|ska::*|eastl::*|folly::f14::*|folly::fbstring*|folly::basic_fbstring::*|"
    "folly::fbvector::*|folly::small_vector::*|google::dense_hash*|google::sparse*|"
    "google::protobuf::Arena::*|google::protobuf::internal::*|google::protobuf::Repeated*|"
    "llvm::SmallVector*|llvm::DenseMap*|llvm::StringMap*|llvm::SmallPtrSet*|"
    "llvm::BumpPtrAllocator*|Eigen::internal::*|Eigen::DenseStorage::*|Eigen::PlainObjectBase::*|"
    "Eigen::Matrix::*|fmt::v*::*|"
    "QArrayData*::*|QTypedArrayData::*|QListData::*|QHash*::*|QMap*::*|QString*::*|QByteArray::*|"
    "QList::*|QVector::*|QVectorData::*|QSet::*|QVarLengthArray::*|QSharedPointer::*|"
    "QtPrivate::*|"
    /* C */
    "g_try_*|g_str*|g_vasprintf|g_object_new*|g_type_create_instance|g_array_*|g_ptr_array_*|"
    "g_byte_array_*|g_bytes_*|g_list_*|g_slist_*|g_queue_*|g_hash_table_*|g_tree_*|OPENSSL_sk_*|"
    "OPENSSL_LH_*|BUF_MEM_*|apr_array_*|apr_hash_*|apr_table_*|talloc_*|_talloc*|__talloc*|"
    /* Rust */
    RUST_LIBRARY "|"
    "__rust_*|__rdl_*|__rg_*|__rustc::*|*::__rust_*alloc*|*::__rg_*alloc*|smallvec::*|"
    "thin_vec::*|tinyvec::*|indexmap::*|bumpalo::*|typed_arena::*|slab::Slab::*|bytes::bytes*|"
    "im::hash::*|im::ord::*|im::vector::*|im::nodes::*|im_rc::*|imbl::*|rpds::*|sized_chunks::*|"
    "dashmap::*|hashlink::*|slotmap::*|fixedbitset::*|compact_str::*|smol_str::*|smartstring::*|"
    "allocator_api2::*|*jemallocator::*|mimalloc::*|"
    /* Zig */
    "heap.*Alloc*|mem.Allocator.*|array_list.*|hash_map.*|os.linux.*|posix.mmap|syscall6";

const char HPA_CONTAINER_CLASSES[] =
    "*Vector|*Vec|*Array|*List|*Deque|*Queue|*Stack|*Map|*Set|*Dict|*HashTable|*Hashtable|"
    "Tree|BTree|RBTree|AVLTree|tree|btree|rbtree|rb_tree|"
    "vector|vec|array|list|deque|queue|stack|map|set|dict|hashmap|hashset|hashtable|hash_table|"
    "*_vector|*_vec|*_array|*_list|*_deque|*_queue|*_stack|*_map|*_set|*_dict|*_hash_table";

const char HPA_RUST_LIBRARY_NAMES[] = RUST_LIBRARY;

const char HPA_RUST_COLLECTING_IMPLS[] =
    "*core::iter::*::Extend*|*core::iter::*::FromIterator*|*rayon::iter::ParallelExtend*|"
    "*rayon::iter::FromParallelIterator*|*core::alloc::*GlobalAlloc*";

const char HPA_GO_LIBRARY_DIRECTORIES[] =
    "archive|bufio|bytes|cmp|compress|container|context|crypto|database|debug|embed|encoding|"
    "errors|expvar|flag|fmt|go|hash|html|image|index|internal|io|iter|log|maps|math|mime|net|os|"
    "path|plugin|reflect|regexp|runtime|slices|sort|strconv|strings|sync|syscall|testing|text|"
    "time|unicode|unique|vendor|weak";

const char HPA_LIBRARY_PATHS[] =
    "*/include/c++/*|*/QtCore/*|*/glib-2.0/*|*/absl/*|*/include/boost/*|*/include/tsl/*|"
    "*/libsanitizer/*|*/compiler-rt/lib/*|*/jemalloc/src/*|*/jemalloc/internal/*|"
    "*library/alloc/src/*|*library/core/src/*|*library/std/src/*|*/rustc/*|*/rust/deps/*|"
    "*/hashbrown-*|*/smallvec-*/src/*|*/indexmap-*/src/*|*/bumpalo-*/src/*|*/lib/std/*.zig";

const char HPA_LIBRARY_FILES[] =
    "dl-tls.c|dl-load.c|dl-object.c|dl-open.c|dl-close.c|dl-deps.c|dl-version.c|dl-cache.c|"
    "dl-minimal*.c|dl-libc.c|dl-error*.c|dl-catch.c|dl-exception.c|dl-find_object.c|dl-misc.c|"
    "dl-hwcaps*.c|dl-lookup.c|dl-init.c|dl-map-segments.h|"
    "vg_replace_malloc.c|vg_replace_strmem.c|rtld-malloc.h|allocatestack.c|gslice.c|"
    "gmem.c|asan_*.cpp|lsan_*.cpp|sanitizer_*.cpp|sanitizer_*.inc|Allocator.zig|"
    "PageAllocator.zig";

const char HPA_CXX_HEADERS[] =
    "stl_*.h|*.tcc|new_allocator.h|alloc_traits.h|allocator.h|allocator_traits.h|allocated_ptr.h|"
    "basic_string.h|hashtable.h|hashtable_policy.h|unordered_map.h|unordered_set.h|unique_ptr.h|"
    "shared_ptr.h|shared_ptr_base.h|std_function.h|std_thread.h|invoke.h|construct_at.h|"
    "uninitialized_algorithms.h|pair.h|allocate_at_least.h|allocate.h|forward_list.h|cow_string.h|"
    "string_conversions.h|ostream_insert.h|streambuf_iterator.h|stream_iterator.h|fs_path.h|"
    "fs_dir.h|locale_conv.h|regex_automaton.h|regex_compiler.h|regex_executor.h|ranges_algo*.h|"
    "ranges_uninitialized.h|uses_allocator*.h|mofunc_impl.h|"
    /* Qt */
    "qobjectdefs_impl.h|qarraydata*.h|qlist.h|qvector.h|qhash.h|qmap.h|qset.h|qstring.h|"
    "qbytearray.h|qvarlengtharray.h|qsharedpointer_impl.h|qshareddata*.h|"
    /* Abseil, Boost, tsl */
    "raw_hash_set.h|raw_hash_map.h|container_memory.h|inlined_vector.h|btree_container.h|"
    "flat_hash_map.h|flat_hash_set.h|node_hash_map.h|node_hash_set.h|hash_policy_traits.h|"
    "allocator_traits.hpp|allocator_access.hpp|new_allocator.hpp|make_shared_object.hpp|"
    "shared_count.hpp|small_vector.hpp|flat_tree.hpp|flat_map.hpp|unordered_map.hpp|"
    "unordered_set.hpp|robin_hash.h|robin_map.h|robin_set.h|hopscotch_*.h|ordered_hash.h|"
    "sparse_hash.h|robin_hood.h|unordered_dense.h";

const char HPA_RUST_ALLOC_FILES[] =
    "alloc.rs|raw_vec.rs|boxed.rs|spec_*.rs|in_place_*.rs|string.rs|str.rs";
const char HPA_RUST_GENERIC_FILES[] =
    "mod.rs|slice.rs|vec.rs|rc.rs|sync.rs|borrow.rs|clone.rs|fmt.rs|iterator.rs|collect.rs|map.rs|"
    "set.rs|option.rs|result.rs|function.rs|macros.rs|cloned.rs|copied.rs|range.rs|into_iter.rs";
const char HPA_HASHBROWN_FILES[] = "src/raw/*.rs|src/raw.rs|src/rustc_entry.rs";
const char HPA_HASHBROWN_FACADES[] = "src/map.rs|src/set.rs|src/table.rs";

const char HPA_ALLOCATOR_MODULES[] = "libjemalloc*|libtcmalloc*|libmimalloc*|libsystem_malloc.dylib";
const char HPA_PROFILER_MODULES[] =
    "vgpreload_*|libheaptrack*|libasan*|liblsan*|libhwasan*|libtsan*|libclang_rt.*";

#define C_RUNTIME_MODULES \
    "libc.so*|libc-2.*|libpthread*|ld-linux*|ld-2.*|ld-musl*|libstdc++*|libc++.*|libc++abi*|" \
    "libsystem_*.dylib|libSystem.*|libdyld.dylib|dyld"

const char HPA_RUNTIME_MODULES[] = C_RUNTIME_MODULES "|libgcc_s*|libdl.*|libm.so*";

const char HPA_LIBRARY_MODULES[] =
    C_RUNTIME_MODULES "|"
    "libglib-2.0*|libgobject-2.0*|libQt*Core.*|libabsl_*|libboost_container*|libtalloc*|"
    "libapr-1*";

const char HPA_MAIN_NAMES[] = "main|wmain|WinMain|MAIN__|main.main";
#define THREAD_ENTRY_NAMES "start_thread|thread_start|_pthread_start"
const char HPA_THREAD_ENTRY_NAMES[] = THREAD_ENTRY_NAMES;
const char HPA_RUNTIME_NAMES[] =
    "(below main)|_start|__libc_start_*|clone3|__clone*|__GI___clone*|" THREAD_ENTRY_NAMES "|"
    "*__rust_begin_short_backtrace*|runtime.main|runtime.goexit|runtime.doInit*";

const char HPA_LOADER_NAMES[] = "_dl_init|_dl_start*";
const char HPA_LOADER_START_NAMES[] = "_dl_start*";
const char HPA_LOADER_FILES[] = "dl-init.c";
const char HPA_LOADER_MODULES[] = "ld-*|ld.so*|ld64.so*";

const char HPA_SYSTEM_LIBRARY_PATHS[] = "/lib/*|/lib64/*|/usr/lib/*|/usr/lib64/*";

const char HPA_PLACEHOLDER_NAMES[] = "UnknownInlinedFun|UNKNOWN|[unknown]|??|??? (0x*)|*.so*+0x*";

const char HPA_PLAIN_ALLOCATORS[] =
    MALLOC_FAMILY "|"
    OTHER_MALLOCS "|"
    "__mp_*|__rust_*|__rdl_*|__rustc::*|*::__r*|dhat::*|alloc::alloc::*|tcmalloc::*|je_*|prof_*|"
    "imalloc*|runtime.mallocgc|runtime.newobject|runtime.makeslice";

const char HPA_REGROWERS[] =
    "realloc|reallocarray|xrealloc|g_realloc*|__mp_realloc|interceptor_realloc|"
    "*_M_realloc_insert|*_M_realloc_append|*_M_mutate|*__push_back_slow_path|"
    "*__emplace_back_slow_path|*__grow_by*|*grow_amortized|*grow_one|*reallocateAndGrow";

const char HPA_FILLER_WORDS[] =
    "new|get|take|add|grow|more|next|try|safe|safer|checked|check|must|die|fail|nofail|abort|oom|"
    "raw|zero|zeroed|clear|cleared|aligned|align|small|large|big|huge|fast|slow|fallback|default|"
    "internal|impl|inner|aux|helper|wrap|wrapper|wrapped|generic|common|base|basic|core|sys|"
    "system|std|util|utils|main|detail|debug|dbg|track|tracked|traced|count|counted|stat|stats|"
    "usable|size|sized|var|with|without|for|and|from|the|not|ext|extended|hook|func|function|"
    "private|priv|unlocked|locked|nothrow|noexcept|uninit|uninitialized|temp|tmp|persistent|"
    "global|local|shared|context|ctx|manager|mgr|resource|policy|operator";

const char HPA_MANAGER_WORDS[] =
    "mem|memory|heap|pool|arena|slab|zone|region|bump|allocator|obstack|gc";

const char HPA_STORAGE_WORDS[] = "obj|object|block|chunk|cell|byte|space|storage";
const char HPA_ARRAY_WORDS[] = "array|buffer|buf|vector|vec";
const char HPA_TYPE_WORDS[] =
    "string|str|text|list|table|map|dict|set|hash|tree|node|entry|item|tuple|queue|value|token";

const char HPA_CONSTRUCTING_WORDS[] =
    "create|make|build|init|initialize|construct|clone|copy|setup|open|load|parse|read|ctor";

const char HPA_TESTING_WORDS[] =
    "test|tests|bench|benchmark|leak";

const char HPA_MEMORY_FILES[] =
    "*alloc*|*mem|*memory|memory*|memmgr|memutil*|mempool|*pool|*arena*|*slab|*gc|gc*|"
    "obstack";

const char HPA_NOT_MEMORY_FILES[] = "*regalloc*|*threadpool|*connectionpool|gcd*|gcc*|gcov*";

/* clang-format on */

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
    {"OrdMap", "im::ord::*|im_rc::ord::*|imbl::ord::*", NULL},
    {"VecDeque", "alloc::collections::vec_deque::*", "*/collections/vec_deque/*.rs"},
    {"Rc", "alloc::rc::*", "rc.rs"},
    {"Arc", "alloc::sync::*", "*alloc/src/sync.rs"},
    {"Box", "alloc::boxed::*", "boxed.rs"},
    {"Vec", "alloc::vec::*|alloc::raw_vec::*", "*/src/vec/*.rs|*/src/raw_vec/*.rs|raw_vec.rs"},
    {"absl::btree", "absl::*::btree*", "btree_container.h"},
    {"absl::raw_hash_set", "absl::*_hash_map::*|absl::*_hash_set::*|absl::*container_internal::*",
     "raw_hash_set.h"},
    {"RepeatedField", "google::protobuf::Repeated*|google::protobuf::internal::Repeated*", NULL},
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
_Static_assert(sizeof HPA_CONTAINERS / sizeof *HPA_CONTAINERS <= 64, "a row is a bit of a tag");
