#include "host/image_boot.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/requirements.h"
#include "base/text.h"
#include "base/units.h"
#include "kernel/cmdline.h"
#include "shell/transfer.h"

#define STORE_SCRIPT "runner/host/image-store.sh"
#define STORE_SECONDS 1800
#define EXIT_NO_ROOM 4
#define EXIT_NOT_PRIVATE 6

void image_drop_parameters(const char *own_cmdline, GPtrArray *names)
{
    g_autoptr(GPtrArray) words = cmdline_words(own_cmdline);
    FOR_EACH (const char, word, words) {
        g_autofree char *name = cmdline_word_name(word);
        if (g_regex_match_simple("^(r[ow]|root\\w*|(rd)?init|resume\\w*|crashkernel|ip|nfsroot|"
                                 "selinux|enforcing|(rd|systemd)\\..*)\\z",
                                 name, G_REGEX_RAW, 0))
            strings_add_once(names, name);
    }
}

void image_check_secure_boot(const HostFacts *facts, GPtrArray *requirements)
{
    if (*facts->secure_boot && !*facts->trusts_debian)
        requirements_add(requirements, REQUIREMENT_LACKING, "image's kernel",
                         "enrol Debian's Secure Boot CA with `mokutil --import`, turn Secure Boot "
                         "off in the firmware, or set `system: own` in the host file",
                         "Secure Boot is on, and the host does not trust the key that signs it");
}

/* Returns the image's folder, relative to the datadir. */
static char *folder_of(const Image *image)
{
    return g_strdup_printf(IMAGES_FOLDER "/%.16s", image->sha256);
}

static char *run_store(const ImageHost *host, const char *what, const char *const *argv,
                       GBytes *input, GError **error)
{
    const RemoteCommand command = {.argv = argv,
                                   .input = input,
                                   .exit_errors = EXIT_ERRORS({EXIT_NO_ROOM, ERROR_DISK_FULL},
                                                              {EXIT_NOT_PRIVATE, ERROR_NOT_READY})};
    char *answer = shell_read(host->connection->own_shell, what, &command, STORE_SECONDS, error);
    if (!answer && error_is(*error, ERROR_DISK_FULL)) {
        error_append(error,
                     HINT "make room there; `labrun clean --all --host %s` removes labrun's "
                          "images and data sets",
                     host->connection->host->name);
        error_reclassify(error, ERROR_NOT_READY);
    }
    return answer;
}

static bool claim(const ImageHost *host, const Image *image, const char *folder, bool *exists,
                  GError **error)
{
    g_autoptr(GString) sums = g_string_new(NULL);
    int64_t bytes = 0;
    for (const char *const *file = ARGV(image->disk, image->kernel, image->initramfs); *file;
         file++) {
        g_autofree char *name = g_path_get_basename(*file);
        g_string_append_printf(sums, "%s%s  %s", sums->len ? "\n" : "",
                               cache_sha256(image->entry, name), name);
        bytes += tree_bytes(*file);
    }
    g_autofree char *data = path_join(host->connection->host->datadir, IMAGE_DATA_FOLDER);
    const ShortText kb = format_integer(bytes / KIB);
    g_autofree char *answer =
        run_store(host, "looking for the image",
                  SCRIPT(STORE_SCRIPT, "claim", folder, data, kb.text, sums->str), NULL, error);
    *exists = answer && g_str_has_suffix(answer, "found\n");
    return answer != NULL;
}

static bool put_file(const ImageHost *host, const char *file, const char *folder, GError **error)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(file, false, error);
    g_autoptr(GBytes) bytes = mapped ? g_mapped_file_get_bytes(mapped) : NULL;
    g_autofree char *name = g_path_get_basename(file);
    g_autofree char *path = path_join(folder, name);
    return bytes && transfer_put(host->connection->own_shell, bytes, path, error);
}

static bool stage(const ImageHost *host, const Image *image, GError **error)
{
    g_autofree char *relative = folder_of(image);
    g_autofree char *folder = path_join(host->connection->host->datadir, relative);
    g_autofree char *name = g_path_get_basename(image->disk);
    g_autofree char *disk = path_join(relative, name);
    g_autoptr(GBytes) handover = handover_pack(host->handover, disk, host->public_key);
    g_autofree char *answer = run_store(host, "copying the image's kernel to /boot",
                                        SCRIPT(STORE_SCRIPT, "stage", folder, IMAGE_KERNEL,
                                               IMAGE_INITRAMFS, LEASE_FOLDER "/" REASON_FILE),
                                        handover, error);
    return answer != NULL;
}

bool image_deliver(const ImageHost *host, const Image *image, GError **error)
{
    const HostSettings *settings = host->connection->host;
    g_autofree char *relative = folder_of(image);
    g_autofree char *folder = path_join(settings->datadir, relative);
    bool exists;
    if (!claim(host, image, folder, &exists, error))
        return false;
    if (!exists) {
        progress("preparing: copying the image %s to %s, once", image->name, settings->name);
        if (!put_file(host, image->disk, folder, error) ||
            !put_file(host, image->kernel, folder, error) ||
            !put_file(host, image->initramfs, folder, error) ||
            !claim(host, image, folder, &exists, error))
            return false;
    }
    if (!exists)
        return fail(error, ERROR_NOT_READY,
                    "the image %s was damaged on its way to %s on %s" HINT
                    "check that disk, and the host's memory",
                    image->name, folder, settings->name);
    /* A lack of room in /boot shows now, before any reboot. */
    return stage(host, image, error);
}

/* Adds what the image said before it returned to the host's own system. Returns false. */
static bool explain_return(const HostConnection *connection, GError **error)
{
    const RemoteCommand read = {.argv = ARGV("cat", LEASE_FOLDER "/" REASON_FILE)};
    g_autofree char *reason =
        shell_read(connection->shell, "reading the image's last words", &read, STORE_SECONDS, NULL);
    if (!reason)
        return error_append(error, HINT "an image that panics, hangs or does not find the host's "
                                        "disks can say so only on the console; `console` in the "
                                        "host file keeps that");
    g_auto(GStrv) parts = g_strsplit(reason, "\n", 2);
    g_clear_error(error);
    error_set(error, ERROR_FAILED, "%s came back in its normal boot: %s", connection->host->name,
              parts[0] ?: "the image gave up");
    return parts[0] && parts[1] && *parts[1] && error_quote(error, parts[1]);
}

bool image_boot(const ImageHost *host, const Image *image, const TestBoot *boot, GError **error)
{
    HostConnection *connection = host->connection;
    if (!host_reach(connection, error) || !lease_check(host->lease, error) ||
        !stage(host, image, error))
        return false;
    g_autofree char *boot_before = g_strdup(connection->boot_id);
    if (test_boot(connection, host->lease, boot, error))
        return true;
    const bool came_back = error_is(*error, ERROR_FAILED) && connection->shell &&
                           !host_runs_image(connection) && !streq(connection->boot_id, boot_before);
    return came_back && explain_return(connection, error);
}

char *image_read_sha256(Shell *shell, GError **error)
{
    const RemoteCommand hash = {.argv = SCRIPT("runner/host/hash-image.sh", "")};
    char *answer = shell_read(shell, "hashing the image", &hash, STORE_SECONDS, error);
    return answer ? g_strchomp(answer) : NULL;
}
