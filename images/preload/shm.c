/*
 * Preloaded into the PostgreSQL server, to give its main shared memory segment what stock
 * PostgreSQL cannot ask for:
 *
 *   LABRUN_SHM_PAGE_SHIFT=N   System V memory on huge pages of 2^N bytes
 *   LABRUN_SHM_LOCK=1         System V memory pinned
 *   LABRUN_SHM_NUMA=POLICY    either kind placed by "interleave" or "bind:N"
 *   LABRUN_SHM_PAGES=PAGES    either kind faulted in, all of it on "thp" or on "base" pages
 *
 * Only the first segment that the server creates is changed: that is the main one, and dynamic
 * segments come later. There is no fallback. If the kernel refuses, the server does not start.
 */
#include <errno.h>
#include <linux/mempolicy.h>
#include <stdbool.h>
#include <stdint.h>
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
#define TABLE_ENTRY_BYTES 8
#define ADVICE_COLLAPSE 25 /* MADV_COLLAPSE, which libc's headers may lack */
#define COLLAPSE_ATTEMPTS 10
#define COLLAPSE_PAUSE_MICROSECONDS 100000

typedef enum {
    PAGES_DEFAULT,
    PAGES_BASE,
    PAGES_THP,
} Pages;

typedef struct {
    int mode;
    unsigned long nodes[MASK_BITS / WORD_BITS];
} Policy;

static size_t base_page;
static size_t huge_page; /* the size of a transparent huge page */
static int page_shift;
static bool lock_segment;
static const char *policy_name;
static Policy policy;
static Pages pages;
static bool is_pending; /* whether a segment is still to get the policy or the pages */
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

/* A System V segment would outlive the server, which has not yet arranged to remove it. */
static void stop_server(void)
{
    if (main_id >= 0)
        shmctl(main_id, IPC_RMID, NULL);
    _exit(1);
}

static void give_up(const char *cause)
{
    dprintf(STDERR_FILENO, "FATAL:  cannot place the segment by numa: %s: %s\n", policy_name,
            cause);
    stop_server();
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
    base_page = (size_t)getpagesize();
    /* A transparent huge page takes the place of one page table, which fills one base page. */
    huge_page = base_page * (base_page / TABLE_ENTRY_BYTES);
    page_shift = number_in(getenv("LABRUN_SHM_PAGE_SHIFT"));
    lock_segment = number_in(getenv("LABRUN_SHM_LOCK"));
    /* A copy, since the server writes its process title over the environment. */
    policy_name = strdup(getenv("LABRUN_SHM_NUMA") ?: "");
    if (policy_name)
        read_policy();
    const char *pages_name = getenv("LABRUN_SHM_PAGES") ?: "";
    if (strcmp(pages_name, "thp") == 0)
        pages = PAGES_THP;
    else if (strcmp(pages_name, "base") == 0)
        pages = PAGES_BASE;
    is_pending = policy.mode != MPOL_DEFAULT || pages != PAGES_DEFAULT;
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
    if (!is_pending || policy.mode != MPOL_BIND)
        return own;
    if (syscall(SYS_get_mempolicy, &own.mode, own.nodes, MASK_BITS, NULL, 0UL) != 0)
        give_up(strerror(errno));
    set_process_policy(&policy);
    return own;
}

static void end_reserving(const Policy *own)
{
    if (is_pending && policy.mode == MPOL_BIND)
        set_process_policy(own);
}

static size_t round_up(size_t size, size_t page)
{
    return (size + page - 1) / page * page;
}

/* The end of a segment can lie on a huge page only if it fills that page. */
static size_t size_for_pages(size_t size)
{
    return pages == PAGES_THP ? round_up(size, huge_page) : size;
}

static size_t count_interleaved_nodes(void)
{
    size_t count = 0;
    for (size_t node = 0; policy.mode == MPOL_INTERLEAVE && node < MASK_BITS; node++)
        count += policy.nodes[node / WORD_BITS] >> node % WORD_BITS & 1;
    return count ?: 1;
}

/*
 * The kernel collapses only a range that holds a page already, and does so on that page's node. An
 * interleaved page's node follows from its index, so the pages touched here take the nodes in turn.
 */
static void touch_each_huge_page(volatile char *segment, size_t size)
{
    const size_t nodes = count_interleaved_nodes();
    for (size_t huge = 0; huge < size / huge_page; huge++) {
        size_t index = huge * (huge_page / base_page);
        while (index % nodes != huge % nodes)
            index++;
        segment[index * base_page] = 0;
    }
}

