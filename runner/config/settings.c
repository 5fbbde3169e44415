#include "config/settings.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "config/pooler_settings.h"
#include "kernel/page_sizes.h"

/* labrun sets these itself, because it must reach the server, keep others out and see the log. */
static const char *const reserved_settings[] = {
    "listen_addresses",
    "port",
    "unix_socket_directories",
    "unix_socket_group",
    "unix_socket_permissions",
    "data_directory",
    "config_file",
    "hba_file",
    "logging_collector",
    "restart_after_crash",
    NULL,
};

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_DOLLAR_ENDONLY, 0);
}

static char *postgres_name(const char *name)
{
    return g_ascii_strdown(name, -1);
}

static char *sysfs_name(const char *name)
{
    return g_strdup(g_str_has_prefix(name, "/sys/") ? name + strlen("/sys/") : name);
}

static char *sysctl_name(const char *name)
{
    return g_strdelimit(g_strdup(g_str_has_prefix(name, "/proc/sys/") ? name + 10 : name), "/",
                        '.');
}

static bool respell_keys(Node *map, char *(*respell)(const char *), GError **error)
{
    if (!map || map->kind != NODE_MAP)
        return true;
    FOR_EACH (Node, child, map->children) {
        g_autofree char *name = respell(child->key);
        const Node *duplicate = node_get(map, name);
        if (duplicate && duplicate != child)
            return fail_at(error, child->at,
                           "duplicate key \"%s\", also given on line %d" HINT "keep one of them",
                           name, duplicate->at.line);
        g_free(child->key);
        child->key = g_steal_pointer(&name);
    }
    return true;
}

bool settings_normalize_names(Node *map, GError **error)
{
    return respell_keys(node_get(map, "postgres"), postgres_name, error) &&
           respell_keys(node_get(map, "sysfs"), sysfs_name, error) &&
           respell_keys(node_get(map, "sysctl"), sysctl_name, error);
}

static void read_cmdline(Fields *fields, Cmdline *cmdline)
{
    g_autofree char *path = NULL;
    if (field_file(fields, "cmdline", FILE_CMDLINE, &path))
        cmdline_add_file(cmdline, path, fields_error(fields));

    g_autoptr(GPtrArray) texts = list_new(g_free);
    const Node *append = field_texts(fields, "append", texts);
    g_autofree char *text = strings_join(texts, "\n");
    if (append)
        cmdline_add_text(cmdline, text, append->at, fields_error(fields));
}

typedef struct {
    const char *key;
    const char *root;
    const char *separators;
    const char *example;
} KernelFiles;

static void read_kernel_files(Fields *fields, KernelFiles files, GPtrArray *pairs)
{
    g_autoptr(GPtrArray) given = pairs_new();
    const Node *map = field_pairs(fields, files.key, given);
    FOR_EACH (const Pair, pair, given) {
        if (!matches("^\\w[\\w:@-]*([./][\\w:@-]+)+$", pair->name) || strchr(pair->value, '\n'))
            error_set_at(fields_error(fields), node_get(map, pair->name)->at,
                         "%s: cannot set \"%s\"" HINT "write a name and a one-line value, as in %s",
                         files.key, pair->name, files.example);
        g_autofree char *relative = g_strdelimit(g_strdup(pair->name), files.separators, '/');
        g_autofree char *path = g_strconcat(files.root, relative, NULL);
        pairs_set(pairs, path, pair->value);
    }
}

bool parse_postgres_size(const char *text, int64_t unit_bytes, int64_t *bytes)
{
    int64_t units;
    if (!parse_integer(text, &units))
        return parse_size(text, bytes);
    return units >= 0 && !__builtin_mul_overflow(units, unit_bytes, bytes);
}

static bool takes_size(const char *name)
{
    return matches("(_mem|_memory|_buffers|_size|_depth|_file_limit)$", name);
}

static bool parse_share(const char *name, const char *value, double *percent)
{
    return takes_size(name) && !streq(name, "huge_page_size") && g_str_has_suffix(value, "%") &&
           parse_percent(value, percent);
}

static char *size_spelling(int64_t bytes)
{
    if (bytes % KIB)
        return g_strconcat(format_integer(bytes).text, "B", NULL);
    if (bytes % MIB)
        return g_strconcat(format_integer(bytes / KIB).text, "kB", NULL);
    return bytes % GIB ? g_strconcat(format_integer(bytes / MIB).text, "MB", NULL)
                       : g_strconcat(format_integer(bytes / GIB).text, "GB", NULL);
}

