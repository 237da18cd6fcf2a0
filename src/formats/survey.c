#include "formats/survey.h"

void survey_free(Survey *survey) { arena_free(&survey->arena); }
void survey_save(const Survey *survey, Buffer *out) { (void)survey, (void)out; }
void survey_merge(Survey *survey, const char *saved, size_t size) { (void)survey, (void)saved, (void)size; }
Type survey_type(const SeenColumn *column) { return column->stated; }
