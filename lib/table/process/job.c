#include "table/process/job.h"

#include "base/text.h"
#include "table/process/cmdline.h"

#define COMPILERS \
    "cl clang clang++ clang-cl gcc g++ cc c++ cc1 cc1plus cc1obj icx icl nvcc rustc javac gfortran f951 swiftc ml " \
    "ml64 armasm64 nasm yasm rc windres midl fxc dxc protoc moc"
#define LINKERS "link lld-link ld ld64 ld.bfd ld.gold ld.lld lld mold collect2 lib ar as csc vbc fsc"
#define SOURCES "c cc cpp cxx c++ ixx cppm m mm s asm cu rs java swift f f90 rc idl hlsl proto h hpp"
#define TAKE_A_VALUE \
    "-MF -MT -MQ -MD -MMD -include -imacros -dumpbase -dumpbase-ext -dumpdir -main-file-name -dependency-file " \
    "-plugin /FI -FI"

bool program_is_among(struct str program, const char *names)
{
    program = path_base(program);
    program.len -= str_ends_nocase(program, ".exe") ? 4 : 0;
    size_t end = program.len;
    while (end && (is_digit(program.ptr[end - 1]) || program.ptr[end - 1] == '.'))
        end--;
    program.len = end && program.ptr[end - 1] == '-' ? end - 1 : program.len;
    for (; program.len; str_cut(&program, '-'))
        if (str_among(program, names))
            return true;
    return false;
}

static bool has_extension(struct str path, const char *extensions)
{
    size_t dot = path.len;
    while (dot && path.ptr[dot - 1] != '.')
        dot--;
    return dot > 1 && str_among(str_skip(path, dot), extensions);
}

/* An option like /FIall.h looks like a path on Linux, where that would have another slash. */
static bool is_source(struct str word)
{
    bool option =
        str_starts(word, "-") || str_starts(word, "@") || str_starts(word, "/FI") || str_starts(word, "/Y") ||
        (str_starts(word, "/") && (str_find(str_skip(word, 1), "/") == NOT_FOUND || str_find(word, "\\") != NOT_FOUND));
    return !option && has_extension(word, SOURCES);
}

struct str job_of(struct str command_line, struct buf *job)
{
    struct argument_walk walk = {command_line, false};
    struct buf word = {0}, output = {0};
    bool any = cmdline_next(&walk, &word), links = any && program_is_among(buf_str(&word), LINKERS),
         known = links || (any && program_is_among(buf_str(&word), COMPILERS));
    bool driver = !program_is_among(buf_str(&word), "cc1 cc1plus cc1obj"), is_output = false, is_value = false;
    size_t sources = job->len = 0;
    while (known && cmdline_next(&walk, &word)) {
        struct str text = buf_str(&word), head = str_head(str_skip(text, 1), 4);
        bool names_output = str_is_nocase(head, "out:"), typed = str_take(&text, "/Tp") || str_take(&text, "/Tc");
        if (is_output || names_output || (links && !output.len && !is_value && has_extension(text, "a"))) {
            output.len = 0;
            buf_add(&output, str_skip(text, names_output ? 5 : 0));
        } else if (!links && !is_value && (typed || is_source(text)) && text.len && !sources++) {
            buf_add(job, text);
        }
        is_output = str_is(text, "-o");
        is_value = str_among(text, TAKE_A_VALUE) && !(driver && str_among(text, "-MD -MMD"));
    }
    if (sources > 1)
        buf_printf(job, " and %zu more", sources - 1);
    buf_add(job, sources ? STR("") : buf_str(&output));
    buf_free(&word);
    buf_free(&output);
    return buf_str(job);
}