static char *duration_spelling(int64_t microseconds)
{
    if (microseconds % 1000)
        return g_strconcat(format_integer(microseconds).text, "us", NULL);
    return microseconds % 1000000
               ? g_strconcat(format_integer(microseconds / 1000).text, "ms", NULL)
               : g_strconcat(format_integer(microseconds / 1000000).text, "s", NULL);
}

/*
 * Respells a value for the server, which takes 1GB and 30min, but not 1G, 1 GiB or 30m. The
 * setting's name decides whether an m means megabytes or minutes.
 */
static char *server_spelling(const char *name, const char *value)
{
    int64_t bytes;
    double seconds;
    if (matches("^\\d+([kMGT]B|[um]?s|min|h|d)?$", value))
        return g_strdup(value);
    if (parse_size(value, &bytes) &&
        (takes_size(name) || matches("(_limit|_flush_after|_threshold|_temp_files)$", name)))
        return size_spelling(bytes);
    if (parse_duration(value, &seconds) && seconds <= G_MAXINT &&
        matches("(_timeout|_delay|time|_interval|_duration(_.*)?|_warning|_age|_idle)$", name))
        return duration_spelling(llround(seconds * 1e6));
    return g_strdup(value);
}

/*
 * Returns a hint if the value is wrong, or else NULL. Only the settings that labrun itself must
 * understand are checked here, and the server judges all others.
 */
static const char *hint_for_bad_value(const char *name, const char *value)
{
    int64_t bytes = 0;
    bool on;
    double percent;
    if (parse_share(name, value, &percent))
        return percent > 0 && percent <= 100 ? NULL
                                             : "a share of the memory is over 0%, up to 100%";
    if (streq(name, "shared_buffers") && !parse_postgres_size(value, 8 * KIB, &bytes))
        return "write a number and a unit, such as 256MB or 8GB, or a share of the memory, such as "
               "25%";
    if (streq(name, "shared_buffers") && (bytes < 128 * KIB || bytes >= 8192 * GIB))
        return "the server takes from 128kB to just under 8TB; a bare number counts blocks of 8kB";
    if (streq(name, "huge_page_size") && !parse_postgres_size(value, KIB, &bytes))
        return "write a size of huge pages, such as 2MB or 1GB";
    if (streq(name, "huge_pages") && !parse_switch(value, &on) && !matches("^(?i)try$", value))
        return "write on, off or try";
    if (streq(name, "shared_memory_type") && !matches("^(?i)(mmap|sysv)$", value))
        return "write mmap or sysv";
    return NULL;
}

static void read_postgres(Fields *fields, Settings *settings)
{
    const Node *written = field_any(fields, "postgres");
    if (written && written->kind == NODE_TEXT) {
        error_set_at(fields_error(fields), written->at,
                     "postgres takes a map of settings, such as {work_mem: 64MB}" HINT
                     "to start from a postgresql.conf, write `postgres_conf: FILE`");
        return;
    }
    g_autoptr(GPtrArray) given = pairs_new();
    const Node *map = field_pairs(fields, "postgres", given);
    FOR_EACH (const Pair, pair, given) {
        const Position at = node_get(map, pair->name)->at;
        const char *hint = hint_for_bad_value(pair->name, pair->value);
        const unsigned mistakes_before = mistakes_count(fields->mistakes);
        if (!matches("^[a-z_][a-z0-9_.]*$", pair->name))
            error_set_at(fields_error(fields), at,
                         "\"%s\" is not the name of a setting" HINT "write `name: value`",
                         pair->name);
        else if (g_strv_contains(reserved_settings, pair->name))
            error_set_at(fields_error(fields), at,
                         "labrun sets %s itself, to run a private server" HINT "remove it",
                         pair->name);
        else if (hint)
            error_set_at(fields_error(fields), at, "%s: \"%s\" is not a valid value" HINT "%s",
                         pair->name, pair->value, hint);
        if (mistakes_count(fields->mistakes) > mistakes_before)
            continue;

        g_autofree char *value = server_spelling(pair->name, pair->value);
        pairs_set(settings->postgres, pair->name, value);
        double percent;
        if (parse_share(pair->name, pair->value, &percent))
            pairs_set(settings->shares, pair->name, pair->value);
    }
}

/* Returns the key's node, and its items as one list without spaces. */
static const Node *field_cpu_text(Fields *fields, const char *key, char **text)
{
    g_autoptr(GPtrArray) items = list_new(g_free);
    const Node *node = field_texts(fields, key, items);
    g_autofree char *joined = strings_join(items, ",");
    g_autoptr(GRegex) spaced = g_regex_new(" *([,-]) *", 0, 0, NULL);
    *text = g_regex_replace(spaced, joined, -1, 0, "\\1", 0, NULL);
    return node;
}

