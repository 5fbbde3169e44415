/* Runs a step as an ordinary campaign, in a folder of its own. */
#include "bisect/bisection_parts.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "base/file.h"
#include "base/message.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/workers.h"
#include "fleet/fleet.h"
#include "html/html.h"

#define CONTROL_FOLDER "control"
#define LONGEST_MESSAGE 16384

typedef struct {
    Supervisor supervisor;
    const Bisection *bisection;
    const BisectStep *step;
} StepSupervisor;

static const char *has_enough(const Supervisor *base, const CampaignRecord *so_far)
{
    const StepSupervisor *supervisor = (const StepSupervisor *)base;
    return step_has_enough(supervisor->bisection, supervisor->step, so_far);
}

/* A step that was killed before its first trial has no results that `resume` could go by. */
static bool recover_hosts(Bisection *bisection, Experiment *experiment, GError **error)
{
    if (bisection->has_recovered || !experiment->host_list)
        return true;
    FOR_EACH (const HostSettings, host, experiment->host_list) {
        Experiment on_host = *experiment;
        on_host.target.host = host;
        if (!experiment_recover(&on_host, error))
            return false;
    }
    bisection->has_recovered = true;
    return true;
}

/* What a step's campaign is to do. */
typedef struct {
    Bisection *bisection;
    const BisectStep *step;
    char *folder;
    const char *rounds;         /* replaces the matrix's, unless it is NULL */
    const Extension *extension; /* NULL unless the campaign is finished, and is to get more */
} StepJob;

static bool run_here(StepJob job, GError **error)
{
    Bisection *bisection = job.bisection;
    const BisectStep *step = job.step;
    const StepSupervisor supervisor = {{has_enough}, bisection, step};
    CampaignOptions options = *bisection->options;
    options.supervisor = &supervisor.supervisor;
    if (job.extension)
        return fleet_extend(job.folder, *job.extension, NULL, &options, error);
    if (store_exists(job.folder))
        return fleet_resume(job.folder, NULL, &options, error);

    const StepMatrix edit = step_matrix(bisection, step);
    const Experiment *where = &bisection->target;
    g_auto(Experiment) experiment = {.matrix = path_join(bisection->folder, SAVED_MATRIX_FILE),
                                     .rounds = g_strdup(job.rounds),
                                     .seed = g_strdup(where->seed),
                                     .hosts = g_strdupv(where->hosts),
                                     .accel_name = g_strdup(where->accel_name),
                                     .libvirt_uri = g_strdup(where->libvirt_uri),
                                     .edit = &edit.edit,
                                     .target = {.kind = where->target.kind}};
    g_autoptr(Plan) plan = experiment_plan(&experiment, error);
    if (!plan || !recover_hosts(bisection, &experiment, error))
        return false;
    g_free(plan->matrix->name);
    plan->matrix->name = g_strdup(bisection->matrix_name);
    return fleet_run(&experiment, plan, &options, &job.folder, error);
}

/* A campaign for a process of its own, in memory that the process shares with its parent. */
typedef struct {
    StepJob job;
    int code;
    char message[LONGEST_MESSAGE]; /* empty unless the campaign has failed */
} CampaignApart;

