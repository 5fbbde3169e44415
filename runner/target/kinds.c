#include "target/kinds.h"

/* Each kind defines its table in its own folder, and only this file refers to it. */
extern const TargetKind vm_kind, local_kind, host_kind, image_host_kind;

const TargetKind *const target_kinds[] = {&vm_kind, &local_kind, &host_kind, &image_host_kind,
                                          NULL};

const TargetKind *target_kind_named(const char *name)
{
    for (const TargetKind *const *kind = target_kinds; *kind; kind++)
        if (streq((*kind)->name, name))
            return *kind;
    return NULL;
}

const TargetWords *target_words(const char *name)
{
    static const TargetWords unknown = {.emulated_subject = "The VMs were", .rerun_options = ""};
    const TargetKind *kind = target_kind_named(name);
    return kind ? &kind->words : &unknown;
}
