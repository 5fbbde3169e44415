/* Reads lines of commits from git, and writes nothing to the repository. See candidate.h. */
#include "bisect/candidate.h"

#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "base/secret.h"
#include "base/text.h"

#define GIT_SECONDS 3600
#define LABEL_DIGITS 12
/* These variables would lead git to the repository of a hook that runs labrun. */
#define GIT(...)                                                                                   \
    ARGV("env", "--unset=GIT_DIR", "--unset=GIT_WORK_TREE", "--unset=GIT_INDEX_FILE",              \
         "GIT_TERMINAL_PROMPT=0", "git", __VA_ARGS__)
/* Each commit takes five lines: one from git itself, and these. The mark keeps empty ones apart. */
#define COMMIT_FORMAT "--format=>%P%n>%an%n>%cs%n>%s"
#define LINES_OF_COMMIT 5

/* Returns git's output. Its exit code 1, by which it says that there is no answer, gives "". */
static char *ask_git(const char *const *argv, GError **error)
{
    g_autoptr(Process) process = process_start(&(Command){.argv = argv}, error);
    g_auto(Output) output = {0};
    if (!process || !process_finish(process, "git", GIT_SECONDS, &output, error))
        return NULL;
    if (output.exit_code == 1 || output_check(&output, "git", error))
        return g_strchomp(g_steal_pointer(&output.out));
    error_reclassify(error, ERROR_INPUT);
    return NULL;
}

/* As for git itself, a URL has a colon before any slash. */
bool repository_is_url(const char *repository)
{
    return repository[strcspn(repository, ":/")] == ':';
}

char *repository_open(const char *repository, const char *clone, GError **error)
{
    if (!repository) {
        g_autofree char *way_up = ask_git(GIT("rev-parse", "--show-cdup"), NULL);
        return repository_open(way_up && *way_up ? way_up : ".", clone, error);
    }
    const bool is_url = repository_is_url(repository);
    g_autofree char *path = g_canonicalize_filename(is_url ? clone : repository, NULL);
    g_autofree char *shown = secrets_hide(is_url ? repository : path);
    if (is_url)
        progress("cloning %s", shown);
    const Command command = {.argv = is_url
                                         ? GIT("clone", "--quiet", "--bare", "--", repository, path)
                                         : GIT("-C", path, "rev-parse", "--git-dir")};
    if (process_run(&command, GIT_SECONDS, error))
        return g_steal_pointer(&path);
    g_prefix_error(error, "cannot read the repository %s: ", shown);
    error_append(error, HINT "give --git the folder or the URL of a git repository");
    error_reclassify(error, ERROR_INPUT);
    return NULL;
}

static char *resolve(const char *repository, const char *option, const char *ref, GError **error)
{
    g_autofree char *name = g_strconcat(ref, "^{commit}", NULL);
    g_autofree char *hash = ask_git(
        GIT("-C", repository, "rev-parse", "--quiet", "--verify", "--end-of-options", name), error);
    if (hash && *hash)
        return g_steal_pointer(&hash);
    if (hash)
        error_set(error, ERROR_INPUT,
                  "%s: %s has no commit named \"%s\"" HINT
                  "name a branch, a tag or a commit; a shallow clone needs `git fetch --unshallow`",
                  option, repository, ref);
    return NULL;
}

/* Adds the commits that rev-list prints to a map from their hashes. */
static bool read_commits(const char *repository, const char *option, const char *range,
                         GHashTable *commits, GError **error)
{
    g_autofree char *text = ask_git(
        GIT("-C", repository, "rev-list", "--encoding=UTF-8", COMMIT_FORMAT, option, range, "--"),
        error);
    if (!text)
        return false;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    const unsigned count = g_strv_length(lines);
    for (char **line = lines; line + LINES_OF_COMMIT <= lines + count; line += LINES_OF_COMMIT) {
        const char *hash = line[0] + strlen("commit ");
        Candidate *commit = g_new(Candidate, 1);
        *commit = (Candidate){.name = g_strdup(hash),
                              .label = g_strndup(hash, LABEL_DIGITS),
                              .parents = g_strdup(line[1] + 1),
                              .author = g_utf8_make_valid(line[2] + 1, -1),
                              .date = g_strdup(line[3] + 1),
                              .subject = g_utf8_make_valid(line[4] + 1, -1)};
        g_hash_table_replace(commits, commit->name, commit);
    }
    return true;
}

