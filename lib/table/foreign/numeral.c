#include "table/foreign/numeral.h"

#include "base/date.h"

#define BYTES(shift) ((fixed)FIXED_ONE << (shift))
#define SECONDS(count) ((fixed)FIXED_ONE * 1000 * (count))

/* Windows tools mean 1024 by K, and so do these. */
static const struct unit units[] = {
    {"B byte bytes", COLUMN_BYTES, BYTES(0), true},
    {"K", COLUMN_BYTES, BYTES(10), true},
    {"KB KiB", COLUMN_BYTES, BYTES(10), false},
    {"MB MiB", COLUMN_BYTES, BYTES(20), false},
    {"GB GiB", COLUMN_BYTES, BYTES(30), false},
    {"TB TiB", COLUMN_BYTES, BYTES(40), false},
    {"PB PiB", COLUMN_BYTES, BYTES(50), false},
    {"ns", COLUMN_DURATION, FIXED_NS, true},
    {"100ns", COLUMN_DURATION, (fixed)100 * FIXED_NS, true},
    {"us \xC2\xB5s \xCE\xBCs \xCE\x9Cs usec microseconds", COLUMN_DURATION, (fixed)1000 * FIXED_NS, false},
    {"ms msec milliseconds", COLUMN_DURATION, FIXED_ONE, false},
    {"s sec secs seconds", COLUMN_DURATION, SECONDS(1), false},
    {"min minutes", COLUMN_DURATION, SECONDS(60), false},
    {"h hours", COLUMN_DURATION, SECONDS(3600), false},
    {"%", COLUMN_RATIO, FIXED_ONE, false},
};

const struct unit *unit_named(struct str name)
{
    for (size_t i = 0; i < COUNT(units) && name.len; i++)
        if (str_among(name, units[i].names))
            return &units[i];
    return NULL;
}

bool is_missing(struct str text)
{
    text = str_trim(text);
    return !text.len ||
           (!is_digit(text.ptr[0]) && (str_among(text, "n/a na null") || str_is(text, "Nicht zutreffend")));
}

static bool take(struct str *text, const char *prefix)
{
    bool there = text->len && text->ptr[0] == prefix[0] && str_starts(*text, prefix);
    *text = there ? str_skip(*text, strlen(prefix)) : *text;
    return there;
}

/* Takes a mark that has a digit after it. Every kind of space, and the Swiss apostrophe, read as ' '. */
static char take_mark(struct str *text)
{
    struct str rest = *text;
    char mark = (char)(take(&rest, ".") ? '.' : take(&rest, ",") ? ',' : 0);
    if (!mark && (take(&rest, " ") || take(&rest, "\xC2\xA0") || take(&rest, "\xE2\x80\xAF") ||
                  take(&rest, "\xE2\x80\x89") || take(&rest, "'") || take(&rest, "\xE2\x80\x99")))
        mark = ' ';
    if (!mark || !rest.len || !is_digit(rest.ptr[0]))
        return 0;
    *text = rest;
    return mark;
}

/* Digits past the 24th only scale the number. */
static size_t take_digits(struct str *text, struct numeral *numeral)
{
    size_t count = 0;
    for (; count < text->len && count < 400 && is_digit(text->ptr[count]); count++) {
        if (numeral->digits < (fixed)1000000000000 * 100000000000)
            numeral->digits = numeral->digits * 10 + (text->ptr[count] - '0');
        else
            numeral->exponent++;
    }
    *text = str_skip(*text, count);
    return count;
}

