/* The functions that the recorder stands in front of. X gets each one's name. */
#pragma once

// clang-format off
#define C_LIBRARY_FUNCTIONS(X) \
    X(malloc) X(calloc) X(realloc) X(free) X(posix_memalign) X(aligned_alloc) X(memalign) \
    X(valloc) X(pvalloc) X(__libc_malloc) X(__libc_calloc) X(__libc_realloc) X(__libc_memalign) \
    X(__libc_free) X(mmap) X(munmap) X(mremap) X(sbrk) X(execve) X(execvpe) X(execveat) \
    X(fexecve) X(posix_spawn) X(posix_spawnp) X(system) X(popen) X(pclose) X(wait4) X(waitid) \
    X(_exit) X(quick_exit) X(daemon) X(pthread_setname_np) X(prctl)

/* C++'s new and delete: for one object and for arrays; plain, nothrow, aligned and sized. */
#define OPERATORS(X) \
    X(_Znwm) X(_ZnwmRKSt9nothrow_t) X(_ZnwmSt11align_val_t) X(_ZnwmSt11align_val_tRKSt9nothrow_t) \
    X(_Znam) X(_ZnamRKSt9nothrow_t) X(_ZnamSt11align_val_t) X(_ZnamSt11align_val_tRKSt9nothrow_t) \
    X(_ZdlPv) X(_ZdlPvm) X(_ZdlPvRKSt9nothrow_t) X(_ZdlPvSt11align_val_t) \
    X(_ZdlPvmSt11align_val_t) X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
    X(_ZdaPv) X(_ZdaPvm) X(_ZdaPvRKSt9nothrow_t) X(_ZdaPvSt11align_val_t) \
    X(_ZdaPvmSt11align_val_t) X(_ZdaPvSt11align_val_tRKSt9nothrow_t)

/* What only some allocators have: C23's additions, and those of jemalloc, tcmalloc and mimalloc. */
#define ALLOCATOR_EXTENSIONS(X) \
    X(cfree) X(free_sized) X(free_aligned_sized) \
    X(mallocx) X(rallocx) X(xallocx) X(dallocx) X(sdallocx) \
    X(tc_malloc) X(tc_calloc) X(tc_realloc) X(tc_memalign) X(tc_posix_memalign) X(tc_valloc) \
    X(tc_pvalloc) X(tc_new) X(tc_newarray) X(tc_free) X(tc_free_sized) X(tc_cfree) X(tc_delete) \
    X(tc_deletearray) \
    X(mi_malloc) X(mi_zalloc) X(mi_calloc) X(mi_realloc) X(mi_malloc_aligned) \
    X(mi_zalloc_aligned) X(mi_realloc_aligned) X(mi_free) X(mi_free_size) X(mi_free_aligned) \
    X(mi_free_size_aligned)
// clang-format on

#define ALL_HOOKED(X) OPERATORS(X) ALLOCATOR_EXTENSIONS(X) C_LIBRARY_FUNCTIONS(X)
