#include "tma1/base/priority.h"

#include "tma1/base/alloc.h"

#include <stdlib.h>

#if defined(__linux__)

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A third of an ordinary thread's share, so that a busy machine does not starve it. */
#define NICENESS 5
/* Longer than an ordinary thread's. From Linux 6.12 on, one that wakes with a shorter slice need
 * not wait for this one's to end; earlier ones ignore it. */
#define SLICE_NS 4000000

/* The first version of the kernel's struct sched_attr, which older C libraries lack. */
struct scheduling {
    uint32_t size;
    uint32_t policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime;
    uint64_t deadline;
    uint64_t period;
};

static void lower_this_thread(struct job *job)
{
    (void)job;
    struct scheduling wish = {sizeof(wish), SCHED_BATCH, .runtime = SLICE_NS,
                              .nice = getpriority(PRIO_PROCESS, 0) + NICENESS};
    if (sched_getscheduler(0) == SCHED_OTHER)
        (void)syscall(SYS_sched_setattr, 0, &wish, 0);
}

#elif defined(__APPLE__)

#include <pthread/qos.h>

static void lower_this_thread(struct job *job)
{
    (void)job;
    (void)pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0);
}

#else

static void lower_this_thread(struct job *job)
{
    (void)job;
}

#endif

static void free_job(struct job *job)
{
    free(job);
}

void priority_lower(struct worker *worker)
{
    struct job *job = xmalloc(sizeof(*job));
    *job = (struct job){lower_this_thread, free_job};
    worker_submit(worker, job);
}
