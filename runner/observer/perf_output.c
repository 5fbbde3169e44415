#include "observer/perf_output.h"

#include <math.h>

#include "base/text.h"

/* These are the exit codes of perf.sh. */
#define EXIT_NO_PERF 3
#define EXIT_FORBIDDEN 4
#define EXIT_ENDED_EARLY 5

#define PARANOID "kernel.perf_event_paranoid"
#define HEADING_PATTERN "^ *(.*?) +(\\d+) +(?:labrun_(stack|clock)|PERF_RECORD_LOST lost (\\d+))"
/* A C++ symbol may hold spaces and parentheses, and a file's name may too. */
#define FRAME_PATTERN "^\\t *([0-9a-f]+) (.*?) \\(([/\\[].*?)(?: \\(deleted\\))?\\)$"
/* The parts and the copies that a compiler makes of a function differ from build to build. */
#define SUFFIX_PATTERN "(\\.(isra|constprop|part|cold|lto_priv|llvm)\\b.*|@(?!plt$).*)$"

typedef struct {
    const PerfReading *reading;
    GRegex *heading;
    GRegex *frame;
    GRegex *suffix;
    GHashTable *names;  /* the name of each frame, by its line; "" for one to leave out */
    GHashTable *counts; /* the number of samples of each stack */
    GPtrArray *frames;  /* the names of the current sample, from the innermost outwards */
    int stack_samples;
    int clock_samples;
    int lost_samples;
    bool is_in_stack;
} SampleReader;

static char *name_of_file(const char *file)
{
    if (g_str_has_prefix(file, "//anon") || g_str_has_prefix(file, "/tmp/perf-"))
        return g_strdup("[jit]");
    if (g_str_has_prefix(file, "[kernel"))
        return g_strdup("[kernel]");
    g_autofree char *name = g_path_get_basename(file);
    return *file == '[' ? g_strdup(file) : g_strconcat("[", name, "]", NULL);
}

static char *name_of_frame(const SampleReader *reader, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(reader->frame, line, 0, &match))
        return g_strdup("");
    g_autofree char *address = g_match_info_fetch(match, 1);
    g_autofree char *symbol = g_match_info_fetch(match, 2);
    g_autofree char *file = g_match_info_fetch(match, 3);
    const guint64 number = g_ascii_strtoull(address, NULL, 16);
    /* perf ends a stack that it could not unwind with this address. */
    if (number == G_MAXUINT64)
        return g_strdup("");
    g_autofree char *raw = streq(symbol, "[unknown]")
                               ? name_of_file(file)
                               : g_regex_replace(reader->suffix, symbol, -1, 1, "", 0, NULL);
    g_autofree char *name = g_utf8_make_valid(raw ?: symbol, -1);
    return g_strconcat(g_strdelimit(name, FRAME_SEPARATOR, ':'),
                       number > G_MAXINT64 ? KERNEL_FRAME_SUFFIX : "", NULL);
}

static void add_frame(SampleReader *reader, const char *line)
{
    char *name = g_hash_table_lookup(reader->names, line);
    if (!name) {
        name = name_of_frame(reader, line);
        g_hash_table_insert(reader->names, g_strdup(line), name);
    }
    /* Nameless frames of one file cannot be told apart, so a run of them counts as one. */
    const GPtrArray *frames = reader->frames;
    const char *inner = frames->len > 0 ? frames->pdata[frames->len - 1] : NULL;
    if (*name && !(*name == '[' && streq(name, inner)))
        g_ptr_array_add(reader->frames, name);
}

/* A whole stack begins at main. The others share a root, so that they do not pass for whole. */
static char *fold_stack(const GPtrArray *frames)
{
    unsigned depth = frames->len;
    while (depth > 0 && !streq(frames->pdata[depth - 1], "main"))
        depth--;
    GString *stack = g_string_new(depth > 0 ? "" : PARTIAL_STACK_FRAME);
    for (unsigned i = depth ?: frames->len; i-- > 0;)
        g_string_append_printf(stack, "%s%s", stack->len ? FRAME_SEPARATOR : "",
                               (const char *)frames->pdata[i]);
    return g_string_free(stack, false);
}

static bool is_start_or_exit(const char *stack)
{
    return text_holds_any(
        stack, ARGV(";fork_process", ";PostgresMain;InitPostgres", ";proc_exit", ";do_exit"));
}

static void end_sample(SampleReader *reader)
{
    if (!reader->is_in_stack)
        return;
    char *stack = fold_stack(reader->frames);
    const int count = GPOINTER_TO_INT(g_hash_table_lookup(reader->counts, stack));
    if (reader->reading->omits_start_and_exit && is_start_or_exit(stack))
        g_free(stack);
    else
        g_hash_table_insert(reader->counts, stack, GINT_TO_POINTER(count + 1));
    g_ptr_array_set_size(reader->frames, 0);
    reader->stack_samples++;
    reader->is_in_stack = false;
}

