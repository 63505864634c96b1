/* Eight threads that each hold a job of their own for a while, so the peak depends on how they
 * overlap. The argument is a regression: so many bytes more, from the same function. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { THREADS = 8, JOBS = 20, KIB = 1024 };

static void *read_job(size_t size)
{
    return malloc(size);
}

static void *work(void *argument)
{
    unsigned *seed = argument;
    for (int i = 0; i < JOBS; i++) {
        void *job = read_job((size_t)(20 + rand_r(seed) % 400) * KIB);
        usleep((unsigned)rand_r(seed) % 300);
        free(job);
        usleep((unsigned)rand_r(seed) % 300);
    }
    return NULL;
}

int main(int count, char **arguments)
{
    void *table = malloc((size_t)4000 * KIB);
    void *more = read_job(1 + (count > 1 ? strtoul(arguments[1], NULL, 10) : 0));
    pthread_t threads[THREADS];
    unsigned seeds[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        seeds[i] = i + 1;
        pthread_create(&threads[i], NULL, work, &seeds[i]);
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    free(more);
    free(table);
    return 0;
}
