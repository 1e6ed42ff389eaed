#include "base/helper_path.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/span.h"

static const char *const HELPER_FOLDERS[] = {"helpers", "../lib/airlock"};

static char own_library[PATH_MAX];

/* At load time, since the loader's name for a library may be relative to the current folder. */
__attribute__((constructor)) static void remember_own_library(void)
{
    Dl_info info;
    struct link_map *object = NULL;
    if (!dladdr1(own_library, &info, (void **)&object, RTLD_DL_LINKMAP) || !object->l_name[0]
        || !realpath(object->l_name, own_library))
        own_library[0] = '\0';
}

static bool find_own_folder(char folder[PATH_MAX])
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes this pointer as a number
    const char *started_as = (const char *)getauxval(AT_EXECFN);
    if (own_library[0])
        memcpy(folder, own_library, PATH_MAX);
    else if (!realpath("/proc/self/exe", folder) && !(started_as && realpath(started_as, folder)))
        return false;
    *strrchr(folder, '/') = '\0';
    return true;
}

bool helper_path(const char *name, char path[PATH_MAX], Error *err)
{
    char folder[PATH_MAX];
    if (!find_own_folder(folder))
        return error_set_errno(err, ERROR_INTERNAL, "cannot tell where airlock is installed");
    for (size_t i = 0; i < COUNT_OF(HELPER_FOLDERS); i++) {
        int length = snprintf(path, PATH_MAX, "%s/%s/%s", folder, HELPER_FOLDERS[i], name);
        if (length < PATH_MAX && access(path, R_OK) == 0)
            return true;
    }
    error_set(err, ERROR_INTERNAL, "the helper %s is not in %s/%s or %s/%s", name, folder,
              HELPER_FOLDERS[0], folder, HELPER_FOLDERS[1]);
    return error_hint(err, "Install airlock with `make install`; the program alone is not enough.");
}
