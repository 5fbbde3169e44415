#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

#define HELP_COLUMNS 80
#define DESCRIPTION_COLUMN 28

/* Continues a line that has reached `column`, breaking between words back to that column. */
static void print_wrapped(const char *text, int column)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    int at = column;
    for (char **word = words; *word; word++) {
        if (at > column && at + 1 + (int)strlen(*word) > HELP_COLUMNS) {
            printf("\n%*s", column, "");
            at = column;
        }
        at += printf("%s%s", at > column ? " " : "", *word);
    }
    putchar('\n');
}

static void print_help(const Usage *usage, const GArray *options)
{
    printf("usage: labrun %s\n\n", usage->synopsis);
    g_auto(GStrv) lines = g_strsplit(usage->summary, "\n", -1);
    for (char **line = lines; *line; line++)
        print_wrapped(*line, 0);
    puts("\noptions:");
    FOR_EACH_VALUE (const GOptionEntry, option, options) {
        g_autofree char *form = g_strjoin(" ", option->long_name, option->arg_description, NULL);
        const int width = printf("  --%s", form);
        if (width < DESCRIPTION_COLUMN)
            printf("%*s", DESCRIPTION_COLUMN - width, "");
        else
            printf("\n%*s", DESCRIPTION_COLUMN, "");
        print_wrapped(option->description, DESCRIPTION_COLUMN);
    }
}

/* Returns the first word that looks like an option but is none, without its "=VALUE"; or NULL. */
static char *unknown_option(char *const *words, const GPtrArray *names)
{
    for (; *words; words++) {
        g_autofree char *name = g_strndup(*words, strcspn(*words, "="));
        if (name[0] == '-' && name[1] && !strings_contain(names, name))
            return g_steal_pointer(&name);
    }
    return NULL;
}

static bool explain_bad_option(const GError *failure, char *const *arguments, const GArray *options,
                               GError **error)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    FOR_EACH_VALUE (const GOptionEntry, option, options)
        strings_add(names, "--%s", option->long_name);
    g_autofree char *unknown = unknown_option(arguments + 1, names);
    if (!unknown || !g_error_matches(failure, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
        return fail(error, ERROR_INPUT, "%s" HINT "--help describes the options", failure->message);
    g_autofree char *hint = suggestion(unknown, names, "options");
    return fail(error, ERROR_INPUT, "unknown option %s" HINT "%s", unknown, hint);
}

/* Sets the options' variables, and returns the operands. */
static GStrv take_options(const GArray *options, char *const *arguments, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_add_main_entries(context, (const GOptionEntry *)(void *)options->data, NULL);
    g_auto(GStrv) words = g_strdupv((char **)arguments);
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse_strv(context, &words, &failure)) {
        explain_bad_option(failure, arguments, options, error);
        return NULL;
    }

    /* GLib leaves "--" in when an operand after it starts with a dash. */
    g_autoptr(GStrvBuilder) operands = g_strv_builder_new();
    for (char **word = words + 1; *word; word++)
        if (!streq(*word, "--"))
            g_strv_builder_add(operands, *word);
    return g_strv_builder_end(operands);
}

static bool check_operands(const Usage *usage, GStrv operands, GError **error)
{
    const int count = (int)g_strv_length(operands);
    if (count < usage->least_operands)
        return fail(error, ERROR_INPUT, "an argument is missing" HINT "usage: labrun %s",
                    usage->synopsis);
    if (count > usage->most_operands)
        return fail(error, ERROR_INPUT, "unexpected argument \"%s\"" HINT "usage: labrun %s",
                    operands[usage->most_operands], usage->synopsis);
    return true;
}

/* Returns the names of the formats that the command offers, in the order of Format. */
static GPtrArray *format_choices(const Usage *usage)
{
    GPtrArray *names = list_new(g_free);
    for (Format format = 0; format_name(format); format++)
        if (format == FORMAT_FOLDED ? usage->folds_stacks
                                    : usage->prints_report || format <= FORMAT_JSON)
            strings_add(names, "%s", format_name(format));
    return names;
}

static bool parse_format(GPtrArray *choices, const char *text, Format *format, GError **error)
{
    *format = FORMAT_TEXT;
    if (!text || g_ptr_array_find_with_equal_func(choices, text, g_str_equal, format))
        return true;
    g_autofree char *last = g_ptr_array_steal_index(choices, choices->len - 1);
    g_autofree char *others = strings_join(choices, ", ");
    return fail(error, ERROR_INPUT, "--format cannot be \"%s\"" HINT "give %s or %s", text, others,
                last);
}

GStrv cli_parse(const Usage *usage, char *const *arguments, Format *format, GError **error)
{
    g_autoptr(GPtrArray) formats = format_choices(usage);
    g_autofree char *formats_help = strings_join(formats, "|");
    g_autofree char *chosen = NULL;
    gboolean help = false;
    const GOptionEntry common[] = {
        {"format", 0, 0, G_OPTION_ARG_STRING, &chosen, "how to print the result", formats_help},
        {"help", 'h', 0, G_OPTION_ARG_NONE, &help, "print this help", NULL},
    };
    g_autoptr(GArray) options = g_array_new(true, true, sizeof(GOptionEntry));
    for (const GOptionEntry *option = usage->options; option && option->long_name; option++)
        g_array_append_vals(options, option, 1);
    g_array_append_vals(options, common, G_N_ELEMENTS(common));

    g_auto(GStrv) operands = take_options(options, arguments, error);
    if (!operands)
        return NULL;
    if (help) {
        print_help(usage, options);
        exit(EXIT_DONE); /* nothing has been started that needs cleaning up */
    }
    if (!check_operands(usage, operands, error) || !parse_format(formats, chosen, format, error))
        return NULL;
    return g_steal_pointer(&operands);
}
