#include "host/handover.h"

#include <sys/stat.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/requirements.h"
#include "base/text.h"
#include "base/units.h"
#include "host/handover_parts.h"
#include "host/host_login.h"

#define BOOT_ASSETS "images/host-boot"
#define FACTS_SECONDS 300
#define LEAST_PATIENCE_SECONDS 60
/* Debian's generic kernel and its initramfs take about 45 MB. */
#define BOOT_FILES_BYTES (60 * MIB)

/* The host's own programs run from these folders, and its boot loader is in one of the last. */
#define SYSTEM_FOLDERS "/etc", "/usr/bin", "/boot/grub", "/boot/grub2", "/boot/efi", "/efi"

struct Handover {
    const HostSettings *host;
    char *facts;
    char *datadir;  /* the host's datadir, by a path without links */
    char *lease;    /* LEASE_FOLDER, likewise */
    char *software; /* SOFTWARE_FOLDER, likewise */
    char *filesystem;
    HandoverPart storage;
    HandoverPart network;
    HandoverPart login;
};

HandoverPart handover_part_new(void)
{
    return (HandoverPart){.commands = g_string_new(NULL),
                          .modules = list_new(g_free),
                          .devices = list_new(g_free),
                          .summary = list_new(g_free)};
}

void handover_part_clear(HandoverPart *part)
{
    g_string_free(part->commands, true);
    g_ptr_array_unref(part->modules);
    g_ptr_array_unref(part->devices);
    g_ptr_array_unref(part->summary);
}

void handover_part_add(HandoverPart *part, const char *const *words)
{
    for (; *words; words++) {
        const bool is_plain = g_regex_match_simple("^[\\w./:,+-]+\\z", *words, G_REGEX_RAW, 0);
        g_autofree char *word = is_plain ? g_strdup(*words) : g_shell_quote(*words);
        g_string_append_printf(part->commands, "%s%c", word, words[1] ? ' ' : '\n');
    }
}

GPtrArray *handover_values(const char *facts, const char *prefix)
{
    GPtrArray *values = list_new(g_free);
    g_auto(GStrv) lines = g_strsplit(facts, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, prefix))
            strings_add_all(values, *line + strlen(prefix), NULL);
    return values;
}

json_t *handover_json(const char *facts, const char *prefix)
{
    g_autofree char *text = line_after(facts, prefix);
    g_autofree char *valid = g_utf8_make_valid(text ?: "", -1);
    return json_loads(valid, 0, NULL);
}

bool handover_login(const char *facts, const char *user, HandoverPart *part, GError **error)
{
    g_autoptr(GPtrArray) keys = handover_values(facts, "host_key=");
    g_autoptr(GPtrArray) certificates = handover_values(facts, "host_certificate=");
    if (keys->len == 0)
        return fail(error, ERROR_NOT_READY,
                    "`sshd -T` names no key of the host's, with which an image could answer" HINT
                    "let OpenSSH serve the login, or " OR_OWN_SYSTEM);
    if (streq(user, "postgres") || strchr(user, ':'))
        return fail(error, ERROR_NOT_READY,
                    "in an image, the user who logs in is root, which %s cannot be" HINT
                    "log in as another user, or " OR_OWN_SYSTEM,
                    user);

    FOR_EACH (const char, key, keys)
        handover_part_add(part, ARGV("host_key", "HostKey", key));
    FOR_EACH (const char, certificate, certificates)
        handover_part_add(part, ARGV("host_key", "HostCertificate", certificate));
    g_autofree char *address = line_after(facts, "address=");
    g_autofree char *port = line_after(facts, "port=");
    g_autofree char *listener = g_strdup_printf("[%s]:%s", address ?: "", port ?: "");
    handover_part_add(part, ARGV("admit", user, listener));
    strings_add(part->summary, "%s on port %s, with the host's own keys", user, port ?: "");
    return true;
}

/* Adds the row for a part, and clears `failure`. */
static void add_row(GPtrArray *requirements, const char *name, const HandoverPart *part,
                    GError **failure)
{
    g_auto(GStrv) halves = *failure ? g_strsplit((*failure)->message, HINT, 2) : NULL;
    g_autofree char *summary = strings_join(part->summary, ", ");
    if (halves)
        requirements_add(requirements, REQUIREMENT_LACKING, name, halves[1], "%s", halves[0]);
    else
        requirements_add(requirements, part->advice ? REQUIREMENT_LIMITED : REQUIREMENT_MET, name,
                         part->advice, "%s", summary);
    g_clear_error(failure);
}