static bool run_apart(unsigned index G_GNUC_UNUSED, const void *context,
                      GError **error G_GNUC_UNUSED)
{
    CampaignApart *apart = (CampaignApart *)context;
    /* This process shares the bisection's lock, and would keep `resume` out while it tidied up. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    g_autoptr(GError) failure = NULL;
    if (!run_here(apart->job, &failure)) {
        apart->code = failure->code;
        g_strlcpy(apart->message, failure->message, sizeof apart->message);
    }
    return true;
}

/* A process can open libvirt's embedded driver only once, so each campaign in VMs gets its own. */
static bool run_campaign(StepJob job, GError **error)
{
    if (!job.bisection->target.target.kind->starts_vms)
        return run_here(job, error);
    CampaignApart *apart =
        mmap(NULL, sizeof *apart, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (apart == MAP_FAILED)
        return fail_errno(error, "map", "memory");
    *apart = (CampaignApart){.job = job};
    /* A desktop's GIO would start threads, which a fork does not copy. */
    g_setenv("GIO_USE_VFS", "local", true);
    const unsigned number = job.bisection->search.steps->len + 1;
    g_autoptr(GPtrArray) names = list_new(g_free);
    strings_add(names, "step %u of about %u", number, number + job.step->steps_left);
    g_autoptr(GArray) outcomes = workers_run(names, run_apart, apart);

    const bool has_ended = g_array_index(outcomes, WorkOutcome, 0) == WORK_DONE;
    const bool has_run = has_ended && !*apart->message;
    if (!has_run)
        error_set(error, has_ended ? apart->code : ERROR_NOT_READY, "%s",
                  has_ended ? apart->message : "the step's process has died");
    munmap(apart, sizeof *apart);
    return has_run;
}

/* A stage from the first round on is that of `rounds: auto`, and each other one is an extension. */
static unsigned count_extensions(const CampaignRecord *campaign)
{
    unsigned count = 0;
    FOR_EACH (const StageRecord, stage, campaign->stages)
        count += stage->first_round > 1;
    return count;
}

/* Returns the finished campaign, after giving it the bisection's extensions as far as it needs. */
static CampaignRecord *extend_campaign(StepJob job, GError **error)
{
    const GArray *extensions = job.bisection->extensions;
    g_autoptr(CampaignRecord) campaign = store_read(job.folder, error);
    for (unsigned next = campaign ? count_extensions(campaign) : 0;
         campaign && next < extensions->len && !step_has_enough(job.bisection, job.step, campaign);
         next++) {
        job.extension = &g_array_index(extensions, Extension, next);
        campaign_record_free(campaign);
        campaign = run_campaign(job, error) ? store_read(job.folder, error) : NULL;
    }
    return g_steal_pointer(&campaign);
}

/* Tells whether the good end and another candidate get through one round. */
static bool runs_beside_good(Bisection *bisection, CandidateId other)
{
    say("checking that %s and the good end run", bisection_candidate(bisection, other)->label);
    g_autoptr(BisectStep) step =
        step_new(STEP_ENDS, line_at(bisection->line, 0), NO_CANDIDATE, other);
    g_autofree char *folder = path_join(bisection->folder, STEPS_FOLDER, CONTROL_FOLDER);
    g_autoptr(CampaignRecord) campaign =
        tree_remove(folder, NULL) &&
                run_campaign((StepJob){bisection, step, folder, .rounds = "1"}, NULL)
            ? store_read(folder, NULL)
            : NULL;
    g_autoptr(Results) results = campaign ? results_new(campaign, NULL, NULL) : NULL;
    tree_remove(folder, NULL);
    return results && results->good_trials == results->planned_trials;
}

/*
 * A broken commit can fail in as many ways as a broken machine can, and a machine's fault would
 * have every commit skipped. So a candidate is blamed only if the two ends still run.
 */
static bool ends_still_run(Bisection *bisection)
{
    return runs_beside_good(bisection, line_at(bisection->line, bisection->line->len - 1));
}

/* Returns the candidate that kept the step from being prepared, or NO_CANDIDATE if none did. */
static CandidateId find_broken(Bisection *bisection, const BisectStep *step)
{
    CandidateId untried[ROLE_COUNT];
    int count = 0;
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (step->candidates[role] != NO_CANDIDATE &&
            !search_has_measured(&bisection->search, step->candidates[role]))
            untried[count++] = step->candidates[role];
    if (count == 0 || !ends_still_run(bisection))
        return NO_CANDIDATE;
    return count > 1 && runs_beside_good(bisection, untried[0]) ? untried[1] : untried[0];
}

/* The place and the hint are left out, since they are about the step's own matrix. */
static void skip_for(BisectStep *step, const GError *failure)
{
    g_auto(GStrv) parts = g_strsplit(failure->message, HINT, 2);
    g_autoptr(GRegex) option =
        g_regex_new("^(--git|--list|.*\\.yaml:\\d+): ", G_REGEX_RAW, 0, NULL);
    g_autofree char *cause = g_regex_replace_literal(option, parts[0], -1, 0, "", 0, NULL);
    step->failure = secrets_hide(cause);
    g_clear_pointer(&step->folder, g_free);
}

static bool build_kernels(const Bisection *bisection, BisectStep *step, GError **error)
{
    for (Role role = 0; role < ROLE_COUNT && bisection->kind == CANDIDATES_KERNEL_COMMITS; role++) {
        const CandidateId id = step->candidates[role];
        if (id == NO_CANDIDATE ||
            kernel_build(bisection, bisection_candidate(bisection, id), error))
            continue;
        step->broken = error_is(*error, ERROR_INPUT) ? id : NO_CANDIDATE;
        return false;
    }
    return true;
}

static char *name_folder(const Bisection *bisection, const BisectStep *step)
{
    const bool has_middle = step->kind == STEP_CANDIDATE;
    const Candidate *candidate =
        bisection_candidate(bisection, step->candidates[has_middle ? ROLE_MIDDLE : ROLE_AFTER]);
    g_autofree char *label =
        g_strcanon(g_strdup(candidate->label), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._+", '-');
    return g_strdup_printf(STEPS_FOLDER "/%02u-%s%s", bisection->search.steps->len + 1,
                           has_middle                ? ""
                           : step->kind == STEP_ENDS ? "ends-"
                                                     : "confirm-",
                           label);
}

/* The step will run anew when the bisection is resumed, and its logs stay. */
static bool set_aside(const char *folder, GError **error)
{
    g_autofree char *token = random_token(4);
    g_autofree char *name = g_strconcat(folder, ".failed-", token, NULL);
    return rename(folder, name) == 0 && error_append(error, "\nits logs are in %s", name);
}

/* The page is an extra, so a failure to write it stops nothing. */
static void save_page(const CampaignRecord *campaign, const char *folder)
{
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_autofree char *html = results ? report_html(results, folder) : NULL;
    g_autofree char *path = path_join(folder, HTML_REPORT_FILE);
    if (html)
        file_write(path, html, NULL);
}

bool step_run(Bisection *bisection, BisectStep *step, GError **error)
{
    step->folder = name_folder(bisection, step);
    g_autofree char *folder = path_join(bisection->folder, step->folder);
    g_autoptr(GError) failure = NULL;
    const StepJob job = {.bisection = bisection, .step = step, .folder = folder};
    const bool has_kernels = build_kernels(bisection, step, &failure);
    if (!has_kernels || !run_campaign(job, &failure)) {
        const bool may_skip = bisection->search.steps->len > 0 && !store_exists(folder) &&
                              !interrupt_signal() && !error_is(failure, ERROR_DISK_FULL);
        if (may_skip && has_kernels)
            step->broken = find_broken(bisection, step);
        if (may_skip && step->broken != NO_CANDIDATE && !interrupt_signal()) {
            skip_for(step, failure);
            return true;
        }
        if (interrupt_check(error))
            g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }

    g_autoptr(CampaignRecord) campaign = extend_campaign(job, error);
    if (!campaign)
        return false;
    save_page(campaign, folder);
    if (!step_read(bisection, step, campaign, error))
        return set_aside(folder, error);
    /* Beside a candidate, the ends have just shown that the machine works. */
    if (step->broken == NO_CANDIDATE || step->kind == STEP_CANDIDATE || ends_still_run(bisection))
        return true;
    if (!interrupt_check(error))
        return false;
    error_set(error, ERROR_NOT_READY, "even the two ends no longer run: %s", step->failure);
    return set_aside(folder, error);
}
