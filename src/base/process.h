/* What this process needs to know of its surroundings. */
#pragma once

#include "base/common.h"

const char *host_name(void);

/* The signals that end a job. Batch systems warn of a time limit with some of the rarer ones. */
#define STOP_SIGNALS SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGALRM

/* Call it before anything is opened. A file would else take the number of a standard stream that is closed,
 * and get what is printed there. */
void reserve_standard_streams(void);