static bool check_room_to_boot(const char *facts, GError **error)
{
    g_autofree char *text = line_after(facts, "boot_free_kb=");
    int64_t kb;
    return !text || !parse_integer(text, &kb) || kb >= BOOT_FILES_BYTES / KIB ||
           fail(error, ERROR_NOT_READY,
                "/boot has %s free, and an image's kernel and initramfs need up to %s" HINT
                "remove old kernels there, or " OR_OWN_SYSTEM,
                format_size(MAX(kb, 0) * KIB).text, format_size(BOOT_FILES_BYTES).text);
}

static char *real_path_of(const char *facts, const char *path)
{
    g_autoptr(GPtrArray) paths = handover_values(facts, "path=");
    g_autoptr(GPtrArray) real_paths = handover_values(facts, "real_path=");
    for (unsigned i = 0; i < MIN(paths->len, real_paths->len); i++)
        if (streq(paths->pdata[i], path))
            return g_strdup(real_paths->pdata[i]);
    return g_strdup(path);
}

Handover *handover_parse(const HostSettings *host, const char *facts, const char *user,
                         GPtrArray *requirements)
{
    Handover *handover = g_new(Handover, 1);
    *handover = (Handover){.host = host,
                           .facts = g_strdup(facts),
                           .datadir = real_path_of(facts, host->datadir),
                           .lease = real_path_of(facts, LEASE_FOLDER),
                           .software = real_path_of(facts, SOFTWARE_FOLDER),
                           .storage = handover_part_new(),
                           .network = handover_part_new(),
                           .login = handover_part_new()};
    handover->filesystem = handover_filesystem(facts, handover->datadir);

    GError *failure = NULL;
    if (handover_storage(facts, &handover->storage, &failure))
        check_room_to_boot(facts, &failure);
    add_row(requirements, "image's disks", &handover->storage, &failure);
    handover_network(facts, &handover->network, &failure);
    add_row(requirements, "image's network", &handover->network, &failure);
    handover_login(facts, user, &handover->login, &failure);
    add_row(requirements, "image's login", &handover->login, &failure);
    return handover;
}

Handover *handover_read(const HostConnection *connection, const ClientHost *client,
                        GPtrArray *requirements, GError **error)
{
    const HostSettings *host = connection->host;
    const bool has_client = client && client->address;
    /* The datadir comes last, so that a boot which cannot mount it can still say so. */
    const RemoteCommand command = {.argv = SCRIPT("runner/host/handover-facts.sh",
                                                  has_client ? client->server_address : "",
                                                  has_client ? client->address : "", SYSTEM_FOLDERS,
                                                  LEASE_FOLDER, SOFTWARE_FOLDER, host->datadir)};
    g_autofree char *facts = shell_read(connection->shell, "reading the host's disks and network",
                                        &command, FACTS_SECONDS, error);
    g_autofree char *user = facts ? host_ssh_setting(host, "user", error) : NULL;
    return user ? handover_parse(host, facts, user, requirements) : NULL;
}

void handover_free(Handover *handover)
{
    g_free(handover->facts);
    g_free(handover->datadir);
    g_free(handover->lease);
    g_free(handover->software);
    g_free(handover->filesystem);
    handover_part_clear(&handover->storage);
    handover_part_clear(&handover->network);
    handover_part_clear(&handover->login);
    g_free(handover);
}

const char *handover_data_filesystem(const Handover *handover)
{
    return handover->filesystem;
}

static void find_lacks(const Handover *handover, const HandoverPart *part,
                       const ImageContents *contents, GPtrArray *lacks)
{
    FOR_EACH (const char, module, part->modules)
        if (!image_has_module(contents, module))
            strings_add(lacks, "the module %s", module);
    FOR_EACH (const char, device, part->devices) {
        g_autofree char *prefix = g_strdup_printf("device=%s ", device);
        g_autofree char *line = line_after(handover->facts, prefix);
        g_auto(GStrv) words = g_strsplit(line ?: "", " ", 2);
        if (words[0] && words[1] && !image_has_driver(contents, words[0], words[1]))
            strings_add(lacks, "a driver for %s (the host's own is %s)", device, words[1]);
    }
}

