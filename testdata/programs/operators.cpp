// Every form of new and delete, and an allocator's own calls if it is linked with one.
#include <cstdlib>
#include <new>
#define APART extern "C" __attribute__((noipa))
static void *volatile kept;
static const std::align_val_t WIDE{64};

extern "C" void *mallocx(std::size_t, int), sdallocx(void *, std::size_t, int);
extern "C" void *tc_malloc(std::size_t), tc_free(void *);

APART void every_form()
{
    operator delete(kept = operator new(64));
    operator delete(kept = operator new(64), 64);
    operator delete(kept = operator new(64, std::nothrow), std::nothrow);
    operator delete(kept = operator new(64, WIDE), WIDE);
    operator delete(kept = operator new(64, WIDE), 64, WIDE);
    operator delete(kept = operator new(64, WIDE, std::nothrow), WIDE, std::nothrow);
    operator delete[](kept = operator new[](64));
    operator delete[](kept = operator new[](64), 64);
    operator delete[](kept = operator new[](64, std::nothrow), std::nothrow);
    operator delete[](kept = operator new[](64, WIDE), WIDE);
    operator delete[](kept = operator new[](64, WIDE), 64, WIDE);
    operator delete[](kept = operator new[](64, WIDE, std::nothrow), WIDE, std::nothrow);
    kept = operator new(1 << 24);
}

APART void own_interface()
{
#if defined(WITH_jemalloc)
    sdallocx(mallocx(500, 0), 500, 0);
    kept = mallocx(300, 0);
#elif defined(WITH_tcmalloc_minimal)
    tc_free(tc_malloc(500));
    kept = tc_malloc(300);
#else
    free(kept = malloc(500));
    kept = malloc(300);
#endif
}

int main()
{
    try { kept = operator new(~0UL >> 1); return 1; } catch (const std::bad_alloc &) {}
    every_form();
    own_interface();
    return 0;
}
