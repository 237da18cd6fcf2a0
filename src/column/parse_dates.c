#include "column/parse_dates.h"

DayTables day_tables;

static int32_t day_of_year(Date date) {
    return date_is_valid(date) ? ticks_to_day_of_year(date_to_ticks(date)) - 1 : NO_SUCH_DAY;
}

void prepare_day_tables(void) {
    enum { COMMON_YEAR = 1, LEAP_YEAR = 4 };
    if (day_tables.before_year[0] == NO_SUCH_DAY) return;
    for (int year = 1; year <= MAX_YEAR; year++) {
        day_tables.before_year[year] = ticks_to_days(date_to_ticks((Date){year, 1, 1}));
        day_tables.is_leap[year] = year_is_leap(year);
    }
    for (int i = 0; i < MONTH_AND_DAY_LIMIT; i++) {
        day_tables.of_year[i][0] = day_of_year((Date){COMMON_YEAR, i / 100, i % 100});
        day_tables.of_year[i][1] = day_of_year((Date){LEAP_YEAR, i / 100, i % 100});
    }
    day_tables.before_year[0] = NO_SUCH_DAY;
}
