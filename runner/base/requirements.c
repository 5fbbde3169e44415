#include "base/requirements.h"

#include <stdio.h>

static const char *const status_names[] = {
    [NEED_MET] = "ok", [NEED_LIMITED] = "limited", [NEED_LACKING] = "lacking"};

static void need_free(Need *need)
{
    g_free(need->name);
    g_free(need->detail);
    g_free(need->fix);
    g_free(need);
}

GPtrArray *needs_new(void)
{
    return list_new(need_free);
}

void needs_add(GPtrArray *needs, NeedStatus status, const char *name, const char *fix,
               const char *detail_format, ...)
{
    va_list values;
    va_start(values, detail_format);
    Need *need = g_new(Need, 1);
    *need = (Need){status, g_strdup(name), g_strdup_vprintf(detail_format, values),
                   status == NEED_MET ? NULL : g_strdup(fix)};
    va_end(values);
    g_ptr_array_add(needs, need);
}

bool needs_are_met(const GPtrArray *needs, const char *machine, GError **error)
{
    g_autoptr(GString) lacks = g_string_new(NULL);
    FOR_EACH (const Need, need, needs)
        if (need->status == NEED_LACKING)
            g_string_append_printf(lacks, "\n  %s: %s" HINT "%s", need->name, need->detail,
                                   need->fix);
    return lacks->len == 0 ||
           fail(error, ERROR_NOT_READY, "%s is not ready:%s", machine, lacks->str);
}

void needs_print(const GPtrArray *needs)
{
    FOR_EACH (const Need, need, needs) {
        printf("%-8s %-19s %s\n", status_names[need->status], need->name, need->detail);
        if (need->fix)
            printf("%-8s %s\n", "  fix:", need->fix);
    }
}

json_t *needs_as_json(const GPtrArray *needs)
{
    json_t *list = json_array();
    FOR_EACH (const Need, need, needs) {
        json_t *object = json_object();
        json_object_set_new(object, "name", json_text(need->name));
        json_object_set_new(object, "status", json_text(status_names[need->status]));
        json_object_set_new(object, "detail", json_text(need->detail));
        json_object_set_new(object, "fix", json_text(need->fix));
        json_array_append_new(list, object);
    }
    return list;
}