/* Takes the commit, unless the table has it already. */
static CandidateId adopt(GPtrArray *candidates, Candidate *commit)
{
    for (unsigned id = 0; id < candidates->len; id++) {
        if (streq(((const Candidate *)candidates->pdata[id])->name, commit->name)) {
            candidate_free(commit);
            return (CandidateId)id;
        }
    }
    g_ptr_array_add(candidates, commit);
    return (CandidateId)candidates->len - 1;
}

/* Returns the commits from `tip` back to its ancestor `base`. */
static GArray *walk_back(const char *repository, const char *tip, const char *base,
                         GPtrArray *candidates, GError **error)
{
    g_autoptr(GHashTable) commits =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)candidate_free);
    g_autofree char *range = g_strconcat(base, "..", tip, NULL);
    if (!read_commits(repository, "--ancestry-path", range, commits, error) ||
        !read_commits(repository, "--max-count=1", base, commits, error))
        return NULL;

    GArray *path = g_array_new(false, false, sizeof(CandidateId));
    for (Candidate *commit = g_hash_table_lookup(commits, tip); commit;) {
        g_auto(GStrv) parents = g_strsplit(commit->parents, " ", -1);
        g_hash_table_steal(commits, commit->name);
        const CandidateId id = adopt(candidates, commit);
        g_array_append_val(path, id);
        commit = NULL;
        for (char **parent = parents; *parent && !commit; parent++)
            commit = g_hash_table_lookup(commits, *parent);
    }
    return path;
}

static GArray *reverse(GArray *line)
{
    CandidateId *ids = (CandidateId *)(void *)line->data;
    for (unsigned i = 0; i < line->len / 2; i++) {
        const CandidateId other = ids[line->len - 1 - i];
        ids[line->len - 1 - i] = ids[i];
        ids[i] = other;
    }
    return line;
}

GArray *commits_line(const char *repository, const char *good, const char *bad,
                     GPtrArray *candidates, GError **error)
{
    g_autofree char *first = resolve(repository, "--good", good, error);
    g_autofree char *last = first ? resolve(repository, "--bad", bad, error) : NULL;
    g_autofree char *base =
        last ? ask_git(GIT("-C", repository, "merge-base", first, last), error) : NULL;
    if (!base)
        return NULL;
    if (!*base || streq(first, last)) {
        error_set(error, ERROR_INPUT, "--good %s and --bad %s %s", good, bad,
                  *base ? "are the same commit" HINT
                          "name one from before the change, and one after"
                        : "have no history in common" HINT
                          "a shallow clone needs `git fetch --unshallow`");
        return NULL;
    }
    g_autoptr(GArray) line = walk_back(repository, first, base, candidates, error);
    g_autoptr(GArray) rest = line ? walk_back(repository, last, base, candidates, error) : NULL;
    if (!rest)
        return NULL;
    g_array_set_size(line, line->len - 1);
    return g_array_append_vals(g_steal_pointer(&line), reverse(rest)->data, rest->len);
}

GPtrArray *commits_branches(const char *repository, CandidateId before, CandidateId after,
                            GPtrArray *candidates, GError **error)
{
    const bool goes_back = later_commit(candidates, before, after) == before;
    const Candidate *merge = candidates->pdata[goes_back ? before : after];
    const Candidate *trunk = candidates->pdata[goes_back ? after : before];
    g_autoptr(GPtrArray) lines = list_new(g_array_unref);
    g_auto(GStrv) parents = g_strsplit(merge->parents, " ", -1);
    for (char **tip = parents; *tip; tip++) {
        g_autofree char *base =
            ask_git(GIT("-C", repository, "merge-base", trunk->name, *tip), error);
        if (!base)
            return NULL;
        if (!*base || streq(base, *tip))
            continue;
        GArray *path = walk_back(repository, *tip, base, candidates, error);
        if (!path)
            return NULL;
        g_ptr_array_add(lines, goes_back ? path : reverse(path));
    }
    return g_steal_pointer(&lines);
}
