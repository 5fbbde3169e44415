/* This machine as a kind of target. It takes the controller's running kernel as it is. */
#include <sys/mman.h>
#include <sys/prctl.h>

#include "base/file.h"
#include "base/text.h"
#include "observer/observer.h"
#include "plan/estimate.h"
#include "plan/pooler_checks.h"
#include "plan/resolve.h"
#include "target/local/local.h"
#include "target/local/local_pinning.h"
#include "target/local/local_system.h"
#include "target/software.h"
#include "workload/precheck.h"

#define MM_FOLDER "/sys/kernel/mm"
#define ADVICE_COLLAPSE 25 /* MADV_COLLAPSE, which libc's headers may lack */

static int64_t memory_bytes(void)
{
    return controller_meminfo_bytes("MemTotal:");
}

/* Returns the mode in force, which the kernel puts in brackets: "always [never]". */
static const char *shmem_thp_mode(void)
{
    g_autofree char *modes = NULL;
    g_file_get_contents(MM_FOLDER "/transparent_hugepage/shmem_enabled", &modes, NULL, NULL);
    g_auto(GStrv) parts = g_strsplit_set(modes ?: "", "[]", 3);
    return g_strv_length(parts) == 3 ? g_intern_string(parts[1]) : NULL;
}

/* Changes no kernel setting, and notes those that decide the segment's pages. */
static void observe_kernel(Variant *variant)
{
    variant->applied.cmdline = g_strdup("");
    variant->applied.kernel_files = pairs_new();
    local_apply_pinning(variant);

    Expected *expected = &variant->expected;
    expected->kernel_files = pairs_new();
    for (Pool pool = 0; pool < POOL_COUNT; pool++)
        expected->pages[pool] = PAGES_UNKNOWN;
    Pool default_pool;
    const bool is_known = pool_of_size(controller_meminfo_bytes("Hugepagesize:"), &default_pool);
    expected->default_page_kb =
        pool_page_kb(is_known ? default_pool : variant->page_sizes->default_pool);
    expected->shmem_thp = shmem_thp_mode();
}

bool local_check_pool(const Variant *variant, GError **error)
{
    Pool pool;
    if (!page_sizes_find_pool(variant->page_sizes, variant->expected.segment_page_kb * KIB, &pool))
        return true;
    const int64_t have = controller_free_huge_pages(pool);
    const int64_t need = pages_to_hold(variant->segment_bytes, pool);
    if (have >= pages_to_hold(least_segment_bytes(variant), pool))
        return true;

    g_autofree char *path = controller_pool_file(pool, "nr_hugepages");
    return fail(error, ERROR_NOT_READY,
                "%s needs %s%s of %s, and this machine has %s free" HINT
                "--local changes no kernel setting: raise %s yourself, or run in VMs",
                variant->name, variant->segment_is_estimate ? "about " : "",
                format_count(need, "page").text, page_size_text(pool).text,
                format_integer(have).text, path);
}

/* On this machine `bindir` is relative to the file that sets it, as other paths are. */
static void anchor_bindir(Node *settings)
{
    Node *bindir = node_get(settings, "bindir");
    if (!bindir || bindir->kind != NODE_TEXT)
        return;
    g_autofree char *folder = position_folder(bindir->at);
    g_autofree char *base = g_canonicalize_filename(folder, NULL);
    g_autofree char *written = bindir->text;
    bindir->text = g_canonicalize_filename(written, base);
}

static void adapt_plan(Plan *plan)
{
    const Matrix *matrix = plan->matrix;
    if (matrix->reboots_each_measurement)
        strings_add(plan->warnings,
                    "Under --local, `reboot: measurement` restarts only the server.");
    anchor_bindir(matrix->document);
    anchor_bindir(matrix->top);
    FOR_EACH (const Node, factor, matrix->factors->children)
        FOR_EACH (Node, level, factor->children)
            anchor_bindir(level);
}

