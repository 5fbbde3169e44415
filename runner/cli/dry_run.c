#include "cli/dry_run.h"

#include <stdio.h>

#include "analysis/tested.h"
#include "base/json_values.h"
#include "base/process.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/units.h"
#include "config/workload_query.h"
#include "plan/checkpoints.h"
#include "plan/estimate.h"
#include "report/page.h"
#include "store/record.h"

#define TEXT_WIDTH 80
#define LABEL_WIDTH 13
#define MOST_ROUNDS_SHOWN 10

/* Prints a label, and beside it a text that wraps. */
static void print_row(const char *label, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    int column = printf("%-*s", LABEL_WIDTH, label);
    for (char **word = words; *word; word++) {
        if (word != words && column + 1 + (int)strlen(*word) > TEXT_WIDTH)
            column = printf("\n%*s", LABEL_WIDTH, "") - 1;
        column += printf(" %s", *word);
    }
    putchar('\n');
}

static void print_pairs(const char *label, const GPtrArray *pairs)
{
    g_autoptr(GPtrArray) words = list_new(g_free);
    FOR_EACH (const Pair, pair, pairs) {
        g_autofree char *value = secrets_hide_value(pair->name, pair->value);
        strings_add(words, "%s=%s", pair->name, value);
    }
    g_autofree char *text = strings_join(words, " ");
    if (*text)
        print_row(label, text);
}

/* Adds settings as they were written. A map's settings are named `map.key`. */
static void add_written(GPtrArray *pairs, const char *name, Node *node)
{
    if (node->kind == NODE_MAP) {
        FOR_EACH (Node, child, node->children) {
            g_autofree char *path = g_strconcat(name, ".", child->key, NULL);
            add_written(pairs, path, child);
        }
        return;
    }
    g_autoptr(GPtrArray) items = node_items(node);
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    FOR_EACH (const Node, item, items)
        g_ptr_array_add(texts, item->text);
    g_autofree char *value = strings_join(texts, ",");
    pairs_set(pairs, name, value);
}

static void print_system(const Variant *variant)
{
    g_autoptr(GPtrArray) pairs = pairs_new();
    for (const char *const *key = ARGV("image", "kernel", "bindir", "build", "initdb", "vm"); *key;
         key++)
        if (node_get(variant->source, *key))
            add_written(pairs, *key, node_get(variant->source, *key));
    print_pairs("  system", pairs);
}

static void print_variant(const Variant *variant, bool is_baseline)
{
    const Expected *expected = &variant->expected;
    g_autofree char *segment = g_strdup_printf(
        "%s on %s pages%s%s%s%s, %s%s", segment_kind_name(expected->segment_kind),
        format_size(expected->segment_page_kb * KIB).text,
        variant->applied.sysv_page_shift ? " through sysv_hugetlb" : "",
        expected->segment_on_thp ? " with THP" : "", expected->segment_locked ? ", locked" : "",
        expected->segment_pages == SEGMENT_PAGES_DEFAULT ? "" : ", faulted in",
        format_size(variant->segment_bytes).text,
        variant->segment_is_estimate ? " (estimate)" : "");

    printf("\n%s%s\n", variant->name, is_baseline ? " (baseline)" : "");
    print_system(variant);
    if (variant->target_kind->boots)
        print_row("  cmdline",
                  *variant->applied.cmdline ? variant->applied.cmdline : "(nothing added)");
    g_autofree char *base_page = g_strconcat(
        format_size(variant->page_sizes->base_kb * KIB).text,
        variant->base_page_is_guess ? " (a guess, until labrun has the kernel)" : "", NULL);
    if (base_page_varies(variant->platform))
        print_row("  base page", base_page);
    print_pairs("  after boot", variant->applied.kernel_files);
    print_pairs("  postgres", variant->applied.postgres);
    if (variant->applied.pooler)
        print_pairs("  pgbouncer", variant->applied.pooler);
    print_row("  segment", segment);
    if (variant->applied.numa.policy != NUMA_DEFAULT)
        print_row("  numa", numa_name(variant->applied.numa).text);
    if (variant->applied.server_cpus)
        print_row("  server CPUs", variant->applied.server_cpus);
    if (variant->applied.client_cpus)
        print_row("  client CPUs", variant->applied.client_cpus);
}

static void print_counts(const char *label, const GArray *counts)
{
    g_autoptr(GPtrArray) texts = list_new(g_free);
    FOR_EACH_VALUE (const int, count, counts)
        strings_add(texts, "%d", *count);
    g_autofree char *text = strings_join(texts, ", ");
    print_row(label, text);
}

