#include "config/conf_files.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "yaml/yaml_file.h"

#define DEEPEST_INCLUDE 10 /* the server's limit */
#define MOST_FILES 1000

static ConfFile *read_file(const char *path, int depth, unsigned *count, GError **error);

/* As the server does, this takes the files that end in .conf and are not hidden, in byte order. */
static bool list_folder(const ConfEntry *entry, const char *folder, GPtrArray *paths,
                        GError **error)
{
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR) || access(folder, R_OK | X_OK) != 0)
        return fail_at(error, entry->at,
                       "include_dir names %s, which is no folder that can be read" HINT
                       "copy that folder along with this file, or remove the line",
                       folder);
    g_autoptr(GPtrArray) names = folder_list(folder);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = path_join(folder, name);
        if (*name != '.' && g_str_has_suffix(name, ".conf") &&
            !g_file_test(path, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    return true;
}

static bool find_included(const ConfEntry *entry, GPtrArray *paths, GError **error)
{
    if (entry->kind == CONF_SET || entry->kind == CONF_ALTER_SYSTEM)
        return true;
    if (!*entry->value)
        return fail_at(error, entry->at, "%s names nothing" HINT "remove the line", entry->name);
    g_autofree char *folder = g_path_get_dirname(entry->at.file);
    g_autofree char *path =
        g_path_is_absolute(entry->value) ? g_strdup(entry->value) : path_join(folder, entry->value);
    if (entry->kind == CONF_INCLUDE_DIR)
        return list_folder(entry, path, paths, error);
    if (entry->kind == CONF_INCLUDE || file_exists(path))
        g_ptr_array_add(paths, g_steal_pointer(&path));
    return true;
}

static bool check_included(const ConfEntry *entry, const char *path, int depth, unsigned count,
                           GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail_at(error, entry->at,
                       "this line includes %s, which %s" HINT
                       "copy that file along with this one, or remove the line",
                       path, file_exists(path) ? "is no plain file" : "does not exist");
    if (depth > DEEPEST_INCLUDE)
        return fail_at(error, entry->at,
                       "includes are nested more than %d deep" HINT
                       "look for a file that includes itself",
                       DEEPEST_INCLUDE);
    return count < MOST_FILES ||
           fail_at(error, entry->at,
                   "more than %d files are included" HINT "join them into fewer files", MOST_FILES);
}

static bool read_included(ConfFile *file, int depth, unsigned *count, GError **error)
{
    FOR_EACH_VALUE (const ConfEntry, entry, file->entries) {
        GPtrArray *included = list_new(conf_file_free);
        g_ptr_array_add(file->included, included);
        g_autoptr(GPtrArray) paths = list_new(g_free);
        if (!find_included(entry, paths, error))
            return false;
        FOR_EACH (const char, path, paths) {
            ConfFile *other = check_included(entry, path, depth + 1, ++*count, error)
                                  ? read_file(path, depth + 1, count, error)
                                  : NULL;
            if (!other)
                return false;
            g_ptr_array_add(included, other);
        }
    }
    return true;
}

/* Text that is copied from a web page has no-break spaces, which count only inside a string. */
static void blank_no_break_spaces(char *text)
{
    bool is_quoted = false;
    for (char *at = text; at && *at; at++) {
        if (is_quoted && at[0] == '\\' && at[1])
            at++;
        else if (!is_quoted && strncmp(at, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0)
            memset(at, ' ', strlen(NO_BREAK_SPACE));
        else if (*at == '\'')
            is_quoted = !is_quoted;
        is_quoted = is_quoted && *at != '\n';
    }
}

static ConfFile *read_file(const char *path, int depth, unsigned *count, GError **error)
{
    ConfFile *file = g_new(ConfFile, 1);
    *file = (ConfFile){.path = g_intern_string(path),
                       .text = file_read_text(path, error),
                       .included = list_new(g_ptr_array_unref)};
    blank_no_break_spaces(file->text);
    file->entries = file->text ? conf_parse(file->text, file->path, error) : NULL;
    if (!file->entries || !read_included(file, depth, count, error))
        g_clear_pointer(&file, conf_file_free);
    return file;
}

ConfFile *conf_file_read(const char *path, GError **error)
{
    unsigned count = 0;
    return read_file(path, 0, &count, error);
}

void conf_file_free(ConfFile *file)
{
    g_free(file->text);
    g_clear_pointer(&file->entries, g_array_unref);
    g_ptr_array_unref(file->included);
    g_free(file);
}

void conf_file_add_paths(const ConfFile *file, GPtrArray *paths)
{
    strings_add_once(paths, file->path);
    FOR_EACH (const GPtrArray, included, file->included)
        FOR_EACH (const ConfFile, other, included)
            conf_file_add_paths(other, paths);
}

/* Copies the files of one include into the folder `name`, and appends the line that names them. */
static bool save_included(const ConfEntry *entry, const GPtrArray *included, const char *folder,
                          const char *name, GString *text, GError **error)
{
    g_autofree char *below = path_join(folder, name);
    FOR_EACH (const ConfFile, other, included)
        if (!conf_file_save(other, below, error))
            return false;
    g_autofree char *first = g_path_get_basename(((const ConfFile *)included->pdata[0])->path);
    g_autofree char *path = path_join(name, entry->kind == CONF_INCLUDE_DIR ? NULL : first);
    g_autofree char *quoted = conf_quote(path);
    g_string_append_printf(text, "%s = %s", entry->name, quoted);
    return true;
}

bool conf_file_save(const ConfFile *file, const char *folder, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *name = g_path_get_basename(file->path);
    size_t copied = 0;
    for (unsigned i = 0; i < file->entries->len; i++) {
        const ConfEntry *entry = &g_array_index(file->entries, ConfEntry, i);
        const GPtrArray *included = file->included->pdata[i];
        if (entry->kind == CONF_SET || entry->kind == CONF_ALTER_SYSTEM)
            continue;
        g_string_append_len(text, file->text + copied, (gssize)(entry->start - copied));
        /* An include that found nothing must find nothing in a rerun either. */
        copied = included->len > 0 ? entry->end : entry->start;
        if (included->len == 0) {
            g_string_append(text, "# ");
            continue;
        }
        g_autofree char *below = g_strdup_printf("%s-line-%d", name, entry->at.line);
        if (!save_included(entry, included, folder, below, text, error))
            return false;
    }
    g_string_append(text, file->text + copied);

    g_autofree char *copy = path_join(folder, name);
    g_autoptr(GBytes) bytes = g_bytes_new_static(text->str, text->len);
    return folder_make(folder, error) && file_write_like(copy, bytes, file->path, error);
}
