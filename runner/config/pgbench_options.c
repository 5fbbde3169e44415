#include "config/pgbench_options.h"

#include "base/text.h"

#define OPTIONS_KEY "options"

/*
 * An option that matters to labrun, or that has a letter. One with neither a `key` nor a `refusal`
 * is passed on, as is any other long option. pgbench itself says whether it has them.
 */
typedef struct {
    const char *name;
    char letter;
    bool takes_value;
    bool shapes_tables;
    const char *key;     /* the key of a workload that stands for it */
    const char *refusal; /* why it cannot be given, as a clause that follows its name */
} KnownOption;

#define VALUE .takes_value = true
#define TABLES .shapes_tables = true
#define CONNECTS .refusal = "would connect otherwise than to the server that labrun proves"
#define LOGS .refusal = "would change the log from which labrun reads latencies"
#define PROGRESS .refusal = "would change the progress lines that labrun reads"
#define LOADS .refusal = "belongs to loading the tables, which labrun does itself"
#define LEAVES_FOLDER .refusal = "would put data where trials cannot have fresh copies of it"
#define RUNS_NOTHING .refusal = "would end pgbench before it measures"

static const KnownOption known_options[] = {
    {"no-vacuum", .letter = 'n'},
    {"report-per-command", .letter = 'r'},
    {"fillfactor", 'F', VALUE, TABLES},
    {"foreign-keys", TABLES},
    {"unlogged-tables", TABLES},
    {"partition-method", VALUE, TABLES},

    {"builtin", 'b', VALUE, .key = "script"},
    {"file", 'f', VALUE, .key = "script"},
    {"select-only", 'S', .key = "script"},
    {"skip-some-updates", 'N', .key = "script"},
    {"define", 'D', VALUE, .key = "variables"},
    {"scale", 's', VALUE, .key = "scale"},
    {"client", 'c', VALUE, .key = "clients"},
    {"jobs", 'j', VALUE, .key = "threads"},
    {"time", 'T', VALUE, .key = "duration"},
    {"transactions", 't', VALUE, .key = "transactions"},
    {"protocol", 'M', VALUE, .key = "protocol"},
    {"rate", 'R', VALUE, .key = "rate"},
    {"connect", 'C', .key = "reconnect"},
    {"latency-limit", 'L', VALUE, .key = "latency_limit"},
    {"max-tries", VALUE, .key = "max_tries"},
    {"partitions", VALUE, TABLES, .key = "partitions"},

    {"random-seed", VALUE, .refusal = "is set for each round, from labrun's own option --seed"},
    {"vacuum-all", 'v', .refusal = "would do nothing; use `before: psql -c VACUUM` for that"},
    {"debug", .refusal = "would flood the output that labrun reads"},
    {"dbname", 'd', VALUE, CONNECTS},
    {"host", 'h', VALUE, CONNECTS},
    {"port", 'p', VALUE, CONNECTS},
    {"username", 'U', VALUE, CONNECTS},
    {"log", 'l', LOGS},
    {"log-prefix", VALUE, LOGS},
    {"sampling-rate", VALUE, LOGS},
    {"aggregate-interval", VALUE, LOGS},
    {"progress", 'P', VALUE, PROGRESS},
    {"progress-timestamp", PROGRESS},
    {"initialize", 'i', LOADS},
    {"init-steps", 'I', VALUE, LOADS},
    {"quiet", 'q', LOADS},
    {"tablespace", VALUE, LEAVES_FOLDER},
    {"index-tablespace", VALUE, LEAVES_FOLDER},
    {"show-script", VALUE, RUNS_NOTHING},
    {"version", 'V', RUNS_NOTHING},
    {"help", '?', RUNS_NOTHING},
    {0},
};

static void option_free(PgbenchOption *option)
{
    g_free(option->text);
    g_free(option);
}

GPtrArray *pgbench_options_new(void)
{
    return list_new(option_free);
}

/* Takes ownership of `text`. `known` is NULL for an option that labrun does not know. */
static void add_option(GPtrArray *options, char *text, const KnownOption *known, const char *key,
                       Position at)
{
    PgbenchOption *option = g_new(PgbenchOption, 1);
    *option = (PgbenchOption){.key = key, .at = at, .shapes_tables = known && known->shapes_tables};
    option->text = text;
    g_ptr_array_add(options, option);
}

void pgbench_options_add_key(GPtrArray *options, const Node *node, const char *value)
{
    const KnownOption *known = known_options;
    while (!streq(known->key, node->key))
        known++;
    add_option(options, g_strdup_printf("--%s=%s", known->name, value), known, known->key,
               node->at);
}

/* The words of `options` that are yet to be read. */
typedef struct {
    const GPtrArray *words;
    unsigned next;
    Position at;
    GPtrArray *options;
} Reader;

