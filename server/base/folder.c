#include "fanwire/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "fanwire/log.h"

bool folder_make(const char *path) {
    char *parent = text_copy(path);
    for (char *slash = strchr(parent, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(parent, S_IRWXU); // a failure here shows below
        *slash = '/';
    }
    free(parent);
    return mkdir(path, S_IRWXU) == 0 || errno == EEXIST ||
           log_fatal("cannot make the directory %s: %s", path, strerror(errno));
}
