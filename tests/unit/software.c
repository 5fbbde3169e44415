#include "suite.h"

#include "base/file.h"
#include "base/text.h"
#include "matrix_fixture.h"
#include "results/identity.h"
#include "shell/shell.h"
#include "target/software.h"

/* From "name=hash,name=hash". */
static void set_files(GPtrArray *files, const char *text)
{
    g_auto(GStrv) words = g_strsplit_set(text, "=,", -1);
    for (char **word = words; *word; word += 2)
        pairs_set(files, word[0], word[1]);
}

static void assert_changes(const char *before, const char *after, const char *expected)
{
    g_autoptr(GPtrArray) first = pairs_new();
    g_autoptr(GPtrArray) second = pairs_new();
    set_files(first, before);
    set_files(second, after);
    g_autofree char *changes = software_changes(first, second);
    g_assert_cmpstr(changes, ==, expected);
}

TEST(software, changes_are_named_with_the_programs_first)
{
    assert_changes("a=1,b=2", "b=2,a=1", NULL);
    assert_changes("a=1,b=1", "a=2,c=1", "a has changed; b is gone; c is new");
    assert_changes("a=1,b=1,c=1,d=1,e=1,postgres=1", "a=2,b=2,c=2,d=2,e=2,postgres=2",
                   "postgres, a, b, c and 2 more have changed");
}

/* In `command`, FILE stands for the path of a file that exists. */
static bool lists_file_of(const char *command)
{
    g_autofree char *path = scratch_file("file", "");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, ONE_LEVEL "workloads: {w: {after: \"%s\"}}", command);
    g_string_replace(text, "FILE", path, 0);
    g_autoptr(Plan) plan = plan_of(text->str, NULL);

    g_autoptr(Workspace) workspace = workspace_open(NULL);
    g_autoptr(Shell) shell = local_shell_open(workspace);
    g_autoptr(GPtrArray) files =
        software_read(shell, &(PgPaths){.bindir = "/nonexistent"}, variant_at(plan, 0), NULL);
    return pairs_get(files, path) != NULL;
}

TEST(software, the_scripts_of_a_command_count_but_not_its_output)
{
    for (const char *const *command =
             ARGV("FILE now", "sync; . FILE", "true && /bin/bash -e 'FILE'", "psql -At -f FILE",
                  "echo $(python3 FILE)");
         *command; command++)
        g_assert_true(lists_file_of(*command));
    for (const char *const *command =
             ARGV("date >>FILE", "./collect.sh FILE", "cp log \\\\\\n FILE", "tail -f FILE",
                  "echo date >FILE; sh FILE");
         *command; command++)
        g_assert_false(lists_file_of(*command));
}

TEST(software, the_files_of_the_kernel_do_not_count)
{
    g_autoptr(Plan) plan = plan_of(ONE_LEVEL "workloads: {w: {after: 'psql </proc/uptime; . "
                                             "/sys/kernel/uevent_seqnum; psql -f /dev/stdin'}}",
                                   NULL);
    g_autoptr(Workspace) workspace = workspace_open(NULL);
    g_autoptr(Shell) shell = local_shell_open(workspace);
    g_autoptr(GPtrArray) files =
        software_read(shell, &(PgPaths){.bindir = "/nonexistent"}, variant_at(plan, 0), NULL);
    g_assert_cmpuint(files->len, ==, 0);
}

static CampaignRecord *campaign_on(const char *machine, const char *files)
{
    CampaignRecord *campaign = campaign_record_new();
    campaign->machine = g_strdup(machine);
    campaign->experiment_sha256 = g_strdup("the same");
    VariantRecord *variant = record_add_variant(campaign);
    variant->name = g_strdup("a");
    set_files(variant->software, files);
    return campaign;
}

TEST(software, shards_share_their_extensions_but_not_the_systems_libraries)
{
    g_autoptr(CampaignRecord) first = campaign_on("east", "x.so=1,libc.so.6 (server)=1");
    g_autoptr(CampaignRecord) alike = campaign_on("west", "x.so=1,y.so=1,libc.so.6 (server)=2");
    g_autoptr(CampaignRecord) unlike = campaign_on("west", "x.so=2,libc.so.6 (server)=1");
    g_assert_null(find_other_design(first, alike));
    g_autofree char *difference = find_other_design(first, unlike);
    g_assert_true(g_str_has_prefix(difference, "x.so differs"));
}

TEST(software, each_of_several_hosts_must_keep_its_own)
{
    g_autoptr(CampaignRecord) then = campaign_on("east", "x.so=1");
    then->host_file = g_strdup("east.yaml");
    g_autoptr(CampaignRecord) joined = campaign_on("west", "x.so=2");
    g_autofree char *sha256 = machine_experiment_sha256(joined);
    record_add_machine(then, &(MachineRecord){joined->machine, NULL, sha256});

    const Target target = {.machine = "west"};
    g_autoptr(CampaignRecord) upgraded = campaign_on("west", "x.so=1");
    g_assert_null(find_change(then, joined, &target));
    g_autofree char *change = find_change(then, upgraded, &target);
    g_assert_nonnull(change);
}
