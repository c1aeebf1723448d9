#include "tma1/cli/terminal.h"

#include "tma1/base/fs.h"
#include "tma1/base/text.h"

#include <locale.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#define ELLIPSIS 0x2026
#define FALLBACK_COLUMNS 80

size_t terminal_columns(int fd)
{
    int64_t columns;
    if (str_to_int(str_of(getenv("COLUMNS")), &columns) && columns > 0)
        return (size_t)columns;
    if (!isatty(fd))
        return TERMINAL_UNLIMITED;
    struct winsize size;
    return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : FALLBACK_COLUMNS;
}

/* Output is UTF-8 whatever the user's locale says, so widths come from a UTF-8 locale. */
static locale_t utf8_locale(void)
{
    static const char *const names[] = {"C.UTF-8", "en_US.UTF-8", "UTF-8", "", "C"};
    static locale_t locale;
    for (size_t i = 0; !locale && i < COUNT_OF(names); i++)
        locale = newlocale(LC_CTYPE_MASK, names[i], (locale_t)0);
    return locale;
}

static size_t take_width(struct str *rest)
{
    uint32_t code_point = text_next(rest);
    if (code_point < 0x80)
        return 1;
    locale_t before = uselocale(utf8_locale());
    int width = wcwidth((wchar_t)code_point);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

size_t terminal_width(struct str text)
{
    size_t width = 0;
    while (text.len > 0)
        width += take_width(&text);
    return width;
}

static struct str head_of_width(struct str text, size_t width)
{
    struct str rest = text;
    size_t len = 0;
    for (size_t used = 0; rest.len > 0; len = text.len - rest.len) {
        used += take_width(&rest);
        if (used > width)
            break;
    }
    return str_head(text, len);
}

static struct str tail_of_width(struct str text, size_t width)
{
    for (size_t left = terminal_width(text); left > width;)
        left -= take_width(&text);
    /* Accents whose letter is gone go with it. */
    return str_skip(text, head_of_width(text, 0).len);
}

void terminal_add_cut(struct buf *out, struct str text, size_t width, bool keep_end)
{
    if (terminal_width(text) <= width) {
        buf_add_str(out, text);
        return;
    }
    if (width == 0)
        return;
    size_t room = width - 1;
    struct str head = head_of_width(text, keep_end ? room / 3 : room);
    buf_add_str(out, head);
    text_add_char(out, ELLIPSIS);
    if (keep_end)
        buf_add_str(out, tail_of_width(text, room - terminal_width(head)));
}

void terminal_add_wrapped(struct buf *out, struct str text, size_t width)
{
    size_t used = 0;
    struct str word;
    while (str_split(&text, ' ', &word)) {
        size_t word_width = terminal_width(word);
        if (used > 0) {
            bool fits = used + 1 + word_width <= width;
            buf_add_char(out, fits ? ' ' : '\n');
            used = fits ? used + 1 : 0;
        }
        buf_add_str(out, word);
        used += word_width;
    }
    buf_add_char(out, '\n');
}

bool terminal_shows_progress(void)
{
    return isatty(STDERR_FILENO) && !str_is(str_of(getenv("TERM")), "dumb");
}

void terminal_replace_line(struct str text)
{
    (void)fs_write_all(STDERR_FILENO, STR("\r\033[K"));
    (void)fs_write_all(STDERR_FILENO, text);
}

void terminal_complain(const char *who, struct str text)
{
    struct buf line = BUF_INIT;
    buf_printf(&line, "%s: ", who);
    terminal_add_text(&line, text);
    buf_add_char(&line, '\n');
    (void)fs_write_all(STDERR_FILENO, buf_str(&line));
    buf_release(&line);
}