static bool is_wanted(const PerfReading *reading, const char *program, int64_t process)
{
    FOR_EACH_VALUE (const int, own, reading->own_sessions)
        if (*own == process)
            return false;
    return !reading->only_program || streq(program, reading->only_program);
}

static void read_heading(SampleReader *reader, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(reader->heading, line, 0, &match))
        return;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    if (!*parts[3])
        reader->lost_samples += (int)g_ascii_strtoll(parts[4], NULL, 10);
    else if (!is_wanted(reader->reading, parts[1], g_ascii_strtoll(parts[2], NULL, 10)))
        return;
    reader->is_in_stack = streq(parts[3], "stack");
    reader->clock_samples += streq(parts[3], "clock");
}

static void read_lines(SampleReader *reader, const char *text)
{
    g_autoptr(GString) line = g_string_new(NULL);
    while (*text) {
        const char *end = strchrnul(text, '\n');
        g_string_append_len(g_string_truncate(line, 0), text, end - text);
        text = end + (*end == '\n');
        if (*line->str != '\t') {
            end_sample(reader);
            read_heading(reader, line->str);
        } else if (reader->is_in_stack) {
            add_frame(reader, line->str);
        }
    }
    end_sample(reader);
}

static void record_stacks(GHashTable *counts, ProfileRecord *profile)
{
    g_autoptr(GList) stacks = g_list_sort(g_hash_table_get_keys(counts), (GCompareFunc)g_strcmp0);
    for (const GList *at = stacks; at; at = at->next)
        record_add_stack(profile, at->prev ? at->prev->data : "", at->data,
                         GPOINTER_TO_INT(g_hash_table_lookup(counts, at->data)));
}

static void read_samples(const char *text, const PerfReading *reading, ProfileRecord *profile)
{
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_OPTIMIZE;
    g_autoptr(GRegex) heading = g_regex_new(HEADING_PATTERN, flags, 0, NULL);
    g_autoptr(GRegex) frame = g_regex_new(FRAME_PATTERN, flags, 0, NULL);
    g_autoptr(GRegex) suffix = g_regex_new(SUFFIX_PATTERN, flags, 0, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    SampleReader reader = {reading, heading, frame, suffix, names, counts, .frames = frames};
    read_lines(&reader, text);
    record_stacks(counts, profile);

    /* The samples that were kept stand for the lost ones too. */
    const double kept = fmax(reader.stack_samples + reader.clock_samples, 1);
    const double clock_share = reader.clock_samples > 0 && reader.stack_samples > 0
                                   ? (double)reader.clock_samples / reader.stack_samples
                                   : 1;
    profile->stack_sample_us = reading->period_us * clock_share * (1 + reader.lost_samples / kept);
    profile->lost_pct = 100 * reader.lost_samples / (kept + reader.lost_samples);
}

/* `most` is the highest value of the setting that allows what was refused. */
static char *explain_refusal(const char *output, int most)
{
    g_autofree char *paranoid = line_after(output, "labrun paranoid ");
    g_autofree char *user = line_after(output, "labrun user ");
    if (!paranoid || !*paranoid)
        return g_strdup("the kernel was built without CONFIG_PERF_EVENTS");
    if (g_ascii_strtoll(paranoid, NULL, 10) > most && !streq(user, "0"))
        return g_strdup_printf(PARANOID " is %s, which forbids that to an ordinary user; run as "
                                        "root, or have it set to 1",
                               paranoid);
    return g_strdup_printf(
        "the kernel refuses perf_event_open, with " PARANOID " at %s. A "
        "container needs CAP_PERFMON, and a seccomp profile that allows the call",
        paranoid);
}

char *perf_output_explain_failure(const Output *output)
{
    if (output->exit_code == EXIT_NO_PERF)
        return g_strdup("the target has no perf that works; on Debian, install linux-perf");
    if (output->exit_code == EXIT_FORBIDDEN)
        return explain_refusal(output->out, 2);
    if (output->exit_code == EXIT_ENDED_EARLY)
        return g_strdup("perf ended before the measurement did, as when its samples fill the disk");
    g_autofree char *line = relevant_lines(output->err, NULL, 1);
    return g_strdup_printf("perf failed with exit code %d: %s", output->exit_code,
                           g_strstrip(line));
}

void perf_output_read(const Output *output, const PerfReading *reading, ProfileRecord *profile)
{
    if (output->exit_code != 0) {
        profile->no_stacks = perf_output_explain_failure(output);
        return;
    }
    g_autofree char *modes = line_after(output->out, "labrun modes ");
    if (streq(modes, "u"))
        profile->no_kernel = explain_refusal(output->out, 1);
    profile->perf_event = line_after(output->out, "labrun event ");
    read_samples(output->out, reading, profile);
}
