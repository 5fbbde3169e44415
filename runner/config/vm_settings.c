#include "config/vm_settings.h"

#include "base/text.h"
#include "base/units.h"

static void read_pin(Fields *fields, VmSettings *vm)
{
    g_autoptr(GPtrArray) items = list_new(g_free);
    const Node *pin = field_texts(fields, "pin", items);
    if (!pin)
        return;
    g_autofree char *text = strings_join(items, ",");
    g_autoptr(GString) list = g_string_new(text);
    g_string_replace(list, ", ", ",", 0);
    vm->pin = cpu_set_parse(list->str, &vm->pin_cpus);
    if (!vm->pin && !parse_switch(text, &vm->pin))
        error_set_at(fields_error(fields), pin->at,
                     "pin: \"%s\" is no list of CPUs" HINT
                     "write true, false, or CPUs of the controller such as 2-5",
                     text);
}

static void read_backing(Fields *fields, VmSettings *vm)
{
    g_autofree char *text = NULL;
    const Node *backing = field_text(fields, "backing", &text);
    int64_t bytes;
    if (!backing || streq(text, "default"))
        return;
    if (parse_size(text, &bytes) && (bytes == 4 * KIB || bytes == 2 * MIB || bytes == GIB))
        vm->backing_kb = bytes / KIB;
    else
        error_set_at(fields_error(fields), backing->at,
                     "backing: \"%s\" is no page size" HINT "write default, 4kB, 2MB or 1GB", text);
}

VmSettings vm_settings_read(Fields *parent)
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
    const Node *memory = field_size(&fields, "memory", &vm.memory_bytes);
    field_count(&fields, "cpus", (Range){1, 255}, &vm.cpus);
    field_count(&fields, "numa_nodes", (Range){1, 16}, &vm.numa_nodes);
    read_pin(&fields, &vm);
    read_backing(&fields, &vm);
    field_word(&fields, "filesystem", filesystems, &vm.filesystem);
    field_word(&fields, "disk_cache", cache_modes, &vm.disk_cache);
    /* With less, the kernel turns transparent huge pages off by itself. */
    if (memory && vm.memory_bytes < 640 * MIB)
        error_set_at(fields_error(&fields), memory->at,
                     "memory: %s is too little for a guest" HINT "give it 640MB or more",
                     memory->text);
    fields_close_into(&fields, parent);
    return vm;
}

int64_t vm_node_bytes(const VmSettings *vm)
{
    return vm->memory_bytes / vm->numa_nodes / MIB * MIB;
}