static bool parse_digits_and_marks(struct str *text, struct numeral *numeral)
{
    bool leading_zero = str_starts(*text, "0");
    size_t first = take_digits(text, numeral), last = first, marks = 0;
    bool groups_well = first >= 1 && first <= 3 && !leading_zero;
    char group_mark = 0, last_mark = 0;
    for (char mark; marks < 16 && (mark = take_mark(text)); marks++) {
        /* The mark before this one was not the decimal one. India groups by two, except at the end. */
        if (marks && (!groups_well || (group_mark && last_mark != group_mark) ||
                      (last != 3 && (last != 2 || mark != last_mark))))
            return false;
        group_mark = last_mark;
        last_mark = mark;
        last = take_digits(text, numeral);
    }
    if (!marks)
        return first > 0;
    if (last_mark == group_mark || last_mark == ' ') {
        numeral->decimal_mark = (char)(last_mark == ',' ? '.' : last_mark == '.' ? ',' : 0);
        return groups_well && last == 3 && (!group_mark || last_mark == group_mark);
    }
    numeral->exponent -= (int)last;
    *(marks == 1 && groups_well && last == 3 ? &numeral->ambiguous : &numeral->decimal_mark) = last_mark;
    return true;
}

static void parse_exponent(struct str *text, struct numeral *numeral)
{
    struct str rest = *text;
    struct numeral power = {0};
    if (!take(&rest, "e") && !take(&rest, "E"))
        return;
    bool negative = !take(&rest, "+") && take(&rest, "-");
    if (take_digits(&rest, &power) - 1 >= 3)
        return;
    *text = rest;
    numeral->exponent += (int)(negative ? -power.digits : power.digits);
    if (numeral->ambiguous)
        numeral->decimal_mark = numeral->ambiguous;
    numeral->ambiguous = 0;
}

bool numeral_parse(struct str text, struct numeral *numeral)
{
    *numeral = (struct numeral){0};
    text = str_trim(text);
    bool negative = !take(&text, "+") && (take(&text, "-") || take(&text, "\xE2\x88\x92"));
    uint64_t whole;
    if (parse_uint(text, &whole)) {
        numeral->digits = whole;
    } else {
        if (!parse_digits_and_marks(&text, numeral))
            return false;
        parse_exponent(&text, numeral);
        numeral->unit = unit_named(str_trim(text));
        if (text.len && !numeral->unit)
            return false;
    }
    numeral->digits = negative ? -numeral->digits : numeral->digits;
    return true;
}

bool numeral_value(const struct numeral *numeral, bool mark_groups, fixed worth, fixed *value)
{
    int exponent = numeral->exponent + (numeral->ambiguous && mark_groups ? 3 : 0);
    __int128 product, divisor = 1;
    for (; exponent < 0 && worth % 1000 == 0; exponent += 3)
        worth /= 1000;
    if (__builtin_mul_overflow(numeral->digits, worth, &product))
        return false;
    for (; exponent > 0 && fixed_abs(product) <= FIXED_LIMIT; exponent--)
        product *= 10;
    for (; exponent < 0 && divisor < (fixed)1 << 120; exponent++)
        divisor *= 10;
    if (fixed_abs(product) > (fixed)1 << 124)
        return false;
    *value = exponent < 0 ? 0 : divisor == 1 ? product : fixed_divide(product, divisor);
    return fixed_abs(*value) <= FIXED_LIMIT;
}

bool parse_amount(struct str text, fixed *value, const struct unit **unit)
{
    struct numeral numeral;
    if (!numeral_parse(text, &numeral) || memchr(text.ptr, ',', text.len) || numeral.decimal_mark == ',')
        return false;
    *unit = numeral.unit;
    return numeral_value(&numeral, false, numeral.unit ? numeral.unit->worth : FIXED_ONE, value);
}

bool parse_duration(struct str text, int64_t *ns)
{
    fixed value;
    const struct unit *unit;
    return parse_amount(text, &value, &unit) && (!unit || unit->type == COLUMN_DURATION) &&
           (*ns = fixed_ns(value)) != UNKNOWN;
}

/* Takes between `least` and `most` digits; -1 if there are fewer. */
static int take_number(struct str *text, size_t least, size_t most)
{
    size_t count = 0;
    int value = 0;
    for (; count < MIN(most, text->len) && is_digit(text->ptr[count]); count++)
        value = value * 10 + (text->ptr[count] - '0');
    *text = str_skip(*text, count);
    return count < least ? -1 : value;
}

static int64_t take_fraction(struct str *text)
{
    int64_t fraction = 0, worth = FILETIME_SECOND;
    if (take(text, ".") || take(text, ","))
        for (int digit; (digit = take_number(text, 1, 1)) >= 0;)
            fraction += digit * (worth /= 10);
    return fraction;
}

