/* A shop's checkout, as a program to test against specs/checkout.ceg.
 *
 * The requirements:
 * - Gold members get 10% off from 100 EUR. Otherwise silver and gold members get 5% off from 50 EUR.
 *   That discount is rounded to the cent, halves up, and is never more than 40 EUR.
 * - A coupon is worth 5 EUR from 25 EUR. It does not add to a member's discount: the better one counts.
 * - Shipping costs 4.90 at home, 9.90 in Europe and 24.90 elsewhere, plus 1.20 for each started kilogram
 *   over two, plus 7.50 for express.
 * - Standard shipping at home is free up to 10 kg, where the goods cost 50 EUR or more after the discount.
 *
 * It reads a JSON object of inputs on each line, and answers each with a line.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum zone { DOMESTIC, EUROPE, WORLD };
enum tier { NONE, SILVER, GOLD };

struct order {
    long cents, grams;
    enum zone zone;
    enum tier tier;
    bool coupon, express;
};

static long member_discount(const struct order *order) {
    long percent = 0;
    if (order->tier == GOLD && order->cents >= 10000) percent = 10;
    else if (order->tier != NONE && order->cents >= 5000) percent = 5;
    long amount = (order->cents * percent + 50) / 100;
    return amount > 4000 ? 4000 : amount;
}

static long best_discount(const struct order *order) {
    long amount = member_discount(order);
    if (order->coupon && order->cents >= 2500 && amount < 500) amount = 500;
    return amount;
}

static long shipping_cost(const struct order *order, long goods) {
    bool standard_at_home = order->zone == DOMESTIC && !order->express;
    if (standard_at_home && order->grams <= 10000 && goods >= 5000) return 0;

    long cost = 0;
    switch (order->zone) {
    case DOMESTIC: cost = 490; break;
    case EUROPE: cost = 990; break;
    case WORLD: cost = 2490; break;
    }
    if (order->grams > 2000) cost += 120 * ((order->grams - 2000 + 999) / 1000);
    if (order->express) cost += 750;
    return cost;
}

/* The text of a value in a flat JSON object. */
static const char *field(const char *line, const char *quoted_name) {
    const char *found = strstr(line, quoted_name);
    if (!found) {
        fprintf(stderr, "%s is missing\n", quoted_name);
        exit(2);
    }
    found += strlen(quoted_name);
    return found + strspn(found, ": \"");
}

static long scaled(const char *number, int scale) {
    return (long)(atof(number) * scale + 0.5);
}

int main(void) {
    char line[512];
    while (fgets(line, sizeof line, stdin)) {
        char zone = *field(line, "\"zone\""), tier = *field(line, "\"tier\"");
        struct order order = {
            .cents = scaled(field(line, "\"subtotal\""), 100),
            .grams = scaled(field(line, "\"weight\""), 1000),
            .zone = zone == 'D' ? DOMESTIC : zone == 'E' ? EUROPE : WORLD,
            .tier = tier == 'G' ? GOLD : tier == 'S' ? SILVER : NONE,
            .coupon = *field(line, "\"coupon\"") == 't',
            .express = *field(line, "\"express\"") == 't',
        };
        long discount = best_discount(&order);
        long shipping = shipping_cost(&order, order.cents - discount);
        long total = order.cents - discount + shipping;
        printf("{\"discount\": %.2f, \"shipping\": %.2f, \"total\": %.2f}\n", discount / 100.0, shipping / 100.0,
               total / 100.0);
        fflush(stdout);
    }
    return 0;
}
