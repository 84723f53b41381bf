#include "rows.h"

#include <csv.h>
#include <ctype.h>

#include "fanwire/cell.h"

#define ROW_BYTES_MAX ((size_t)1 << 20)
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

struct rows {
    FILE *file;
    struct csv_parser parser;
    bool expects_text;
    char *problem;
    int64_t line_number;
    buffer line;

    // The row being read.
    struct row row;
    buffer text; // its cells, each followed by a NUL
    size_t starts[ROW_CELLS_MAX];
    size_t cell_count;
    bool is_complete;
};

rows *rows_new(FILE *file, char delimiter) {
    rows *rows = memory_new(sizeof *rows);
    rows->file = file;
    rewind(file);
    csv_init(&rows->parser, CSV_REPALL_NL);
    csv_set_delim(&rows->parser, (unsigned char)delimiter);
    return rows;
}

void rows_free(rows *rows) {
    if (rows) {
        csv_free(&rows->parser);
        buffer_free(&rows->line);
        buffer_free(&rows->text);
        free(rows->problem);
        free(rows);
    }
}

void rows_expect_text(rows *rows) {
    rows->expects_text = true;
}

const char *rows_problem(const rows *rows) {
    return rows->problem;
}

static bool fail(rows *rows, const char *problem) {
    if (!rows->problem) {
        rows->problem = text_format("line %lld %s", (long long)rows->row.line, problem);
    }
    return false;
}

// Between spaces, "2024-01-02 10:30" is still one time.
static bool continues_time(const rows *rows, const char *bytes, size_t length) {
    if (rows->cell_count < 3 || length < 2) {
        return false;
    }
    const char *last = rows->text.data + rows->starts[rows->cell_count - 1];
    if (!isdigit((unsigned char)last[0]) || !strpbrk(last, "-/.")) {
        return false;
    }
    if (strchr(last, ':')) {
        return bytes[0] == '+' || bytes[0] == '-' || (length == 2 && bytes[1] == 'M');
    }
    return isdigit((unsigned char)bytes[0]) && memchr(bytes, ':', length);
}

static void add_cell(void *bytes, size_t length, void *context) {
    rows *rows = context;
    bool is_spaced = csv_get_delim(&rows->parser) == ' ';
    if (rows->cell_count == ROW_CELLS_MAX || (is_spaced && length == 0)) {
        return;
    }
    if (is_spaced && continues_time(rows, bytes, length)) {
        rows->text.data[rows->text.length - 1] = ' ';
    } else {
        rows->starts[rows->cell_count++] = rows->text.length;
    }
    buffer_add(&rows->text, bytes, length);
    buffer_add(&rows->text, "", 1);
    rows->row.count = length > 0 ? rows->cell_count : rows->row.count;
}

static void end_row(int terminator, void *rows) {
    (void)terminator;
    ((struct rows *)rows)->is_complete = true;
}

// Reads up to and with LF, CRLF or CR. The last line gets an LF if it has none.
static bool read_line(rows *rows, size_t room) {
    rows->line.length = 0;
    for (int byte = 0; byte != '\n' && byte != '\r';) {
        byte = getc_unlocked(rows->file);
        if (byte == EOF && (rows->line.length == 0 || ferror(rows->file))) {
            return ferror(rows->file) && fail(rows, "cannot be read");
        }
        if (byte == '\0') {
            return fail(rows, "holds a NUL byte, so this is not UTF-8 text; save it as CSV");
        }
        if (rows->line.length >= room) {
            return fail(rows, "starts a row of over 1 MiB; look for a quote that is not closed");
        }
        byte = byte == EOF ? '\n' : byte;
        buffer_add(&rows->line, &(char){(char)byte}, 1);
    }
    if (rows->line.data[rows->line.length - 1] == '\r') {
        int next = getc_unlocked(rows->file);
        if (next == '\n') {
            buffer_add(&rows->line, "\n", 1);
        } else {
            ungetc(next, rows->file);
        }
    }
    rows->line_number++;
    return true;
}

static size_t comment_mark_length(const rows *rows, const char *line) {
    // The fence around a table that was pasted from Markdown.
    if (strncmp(line, "```", strlen("```")) == 0) {
        return strcspn(line, "\r\n");
    }
    size_t indent = strspn(line, " ");
    size_t marks = strspn(line + indent, "#");
    bool is_sure = marks > 0 && !rows->expects_text && !cell_starts_with_error(line + indent);
    if (marks == 0) {
        marks = strncmp(line, "//", 2) == 0 ? 2 : strspn(line, "%");
    }
    return is_sure || (marks > 0 && isspace((unsigned char)line[indent + marks])) ? indent + marks
                                                                                  : 0;
}

static bool parse(rows *rows, const char *text, unsigned char options) {
    size_t length = rows->line.length - (size_t)(text - rows->line.data);
    csv_set_opts(&rows->parser, CSV_REPALL_NL | options);
    return csv_parse(&rows->parser, text, length, add_cell, end_row, rows) == length;
}

// A stray quote within a line is taken as text. Over several lines the rules are strict, because
// there a quote that was never closed would swallow rows.
static bool read_row(rows *rows) {
    rows->row.line = rows->line_number + 1;
    rows->row.count = rows->cell_count = rows->text.length = 0;
    rows->is_complete = false;
    if (!read_line(rows, ROW_BYTES_MAX)) {
        return false;
    }
    const char *line = buffer_text(&rows->line);
    if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        line += strlen(BYTE_ORDER_MARK);
    }
    size_t mark = comment_mark_length(rows, line);
    rows->row.is_comment = mark > 0;
    bool is_sound = parse(rows, line + mark, 0);
    if (rows->row.is_comment) {
        return csv_fini(&rows->parser, add_cell, end_row, rows) == 0;
    }
    for (size_t size = rows->line.length; is_sound && !rows->is_complete;
         size += rows->line.length) {
        is_sound = read_line(rows, ROW_BYTES_MAX - MIN_OF(size, ROW_BYTES_MAX)) &&
                   parse(rows, rows->line.data, CSV_STRICT);
    }
    return is_sound || fail(rows, "opens a quote that is not closed; close it, and write a quote "
                                  "inside quotes twice");
}

const struct row *rows_next(rows *rows) {
    while (!rows->problem && read_row(rows)) {
        for (size_t i = 0; i < rows->row.count; i++) {
            rows->row.cells[i] = rows->text.data + rows->starts[i];
        }
        // Excel's "sep=;" only names the delimiter.
        bool is_hint = rows->row.line == 1 && rows->row.count == 1 &&
                       strncmp(rows->row.cells[0], "sep=", 4) == 0;
        if (rows->row.count > 0 && !is_hint) {
            return &rows->row;
        }
    }
    return NULL;
}