bool clock_parse(struct str *text, int64_t *time)
{
    int hours = take_number(text, 1, 6), minutes = take(text, ":") ? take_number(text, 2, 2) : -1;
    int seconds = take(text, ":") ? take_number(text, 2, 2) : 0;
    int64_t fraction = take_fraction(text);
    struct str rest = str_trim(*text);
    take(&rest, "\xE2\x80\xAF");
    bool morning = str_is_nocase(str_head(rest, 2), "AM"), afternoon = str_is_nocase(str_head(rest, 2), "PM");
    if (hours < 0 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 60 ||
        ((morning || afternoon) && hours > 12))
        return false;
    if (morning || afternoon) {
        hours = hours % 12 + (afternoon ? 12 : 0);
        *text = str_skip(rest, 2);
    }
    *time = (((int64_t)hours * 60 + minutes) * 60 + seconds) * FILETIME_SECOND + fraction;
    return true;
}

static int64_t filetime_of(int year, int month, int day, int64_t time)
{
    bool valid = year >= 1601 && month >= 1 && month <= 12 && day >= 1 && day <= date_month_length(year, month);
    return valid ? date_days(year, month, day) * FILETIME_DAY + time : UNKNOWN;
}

/* WMI's form: yyyymmddHHMMSS.ffffff, then the zone in minutes. */
static bool parse_dmtf(struct str text, struct moment *moment)
{
    int parts[6];
    for (size_t i = 0; i < COUNT(parts); i++)
        if ((parts[i] = take_number(&text, i ? 2 : 4, i ? 2 : 4)) < 0)
            return false;
    int64_t fraction = take_fraction(&text);
    int sign = take(&text, "+") ? 1 : take(&text, "-") ? -1 : 0, zone = take_number(&text, 3, 3);
    int64_t time =
        (((int64_t)parts[3] * 60 + parts[4] - (int64_t)sign * zone) * 60 + parts[5]) * FILETIME_SECOND + fraction;
    moment->day_first = moment->month_first = filetime_of(parts[0], parts[1], parts[2], time);
    moment->utc = true;
    return sign && zone >= 0 && !text.len && moment->day_first != UNKNOWN;
}

/* What follows a date: nothing, or a time of day and perhaps a zone. */
static bool parse_time_of_day(struct str text, int64_t *time, bool *utc)
{
    take(&text, "T");
    take(&text, ",");
    text = str_trim(text);
    *time = 0;
    if (text.len && (!clock_parse(&text, time) || *time > FILETIME_DAY))
        return false;
    text = str_trim(text);
    int sign = take(&text, "+") ? 1 : take(&text, "-") ? -1 : 0;
    *utc = sign || take(&text, "Z") || take(&text, "UTC");
    if (sign) {
        int hours = take_number(&text, 2, 2);
        take(&text, ":");
        *time -= sign * ((int64_t)hours * 60 + take_number(&text, 0, 2)) * 60 * FILETIME_SECOND;
        return hours >= 0 && !text.len;
    }
    return !text.len;
}

bool moment_parse(struct str text, struct moment *moment)
{
    text = str_trim(text);
    if (text.len == 25 && text.ptr[14] == '.' && parse_dmtf(text, moment))
        return true;
    int first = take_number(&text, 1, 4);
    const char *mark = take(&text, "/") ? "/" : take(&text, "-") ? "-" : take(&text, ".") ? "." : NULL;
    int second = take_number(&text, 1, 2), third = mark && take(&text, mark) ? take_number(&text, 1, 4) : -1;
    int64_t time;
    if (third < 0 || !parse_time_of_day(text, &time, &moment->utc))
        return false;
    moment->day_first = first > 31 ? filetime_of(first, second, third, time) : filetime_of(third, second, first, time);
    moment->month_first = first > 31 || *mark == '.' ? moment->day_first : filetime_of(third, first, second, time);
    return moment->day_first != UNKNOWN || moment->month_first != UNKNOWN;
}
