#include "bisect/candidate.h"

#include "base/file.h"
#include "base/text.h"
#include "config/kernel_choice.h"
#include "config/vary.h"
#include "yaml/lookup.h"

#define LIST_EXAMPLE "as in --list bindir=/opt/old/bin,/opt/newer/bin,/opt/newest/bin"

const CandidateKindInfo candidate_kinds[CANDIDATE_KIND_COUNT] = {
    [CANDIDATES_POSTGRES_COMMITS] = {"postgres-commits", "build", "commit", true},
    [CANDIDATES_KERNEL_COMMITS] = {"kernel-commits", "kernel", "commit", true},
    [CANDIDATES_BINDIRS] = {"bindirs", "bindir", "server", false},
    [CANDIDATES_KERNELS] = {"kernels", "kernel", "kernel", false},
    [CANDIDATES_IMAGES] = {"images", "image", "image", false},
};

void candidate_free(Candidate *candidate)
{
    g_free(candidate->name);
    g_free(candidate->label);
    g_free(candidate->value);
    g_free(candidate->parents);
    g_free(candidate->author);
    g_free(candidate->date);
    g_free(candidate->subject);
    g_free(candidate);
}

CandidateId later_commit(const GPtrArray *candidates, CandidateId before, CandidateId after)
{
    const Candidate *first = candidates->pdata[before];
    const Candidate *second = candidates->pdata[after];
    return first->parents && strstr(first->parents, second->name) ? before : after;
}

static bool read_kind(const char *setting, CandidateKind *kind, GError **error)
{
    for (*kind = 0; *kind < CANDIDATE_KIND_COUNT; (*kind)++)
        if (!candidate_kinds[*kind].is_commit && streq(candidate_kinds[*kind].setting, setting))
            return true;
    return fail(error, ERROR_INPUT,
                "--list must begin with bindir=, kernel= or image=" HINT
                "name the good one first, " LIST_EXAMPLE);
}

static GPtrArray *read_entries(const char *list, GError **error)
{
    g_autoptr(GPtrArray) entries = list_new(g_free);
    for (const char *at = list; entries->len == 0 || *at++ == ',';) {
        g_autofree char *entry = vary_read_value(&at);
        if (!entry || !*entry) {
            error_set(error, ERROR_INPUT,
                      "entry %u of --list is missing, or its quotes are wrong" HINT
                      "put one comma between two entries, and quote an entry that has a comma",
                      entries->len + 1);
            return NULL;
        }
        g_ptr_array_add(entries, g_steal_pointer(&entry));
    }
    if (entries->len >= 2)
        return g_steal_pointer(&entries);
    error_set(error, ERROR_INPUT,
              "--list has only one entry" HINT
              "name the good one first and the bad one last, with no spaces, " LIST_EXAMPLE);
    return NULL;
}

static bool names_package(CandidateKind kind, const char *entry)
{
    return kind == CANDIDATES_KERNELS && is_package_request(entry) &&
           !g_str_has_suffix(entry, ".deb");
}

/* Returns NULL if the entries are too alike or too long to name levels. */
static GPtrArray *label_entries(CandidateKind kind, const GPtrArray *entries)
{
    /* The slash of PACKAGE/SUITE parts no folders. */
    g_autoptr(GPtrArray) paths = list_new(g_free);
    FOR_EACH (const char, entry, entries)
        g_ptr_array_add(paths,
                        g_strdelimit(g_strdup(entry), names_package(kind, entry) ? "/" : "", '@'));
    return vary_names_of_paths(paths);
}

/* A bisection may be resumed from any folder, and a shell expands no ~ after a comma. */
static bool resolve_entry(Candidate *candidate, CandidateKind kind, GError **error)
{
    const char *entry = candidate->name;
    if (g_ascii_strcasecmp(entry, "default") == 0)
        return true;
    g_autofree char *path =
        g_str_has_prefix(entry, "~/") ? path_join(g_get_home_dir(), entry + 2) : g_strdup(entry);
    g_autofree char *found =
        kind == CANDIDATES_IMAGES ? lookup_file(FILE_RECIPE, path, ".", error) : g_strdup(path);
    if (!found)
        return false;
    candidate->value =
        names_package(kind, found) ? g_strdup(found) : g_canonicalize_filename(found, NULL);
    return true;
}

GArray *list_line(const char *argument, GPtrArray *candidates, CandidateKind *kind, GError **error)
{
    if (!g_utf8_validate(argument, -1, NULL)) {
        error_set(error, ERROR_INPUT, "--list: the argument is not UTF-8");
        return NULL;
    }
    const size_t length = strcspn(argument, "=");
    g_autofree char *setting = g_strstrip(g_strndup(argument, argument[length] ? length : 0));
    g_autoptr(GPtrArray) entries =
        read_kind(setting, kind, error) ? read_entries(argument + length + 1, error) : NULL;
    if (!entries)
        return NULL;

    g_autoptr(GPtrArray) labels = label_entries(*kind, entries);
    g_autoptr(GArray) line = g_array_new(false, false, sizeof(CandidateId));
    FOR_EACH (const char, entry, entries) {
        const CandidateId id = (CandidateId)candidates->len;
        Candidate *candidate = g_new(Candidate, 1);
        *candidate = (Candidate){.name = g_strdup(entry),
                                 .label = labels ? g_strdup(labels->pdata[line->len])
                                                 : g_strdup_printf("entry%u", line->len + 1)};
        g_ptr_array_add(candidates, candidate);
        g_array_append_val(line, id);
        if (!resolve_entry(candidate, *kind, error))
            return NULL;
    }
    return g_steal_pointer(&line);
}
