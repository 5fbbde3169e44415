/* The HTTP requests of redfish.c, through libcurl. */
#include "power/power_backend.h"

#include <curl/curl.h>

#include "base/file.h"
#include "base/wait.h"

#define CONNECT_SECONDS 15L
#define REQUEST_SECONDS 60L
#define MOST_REDIRECTS 4
#define LONGEST_BODY_BYTES ((size_t)4 << 20)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURLU, curl_url_cleanup)
typedef struct curl_slist Headers;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Headers, curl_slist_free_all)

static bool have_same(CURLU *a, CURLU *b, CURLUPart part)
{
    char *of_a = NULL, *of_b = NULL;
    const bool same = curl_url_get(a, part, &of_a, CURLU_DEFAULT_PORT) == CURLUE_OK &&
                      curl_url_get(b, part, &of_b, CURLU_DEFAULT_PORT) == CURLUE_OK &&
                      g_ascii_strcasecmp(of_a, of_b) == 0;
    curl_free(of_a);
    curl_free(of_b);
    return same;
}

/* libcurl's own parser resolves the link, so the URL that is checked is the one that it uses. */
static CURLU *resolve(const PowerSettings *power, const char *link, GError **error)
{
    g_autoptr(CURLU) origin = curl_url();
    curl_url_set(origin, CURLUPART_URL, power->address, 0);
    g_autoptr(CURLU) url = curl_url_dup(origin);
    if (curl_url_set(url, CURLUPART_URL, link, CURLU_DISALLOW_USER) == CURLUE_OK &&
        have_same(origin, url, CURLUPART_SCHEME) && have_same(origin, url, CURLUPART_HOST) &&
        have_same(origin, url, CURLUPART_PORT))
        return g_steal_pointer(&url);
    error_set(error, ERROR_NOT_READY,
              "the BMC points to %s, and the password goes to no other address" HINT
              "if that is the same BMC, write its address in `redfish`",
              link);
    return NULL;
}

static size_t collect(char *data, size_t size G_GNUC_UNUSED, size_t length, void *text)
{
    GString *body = text;
    if (body->len + length > LONGEST_BODY_BYTES)
        return 0;
    g_string_append_len(body, data, (gssize)length);
    return length;
}

static int is_interrupted(void *unused G_GNUC_UNUSED, curl_off_t to_receive G_GNUC_UNUSED,
                          curl_off_t received G_GNUC_UNUSED, curl_off_t to_send G_GNUC_UNUSED,
                          curl_off_t sent G_GNUC_UNUSED)
{
    return !interrupt_check(NULL);
}

/* libcurl is not told the password, since it would write it into the URL of a redirect. */
static Headers *headers_new(const char *user, const char *password)
{
    g_autofree char *login = g_strconcat(user, ":", password, NULL);
    g_autofree char *encoded = g_base64_encode((const guchar *)login, strlen(login));
    g_autofree char *authorization = g_strconcat("Authorization: Basic ", encoded, NULL);
    Headers *headers = curl_slist_append(NULL, authorization);
    headers = curl_slist_append(headers, "Accept: application/json");
    return curl_slist_append(headers, "OData-Version: 4.0");
}

static CURL *client_new(const PowerSettings *power)
{
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "labrun/" LABRUN_VERSION);
    /* A proxy in the environment is for the internet, not for a management network. */
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, power->verify_tls ? 1L : 0L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, power->verify_tls ? 2L : 0L);
    if (power->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, power->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, REQUEST_SECONDS);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_interrupted);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    return curl;
}

typedef struct {
    CURL *curl;
    const char *ca_file;
} Pin;

static char *without_spaces(const char *text)
{
    g_auto(GStrv) words = g_strsplit_set(text, " \t\r\n", -1);
    return g_strjoinv("", words);
}

/* libcurl calls this after the handshake, and before it sends the password. */
static int check_pin(void *data, char *peer G_GNUC_UNUSED, char *own G_GNUC_UNUSED,
                     int peer_port G_GNUC_UNUSED, int own_port G_GNUC_UNUSED)
{
    const Pin *pin = data;
    const struct curl_certinfo *chain = NULL;
    g_autofree char *file = file_read_text(pin->ca_file, NULL);
    if (!file || curl_easy_getinfo(pin->curl, CURLINFO_CERTINFO, &chain) != CURLE_OK ||
        chain->num_of_certs < 1)
        return CURL_PREREQFUNC_ABORT;
    g_autofree char *trusted = without_spaces(file);
    for (const Headers *field = chain->certinfo[0]; field; field = field->next) {
        if (!g_str_has_prefix(field->data, "Cert:-----BEGIN"))
            continue;
        g_autofree char *shown = without_spaces(field->data + strlen("Cert:"));
        if (strstr(trusted, shown))
            return CURL_PREREQFUNC_OK;
    }
    return CURL_PREREQFUNC_ABORT;
}

