#include "base/secret.h"

#define SECRET_WORD                                                                                \
    "(?:pass(?:word|wd|phrase)|pwd|secret|token|credentials?|(?:api|access|private)[_-]?key)"
#define QUOTED "'(?:[^'\\\\]|\\\\.|'')*'?|\"(?:[^\"\\\\]|\\\\.)*\"?"

/* \K starts the match at the secret itself, so that what names it is kept. */
#define IN_ASSIGNMENT SECRET_WORD "(?:_key|_id)?\\s*=\\s*\\K(?:" QUOTED "|[^\\s'\"]+)"
#define IN_SQL "\\bpassword\\s+e?\\K(?:'(?:[^']|'')*'?)"
#define IN_OPTION "--[\\w-]*" SECRET_WORD "\\s+\\K(?:" QUOTED "|[^\\s-]\\S*)"
#define IN_URL                                                                                     \
    "(?:://|iscsi:)\\K(?:[^/\\s:]*:\\S+|[^/\\s]+)(?=@)|[?&](?:key|sig|signature)=\\K[^&\\s]+"

/* No pattern can find a password in a shell command, such as archive_command. */
#define SECRET_NAME                                                                                \
    "^(?!vm\\.pin)\\S*(?:" SECRET_WORD                                                             \
    "|(?:\\b|_)(?:pass|pw|auth|salt|jwt|pin|login)|[._]key|_command)\\z"

/* This pattern matches the name of an extension's or application's setting, or its matrix path. */
#define CUSTOM_SETTING                                                                             \
    "^(?:postgres\\.|(?!(?:postgres|sysctl|sysfs|vm|build|workloads)\\.))\\w+\\.[\\w.]+\\z"
#define PLAIN_VALUE "^(?:[-+]?[0-9.]{1,12} ?[a-z%]{0,3}|(?-i)[a-z_, ]{0,20})\\z"

static const GRegex *compile_once(GRegex **regex, const char *pattern)
{
    if (!*regex)
        *regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    return *regex;
}

char *secrets_hide(const char *text)
{
    static GRegex *secret;
    /* Most of a large campaign's millions of texts are single words, which the regex would slow. */
    if (!text || !strpbrk(text, "=@ \t\n"))
        return g_strdup(text);
    const GRegex *regex = compile_once(&secret, IN_ASSIGNMENT "|" IN_SQL "|" IN_OPTION "|" IN_URL);
    return g_regex_replace_literal(regex, text, -1, 0, HIDDEN, 0, NULL) ?: g_strdup(HIDDEN);
}

static bool names_secret(const char *name)
{
    static GRegex *regex;
    return g_regex_match(compile_once(&regex, SECRET_NAME), name, 0, NULL);
}

char *secrets_hide_free_text(const char *name, const char *value)
{
    static GRegex *plain;
    const bool is_shown =
        !names_secret(name) && g_regex_match(compile_once(&plain, PLAIN_VALUE), value, 0, NULL);
    return g_strdup(is_shown ? value : HIDDEN);
}

char *secrets_hide_value(const char *name, const char *value)
{
    static GRegex *custom;
    /* The matrix's own key `pin` holds CPUs. */
    if (!name || !value || streq(name, "pin"))
        return secrets_hide(value);
    if (strchr(name, '.') && g_regex_match(compile_once(&custom, CUSTOM_SETTING), name, 0, NULL))
        return secrets_hide_free_text(name, value);
    return names_secret(name) ? g_strdup(HIDDEN) : secrets_hide(value);
}
