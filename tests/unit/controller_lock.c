#include "suite.h"

#include <sys/wait.h>
#include <unistd.h>

#include "base/controller_lock.h"

#define RIVALS 8

/* Reading a pipe that nobody writes to ends when its last writer closes it. */
static void await_closing(const int ends[2])
{
    char byte;
    close(ends[1]);
    g_assert_cmpint(read(ends[0], &byte, 1), ==, 0);
}

TEST(controller_lock, only_one_of_simultaneous_campaigns_gets_it)
{
    int start[2], tried[2];
    g_assert_no_errno(pipe(start));
    g_assert_no_errno(pipe(tried));
    pid_t rivals[RIVALS];
    for (int i = 0; i < RIVALS; i++) {
        g_assert_no_errno(rivals[i] = fork());
        if (rivals[i] > 0)
            continue;
        g_random_set_seed(getpid());
        await_closing(start);
        const bool entered = controller_lock_take(IF_BUSY_REFUSE, NULL) != NULL;
        await_closing(tried);
        _exit(entered);
    }
    for (int end = 0; end < 2; end++) {
        close(start[end]);
        close(tried[end]);
    }

    int entered = 0;
    for (int i = 0; i < RIVALS; i++) {
        int status;
        g_assert_no_errno(waitpid(rivals[i], &status, 0));
        g_assert_true(WIFEXITED(status));
        entered += WEXITSTATUS(status);
    }
    /* None enters where a real campaign runs. */
    g_assert_cmpint(entered, <=, 1);
}
