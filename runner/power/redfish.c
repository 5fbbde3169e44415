/*
 * Switches a host over Redfish (DMTF DSP0266). Only the path of the service root is fixed. All
 * other resources are found by following its links.
 */
#include "base/text.h"
#include "power/power_backend.h"

#define SERVICE_ROOT "/redfish/v1/"
#define MOST_PAGES 100
#define USE_ANOTHER HINT "use `ipmi` or `command` for this host's power"

typedef struct {
    const PowerSettings *power;
    const char *link;
} RedfishSystem;

static GPtrArray *list_systems(const PowerSettings *power, GError **error)
{
    g_autoptr(json_t) page = redfish_get(power, SERVICE_ROOT, error);
    if (!page)
        return NULL;
    g_autoptr(GPtrArray) links = list_new(g_free);
    const char *next = json_get_text(json_object_get(page, "Systems"), "@odata.id");
    for (int pages = 0; next && pages < MOST_PAGES; pages++) {
        json_t *following = redfish_get(power, next, error);
        json_decref(page);
        page = following;
        if (!page)
            return NULL;
        const json_t *members = json_object_get(page, "Members");
        for (size_t i = 0; i < json_array_size(members); i++) {
            const char *link = json_get_text(json_array_get(members, i), "@odata.id");
            if (link)
                strings_add_once(links, link);
        }
        next = json_get_text(page, "Members@odata.nextLink");
    }
    return g_steal_pointer(&links);
}

static char *find_system(const PowerSettings *power, GError **error)
{
    g_autoptr(GPtrArray) links = list_systems(power, error);
    if (!links)
        return NULL;
    g_autoptr(GPtrArray) ids = list_new(g_free);
    FOR_EACH (const char, link, links) {
        char *id = g_path_get_basename(link);
        g_ptr_array_add(ids, id);
        if (power->system ? streq(power->system, id) || streq(power->system, link)
                          : links->len == 1)
            return g_strdup(link);
    }

    g_autofree char *choices = strings_join(ids, ", ");
    if (ids->len == 0)
        error_set(error, ERROR_NOT_READY, "the BMC lists no system" USE_ANOTHER);
    else if (power->system)
        error_set(error, ERROR_NOT_READY,
                  "the BMC has no system \"%s\"" HINT "set `system` to one of: %s", power->system,
                  choices);
    else
        error_set(error, ERROR_NOT_READY,
                  "the BMC has several systems" HINT "set `system` to one of: %s", choices);
    return NULL;
}

static bool state_of(const json_t *resource, ChassisState *state, GError **error)
{
    const char *word = json_get_text(resource, "PowerState");
    *state = streq(word, "Off") ? CHASSIS_OFF : streq(word, "On") ? CHASSIS_ON : CHASSIS_CHANGING;
    return word || fail(error, ERROR_NOT_READY, "the BMC's system has no PowerState" USE_ANOTHER);
}

static const json_t *reset_action(const json_t *resource)
{
    return json_object_get(json_object_get(resource, "Actions"), "#ComputerSystem.Reset");
}

/* Lists the allowed kinds of reset. The list is empty if the service does not tell them. */
static GPtrArray *allowed_resets(const PowerSettings *power, const json_t *action, GError **error)
{
    const json_t *values = json_object_get(action, "ResetType@Redfish.AllowableValues");
    const char *link = values ? NULL : json_get_text(action, "@Redfish.ActionInfo");
    g_autoptr(json_t) info = link ? redfish_get(power, link, error) : NULL;
    if (link && !info)
        return NULL;
    const json_t *parameters = json_object_get(info, "Parameters");
    for (size_t i = 0; i < json_array_size(parameters); i++)
        if (streq(json_get_text(json_array_get(parameters, i), "Name"), "ResetType"))
            values = json_object_get(json_array_get(parameters, i), "AllowableValues");

    GPtrArray *allowed = list_new(g_free);
    for (size_t i = 0; i < json_array_size(values); i++)
        if (json_is_string(json_array_get(values, i)))
            strings_add_once(allowed, json_string_value(json_array_get(values, i)));
    return allowed;
}

/* Each step chooses anew, since a service may list only what the present state allows. */
static const char *choose_reset(const PowerSettings *power, const json_t *action,
                                ChassisState wanted, GError **error)
{
    if (!json_get_text(action, "target")) {
        error_set(error, ERROR_NOT_READY, "the BMC's system has no reset action" USE_ANOTHER);
        return NULL;
    }
    g_autoptr(GPtrArray) allowed = allowed_resets(power, action, error);
    if (!allowed)
        return NULL;
    const char *usual = wanted == CHASSIS_ON ? "On" : "ForceOff";
    if (allowed->len == 0 || strings_contain(allowed, usual))
        return usual;
    if (wanted == CHASSIS_ON && strings_contain(allowed, "ForceOn"))
        return "ForceOn";
    g_autofree char *others = strings_join(allowed, ", ");
    error_set(error, ERROR_NOT_READY, "the BMC's system does not allow %s, only %s" USE_ANOTHER,
              usual, others);
    return NULL;
}

static bool read_state(const void *bmc, ChassisState *state, GError **error)
{
    const RedfishSystem *system = bmc;
    g_autoptr(json_t) resource = redfish_get(system->power, system->link, error);
    return resource && state_of(resource, state, error);
}

static bool request_state(const void *bmc, ChassisState state, GError **error)
{
    const RedfishSystem *system = bmc;
    g_autoptr(json_t) resource = redfish_get(system->power, system->link, error);
    const json_t *action = reset_action(resource);
    const char *type = resource ? choose_reset(system->power, action, state, error) : NULL;
    if (!type)
        return false;
    g_autofree char *payload = g_strdup_printf("{\"ResetType\": \"%s\"}", type);
    return redfish_post(system->power, json_get_text(action, "target"), payload, error);
}

static char *describe(const PowerSettings *power)
{
    return g_strdup_printf("Redfish at %s", power->address);
}

/* Reads the UUID, and checks that a reset is allowed before a hung host depends on one. */
static bool identify(const PowerSettings *power, char **uuid, GError **error)
{
    g_autofree char *link = find_system(power, error);
    g_autoptr(json_t) resource = link ? redfish_get(power, link, error) : NULL;
    ChassisState state;
    if (!resource || !state_of(resource, &state, error) ||
        !choose_reset(power, reset_action(resource),
                      state == CHASSIS_OFF ? CHASSIS_ON : CHASSIS_OFF, error))
        return false;
    *uuid = g_strdup(json_get_text(resource, "UUID"));
    return true;
}

static bool cycle(const PowerSettings *power, GError **error)
{
    g_autofree char *link = find_system(power, error);
    return link &&
           bmc_cycle(&(Chassis){read_state, request_state, &(RedfishSystem){power, link}}, error);
}

const PowerBackend redfish_backend = {describe, identify, cycle};
