#include "results/identity.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "probe/machine_facts.h"
#include "target/software.h"
#include "yaml/yaml_file.h"

static void digest_add_variant(Digest *digest, const Variant *variant, const System *system)
{
    digest_add(digest, variant->name);
    digest_add(digest, system->id);
    digest_add(digest, system->kernel_release);
    digest_add(digest, system->build ? NULL : system->paths.bindir);
    digest_add_applied(digest, &variant->applied);
    digest_add_strings(digest, variant->asked->initdb);
    digest_add_vm(digest, &variant->asked->vm);
    if (system->client_place)
        digest_add(digest, system->client_place);
}

static void digest_add_workloads(Digest *digest, const Variant *variant)
{
    FOR_EACH (const Workload, workload, variant->workloads)
        digest_add_workload(digest, workload);
}

char *experiment_sha256(const Plan *plan, Target *target)
{
    g_autoptr(Digest) digest = digest_new();
    digest_add_integer(digest, target->cpus);
    digest_add_integer(digest, plan->matrix->reboots_each_measurement);
    /* An experiment without slices keeps the hash that it had before there were any. */
    if (plan->matrix->slice_mode != SLICE_OFF)
        digest_add_integer(digest, plan->matrix->slice_ms);
    const Variant *baseline = plan->variants->pdata[0];
    digest_add_workloads(digest, baseline);
    FOR_EACH (const Variant, variant, plan->variants) {
        digest_add_variant(digest, variant, target->ops->system_of(target, variant));
        if (!variants_share_workloads(variant, baseline))
            digest_add_workloads(digest, variant);
    }
    return digest_sha256(digest);
}

char *machine_experiment_sha256(const CampaignRecord *campaign)
{
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, campaign->experiment_sha256);
    bool lists_software = false;
    FOR_EACH (const VariantRecord, variant, campaign->variants) {
        digest_add_pairs(digest, variant->software);
        lists_software |= variant->software->len > 0;
    }
    return lists_software ? digest_sha256(digest) : g_strdup(campaign->experiment_sha256);
}

static void digest_add_tree(Digest *digest, const char *folder, const char *name)
{
    g_autofree char *path = path_join(folder, name);
    g_autofree char *sha256 =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_sha256(path, NULL) : NULL;
    digest_add(digest, name);
    digest_add(digest, sha256);
    g_autoptr(GPtrArray) children = folder_list(path);
    FOR_EACH (const char, child, children)
        digest_add_tree(digest, path, child);
}

/* The place where a server was found does not matter, since the server itself is hashed. */
static bool locates_server(const Node *map, const Node *value)
{
    return value->kind == NODE_TEXT &&
           (streq(value->key, "bindir") ||
            (streq(map->key, "build") &&
             g_strv_contains(ARGV("git", "ref", "source"), value->key)));
}

static int by_key(const void *a, const void *b)
{
    return g_strcmp0((*(const Node *const *)a)->key, (*(const Node *const *)b)->key);
}

static void digest_add_node(Digest *digest, Node *node)
{
    digest_add(digest, node->key);
    digest_add(digest, node->text);
    if (node->kind == NODE_MAP)
        g_ptr_array_sort(node->children, by_key);
    FOR_EACH (Node, child, node->children)
        if (node->kind != NODE_MAP || !locates_server(node, child))
            digest_add_node(digest, child);
    digest_add(digest, NULL);
}

char *design_sha256(const char *folder, const Plan *plan, Target *target)
{
    g_autoptr(Digest) digest = digest_new();
    g_autofree char *path = path_join(folder, SAVED_MATRIX_FILE);
    g_autoptr(Node) matrix = yaml_load(path, NULL);
    if (matrix) {
        node_remove(matrix, "rounds");
        digest_add_node(digest, matrix);
    }
    digest_add_tree(digest, folder, SAVED_INPUTS_FOLDER);
    /* The keys were sorted above, but the order of the workloads and of the variants matters. */
    FOR_EACH (const Workload, workload, plan->matrix->workloads)
        digest_add(digest, workload->name);
    FOR_EACH (const Variant, variant, plan->variants) {
        digest_add(digest, variant->name);
        const System *system = target->ops->system_of(target, variant);
        digest_add(digest, system->shared_id);
        if (system->client_place)
            digest_add(digest, "a separate client");
    }
    return digest_sha256(digest);
}

