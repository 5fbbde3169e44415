#include "fake_target.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/wait.h"
#include "campaign/trial_loop.h"
#include "results/results_record.h"
#include "shell/shell_backend.h"
#include "store_fixture.h"

typedef struct {
    Shell shell;
    bool is_lost;
} FakeShell;

typedef struct {
    Target target;
    const FakeRun *run;
    FakeShell shell;
    unsigned outcomes_used;
    FakeOutcome outcome; /* of the attempt that is running */
    bool is_booted[MOST_INSTANCES];
} FakeTarget;

static Process *refuse_command(Shell *shell G_GNUC_UNUSED, const char *line G_GNUC_UNUSED,
                               const RemoteCommand *command G_GNUC_UNUSED, GError **error)
{
    error_set(error, ERROR_FAILED, "the fake target runs no commands");
    return NULL;
}

static bool check_reached(Shell *shell, int exit_code G_GNUC_UNUSED, GError **error)
{
    return !((FakeShell *)shell)->is_lost || fail(error, ERROR_FAILED, "the connection was lost");
}

static const System *system_of(Target *target G_GNUC_UNUSED, const Variant *variant G_GNUC_UNUSED)
{
    static const System system = {
        .name = "fake", .id = "fake", .shared_id = "fake", .kernel_release = "6.1.0"};
    return &system;
}

static Shell *boot(Target *target, const BootRequest *request, GError **error)
{
    static const ShellOps ops = {.start = refuse_command, .check_reached = check_reached};
    FakeTarget *fake = (FakeTarget *)target;
    g_assert_false(fake->is_booted[request->instance]);
    fake->is_booted[request->instance] = true;
    const char *variant = fake->run->variant ?: request->variant->name;
    const bool is_scripted =
        streq(request->variant->name, variant) && fake->outcomes_used < MOST_FAKE_OUTCOMES;
    fake->outcome = is_scripted ? fake->run->outcomes[fake->outcomes_used++] : FAKE_OK;
    fake->shell = (FakeShell){{&ops}, fake->outcome == FAKE_LOST};
    if (fake->outcome != FAKE_NO_BOOT)
        return &fake->shell.shell;
    error_set(error, ERROR_FAILED, "the kernel did not come up");
    return NULL;
}

static void stop(Target *target, Instance instance)
{
    ((FakeTarget *)target)->is_booted[instance] = false;
}

/* Like the real steps, these make the attempt's folder before they boot. */
static bool run_steps(Trial *trial, GError **error)
{
    Target *target = trial->context->target;
    g_autofree char *folder = path_join(trial->context->results, trial->record->folder);
    g_assert_true(folder_make(folder, NULL));
    trial->phase = "measuring";
    trial->phase_began = now();
    trial->boot = record_add_boot(trial->record);
    trial->shell = target->ops->boot(
        target, &(BootRequest){.variant = trial->variant, .instance = trial->instance}, error);
    if (!trial->shell)
        return false;
    StartRecord *start = record_add_start(trial->boot);
    start->shm_type = g_strdup("mmap");
    start->page_size_kb = 4;

    const FakeOutcome outcome = ((FakeTarget *)target)->outcome;
    if (outcome == FAKE_SIGINT || outcome == FAKE_SIGKILL)
        raise(outcome == FAKE_SIGINT ? SIGINT : SIGKILL);
    trial->will_repeat = outcome == FAKE_BAD_SETTING;
    const ErrorKind kind = outcome == FAKE_TIMEOUT     ? ERROR_TIMED_OUT
                           : outcome == FAKE_DISTORTED ? ERROR_SLICES_DISTORT
                           : outcome == FAKE_NOT_READY ? ERROR_NOT_READY
                                                       : ERROR_FAILED;
    return outcome == FAKE_OK || fail(error, kind, "a fake step failed");
}

static bool open_results_and_run(const FakeRun *run, Plan *plan, const char *results,
                                 GError **error)
{
    static const TargetOps ops = {.system_of = system_of, .boot = boot, .stop = stop};
    FakeTarget fake = {
        .target = {.ops = &ops, .kind = "vm", .machine = run->machine ?: "one"},
        .run = run,
    };
    g_autofree char *scratch = empty_folder();
    g_autoptr(CampaignRecord) earlier = store_exists(results) ? store_read(results, NULL) : NULL;
    g_autoptr(Store) store =
        earlier ? results_reopen(results, earlier, plan, &fake.target, error)
                : results_create(results, scratch, plan, &fake.target, run->group != NULL, error);
    const Campaign campaign = {.results = (char *)results,
                               .retries = run->retries,
                               .workspace = &(Workspace){.scratch = scratch},
                               .earlier = earlier,
                               .group = run->group,
                               .run_steps = run_steps};
    const bool finished = store && trial_loop_run(&campaign, plan, &fake.target, store, error);
    for (Instance instance = 0; instance < MOST_INSTANCES; instance++)
        g_assert_false(fake.is_booted[instance]);
    return finished;
}

static char *messages_path(void)
{
    return path_join(g_get_home_dir(), "messages");
}

bool fake_campaign_run(const FakeRun *run, Plan *plan, const char *results, GError **error)
{
    g_autofree char *path = messages_path();
    g_auto(Fd) messages = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    g_auto(Fd) own_stderr = dup(STDERR_FILENO);
    g_assert_cmpint(dup2(messages, STDERR_FILENO), ==, STDERR_FILENO);
    const bool finished = open_results_and_run(run, plan, results, error);
    g_assert_cmpint(dup2(own_stderr, STDERR_FILENO), ==, STDERR_FILENO);
    return finished;
}

int fake_campaign_run_in_child(const FakeRun *run, Plan *plan, const char *results)
{
    const pid_t child = fork();
    g_assert_cmpint(child, >=, 0);
    if (child == 0) {
        /* Otherwise the parent would later give its own trials the same UUIDs as the child. */
        g_random_set_seed(getpid());
        interrupt_catch_signals();
        g_autoptr(GError) error = NULL;
        if (fake_campaign_run(run, plan, results, &error))
            _exit(0);
        _exit(error_is(error, ERROR_INTERRUPTED) ? 128 + SIGINT : 1);
    }
    int status;
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    return status;
}

char *fake_campaign_messages(void)
{
    g_autofree char *path = messages_path();
    return file_read_tail(path);
}
