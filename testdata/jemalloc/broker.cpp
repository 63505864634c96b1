// A broker that keeps every receipt. Usage: broker MESSAGES [SAMPLE-FILE GROWTH-FILE]
// With -DJEMALLOC it names a thread; with -DTCMALLOC it writes tcmalloc's two sampled profiles.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#ifdef JEMALLOC
#include <jemalloc/jemalloc.h>
#endif
#ifdef TCMALLOC
#include <gperftools/malloc_extension.h>
#endif

#define APART __attribute__((noinline))

static void *volatile kept;

APART void keep_receipt() { kept = std::malloc(1024); }
APART void keep_header() { kept = std::malloc(64); }
APART void load_table() { kept = std::malloc(1 << 20); }

APART void decode()
{
    void *volatile buffer = std::malloc(4096);
    std::free(buffer);
}

APART void serve(int messages, const char *name)
{
#ifdef JEMALLOC
    if (name)
        mallctl("thread.prof.name", nullptr, nullptr, &name, sizeof name);
#endif
    for (int i = 0; i < messages; i++) {
        decode();
        keep_receipt();
        keep_header();
    }
}

int main(int count, char **words)
{
    int messages = std::atoi(words[1]);
    load_table();
    std::thread(serve, messages / 4 * 3, "night shift").join();
    std::thread(serve, messages / 4, nullptr).join();
#ifdef TCMALLOC
    for (int i = 2; i < count; i++) {
        std::string text;
        if (i == 2)
            MallocExtension::instance()->GetHeapSample(&text);
        else
            MallocExtension::instance()->GetHeapGrowthStacks(&text);
        FILE *file = std::fopen(words[i], "w");
        std::fputs(text.c_str(), file);
        std::fclose(file);
    }
#endif
}