/* Describes the conditions that have no row of their own, in the words of a report. */
static char *describe_runs(const Workload *workload, const GPtrArray *rates)
{
    g_autoptr(GPtrArray) all = pairs_new();
    workload_add_conditions(workload, all);
    pairs_set_list(all, "rate", rates);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    FOR_EACH (Pair, condition, all)
        if (!g_strv_contains(ARGV("variables", "setup", "hooks"), condition->name))
            g_ptr_array_add(others, condition);

    g_autoptr(GPtrArray) parts = list_new(g_free);
    tested_add_phrases(parts, others);
    if (workload->threads)
        strings_add(parts, "%s", format_count(workload->threads, "thread").text);
    return strings_join(parts, "; ");
}

GPtrArray *hook_names(const Workload *workload)
{
    GPtrArray *names = list_new(g_free);
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        if (workload->hooks[hook])
            strings_add_all(names, hook_name(hook), NULL);
    return names;
}

static void print_heading(const Plan *plan, const Workload *workload)
{
    g_autoptr(GPtrArray) users = g_ptr_array_new();
    FOR_EACH (const Variant, variant, plan->variants)
        if (g_ptr_array_find(variant->workloads, workload, NULL))
            g_ptr_array_add(users, variant->name);
    g_autofree char *names = strings_join(users, " ");
    printf("\nWorkload %s\n", workload->curve ?: workload->name);
    if (users->len < plan->variants->len)
        print_row("  as run by", names);
}

/* Returns the rates of the list that has made the workload, which are none without a list. */
static GPtrArray *listed_rates(const Plan *plan, const Workload *workload)
{
    GPtrArray *rates = list_new(g_free);
    FOR_EACH (const Workload, other, plan->matrix->workloads)
        if (workload->curve && other->curve == workload->curve)
            strings_add_once(rates, format_number(other->rate).text);
    return rates;
}

/* Returns what the key that gives the workload its kind says. */
static char *describe_load(const Workload *workload)
{
    if (workload->query && !setup_is_in_place(workload->query->timed))
        return g_strdup(workload->query->timed->path);
    if (workload->kind != WORKLOAD_PGBENCH) {
        g_autoptr(GPtrArray) conditions = pairs_new();
        workload_add_conditions(workload, conditions);
        return g_strdup(pairs_get(conditions, workload_kind_key(workload->kind)) ?: "");
    }
    g_autoptr(GPtrArray) scripts = list_new(g_free);
    FOR_EACH (const Script, script, workload->scripts) {
        const char *name = script->builtin ?: script->path;
        if (workload->scripts->len > 1)
            strings_add(scripts, "%s@%d", name, script->weight);
        else
            strings_add(scripts, "%s", name);
    }
    return strings_join(scripts, ", ");
}

static void print_workload(const Plan *plan, const Workload *workload)
{
    g_autofree char *kind = g_strconcat("  ", workload_kind_key(workload->kind), NULL);
    g_autofree char *load = describe_load(workload);
    g_autoptr(GPtrArray) rates = listed_rates(plan, workload);
    g_autofree char *runs = describe_runs(workload, rates);
    g_autoptr(GPtrArray) hooks = hook_names(workload);
    g_autofree char *commands = strings_join(hooks, ", ");

    print_heading(plan, workload);
    print_row(kind, load);
    print_pairs("  variables", workload->variables);
    if (workload->setup)
        print_row("  setup", workload->setup->path);
    print_counts("  scale", workload->scales);
    if (!workload_kind_is_timed(workload->kind))
        print_counts("  clients", workload->clients);
    print_row("  each run", runs);
    g_autofree char *doubt = checkpoints_doubt(plan, workload);
    if (doubt)
        print_row("  checkpoints", doubt);
    if (*commands)
        print_row("  commands", commands);
    print_row("  judged by", workload->metric->name);
}

/* Prints what planning has chosen or left out, but for the slices, which have their own row. */
static void print_conditions(const Plan *plan)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    FOR_EACH (const Pair, condition, plan->conditions) {
        if (streq(condition->name, CONDITION_SLICES_OFF))
            continue;
        page_line(lines, "  * ", "%s: %s", condition->name, condition->value);
    }
    if (lines->len > 0)
        printf("\nConditions\n%s", lines->str);
}

GPtrArray *names_in_round(const Plan *plan, int round)
{
    const unsigned count = plan->variants->len;
    GPtrArray *names = g_ptr_array_new();
    for (unsigned i = (round - 1) * count; names->len < count; i++)
        g_ptr_array_add(names, g_array_index(plan->schedule, ScheduledTrial, i).variant->name);
    return names;
}

