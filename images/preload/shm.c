/*
 * Preloaded into the PostgreSQL server, to give its System V segment what stock PostgreSQL
 * cannot ask for:
 *
 *   LABRUN_SHM_PAGE_SHIFT=N   huge pages of 2^N bytes
 *   LABRUN_SHM_LOCK=1         pinned in memory
 *
 * Only the first segment that the server creates is changed: that is the main one, and dynamic
 * segments come later. There is no fallback. If the kernel refuses, the server does not start.
 */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE_SHIFT_POSITION 26 /* SHM_HUGE_SHIFT, in a kernel header that clashes with libc's */

static int page_shift;
static bool lock_segment;
static bool main_segment_made;

/* Not strtol: newer headers rename it to a symbol that an older target lacks. */
static int number_from_environment(const char *name)
{
    int number = 0;
    for (const char *digit = getenv(name); digit && *digit >= '0' && *digit <= '9'; digit++)
        number = number * 10 + (*digit - '0');
    return number;
}

__attribute__((constructor)) static void read_settings(void)
{
    page_shift = number_from_environment("LABRUN_SHM_PAGE_SHIFT");
    lock_segment = number_from_environment("LABRUN_SHM_LOCK");
    /* Programs that the server starts, such as an archive_command, must not load this. */
    unsetenv("LD_PRELOAD");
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

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int shmget(key_t key, size_t size, int flags)
{
    const bool is_main_segment = !main_segment_made && (flags & IPC_CREAT) && size > 0;
    if (is_main_segment && page_shift)
        flags |= SHM_HUGETLB | page_shift << PAGE_SHIFT_POSITION;

    const int id = (int)syscall(SYS_shmget, key, size, flags);
    if (id < 0 || !is_main_segment)
        return id;
    if (lock_segment && !pin(id))
        return -1;
    main_segment_made = true;
    return id;
}