/* `spelling` is the option as the user named it, and `value` what was attached to that, or NULL. */
static bool read_known(Reader *reader, const KnownOption *known, const char *spelling,
                       const char *value, GError **error)
{
    if (known->key)
        return fail_at(error, reader->at,
                       "options: labrun sets %s itself" HINT "use the workload's key `%s`",
                       spelling, known->key);
    if (known->refusal)
        return fail_at(error, reader->at, "options: %s %s" HINT "remove it", spelling,
                       known->refusal);
    if (known->takes_value && !value && reader->next < reader->words->len)
        value = reader->words->pdata[reader->next++];
    if (known->takes_value != (value != NULL))
        return fail_at(error, reader->at, "options: %s %s" HINT "write --%s%s", spelling,
                       value ? "takes no value" : "needs a value", known->name,
                       value ? "" : "=VALUE");

    /* A letter is the same in every version, but the long name of -r is not. */
    if (!value && spelling[1] != '-')
        add_option(reader->options, g_strdup(spelling), known, OPTIONS_KEY, reader->at);
    else
        add_option(reader->options, g_strconcat("--", known->name, value ? "=" : NULL, value, NULL),
                   known, OPTIONS_KEY, reader->at);
    return true;
}

static bool read_long(Reader *reader, const char *word, GError **error)
{
    g_autofree char *spelling = g_strndup(word, strcspn(word, "="));
    const char *name = spelling + strlen("--");
    const char *equals = strchr(word, '=');
    for (const KnownOption *known = known_options; known->name; known++)
        if (streq(known->name, name))
            return read_known(reader, known, spelling, equals ? equals + 1 : NULL, error);
    /* pgbench would take the start of a name for the whole name. */
    for (const KnownOption *known = known_options; known->name; known++)
        if (g_str_has_prefix(known->name, name))
            return fail_at(error, reader->at,
                           "options: %s is only the start of an option's name" HINT
                           "write it in full, such as --%s",
                           spelling, known->name);
    add_option(reader->options, g_strdup(word), NULL, OPTIONS_KEY, reader->at);
    return true;
}

/* Letters may be joined, as in -nr, and the first that takes a value takes the rest of the word. */
static bool read_letters(Reader *reader, const char *word, GError **error)
{
    for (const char *letter = word + 1; *letter; letter++) {
        const KnownOption *known = known_options;
        while (known->name && known->letter != *letter)
            known++;
        if (!known->name)
            return fail_at(error, reader->at,
                           "options: labrun does not know %s" HINT
                           "write an option of a newer or patched pgbench by its long name",
                           word);
        const char *value = known->takes_value && letter[1] ? letter + 1 : NULL;
        if (!read_known(reader, known, (char[]){'-', *letter, '\0'}, value, error))
            return false;
        if (known->takes_value)
            break;
    }
    return true;
}

static bool read_word(Reader *reader, GError **error)
{
    const char *word = reader->words->pdata[reader->next++];
    if (g_regex_match_simple("^--[[:alnum:]]", word, G_REGEX_RAW, 0))
        return read_long(reader, word, error);
    if (g_regex_match_simple("^-[^-]", word, G_REGEX_RAW, 0))
        return read_letters(reader, word, error);
    return fail_at(error, reader->at,
                   "options: \"%s\" is not an option, and pgbench would take it for a database" HINT
                   "join a value to its option, as in --fillfactor=90",
                   word);
}

void pgbench_options_read(Fields *fields, GPtrArray *options)
{
    g_autoptr(GPtrArray) words = list_new(g_free);
    const Node *node = field_arguments(fields, OPTIONS_KEY, words);
    if (!node)
        return;
    Reader reader = {.words = words, .at = node->at, .options = options};
    /* After a mistake, the next word may be a value, so reading on would only add confusion. */
    while (reader.next < words->len)
        if (!read_word(&reader, fields_error(fields)))
            return;
    FOR_EACH (const PgbenchOption, option, options)
        if (g_str_has_prefix(option->text, "--partition-method=") &&
            !node_get(fields->map, "partitions"))
            error_set_at(fields_error(fields), option->at,
                         "options: --partition-method needs partitions" HINT
                         "add a key such as `partitions: 16`");
}

void pgbench_options_check_setup(Fields *fields, const GPtrArray *options, const Setup *setup)
{
    if (!setup || setup->needs_driver_tables)
        return;
    FOR_EACH (const PgbenchOption, option, options)
        if (option->shapes_tables)
            error_set_at(fields_error(fields), option->at,
                         "%s: %s shapes pgbench's own tables, but the setup makes all the data" HINT
                         "remove it, and shape the tables in the setup",
                         option->key, option->text);
}

char *pgbench_options_of_tables(const GPtrArray *options)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    FOR_EACH (const PgbenchOption, option, options)
        if (option->shapes_tables)
            g_ptr_array_add(texts, option->text);
    return strings_join(texts, " ");
}

GPtrArray *pgbench_options_of_user(const GPtrArray *options)
{
    GPtrArray *texts = g_ptr_array_new();
    FOR_EACH (const PgbenchOption, option, options)
        if (streq(option->key, OPTIONS_KEY))
            g_ptr_array_add(texts, option->text);
    return texts;
}