bool handover_check_kernel(const Handover *handover, const ImageContents *contents,
                           const char *image_name, const char *release, GError **error)
{
    g_autoptr(GPtrArray) lacks = list_new(g_free);
    const char *least = handover->storage.least_release;
    if (least && strverscmp(release, least) < 0)
        strings_add(lacks, "the features of the host's XFS, which came with Linux %s", least);
    const char *for_client = handover->host->client ? "nf_tables" : NULL;
    for (const char *const *module = ARGV("loop", "squashfs", "overlay", for_client); *module;
         module++)
        if (!image_has_module(contents, *module))
            strings_add(lacks, "the module %s", *module);
    find_lacks(handover, &handover->storage, contents, lacks);
    find_lacks(handover, &handover->network, contents, lacks);
    g_autofree char *list = strings_join(lacks, ", ");
    return lacks->len == 0 ||
           fail(error, ERROR_NOT_READY,
                "%s cannot boot the image %s, whose kernel lacks %s" HINT
                "name a `kernel` or an `image` that has what is lacking, or " OR_OWN_SYSTEM,
                handover->host->name, image_name, list);
}

static void pad_archive(GString *archive)
{
    while (archive->len % 4)
        g_string_append_c(archive, '\0');
}

/* Appends a member in cpio's format "newc", which is the one that Linux unpacks. */
static void add_member(GString *archive, const char *name, unsigned mode, const char *text)
{
    enum {
        MODE = 1,
        LINKS = 4,
        SIZE = 6,
        NAME_SIZE = 11,
        FIELD_COUNT = 13
    };
    const size_t fields[FIELD_COUNT] = {
        [MODE] = mode, [LINKS] = 1, [SIZE] = strlen(text), [NAME_SIZE] = strlen(name) + 1};
    g_string_append(archive, "070701");
    for (size_t i = 0; i < FIELD_COUNT; i++)
        g_string_append_printf(archive, "%08zx", fields[i]);
    g_string_append_len(archive, name, (gssize)fields[NAME_SIZE]);
    pad_archive(archive);
    g_string_append(archive, text);
    pad_archive(archive);
}

static void add_file(GString *archive, const char *name, const char *text)
{
    g_autofree char *path = path_join("labrun", name);
    add_member(archive, path, S_IFREG | S_IRWXU, text);
}

/* A boot that fails must be back in the host's own system before `boot_timeout` is over. */
static char *settings_for(const Handover *handover, const char *disk)
{
    const int64_t patience = MAX(LEAST_PATIENCE_SECONDS, (int64_t)handover->host->boot_seconds / 3);
    const ShortText seconds = format_integer(patience);
    g_autofree char *image = path_join(handover->datadir, disk);
    g_autofree char *data = path_join(handover->datadir, IMAGE_DATA_FOLDER);
    const char *const settings[][2] = {
        {"PATIENCE", seconds.text},
        {"IMAGE", image},
        {"DATA", data},
        {"DATA_MOUNT", IMAGE_DATA_MOUNT},
        {"SOFTWARE", handover->software},
        {"SOFTWARE_MOUNT", SOFTWARE_FOLDER},
        {"LEASE", handover->lease},
        {"REASON_FILE", REASON_FILE},
        {"BOOT_FILES", KERNELS_FOLDER},
    };
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autofree char *value = g_shell_quote(settings[i][1]);
        g_string_append_printf(text, "%s=%s\n", settings[i][0], value);
    }
    return g_string_free(text, false);
}

GBytes *handover_pack(const Handover *handover, const char *disk, const char *public_key)
{
    GString *archive = g_string_new(NULL);
    add_member(archive, "init", S_IFREG | S_IRWXU, asset_text(BOOT_ASSETS "/init.sh"));
    add_member(archive, "labrun", S_IFDIR | S_IRWXU, "");
    g_autoptr(GPtrArray) assets = asset_list(BOOT_ASSETS);
    FOR_EACH (const char, asset, assets)
        add_file(archive, asset + strlen(BOOT_ASSETS "/"), asset_text(asset));
    add_file(archive, "undo.sh", asset_text("runner/host/undo.sh"));

    g_autofree char *settings = settings_for(handover, disk);
    g_autofree char *authorized = g_strconcat(public_key, "\n", NULL);
    add_file(archive, "settings", settings);
    add_file(archive, "storage", handover->storage.commands->str);
    add_file(archive, "network", handover->network.commands->str);
    add_file(archive, "login", handover->login.commands->str);
    add_file(archive, "authorized_keys", authorized);
    add_member(archive, "TRAILER!!!", 0, "");
    return g_string_free_to_bytes(archive);
}
