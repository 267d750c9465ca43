/* A steam boiler's controller, as a program to test against specs/steam_boiler.ceg, whose requirements it follows.
 *
 * It reads a JSON object of inputs on each line, one line a cycle, and answers each with a line.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PUMPS = 4, M1 = 150, N1 = 400, N2 = 600, M2 = 850, MAX_STEAM = 25, PUMP_RATE = 15, SECONDS = 5 };
enum mode { INIT, NORMAL, DEGRADED, RESCUE, EMERGENCY };

struct messages {
    int level, steam;
    bool stop, link_down, level_broken, steam_broken, controller_broken;
    unsigned broken_pumps; /* A bit for each. */
};

static enum mode mode = INIT;
static unsigned running;
static int stop_count, rescue_left;

static bool in_danger(const struct messages *in) {
    int highest = in->level, steam = in->steam_broken ? MAX_STEAM : in->steam;
    for (int pump = 0; pump < PUMPS; pump++)
        if (running >> pump & 1) highest += PUMP_RATE * SECONDS;
    int lowest = in->level - steam * SECONDS;
    return lowest <= M1 || highest >= M2;
}

static enum mode by_health(const struct messages *in) {
    return in->broken_pumps || in->steam_broken || in->controller_broken ? DEGRADED : NORMAL;
}

static enum mode transition(const struct messages *in) {
    if (!in->stop) stop_count = 0;
    else if (++stop_count == 3) return EMERGENCY;
    if (in->link_down) return EMERGENCY;

    switch (mode) {
    case INIT:
        if (in->steam > 0 || in->level_broken) return EMERGENCY;
        return N1 <= in->level && in->level <= N2 ? by_health(in) : INIT;
    case NORMAL:
    case DEGRADED:
        if (in->level_broken) {
            rescue_left = 4;
            return RESCUE;
        }
        break;
    case RESCUE:
        if (in->steam_broken || in->controller_broken) return EMERGENCY;
        if (in->level_broken) return --rescue_left > 0 ? RESCUE : EMERGENCY;
        break;
    case EMERGENCY:
        return EMERGENCY;
    }
    return in_danger(in) ? EMERGENCY : by_health(in);
}

static void drive_pumps(const struct messages *in) {
    unsigned usable = ~in->broken_pumps & 0xF, first = usable & -usable;
    switch (mode) {
    case INIT: running = in->level < N1 ? first : 0; break;
    case RESCUE: running = in->steam ? first : 0; break;
    case EMERGENCY: running = 0; break;
    default:
        if (in->level < N1) running = usable;
        else if (in->level > N2) running = 0;
        else running &= usable;
    }
}

/* A whole number or a truth, by its key in a flat JSON object. */
static int value(const char *line, const char *key) {
    char pattern[40], word[16];
    snprintf(pattern, sizeof pattern, "\"%s\":", key);
    const char *at = strstr(line, pattern);
    if (!at || sscanf(at + strlen(pattern), " %15[^,}]", word) != 1) abort();
    return word[0] == 't' ? 1 : atoi(word);
}

int main(void) {
    static const char *names[] = {"initialization", "normal", "degraded", "rescue", "emergency_stop"};
    char line[512], key[16];
    while (fgets(line, sizeof line, stdin)) {
        struct messages in = {
            .level = value(line, "level"),
            .steam = value(line, "steam"),
            .stop = value(line, "stop"),
            .link_down = value(line, "transmission_failed"),
            .level_broken = value(line, "level_unit_failed"),
            .steam_broken = value(line, "steam_unit_failed"),
            .controller_broken = value(line, "controllers_failed"),
        };
        for (int pump = 0; pump < PUMPS; pump++) {
            snprintf(key, sizeof key, "pump%d_failed", pump + 1);
            in.broken_pumps |= value(line, key) << pump;
        }
        mode = transition(&in);
        drive_pumps(&in);
        printf("{\"current_mode\": \"%s\", \"valve_open\": %d", names[mode], mode == INIT && in.level > N2);
        for (int pump = 0; pump < PUMPS; pump++) printf(", \"pump%d_on\": %u", pump + 1, running >> pump & 1);
        puts("}");
        fflush(stdout);
    }
    return 0;
}