static void read_pin(Fields *fields, bool *pins, cpu_set_t *cpus)
{
    g_autofree char *text = NULL;
    const Node *pin = field_cpu_text(fields, "pin", &text);
    if (!pin)
        return;
    *pins = cpu_set_parse(text, cpus);
    if (!*pins && !parse_switch(text, pins))
        error_set_at(fields_error(fields), pin->at,
                     "pin: \"%s\" is not a list of CPUs" HINT
                     "write true, false, or CPUs of the controller such as 2-5",
                     text);
}

static void read_cpus(Fields *fields, const char *key, cpu_set_t *cpus)
{
    g_autofree char *text = NULL;
    const Node *node = field_cpu_text(fields, key, &text);
    if (node && !cpu_set_parse(text, cpus))
        error_set_at(fields_error(fields), node->at,
                     "%s: \"%s\" is not a list of CPUs" HINT "write the CPUs as in 0-3,8", key,
                     text);
}

const char *segment_pages_name(SegmentPages pages)
{
    static const char *const names[] = {[SEGMENT_PAGES_DEFAULT] = "default",
                                        [SEGMENT_PAGES_BASE] = "base",
                                        [SEGMENT_PAGES_THP] = "thp"};
    return names[pages];
}

static bool is_base_page_size(int64_t bytes)
{
    for (Architecture architecture = 0; architecture < ARCH_COUNT; architecture++)
        if (bytes % KIB == 0 && page_sizes_of(platform_of(architecture), bytes / KIB))
            return true;
    return false;
}

static SegmentPages read_segment_pages(Fields *fields, int64_t *page_kb)
{
    g_autofree char *text = NULL;
    const Node *node = field_text(fields, "segment_pages", &text);
    int64_t bytes;
    if (!node || g_ascii_strcasecmp(text, "default") == 0)
        return SEGMENT_PAGES_DEFAULT;
    if (g_ascii_strcasecmp(text, "thp") == 0)
        return SEGMENT_PAGES_THP;
    if (g_ascii_strcasecmp(text, "base") == 0)
        return SEGMENT_PAGES_BASE;
    if (parse_size(text, &bytes) && is_base_page_size(bytes)) {
        *page_kb = bytes / KIB;
        return SEGMENT_PAGES_BASE;
    }
    error_set_at(fields_error(fields), node->at,
                 "segment_pages: \"%s\" is not valid" HINT
                 "write thp for transparent huge pages, base, or default; pages from a pool "
                 "take `postgres: {huge_pages: on}`",
                 text);
    return SEGMENT_PAGES_DEFAULT;
}

static void read_backing(Fields *fields, VmSettings *vm)
{
    g_autofree char *text = NULL;
    const Node *backing = field_text(fields, "backing", &text);
    int64_t bytes;
    if (!backing || streq(text, "default"))
        return;
    const PageSizes *sizes = controller_page_sizes();
    Pool pool;
    if (parse_size(text, &bytes) &&
        (bytes == sizes->base_kb * KIB || page_sizes_find_pool(sizes, bytes, &pool))) {
        vm->backing_kb = bytes / KIB;
        return;
    }
    g_autofree char *huge = list_huge_page_sizes(sizes, SPELLING_SETTING);
    error_set_at(fields_error(fields), backing->at,
                 "backing: \"%s\" is not a page size of this machine" HINT "write default, %s, %s",
                 text, spell_page_size(sizes->base_kb, SPELLING_SETTING).text, huge);
}

static void read_memory(Fields *fields, int64_t *bytes)
{
    const Node *memory = field_size(fields, "memory", bytes);
    /* With less memory, the kernel turns transparent huge pages off by itself. */
    if (memory && *bytes < 640 * MIB)
        error_set_at(fields_error(fields), memory->at,
                     "memory: %s is too little for a guest" HINT "give it 640MB or more",
                     memory->text);
}

static ClientVmSettings read_client_vm(Fields *parent)
{
    ClientVmSettings client = {.cpus = 2, .memory_bytes = GIB};
    Node *node = field_any(parent, "client");
    bool is_wanted = node != NULL;
    if (node && node->kind == NODE_TEXT && !parse_switch(node->text, &is_wanted))
        error_set_at(fields_error(parent), node->at,
                     "client: \"%s\" does not describe a VM" HINT
                     "write true, false, or a size such as {cpus: 4, memory: 2GB}",
                     node->text);
    if (node && node->kind != NODE_TEXT) {
        Fields fields = fields_open(node, "vm.client");
        field_count(&fields, "cpus", (Range){1, 255}, &client.cpus);
        read_memory(&fields, &client.memory_bytes);
        fields_close_into(&fields, parent);
    }
    return is_wanted ? client : (ClientVmSettings){0};
}

