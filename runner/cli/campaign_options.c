#include "cli/campaign_options.h"

#include "base/text.h"
#include "base/units.h"
#include "target/kinds.h"

#define MOST_RETRIES 10

/* What the user gave for the option that selects one kind of target. */
typedef struct {
    const TargetKind *kind;
    gboolean is_given; /* the value of an option that takes no hosts */
    GStrv hosts;
} KindOption;

static void kind_option_free(KindOption *option)
{
    g_strfreev(option->hosts);
    g_free(option);
}

static void add_kind_entry(GArray *entries, GPtrArray *kind_options, const TargetKind *kind)
{
    KindOption *option = g_new(KindOption, 1);
    *option = (KindOption){.kind = kind};
    g_ptr_array_add(kind_options, option);

    GOptionEntry entry = {.long_name = kind->option, .description = kind->option_help};
    if (kind->takes_hosts) {
        entry.arg = G_OPTION_ARG_FILENAME_ARRAY;
        entry.arg_data = &option->hosts;
        entry.arg_description = "NAME";
    } else {
        entry.arg = G_OPTION_ARG_NONE;
        entry.arg_data = &option->is_given;
    }
    g_array_append_val(entries, entry);
}

static bool has_option(const GPtrArray *kind_options, const char *name)
{
    FOR_EACH (const KindOption, option, kind_options)
        if (streq(option->kind->option, name))
            return true;
    return false;
}

GOptionEntry *experiment_options_entries(ExperimentOptions *options, bool offers_hosts,
                                         const GOptionEntry *own)
{
    /* Text is declared as a file name, which GLib passes on unchanged in every locale. */
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionArg texts = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionArg flag = G_OPTION_ARG_NONE;
    Experiment *experiment = &options->experiment;
    const GOptionEntry shared[] = {
        {"matrix", 0, 0, text, &experiment->matrix, "the experiment, or a results folder to rerun",
         "NAME|FILE|DIR"},
        {"quick", 0, 0, flag, &experiment->quick, "apply the matrix's `quick` section", NULL},
        {"set", 0, 0, texts, &experiment->sets, "override a key; may be repeated", "KEY=VALUE"},
        {"accel", 0, 0, text, &experiment->accel_name, "how to run VMs (auto)",
         "auto|kvm|emulated"},
        {"connect", 0, 0, text, &experiment->libvirt_uri, "run the VMs under this libvirt daemon",
         "URI"},
    };
    GArray *entries = g_array_new(true, true, sizeof(GOptionEntry));
    g_array_append_vals(entries, shared, G_N_ELEMENTS(shared));
    options->kind_options = list_new(kind_option_free);
    for (const TargetKind *const *kind = target_kinds; *kind; kind++)
        if ((*kind)->option && (offers_hosts || !(*kind)->takes_hosts) &&
            !has_option(options->kind_options, (*kind)->option))
            add_kind_entry(entries, options->kind_options, *kind);
    for (; own && own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    return (GOptionEntry *)(void *)g_array_free(entries, false);
}

bool experiment_options_read(ExperimentOptions *options, GError **error)
{
    const KindOption *chosen = NULL;
    FOR_EACH (const KindOption, option, options->kind_options) {
        if (!option->is_given && !option->hosts)
            continue;
        if (chosen)
            return fail(error, ERROR_INPUT,
                        "--%s does not go with --%s" HINT
                        "a campaign runs on one kind of target, so give only one of them",
                        option->kind->option, chosen->kind->option);
        chosen = option;
    }
    options->experiment.target.kind = chosen ? chosen->kind : target_kinds[0];
    options->experiment.hosts = chosen ? g_strdupv(chosen->hosts) : NULL;
    return true;
}

void experiment_options_clear(ExperimentOptions *options)
{
    experiment_clear(&options->experiment);
    g_clear_pointer(&options->kind_options, g_ptr_array_unref);
}

bool campaign_options_read(CampaignOptions *options, GError **error)
{
    int64_t retries;
    const char *text = options->retries_text ?: "1";
    if (!parse_integer(text, &retries) || retries < 0 || retries > MOST_RETRIES)
        return fail(error, ERROR_INPUT,
                    "--retries %s is not valid" HINT "give a whole number from 0 to %d", text,
                    MOST_RETRIES);
    options->retries = (int)retries;
    return if_busy_parse(options->if_busy_text ?: "wait", &options->if_busy, error);
}

void campaign_options_clear(CampaignOptions *options)
{
    g_free(options->retries_text);
    g_free(options->if_busy_text);
}
