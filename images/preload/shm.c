/*
 * Preloaded into the PostgreSQL server, to give its main shared memory segment what stock
 * PostgreSQL cannot ask for:
 *
 *   LABRUN_SHM_PAGE_SHIFT=N   System V memory on huge pages of 2^N bytes
 *   LABRUN_SHM_LOCK=1         System V memory pinned
 *   LABRUN_SHM_NUMA=POLICY    either kind placed by "interleave" or "bind:N"
 *
 * Only the first segment that the server creates is changed: that is the main one, and dynamic
 * segments come later. There is no fallback. If the kernel refuses, the server does not start.
 */
#include <errno.h>
#include <linux/mempolicy.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE_SHIFT_POSITION 26 /* SHM_HUGE_SHIFT, in a kernel header that clashes with libc's */
#define MASK_BITS 1024UL
#define WORD_BITS (8 * sizeof(unsigned long))
#define BIND_PREFIX "bind:"

typedef struct {
    int mode;
    unsigned long nodes[MASK_BITS / WORD_BITS];
} Policy;

static int page_shift;
static bool lock_segment;
static const char *policy_name;
static Policy policy; /* MPOL_DEFAULT once the segment is placed */
static int main_id = -1;
static size_t main_size;

/* Not strtol: newer headers rename it to a symbol that an older target lacks. */
static int number_in(const char *text)
{
    int number = 0;
    for (const char *digit = text; digit && *digit >= '0' && *digit <= '9'; digit++)
        number = number * 10 + (*digit - '0');
    return number;
}

static void give_up(const char *cause)
{
    dprintf(STDERR_FILENO, "FATAL:  cannot place the segment by numa: %s: %s\n", policy_name,
            cause);
    _exit(1);
}

static void read_policy(void)
{
    const bool binds = strncmp(policy_name, BIND_PREFIX, strlen(BIND_PREFIX)) == 0;
    if (!binds && strcmp(policy_name, "interleave") != 0)
        return;
    Policy allowed = {.mode = MPOL_INTERLEAVE};
    if (syscall(SYS_get_mempolicy, NULL, allowed.nodes, MASK_BITS, NULL, MPOL_F_MEMS_ALLOWED) != 0)
        give_up(strerror(errno));
    if (!binds) {
        policy = allowed;
        return;
    }
    const unsigned long node = number_in(policy_name + strlen(BIND_PREFIX));
    const unsigned long bit = 1UL << node % WORD_BITS;
    if (node >= MASK_BITS || !(allowed.nodes[node / WORD_BITS] & bit))
        give_up("this machine has no such node with memory");
    policy.mode = MPOL_BIND;
    policy.nodes[node / WORD_BITS] = bit;
}

__attribute__((constructor)) static void read_settings(void)
{
    page_shift = number_in(getenv("LABRUN_SHM_PAGE_SHIFT"));
    lock_segment = number_in(getenv("LABRUN_SHM_LOCK"));
    /* A copy, since the server writes its process title over the environment. */
    policy_name = strdup(getenv("LABRUN_SHM_NUMA") ?: "");
    if (policy_name)
        read_policy();
    /* Programs that the server starts, such as an archive_command, must not load this. */
    unsetenv("LD_PRELOAD");
}

static void set_process_policy(const Policy *wanted)
{
    const int cause = errno;
    if (syscall(SYS_set_mempolicy, wanted->mode, wanted->nodes, MASK_BITS) != 0)
        give_up(strerror(errno));
    errno = cause;
}

/*
 * The kernel reserves huge pages from the whole pool, so a node with too few would show only as
 * SIGBUS, at some later touch. While the process itself is bound, it checks that node at once.
 */
static Policy begin_reserving(void)
{
    Policy own = {0};
    if (policy.mode != MPOL_BIND)
        return own;
    if (syscall(SYS_get_mempolicy, &own.mode, own.nodes, MASK_BITS, NULL, 0UL) != 0)
        give_up(strerror(errno));
    set_process_policy(&policy);
    return own;
}

static void end_reserving(const Policy *own)
{
    if (policy.mode == MPOL_BIND)
        set_process_policy(own);
}

/* No page is touched, so the segment fills as it would have without a policy. */
static void place(long address, size_t size)
{
    if (syscall(SYS_mbind, address, size, policy.mode, policy.nodes, MASK_BITS, 0U) != 0)
        give_up(strerror(errno));
    policy.mode = MPOL_DEFAULT;
}

static bool pin(int id)
{
    if (shmctl(id, SHM_LOCK, NULL) == 0)
        return true;
    const int cause = errno;
    shmctl(id, IPC_RMID, NULL);
    errno = cause;
    return false;
}

/* libc's parameter names are reserved, and system calls return addresses as numbers. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr) */

int shmget(key_t key, size_t size, int flags)
{
    if (main_id >= 0 || !(flags & IPC_CREAT) || size == 0)
        return (int)syscall(SYS_shmget, key, size, flags);

    if (page_shift)
        flags |= SHM_HUGETLB | page_shift << PAGE_SHIFT_POSITION;
    const Policy own = begin_reserving();
    const int id = (int)syscall(SYS_shmget, key, size, flags);
    end_reserving(&own);
    if (id < 0 || (lock_segment && !pin(id)))
        return -1;

    const size_t page = (size_t)1 << page_shift;
    main_size = (size + page - 1) / page * page;
    main_id = id;
    return id;
}

void *shmat(int id, const void *wanted, int flags)
{
    const long address = syscall(SYS_shmat, id, wanted, flags);
    if (address != -1 && id == main_id && policy.mode != MPOL_DEFAULT)
        place(address, main_size);
    return (void *)address;
}

/* With mmap, the server makes its main segment first, and then a tiny System V one. */
void *mmap(void *wanted, size_t size, int protection, int flags, int fd, off_t offset)
{
    if (policy.mode == MPOL_DEFAULT || !(flags & MAP_SHARED) || !(flags & MAP_ANONYMOUS))
        return (void *)syscall(SYS_mmap, wanted, size, protection, flags, fd, offset);

    const Policy own = begin_reserving();
    const long address = syscall(SYS_mmap, wanted, size, protection, flags, fd, offset);
    end_reserving(&own);
    if (address != -1)
        place(address, size);
    return (void *)address;
}

/* What a server that was built with Meson calls. */
void *mmap64(void *wanted, size_t size, int protection, int flags, int fd, off64_t offset)
{
    return mmap(wanted, size, protection, flags, fd, offset);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr) */
