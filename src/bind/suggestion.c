#include "bind/suggestion.h"

#include <ctype.h>
#include <stdio.h>

enum { LONGEST_COMPARED = 64 };

static bool same_letter(char a, char b) { return tolower((uint8_t)a) == tolower((uint8_t)b); }

/* How many letters must be added, dropped, changed or swapped with a neighbour. Case does not count. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) cost[i][0] = i;
    for (size_t j = 0; j <= b_length; j++) cost[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        for (size_t j = 1; j <= b_length; j++) {
            int least = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            least = MIN(least, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                least = MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = least;
        }
    }
    return cost[a_length][b_length];
}

void suggestion_consider(Suggestion *suggestion, const char *name) {
    size_t wanted_length = strlen(suggestion->wanted), length = strlen(name);
    if (MAX(wanted_length, length) > LONGEST_COMPARED) return;
    size_t distance = edit_distance(suggestion->wanted, wanted_length, name, length);
    if (distance > MAX(wanted_length, length) / 3 && !suggestion->takes_any) return;
    if (suggestion->best && distance >= suggestion->distance) return;
    suggestion->best = name;
    suggestion->distance = distance;
}

Status suggestion_offer(const Suggestion *suggestion, Status failure) {
    if (!suggestion->best) return failure;
    char *message = failure.error->message;
    size_t length = strlen(message);
    snprintf(message + length, sizeof failure.error->message - length, "; did you mean '%s'?",
             suggestion->best);
    return failure;
}