static void print_schedule(const Plan *plan)
{
    const RoundRange own = plan_rounds(plan);
    const int rounds = range_length(own);
    printf("\nSchedule, with --seed %s\n", format_integer(plan->seed).text);
    for (int round = own.first; round < own.first + MIN(rounds, MOST_ROUNDS_SHOWN); round++) {
        g_autoptr(GPtrArray) names = names_in_round(plan, round);
        g_autofree char *label = g_strdup_printf("  round %d", round);
        g_autofree char *text = strings_join(names, " ");
        print_row(label, text);
    }
    if (plan->matrix->has_auto_rounds)
        puts("  and more, two at a time, until every comparison has a verdict or the budget is "
             "spent");
    else if (rounds > MOST_ROUNDS_SHOWN)
        printf("  and %d more; --format json lists them all\n", rounds - MOST_ROUNDS_SHOWN);
    const int profiled =
        range_length(shard_profile_rounds(plan->shard, plan->matrix->profile_rounds));
    if (profiled > 0)
        printf("  and then %s, on which no verdict rests\n",
               format_count(profiled, "profiled round").text);
}

/* A sequential campaign runs one pair of rounds, however small its budget. */
double longest_seconds(const Plan *plan, Accel accel)
{
    const Matrix *matrix = plan->matrix;
    const double seconds = estimate_campaign_seconds(plan, accel);
    return estimate_profile_seconds(plan, accel) +
           (matrix->has_auto_rounds ? MAX(matrix->budget_seconds, 2 * seconds / matrix->rounds)
                                    : seconds);
}

static void print_slices(const Plan *plan)
{
    const char *why_off = pairs_get(plan->conditions, CONDITION_SLICES_OFF);
    g_autofree char *text = g_strdup_printf(
        "The variants of a round are up together, and take turns of %d ms.", plan->slice_ms);
    if (plan->slice_ms || why_off)
        print_row("  slices", why_off ?: text);
}

static void print_requirements(const Plan *plan, Accel accel)
{
    const TargetKind *kind = plan->target_kind;
    g_autofree char *users =
        plan->slice_ms ? g_strdup(format_count(plan->variants->len, kind->memory_user).text)
                       : g_strconcat("one ", kind->memory_user, NULL);
    printf("\nEstimated needs\n");
    printf("%-*s %s for data%s\n", LABEL_WIDTH, "  disk",
           format_size(estimate_disk_bytes(plan)).text,
           kind->runs_image ? ", besides the image" : "");
    printf("%-*s %s, for %s at a time\n", LABEL_WIDTH, "  memory",
           format_size(estimate_memory_bytes(plan)).text, users);
    printf("%-*s %s%s", LABEL_WIDTH, "  time", plan->matrix->has_auto_rounds ? "at most " : "",
           format_duration(longest_seconds(plan, accel)).text);
    if (kind->starts_vms)
        printf(" (%s)", accel_name(accel));
    printf(", once %s\n",
           kind->runs_image ? "the image is built and the data loaded" : "the data is loaded");
    FOR_EACH (const Workload, workload, plan->matrix->workloads) {
        if (workload->query || workload->writes) {
            print_row("", "besides the time of each query or recovery, which only a run can tell");
            break;
        }
    }
    if (plan->matrix->has_auto_rounds)
        printf("%-*s a verdict takes at least %d rounds, or %s\n", LABEL_WIDTH, "",
               plan->matrix->rounds, format_duration(estimate_campaign_seconds(plan, accel)).text);
    printf("\nSegment sizes, and the counts for hugepages=auto, are estimates here. A real run\n"
           "asks each variant's own server. Nothing was booted.\n");
}

static void print_text(const Plan *plan, Accel accel)
{
    const Matrix *matrix = plan->matrix;
    printf("Matrix %s: %s, ", matrix->name, format_count(plan->variants->len, "variant").text);
    if (matrix->has_auto_rounds)
        printf("rounds until a verdict, with a budget of %s\n",
               format_duration(matrix->budget_seconds).text);
    else
        printf("%s, %s\n", format_rounds(plan->shard, matrix->rounds).text,
               format_count(plan_trial_count(plan), "trial").text);
    if (matrix->description)
        printf("%s\n", matrix->description);
    FOR_EACH (const Variant, variant, plan->variants)
        print_variant(variant, variant == plan->variants->pdata[0]);
    const char *curve = NULL;
    FOR_EACH (const Workload, workload, matrix->workloads) {
        if (!curve || workload->curve != curve)
            print_workload(plan, workload);
        curve = workload->curve;
    }
    print_conditions(plan);
    print_schedule(plan);
    print_slices(plan);
    print_requirements(plan, accel);
}

void print_dry_run(const Plan *plan, Accel accel, Format format)
{
    if (format == FORMAT_JSON)
        print_dry_run_json(plan, accel);
    else
        print_text(plan, accel);
}

void print_submission(const Submission *submission, Format format)
{
    if (format == FORMAT_JSON) {
        g_autoptr(json_t) document = submission_json(submission);
        json_object_set_new(document, "results", json_text(submission->folder));
        json_print(document);
        return;
    }
    if (submission->array_job)
        printf("Job array %s runs the shards, in %s/" SHARDS_FOLDER ".\n", submission->array_job,
               submission->folder);
    printf("Job %s then merges them, and writes %s/report.txt.\n", submission->merge_job,
           submission->folder);
}
