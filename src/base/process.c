#include "base/process.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

const char *host_name(void) {
    static char name[HOST_NAME_MAX + 1];
    if (!*name) gethostname(name, HOST_NAME_MAX);
    return name;
}

/* Messages may be lost, but writing a result to a closed standard output must still fail. */
void reserve_standard_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0) open("/dev/null", fd == STDERR_FILENO ? O_WRONLY : O_RDONLY);
}
