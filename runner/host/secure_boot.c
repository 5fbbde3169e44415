#include "host/secure_boot.h"

#include "base/asset.h"
#include "base/text.h"
#include "base/units.h"

#define COMMAND_SECONDS 120
#define GUID_BYTES 16
#define PEM_LINE_LENGTH 64
/* Signatures end a kernel's file, and take a few kilobytes each. */
#define MOST_SIGNATURE_BYTES ((size_t)(64 * KIB))

/* This is UEFI's EFI_SIGNATURE_LIST. Each entry that follows is its owner's GUID, and then data. */
typedef struct __attribute__((packed)) {
    char type[GUID_BYTES];
    uint32_t list_bytes;
    uint32_t header_bytes;
    uint32_t entry_bytes;
} SignatureList;

#define TYPE_X509 "\xa1\x59\xc0\xa5\xe4\x94\xa7\x4a\x87\xb5\xab\x15\x5c\x2b\xf0\x72"
#define TYPE_SHA256 "\x26\x16\xc4\xc1\x4c\x50\x92\x40\xac\xa9\x41\xf9\x36\x93\x43\x28"

/* Adds the data of each entry of that type, as GBytes. It stops at a list that makes no sense. */
static void add_entries(GPtrArray *entries, const guchar *at, size_t left, const char *type)
{
    while (left >= sizeof(SignatureList)) {
        const SignatureList *list = (const SignatureList *)at;
        const size_t list_bytes = GUINT32_FROM_LE(list->list_bytes);
        const size_t entry_bytes = GUINT32_FROM_LE(list->entry_bytes);
        if (list_bytes > left || list_bytes < sizeof *list || entry_bytes <= GUID_BYTES)
            return;
        for (size_t entry = sizeof *list + GUINT32_FROM_LE(list->header_bytes);
             entry + entry_bytes <= list_bytes; entry += entry_bytes)
            if (memcmp(list->type, type, GUID_BYTES) == 0)
                g_ptr_array_add(entries,
                                g_bytes_new(at + entry + GUID_BYTES, entry_bytes - GUID_BYTES));
        at += list_bytes;
        left -= list_bytes;
    }
}

static GPtrArray *entries_of(const char *keys, const char *prefix, const char *type)
{
    GPtrArray *entries = list_new(g_bytes_unref);
    g_auto(GStrv) lines = g_strsplit(keys, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (!g_str_has_prefix(*line, prefix))
            continue;
        size_t length = 0;
        g_autofree guchar *lists = g_base64_decode(*line + strlen(prefix), &length);
        add_entries(entries, lists, length, type);
    }
    return entries;
}

static GBytes *as_pem(GBytes *certificate)
{
    g_autofree char *encoded =
        g_base64_encode(g_bytes_get_data(certificate, NULL), g_bytes_get_size(certificate));
    GString *pem = g_string_new("-----BEGIN CERTIFICATE-----\n");
    for (size_t at = 0; at < strlen(encoded); at += PEM_LINE_LENGTH)
        g_string_append_printf(pem, "%.*s\n", PEM_LINE_LENGTH, encoded + at);
    return g_string_free_to_bytes(g_string_append(pem, "-----END CERTIFICATE-----\n"));
}

/* Sets `is_signed` if any certificate in the lists with that prefix vouches for the kernel. */
static bool find_signer(const char *keys, const char *prefix, const char *kernel, bool *is_signed,
                        GError **error)
{
    g_autoptr(GPtrArray) certificates = entries_of(keys, prefix, TYPE_X509);
    *is_signed = false;
    FOR_EACH (GBytes, certificate, certificates) {
        g_autoptr(GBytes) pem = as_pem(certificate);
        const Command verify = {.argv = ARGV("sbverify", "--cert", "/dev/stdin", "--", kernel),
                                .input = pem};
        g_autoptr(Process) process = process_start(&verify, error);
        g_auto(Output) output = {0};
        if (!process)
            return error_append(error, HINT "install the package sbsigntool");
        if (!process_finish(process, "sbverify", COMMAND_SECONDS, &output, error))
            return false;
        *is_signed = *is_signed || output.exit_code == 0;
    }
    return true;
}

/* A valid signature holds the hash that it signs, which is the hash that a revocation names. */
static bool has_revoked_hash(const char *keys, GMappedFile *kernel)
{
    const size_t size = g_mapped_file_get_length(kernel);
    const size_t tail = MIN(size, MOST_SIGNATURE_BYTES);
    g_autoptr(GPtrArray) hashes = entries_of(keys, "revoked=", TYPE_SHA256);
    FOR_EACH (GBytes, hash, hashes) {
        size_t length = 0;
        const char *bytes = g_bytes_get_data(hash, &length);
        /* An empty list of revocations often has one entry of zeros, as does any padding. */
        const bool is_blank = bytes[0] == 0 && memcmp(bytes, bytes + 1, length - 1) == 0;
        if (!is_blank &&
            memmem(g_mapped_file_get_contents(kernel) + size - tail, tail, bytes, length))
            return true;
    }
    return false;
}

bool secure_boot_judge(const char *keys, const char *kernel, GError **error)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(kernel, false, error);
    bool is_allowed, is_revoked;
    if (!mapped || !find_signer(keys, "allowed=", kernel, &is_allowed, error) ||
        !find_signer(keys, "revoked=", kernel, &is_revoked, error))
        return false;
    if (!is_allowed)
        return fail(error, ERROR_NOT_READY,
                    "no key that the host trusts has signed it" HINT
                    "sign it with sbsign and enrol your key on the host with `mokutil --import`, "
                    "or turn Secure Boot off in the host's firmware");
    return (!is_revoked && !has_revoked_hash(keys, mapped)) ||
           fail(error, ERROR_NOT_READY,
                "the host has revoked its signature" HINT
                "take a newer kernel, or turn Secure Boot off in the host's firmware");
}

bool secure_boot_check(const HostConnection *connection, const HostFacts *facts, const char *kernel,
                       const char *release, GError **error)
{
    if (!*facts->secure_boot)
        return true;
    const RemoteCommand ask = {.argv =
                                   SCRIPT("runner/host/secure-boot-keys.sh", "/sys/firmware/efi")};
    g_autofree char *keys =
        shell_read(connection->shell, "reading Secure Boot's keys", &ask, COMMAND_SECONDS, error);
    if (!keys)
        return false;
    if (secure_boot_judge(keys, kernel, error))
        return true;
    g_prefix_error(error,
                   "%s has Secure Boot on, and cannot be given Linux %s: ", connection->host->name,
                   release);
    return error_reclassify(error, ERROR_NOT_READY);
}