/*
 * A certificate from the factory names no address, and may have expired or have an unknown issuer.
 * If it is the very one in `ca_file`, none of that matters.
 */
static CURLcode perform_pinned(Pin *pin)
{
    CURL *curl = pin->curl;
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
    curl_easy_setopt(curl, CURLOPT_CERTINFO, 1L);
    curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
    curl_easy_setopt(curl, CURLOPT_SSL_SESSIONID_CACHE, 0L);
    curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, check_pin);
    curl_easy_setopt(curl, CURLOPT_PREREQDATA, pin);
    return curl_easy_perform(curl);
}

static bool transfer(CURL *curl, Pin *pin, CURLU *url, GString *body, GError **error)
{
    char detail[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(curl, CURLOPT_CURLU, url);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, g_string_truncate(body, 0));
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    if (code == CURLE_PEER_FAILED_VERIFICATION && pin->ca_file && perform_pinned(pin) == CURLE_OK)
        code = CURLE_OK;
    if (!interrupt_check(error))
        return false;
    if (code == CURLE_OK)
        return true;

    const char *hint = "check the address, and that this machine can reach the BMC";
    if (code == CURLE_PEER_FAILED_VERIFICATION && pin->ca_file)
        hint = "put the BMC's own certificate in `ca_file`, or call the BMC by a name that its "
               "certificate has";
    else if (code == CURLE_PEER_FAILED_VERIFICATION)
        hint = "name the BMC's certificate, or its authority's, in `ca_file`; or give up the check "
               "with `verify_tls: false`";
    else if (code == CURLE_SSL_CACERT_BADFILE)
        hint = "ca_file must be a readable PEM file";
    return fail(error, ERROR_NOT_READY, "%s" HINT "%s", *detail ? detail : curl_easy_strerror(code),
                hint);
}

static bool fail_status(long status, const char *link, const GString *body, const char *password,
                        GError **error)
{
    if (status == 401 || status == 403)
        return fail(error, ERROR_NOT_READY,
                    "the BMC refused the login (HTTP %ld)" HINT
                    "check the user and the password, and that the user may control power",
                    status);

    g_autoptr(json_t) document = json_loadb(body->str, body->len, 0, NULL);
    const json_t *problem = json_object_get(document, "error");
    const json_t *detail = json_array_get(json_object_get(problem, "@Message.ExtendedInfo"), 0);
    const char *message = json_get_text(detail, "Message") ?: json_get_text(problem, "message");
    error_set(error, ERROR_NOT_READY, "the BMC answered %s with HTTP %ld", link, status);
    if (message && !strstr(message, password))
        error_quote(error, message);
    return error_append(error, HINT "check that Redfish is enabled, and look at the BMC's log");
}

/* Sends a POST if there is a `payload`, and otherwise a GET. */
static bool request(const PowerSettings *power, const char *link, const char *payload,
                    GString *body, GError **error)
{
    g_autofree char *password = bmc_password(power, error);
    if (!password)
        return false;
    g_autoptr(Headers) headers = headers_new(power->user, password);
    g_autoptr(CURLU) url = NULL;
    g_autoptr(CURL) curl = client_new(power);
    if (payload) {
        headers = curl_slist_append(headers, "Content-Type: application/json");
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, payload);
    }
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);

    Pin pin = {curl, power->ca_file};
    long status = 0;
    const char *next = link;
    for (int redirects = 0; next && redirects <= MOST_REDIRECTS; redirects++) {
        curl_url_cleanup(url);
        url = resolve(power, next, error);
        if (!url || !transfer(curl, &pin, url, body, error))
            return false;
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
        curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &next);
        /* 303 (See Other) means that the action was taken, and must not be sent again. */
        if (status / 100 == 2 || (payload && status == 303))
            return true;
    }
    return fail_status(status, link, body, password, error);
}

json_t *redfish_get(const PowerSettings *power, const char *link, GError **error)
{
    g_autoptr(GString) body = g_string_new(NULL);
    if (!request(power, link, NULL, body, error))
        return NULL;
    json_t *resource = json_loadb(body->str, body->len, 0, NULL);
    if (!resource)
        error_set(error, ERROR_NOT_READY,
                  "%s is not JSON" HINT "check that this is a BMC, with Redfish enabled", link);
    return resource;
}

bool redfish_post(const PowerSettings *power, const char *link, const char *json, GError **error)
{
    g_autoptr(GString) body = g_string_new(NULL);
    return request(power, link, json, body, error);
}