/* One machine may have more extensions than another, and system libraries of its own. */
static char *find_other_file(const CampaignRecord *a, const CampaignRecord *b)
{
    for (unsigned i = 0; i < MIN(a->variants->len, b->variants->len); i++) {
        const VariantRecord *first = a->variants->pdata[i];
        const VariantRecord *second = b->variants->pdata[i];
        FOR_EACH (const Pair, file, first->software) {
            const char *other = pairs_get(second->software, file->name);
            if (other && !streq(other, file->value) && software_kind(file->name) != SOFTWARE_LINKED)
                return g_strdup_printf("%s differs, in the software of the variant %s", file->name,
                                       first->name);
        }
    }
    return NULL;
}

char *find_other_design(const CampaignRecord *a, const CampaignRecord *b)
{
    if (a->seed != b->seed)
        return g_strdup_printf("the seeds are %s and %s", format_integer(a->seed).text,
                               format_integer(b->seed).text);
    if (campaign_first_rounds(a) != campaign_first_rounds(b))
        return g_strdup_printf("the schedules have %d and %d rounds", campaign_first_rounds(a),
                               campaign_first_rounds(b));
    if (!streq(a->target, b->target))
        return g_strdup_printf("the targets are \"%s\" and \"%s\"", a->target, b->target);
    if (streq(a->accelerator, "emulated") != streq(b->accelerator, "emulated"))
        return g_strdup("only one of the machines is emulated");
    if (!streq(a->design_sha256, b->design_sha256))
        return g_strdup("the matrix, its inputs, or an image, kernel or PostgreSQL differs");
    /* A host's own PostgreSQL is part of the machine. */
    return a->host_file ? NULL : find_other_file(a, b);
}

static bool ran_elsewhere(const CampaignRecord *campaign, const Target *target)
{
    FOR_EACH (const TrialRecord, trial, campaign->trials) {
        FOR_EACH (const BootRecord, boot, trial->boots) {
            const char *id = pairs_get(boot->machine, MACHINE_ID);
            if (id && streq(trial->machine, target->machine) && !streq(id, target->machine_id))
                return true;
        }
    }
    return false;
}

/* Both records must come from the same machine. */
static char *find_replaced_software(const CampaignRecord *then, const CampaignRecord *now)
{
    for (unsigned i = 0; i < MIN(then->variants->len, now->variants->len); i++) {
        const VariantRecord *before = then->variants->pdata[i];
        const VariantRecord *after = now->variants->pdata[i];
        g_autofree char *changes =
            before->software->len > 0 ? software_changes(before->software, after->software) : NULL;
        if (changes)
            return g_strdup_printf("in the software of the variant %s, %s", before->name, changes);
        if (!streq(before->system_sha256, after->system_sha256))
            return g_strdup_printf("the image, kernel or PostgreSQL of %s has changed",
                                   before->name);
    }
    return NULL;
}

static char *find_change_among_many(const CampaignRecord *then, const CampaignRecord *now)
{
    const MachineRecord *known = campaign_machine(then, now->machine);
    char *difference = find_other_design(then, now);
    g_autofree char *sha256 = machine_experiment_sha256(now);
    /* A machine whose software was not listed is known by its experiment alone. */
    if (difference || !known || streq(known->experiment_sha256, sha256) ||
        streq(known->experiment_sha256, now->experiment_sha256))
        return difference;
    /* The record lists only the software of the machine that began the campaign. */
    return (streq(then->machine, now->machine) ? find_replaced_software(then, now) : NULL)
               ?: g_strdup_printf("the kernel, CPUs, memory or PostgreSQL of %s has changed",
                                  known->name);
}

char *find_change(const CampaignRecord *then, const CampaignRecord *now, const Target *target)
{
    if (ran_elsewhere(then, target))
        return g_strdup_printf("%s is now another machine, by its system UUID", now->machine);
    if (then->machines->len > 0)
        return find_change_among_many(then, now);
    if (!streq(then->machine, now->machine) || !streq(then->accelerator, now->accelerator))
        return g_strdup_printf("the campaign ran on %s (%s), and this is %s (%s)", then->machine,
                               then->accelerator ?: then->target, now->machine,
                               now->accelerator ?: now->target);
    char *replaced = find_replaced_software(then, now);
    if (replaced)
        return replaced;
    if (campaign_first_rounds(then) != campaign_first_rounds(now) ||
        !streq(then->experiment_sha256, now->experiment_sha256))
        return g_strdup(
            "its matrix or its inputs have changed, or the machine's kernel or CPUs have");
    return NULL;
}
