#include "table/total_labels.h"
#include "base/text.h"

#define WORD(text) \
    { \
        text, sizeof(text) - 1 \
    }

/* clang-format off */
static const struct str words[] = {
    WORD("total"), WORD("totals"), WORD("subtotal"), WORD("grandtotal"), WORD("sum"), WORD("sous-total"), WORD("somme"),
    WORD("gesamt"), WORD("gesamtergebnis"), WORD("ergebnis"), WORD("summe"), WORD("gesamtsumme"), WORD("totale"),
    WORD("totaal"), WORD("eindtotaal"), WORD("totalt"), WORD("totalsumma"), WORD("totalsum"), WORD("hovedtotal"),
    WORD("heildarsumma"), WORD("samtals"), WORD("summen"), WORD("kokku"), WORD("kopā"), WORD("viso"), WORD("skupaj"),
    WORD("общо"), WORD("укупно"), WORD("subtotale"), WORD("zwischensumme"), WORD("teilergebnis"), WORD("loppusumma"),
    WORD("summa"), WORD("suma"), WORD("soma"), WORD("razem"), WORD("celkem"), WORD("součet"), WORD("súčet"), WORD("spolu"),
    WORD("összesen"), WORD("összeg"), WORD("végösszeg"), WORD("yhteensä"), WORD("toplam"), WORD("ukupno"), WORD("jumlah"),
    WORD("tổng"), WORD("итог"), WORD("итого"), WORD("всего"), WORD("разом"), WORD("підсумок"), WORD("σύνολο"),
    WORD("άθροισμα"), WORD("合計"), WORD("総計"), WORD("集計"), WORD("小計"), WORD("总计"), WORD("合计"), WORD("汇总"),
    WORD("總計"), WORD("합계"), WORD("총합계"), WORD("요약"), WORD("الإجمالي"), WORD("المجموع"), WORD("סכום"), WORD("कुल"), WORD("รวม"),
};
/* clang-format on */

static bool is_total_word(struct str word)
{
    word = str_skip(word, word.len && word.ptr[0] == '(');
    word.len -= word.len && (word.ptr[word.len - 1] == ':' || word.ptr[word.len - 1] == ')');
    for (size_t i = 0; i < COUNT(words); i++)
        if (words[i].len == word.len && text_equal_nocase(words[i], word))
            return true;
    return false;
}

bool is_total_label(struct str label)
{
    struct str first = str_word(&label), last = STR("");
    for (struct str word; (word = str_word(&label)).len;)
        last = word;
    return is_total_word(first) || (last.len && is_total_word(last));
}

bool is_statistic_label(struct str label)
{
    return str_among(label, "average mean median count");
}