static void give_up_collapsing(int cause)
{
    const char *reason = "too little memory is free in contiguous pieces as large as a huge page";
    const char *hint = "lower shared_buffers, or end programs that take much memory";
    if (cause == EBUSY) {
        reason = "the server's control group has too little memory";
        hint = "lower shared_buffers, or raise the memory limit of the container or job";
    } else if (cause != ENOMEM && cause != EAGAIN) {
        reason = "the kernel does not collapse shared memory into huge pages";
        hint = "it takes Linux 6.1 or later with transparent huge pages, base pages smaller than "
               "64 kB, and a shmem_enabled other than deny";
    }
    dprintf(STDERR_FILENO, "FATAL:  cannot apply segment_pages: thp, because %s (%s)\nHINT:  %s\n",
            reason, strerror(cause), hint);
    stop_server();
}

/* A page may be busy for a moment, and compaction may need time. Finished pages stay finished. */
static void collapse(char *segment, size_t size)
{
    touch_each_huge_page(segment, size);
    for (int attempt = 1; madvise(segment, size, ADVICE_COLLAPSE) != 0; attempt++) {
        if (attempt == COLLAPSE_ATTEMPTS || (errno != EAGAIN && errno != ENOMEM))
            give_up_collapsing(errno);
        usleep(COLLAPSE_PAUSE_MICROSECONDS);
    }
    /* This maps each huge page into the postmaster, whose smaps are the proof. */
    touch_each_huge_page(segment, size);
}

/*
 * Collapsing faults the whole segment in, so its baseline must not pay for that while it is being
 * measured. Only a kernel that has no transparent huge pages refuses the advice.
 */
static void fill_with_base_pages(char *segment, size_t size)
{
    madvise(segment, size, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < size; offset += base_page)
        ((volatile char *)segment)[offset] = 0;
}

/* A policy alone touches no page, so the segment then fills as it would have without one. */
static void set_up_segment(char *segment, size_t size)
{
    is_pending = false;
    if (policy.mode != MPOL_DEFAULT &&
        syscall(SYS_mbind, segment, size, policy.mode, policy.nodes, MASK_BITS, 0U) != 0)
        give_up(strerror(errno));
    if (pages == PAGES_THP)
        collapse(segment, size);
    else if (pages == PAGES_BASE)
        fill_with_base_pages(segment, size);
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

/*
 * Returns a free address on a huge page's boundary, or NULL to leave the choice to the kernel. The
 * address stays free, since the server has a single thread.
 */
static void *find_aligned_address(size_t size)
{
    if (pages == PAGES_DEFAULT)
        return NULL;
    const size_t room = size + huge_page;
    const long address = syscall(SYS_mmap, NULL, room, PROT_NONE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
    if (address == -1)
        return NULL;
    munmap((void *)address, room);
    return (void *)round_up((uintptr_t)address, huge_page);
}

int shmget(key_t key, size_t size, int flags)
{
    if (main_id >= 0 || !(flags & IPC_CREAT) || size == 0)
        return (int)syscall(SYS_shmget, key, size, flags);

    if (is_pending)
        size = size_for_pages(size);
    if (page_shift)
        flags |= SHM_HUGETLB | page_shift << PAGE_SHIFT_POSITION;
    const Policy own = begin_reserving();
    const int id = (int)syscall(SYS_shmget, key, size, flags);
    end_reserving(&own);
    if (id < 0 || (lock_segment && !pin(id)))
        return -1;

    main_size = round_up(size, (size_t)1 << page_shift);
    main_id = id;
    return id;
}

void *shmat(int id, const void *wanted, int flags)
{
    if (!is_pending || id != main_id)
        return (void *)syscall(SYS_shmat, id, wanted, flags);

    const long address = syscall(SYS_shmat, id, wanted ?: find_aligned_address(main_size), flags);
    if (address != -1)
        set_up_segment((char *)address, main_size);
    return (void *)address;
}

/* With mmap, the server makes its main segment first, and then a tiny System V one. */
void *mmap(void *wanted, size_t size, int protection, int flags, int fd, off_t offset)
{
    if (!is_pending || !(flags & MAP_SHARED) || !(flags & MAP_ANONYMOUS))
        return (void *)syscall(SYS_mmap, wanted, size, protection, flags, fd, offset);

    size = size_for_pages(size);
    if (!wanted)
        wanted = find_aligned_address(size);
    const Policy own = begin_reserving();
    const long address = syscall(SYS_mmap, wanted, size, protection, flags, fd, offset);
    end_reserving(&own);
    if (address != -1)
        set_up_segment((char *)address, size);
    return (void *)address;
}

/* What a server that was built with Meson calls. */
void *mmap64(void *wanted, size_t size, int protection, int flags, int fd, off64_t offset)
{
    return mmap(wanted, size, protection, flags, fd, offset);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr) */
