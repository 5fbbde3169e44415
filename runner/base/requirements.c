#include "base/requirements.h"

#include <stdio.h>

static const char *const status_names[] = {
    [REQUIREMENT_MET] = "ok", [REQUIREMENT_LIMITED] = "limited", [REQUIREMENT_LACKING] = "lacking"};

static void requirement_free(Requirement *requirement)
{
    g_free(requirement->name);
    g_free(requirement->detail);
    g_free(requirement->fix);
    g_free(requirement);
}

GPtrArray *requirements_new(void)
{
    return list_new(requirement_free);
}

void requirements_add(GPtrArray *requirements, RequirementStatus status, const char *name,
                      const char *fix, const char *detail_format, ...)
{
    va_list values;
    va_start(values, detail_format);
    Requirement *requirement = g_new(Requirement, 1);
    *requirement = (Requirement){status, g_strdup(name), g_strdup_vprintf(detail_format, values),
                                 status == REQUIREMENT_MET ? NULL : g_strdup(fix)};
    va_end(values);
    g_ptr_array_add(requirements, requirement);
}

bool requirements_are_met(const GPtrArray *requirements, const char *machine, GError **error)
{
    g_autoptr(GString) lacks = g_string_new(NULL);
    FOR_EACH (const Requirement, requirement, requirements)
        if (requirement->status == REQUIREMENT_LACKING)
            g_string_append_printf(lacks, "\n  %s: %s" HINT "%s", requirement->name,
                                   requirement->detail, requirement->fix);
    return lacks->len == 0 ||
           fail(error, ERROR_NOT_READY, "%s is not ready:%s", machine, lacks->str);
}

void requirements_print(const GPtrArray *requirements)
{
    FOR_EACH (const Requirement, requirement, requirements) {
        printf("%-8s %-19s %s\n", status_names[requirement->status], requirement->name,
               requirement->detail);
        if (requirement->fix)
            printf("%-8s %s\n", "  fix:", requirement->fix);
    }
}

json_t *requirements_as_json(const GPtrArray *requirements)
{
    json_t *list = json_array();
    FOR_EACH (const Requirement, requirement, requirements) {
        json_t *object = json_object();
        json_object_set_new(object, "name", json_text(requirement->name));
        json_object_set_new(object, "status", json_text(status_names[requirement->status]));
        json_object_set_new(object, "detail", json_text(requirement->detail));
        json_object_set_new(object, "fix", json_text(requirement->fix));
        json_array_append_new(list, object);
    }
    return list;
}