static VmSettings read_vm(Fields *parent)
{
    VmSettings vm = {.memory_bytes = 4 * GIB,
                     .cpus = 2,
                     .numa_nodes = 1,
                     .filesystem = "ext4",
                     .disk_cache = "writeback"};
    static const char *const filesystems[] = {"ext4", "xfs", NULL};
    static const char *const cache_modes[] = {"writeback",  "writethrough", "none",
                                              "directsync", "unsafe",       NULL};

    Fields fields = fields_open(field_any(parent, "vm"), "vm");
    read_memory(&fields, &vm.memory_bytes);
    field_count(&fields, "cpus", (Range){1, 255}, &vm.cpus);
    field_count(&fields, "numa_nodes", (Range){1, 16}, &vm.numa_nodes);
    read_pin(&fields, &vm.pin, &vm.pin_cpus);
    read_backing(&fields, &vm);
    field_word(&fields, "filesystem", filesystems, &vm.filesystem);
    field_word(&fields, "disk_cache", cache_modes, &vm.disk_cache);
    vm.client = read_client_vm(&fields);
    fields_close_into(&fields, parent);
    return vm;
}

int64_t vm_node_bytes(const VmSettings *vm)
{
    return vm->memory_bytes / vm->numa_nodes / MIB * MIB;
}

Settings *settings_read(Fields *fields)
{
    Settings *settings = g_new(Settings, 1);
    *settings = (Settings){
        .cmdline = cmdline_new(),
        .hugepages = -1,
        .sysctl = pairs_new(),
        .sysfs = pairs_new(),
        .postgres = pairs_new(),
        .shares = pairs_new(),
        .initdb = list_new(g_free),
    };
    const KernelFiles sysctl = {"sysctl", "/proc/sys/", ".", "vm.swappiness: 1"};
    const KernelFiles sysfs = {"sysfs", "/sys/", "/",
                               "kernel/mm/transparent_hugepage/defrag: never"};

    read_cmdline(fields, settings->cmdline);
    field_count(fields, "hugepages", (Range){0, 100000000}, &settings->hugepages);
    read_kernel_files(fields, sysctl, settings->sysctl);
    read_kernel_files(fields, sysfs, settings->sysfs);
    read_postgres(fields, settings);
    field_arguments(fields, "initdb", settings->initdb);
    settings->build = build_settings_read(fields);
    settings->pooler = pooler_settings_read(fields);
    field_switch(fields, "sysv_hugetlb", &settings->sysv_hugetlb);
    field_switch(fields, "sysv_lock", &settings->sysv_lock);
    settings->segment_pages = read_segment_pages(fields, &settings->segment_page_kb);
    field_numa(fields, &settings->numa);
    read_pin(fields, &settings->pin.chooses, &settings->pin.among);
    read_cpus(fields, "server_cpus", &settings->pin.server);
    read_cpus(fields, "client_cpus", &settings->pin.client);
    field_file(fields, "image", FILE_RECIPE, &settings->recipe);
    field_kernel(fields, &settings->kernel);
    field_text(fields, "bindir", &settings->bindir);
    settings->vm = read_vm(fields);
    return settings;
}

void settings_resolve_shares(Settings *settings, int64_t memory_bytes)
{
    FOR_EACH (const Pair, share, settings->shares) {
        double percent = 0;
        parse_percent(share->value, &percent);
        const int64_t megabytes = (int64_t)((double)memory_bytes * percent / 100) / MIB;
        g_autofree char *size = g_strconcat(format_integer(MAX(megabytes, 1)).text, "MB", NULL);
        pairs_set(settings->postgres, share->name, size);
    }
}

void settings_free(Settings *settings)
{
    cmdline_free(settings->cmdline);
    g_ptr_array_unref(settings->sysctl);
    g_ptr_array_unref(settings->sysfs);
    g_ptr_array_unref(settings->postgres);
    g_ptr_array_unref(settings->shares);
    g_ptr_array_unref(settings->initdb);
    g_clear_pointer(&settings->pooler, g_ptr_array_unref);
    g_clear_pointer(&settings->build, build_settings_free);
    g_free(settings->recipe);
    kernel_choice_clear(&settings->kernel);
    g_free(settings->bindir);
    g_free(settings);
}
