#include "yaml/lookup.h"

#include "base/file.h"
#include "base/text.h"

static const struct {
    const char *noun;
    const char *folder;
    const char *extension;
} kinds[] = {
    [FILE_MATRIX] = {"matrix", "lab/matrices", ".yaml"},
    [FILE_RECIPE] = {"image", "images", ".yaml"},
    [FILE_CMDLINE] = {"cmdline", "kernel-cmdlines", ".cmdline"},
    [FILE_SCRIPT] = {"script", "lab/scripts", ".sql"},
    [FILE_PATCH] = {"patch", "lab/patches", ".patch"},
    [FILE_HOST] = {"host", "lab/hosts", ".yaml"},
    [FILE_CONF] = {"configuration", "lab/confs", ".conf"},
};

/*
 * These paths lead from the program to the files that come with it, when the program is installed,
 * in build/ of a checkout, or in a folder below build/. The script
 * runner/packaging/completion/candidates looks in the same places.
 */
static const char *const shipped_roots[] = {"../../share/labrun", "../..", "../../.."};

static GPtrArray *search_folders(FileKind kind)
{
    const char *folder = kinds[kind].folder;
    GPtrArray *folders = list_new(g_free);
    g_ptr_array_add(folders, g_strdup(folder));
    g_ptr_array_add(folders, path_join(g_get_user_config_dir(), "labrun", folder));

    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    for (size_t i = 0; program && i < G_N_ELEMENTS(shipped_roots); i++) {
        g_autofree char *root = g_canonicalize_filename(shipped_roots[i], program);
        g_autofree char *cmdlines = path_join(root, kinds[FILE_CMDLINE].folder);
        if (file_exists(cmdlines)) {
            g_ptr_array_add(folders, path_join(root, folder));
            break;
        }
    }
    return folders;
}

char *lookup_name_of(const char *path)
{
    char *name = g_path_get_basename(path);
    char *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = '\0';
    return name;
}

static char *find_by_name(FileKind kind, const char *name, GPtrArray *other_names)
{
    g_autofree char *wanted = g_strconcat(name, kinds[kind].extension, NULL);
    g_autoptr(GPtrArray) folders = search_folders(kind);
    FOR_EACH (const char, folder, folders) {
        g_autoptr(GPtrArray) files = folder_list(folder);
        FOR_EACH (const char, file, files) {
            if (streq(file, wanted))
                return path_join(folder, file);
            g_autofree char *other = lookup_name_of(file);
            if (g_str_has_suffix(file, kinds[kind].extension))
                strings_add_once(other_names, other);
        }
    }
    return NULL;
}

GPtrArray *lookup_names(FileKind kind)
{
    GPtrArray *names = list_new(g_free);
    g_free(find_by_name(kind, "/", names)); /* No file has this name, so all are listed. */
    strings_sort(names);
    return names;
}

char *lookup_file(FileKind kind, const char *word, const char *base_folder, GError **error)
{
    g_autofree char *as_path = g_path_is_absolute(word) || streq(base_folder, ".")
                                   ? g_strdup(word)
                                   : path_join(base_folder, word);
    const bool is_name = !strchr(word, '/') && !g_str_has_suffix(word, kinds[kind].extension);
    g_autoptr(GPtrArray) other_names = list_new(g_free);
    char *found = is_name ? find_by_name(kind, word, other_names) : NULL;
    if (found)
        return found;
    if (file_exists(as_path) && !g_file_test(as_path, G_FILE_TEST_IS_DIR))
        return g_steal_pointer(&as_path);

    if (!is_name && file_exists(as_path)) {
        error_set(error, ERROR_INPUT, "%s is a folder" HINT "name a %s file", as_path,
                  kinds[kind].noun);
    } else if (is_name) {
        g_autofree char *hint = suggestion(word, other_names, "names");
        error_set(error, ERROR_INPUT, "no %s is named \"%s\" in %s/" HINT "%s", kinds[kind].noun,
                  word, kinds[kind].folder, hint);
    } else {
        error_set(error, ERROR_INPUT,
                  "the %s file %s does not exist" HINT
                  "a path in a file is relative to that file; a bare name is looked up in %s/",
                  kinds[kind].noun, as_path, kinds[kind].folder);
    }
    return NULL;
}