static bool check_collapsing(const Variant *variant, GError **error)
{
    if (variant->asked->segment_pages != SEGMENT_PAGES_THP)
        return true;
    const Position at = variant_setting(variant, NULL, "segment_pages")->at;
    /* A kernel accepts advice about no bytes if it knows that advice. */
    if (madvise(NULL, 0, ADVICE_COLLAPSE) != 0)
        return fail_at(error, at,
                       "`segment_pages: thp` needs Linux 6.1 or later with transparent huge "
                       "pages, which this machine does not run" HINT
                       "run in VMs; or reserve a pool, and set `postgres: {huge_pages: on}`");
    return prctl(PR_GET_THP_DISABLE, 0UL, 0UL, 0UL, 0UL) != 1 ||
           fail_at(error, at,
                   "`segment_pages: thp` cannot work, because the program that started labrun has "
                   "disabled transparent huge pages for it" HINT
                   "start labrun from a shell whose /proc/self/status has THP_enabled: 1");
}

/* The controller's kernel, CPUs and PostgreSQL say nothing of the nodes to which a campaign is
 * submitted. */
static void precheck(const TargetRequest *request, const Plan *plan, Mistakes *mistakes)
{
    if (request->is_submitted)
        return;
    FOR_EACH (const Variant, variant, plan->variants) {
        check_collapsing(variant, mistakes_next(mistakes));
        local_check_pinning(variant, mistakes_next(mistakes));
    }
    g_autofree char *bindir = controller_bindir(NULL);
    precheck_installed(plan, NULL, bindir, mistakes);
    if (!precheck_pooler(plan, NULL, mistakes))
        error_set_at(mistakes_next(mistakes), plan_pooler_position(plan),
                     "this machine has no pgbouncer" HINT
                     "install the package pgbouncer, whose service labrun does not need; or run in "
                     "VMs, which get their own");
}

static bool check_machine(TargetRequest *request G_GNUC_UNUSED, Plan *plan, GError **error)
{
    if (plan->needs_perf)
        cpu_observer_warn_if_unable();
    return local_check_bindirs(plan, error);
}

static Target *open_local(TargetRequest *request G_GNUC_UNUSED, Plan *plan, Workspace *workspace,
                          GError **error G_GNUC_UNUSED)
{
    if (plan->needs_perf)
        cpu_observer_warn_if_unable();
    Target *target = local_target_new(workspace);
    /* As on a host, the client's CPUs limit its threads, which must be alike in all variants. */
    FOR_EACH (const Variant, variant, plan->variants)
        if (variant->applied.client_cpus)
            target->cpus = MIN(target->cpus, (int)cpu_list_count(variant->applied.client_cpus));
    return target;
}

static const char *const keys_of_vms[] = {"image", "vm", NULL};
static const char *const keys_of_kernels[] = {"cmdline", "append", "hugepages", "sysctl",
                                              "sysfs",   "kernel", NULL};

const TargetKind local_kind = {
    .name = "local",
    .words = {.description = "the controller itself (--local)",
              .emulated_subject = "The machine was",
              .caveat = "There were no reboots: every trial ran on the controller as it was, "
                        "beside its other programs, and met the caches and memory that earlier "
                        "ones left.",
              .rerun_options = " --local"},
    .option = "local",
    .option_help = "on this machine, with no boots",
    .runs_on_controller = true,
    .inapplicable = {.ignored = keys_of_vms,
                     .refused = keys_of_kernels,
                     .machine = "this machine",
                     .reason = "but --local boots nothing and changes no kernel setting",
                     .alternative =
                         "run it in VMs; on this machine, vary `postgres`, `bindir` or `build`"},
    .slicing = {.default_ms = 50, .most_instances = MOST_INSTANCES, .shares_kernel = true},
    .adapt_plan = adapt_plan,
    .memory_bytes = memory_bytes,
    .observe_kernel = observe_kernel,
    .precheck = precheck,
    .pace = {.trial_seconds = 1,
             .restart_seconds = 1,
             .measurement_seconds = 0.2,
             .read_tps = 20000,
             .write_tps = 2000},
    .memory_user = "server",
    .memory_key = "postgres.shared_buffers",
    .check_machine = check_machine,
    .open = open_local,
};
