/* The Gregorian calendar of DateTime, years 1 to 9999. Day 0 and tick 0 are the start of the year 1.
 *
 * The conversions count years from March, so that the leap day comes last, and need no table or branch (Neri
 * and Schneider, "Euclidean affine functions and their application to calendar algorithms", 2022). */
#pragma once

#include "base/common.h"

#define TICKS_PER_MICROSECOND INT64_C(10)
#define TICKS_PER_MILLISECOND INT64_C(10000)
#define TICKS_PER_SECOND (1000 * TICKS_PER_MILLISECOND)
#define TICKS_PER_MINUTE (60 * TICKS_PER_SECOND)
#define TICKS_PER_HOUR (60 * TICKS_PER_MINUTE)
#define TICKS_PER_DAY (24 * TICKS_PER_HOUR)
#define DATETIME_MAX_TICKS (3652059 * TICKS_PER_DAY - 1)
#define UNIX_EPOCH_TICKS (719162 * TICKS_PER_DAY)

enum {
    MAX_YEAR = 9999,
    TICK_DIGITS = 7, /* the decimals of a second */
    DAYS_FROM_MARCH_TO_JANUARY = 306,
};

/* Month and day count from 1. */
typedef struct Date {
    int year, month, day;
} Date;

typedef struct TimeOfDay {
    int hour, minute, second;
    int fraction; /* in ticks */
} TimeOfDay;

static inline bool ticks_are_valid(int64_t ticks) { return (uint64_t)ticks <= DATETIME_MAX_TICKS; }

static inline bool year_is_leap(int year) { return (year & (year % 25 ? 3 : 15)) == 0; }

static inline int days_in_month(int year, int month) {
    return month == 2 ? 28 + year_is_leap(year) : 30 | (month ^ month >> 3);
}

static inline bool date_is_valid(Date date) {
    return date.year >= 1 && date.year <= MAX_YEAR && date.month >= 1 && date.month <= 12 && date.day >= 1 &&
           date.day <= days_in_month(date.year, date.month);
}

static inline bool time_is_valid(int hour, int minute, int second) {
    return ((unsigned)hour < 24) & ((unsigned)minute < 60) & ((unsigned)second < 60);
}

/* The date must be valid. */
static inline int64_t date_to_ticks(Date date) {
    uint32_t early = date.month <= 2;
    uint32_t year = date.year - early, month = date.month + 12 * early, century = year / 100;
    uint32_t days = 1461 * year / 4 - century + century / 4 + (979 * month - 2919) / 32 + date.day - 1;
    return (days - DAYS_FROM_MARCH_TO_JANUARY) * TICKS_PER_DAY;
}

static inline int64_t time_to_ticks(int hour, int minute, int second) {
    return (hour * INT64_C(3600) + minute * INT64_C(60) + second) * TICKS_PER_SECOND;
}

/* From here on `ticks` must be valid, and so without a Kind: see datetime_ticks. */

static inline uint32_t ticks_to_days(int64_t ticks) { return (uint64_t)ticks / TICKS_PER_DAY; }

static inline Date ticks_to_date(int64_t ticks) {
    uint32_t quarter_days = 4 * (ticks_to_days(ticks) + DAYS_FROM_MARCH_TO_JANUARY) + 3;
    uint32_t century = quarter_days / 146097, of_century = quarter_days % 146097 | 3;
    uint32_t year = 100 * century + of_century / 1461, day_of_year = of_century % 1461 / 4;
    uint32_t scaled = 2141 * day_of_year + 197913, early = day_of_year >= DAYS_FROM_MARCH_TO_JANUARY;
    return (Date){year + early, (scaled >> 16) - 12 * early, (scaled & 0xFFFF) / 2141 + 1};
}

static inline TimeOfDay ticks_to_time(int64_t ticks) {
    uint64_t of_day = (uint64_t)ticks % TICKS_PER_DAY;
    uint32_t seconds = of_day / TICKS_PER_SECOND, minutes = seconds / 60;
    return (TimeOfDay){minutes / 60, minutes % 60, seconds % 60, of_day % TICKS_PER_SECOND};
}

/* Sunday is 0. */
static inline int ticks_to_day_of_week(int64_t ticks) { return (ticks_to_days(ticks) + 1) % 7; }

/* 1 January is 1. */
static inline int ticks_to_day_of_year(int64_t ticks) {
    return ticks_to_days(ticks - date_to_ticks((Date){ticks_to_date(ticks).year, 1, 1})) + 1;
}

/* In English, from January and from Sunday. The short form of each is its first three letters. */
extern const char *const month_names[12];
extern const char *const day_names[7];
