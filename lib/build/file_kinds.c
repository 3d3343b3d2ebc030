/* What a file is to a build, as far as its path tells. */
#include "base/number.h"
#include "base/text.h"
#include "build/build.h"

#define SOURCES \
    "c cc cpp cxx c++ ixx cppm m mm s asm cu f f90 f95 for adb pas rs java kt scala cs vb fs go swift zig ts tsx " \
    "rc idl hlsl proto"
#define HEADERS "h hh hpp hxx h++ inl inc ipp tcc tpp cuh def"
#define PRECOMPILED "gch pch pcm gcm ifc"
#define OBJECTS "o obj"
#define LIBRARIES "a so lib dll exe dylib tlb olb winmd pdb idb ipdb iobj bc profdata gcda"

/* Each has a glob for the base name, which is tried first as that is quick, and one for the whole path. */
static const struct {
    const char *programs; /* NULL for any */
    const char *name, *path;
} bookkeeping[] = {
    {NULL, ".ninja_*", "*"},
    {NULL, "compiler_depend.*", "*CMakeFiles*"},
    {NULL, "$LogFile", "*"},
    {NULL, "$Mft*", "*"},
    {NULL, "$BitMap", "*"},
    {NULL, "$UsnJrnl*", "*"},
    {"cmake", "*", "*CMakeFiles?Progress?*"},
    {"ccache", "stats*", "*"},
    {"ccache", "CACHEDIR.TAG*", "*"},
    {"ccache", ".cleaned", "*"},
    {"ccache", "inode-cache*", "*"},
    {"ccache", "*", "*?lock?subdir_*"},
    {"cargo", ".global-cache*", "*"},
    {"java javac jar javadoc", "*", "/tmp/hsperfdata_*"},
};

static const char *const system_folders[] = {"/usr/include/",
                                             "/usr/lib",
                                             "/usr/share/",
                                             "/usr/bin/",
                                             "/usr/local/include/",
                                             "/usr/local/lib",
                                             "/usr/local/share/",
                                             "/usr/local/cuda",
                                             "/lib/",
                                             "/lib64/",
                                             "/etc/",
                                             "/nix/",
                                             "/opt/rh/"};
static const char *const package_folders = ".cargo .rustup .m2 .gradle .nuget .conan .conan2 .cache .ccache .pyenv "
                                           ".venv .nvm .asdf .sdkman node_modules site-packages";

/* Without its dot. */
static struct str extension_of(struct str path)
{
    struct str name = path_base(path);
    size_t dot = name.len;
    while (dot && name.ptr[dot - 1] != '.')
        dot--;
    return dot > 1 ? str_skip(name, dot) : STR("");
}

static bool has_extension(struct str path, const char *extensions)
{
    struct str extension = extension_of(path);
    return extension.len && str_among(extension, extensions);
}

bool is_pseudo_file(struct str path)
{
    /* Linux has ordinary files in /dev/shm. */
    if (str_starts(path, "/dev/"))
        return !str_starts(path, "/dev/shm/");
    return str_starts(path, "/proc/") || str_starts(path, "/sys/") ||
           str_is_nocase(str_head(path, strlen("\\Device\\NamedPipe")), "\\Device\\NamedPipe");
}

bool is_bookkeeping_file(struct str image, struct str path)
{
    struct str name = path_base(path);
    /* ccache also reads the project's stats.c and stats.h, and hands out stats.o. */
    if (has_extension(path, SOURCES " " HEADERS " " OBJECTS " d"))
        return false;
    for (size_t i = 0; i < COUNT(bookkeeping); i++) {
        bool is_any_name = *bookkeeping[i].name == '*';
        if (!is_any_name && !str_glob(str_of(bookkeeping[i].name), name))
            continue;
        bool is_its_program = !bookkeeping[i].programs || program_is_among(image, bookkeeping[i].programs);
        if (is_its_program && str_glob(str_of(bookkeeping[i].path), path))
            return true;
    }
    return false;
}

bool is_private_file(struct str image, struct str path)
{
    bool is_of_git = str_find(path, "/.git/") != NOT_FOUND || str_is(path_base(path), ".git");
    return is_of_git || str_is(path_base(path_dir(path)), "__pycache__") || cache_folder_of(path).len ||
           is_bookkeeping_file(image, path);
}

/* Like 1.2 or v1.2. */
static bool starts_with_version(struct str text)
{
    str_take(&text, "v");
    struct str major = str_cut(&text, '.');
    return parse_uint(major, &(uint64_t){0}) && text.len && is_digit(*text.ptr);
}

/* Bundlers use eight or more hexadecimal digits, or letters of both cases. */
static bool starts_with_hash(struct str text)
{
    struct str word = str_cut(&text, '.');
    size_t digits = 0, capitals = 0, marks = 0;
    for (size_t i = 0; i < word.len; i++) {
        digits += is_digit(word.ptr[i]);
        capitals += word.ptr[i] >= 'A' && word.ptr[i] <= 'Z';
        marks += !is_digit(word.ptr[i]) && !is_letter(word.ptr[i]);
    }
    return word.len >= 8 && (!marks || word.len == 8) && (digits || capitals > 2);
}

bool buf_without_version(struct buf *text, struct str path)
{
    for (size_t at = path.len - path_base(path).len + 1; at < path.len; at++) {
        struct str rest = str_skip(path, at + 1);
        if (!memchr("-._", path.ptr[at], 3) || !(starts_with_version(rest) || starts_with_hash(rest)))
            continue;
        struct str extension = extension_of(path);
        buf_add(text, str_head(path, at + 1));
        buf_add(text, extension.len && is_letter(*extension.ptr) && extension.len < rest.len ? extension : STR(""));
        return true;
    }
    return false;
}

struct str python_source_of(struct str path, struct buf *source)
{
    if (!str_ends_nocase(path, ".pyc") || !str_is(path_base(path_dir(path)), "__pycache__"))
        return STR("");
    struct str name = path_base(path);
    source->len = 0;
    buf_add(source, str_head(path, path_dir(path).len - strlen("__pycache__")));
    buf_add(source, str_cut(&name, '.'));
    buf_puts(source, ".py");
    return buf_str(source);
}

bool is_source_file(struct str path)
{
    /* TypeScript's declarations are its headers. */
    return has_extension(path, SOURCES) && !str_ends_nocase(path, ".d.ts");
}

bool is_header_file(struct str path)
{
    return has_extension(path, HEADERS) || str_ends_nocase(path, ".d.ts");
}

bool is_precompiled_file(struct str path)
{
    /* gcc also takes a folder of them. */
    return has_extension(path, PRECOMPILED) || has_extension(path_dir(path), "gch");
}

bool is_object_file(struct str path)
{
    return has_extension(path, OBJECTS);
}

bool is_depfile(struct str path)
{
    return has_extension(path, "d dep Po Plo Tpo");
}

bool is_makefile(struct str path)
{
    return str_among(path_base(path), "Makefile GNUmakefile") || has_extension(path, "mk ninja");
}

bool is_generator_file(struct str path)
{
    bool is_of_cmake = str_find(path, "CMakeFiles") != NOT_FOUND && has_extension(path, "cmake txt make rsp json");
    return is_of_cmake || str_among(path_base(path_dir(path)), "meson-private meson-info") ||
           str_among(path_base(path), "CMakeCache.txt libtool depcomp compile missing ylwrap ar-lib install-sh");
}

bool is_resource_file(struct str path)
{
    return has_extension(path, "nls mui mun mo") || str_starts(path, "/usr/lib/locale/") ||
           str_ends_nocase(path, "/gconv-modules.cache") || str_is(path, "/etc/ld.so.cache");
}

static bool is_in_windows_folder(struct str path)
{
    return str_glob(STR("?:\\windows\\*"), path) || str_glob(STR("\\device\\harddiskvolume?\\windows\\*"), path) ||
           str_glob(STR("\\device\\harddiskvolume??\\windows\\*"), path);
}

bool is_mapped_as_text(struct str path)
{
    if (has_extension(path, SOURCES " " HEADERS))
        return true;
    bool is_binary = is_precompiled_file(path) || has_extension(path, OBJECTS " " LIBRARIES) ||
                     str_find(path_base(path), ".so.") != NOT_FOUND;
    return !is_binary && !is_resource_file(path) && !is_in_windows_folder(path);
}

bool is_toolchain_file(struct str path)
{
    for (size_t i = 0; i < COUNT(system_folders); i++)
        if (str_starts(path, system_folders[i]))
            return true;
    if (is_in_windows_folder(path) || str_glob(STR("*\\program files*"), path))
        return true;
    for (struct str folder = path_dir(path); folder.len > 1; folder = path_dir(folder))
        if (str_among(path_base(folder), package_folders))
            return true;
    return false;
}

struct str cache_folder_of(struct str path)
{
    /* An entry is named by a hash, whose first digits name the folders that it lies in. */
    enum { SHORTEST_HASH = 24 };
    struct str folder = path_dir(path), name = path_base(path);
    if (str_cut(&name, '.').len < SHORTEST_HASH || has_extension(path, SOURCES " " HEADERS))
        return STR("");
    size_t levels = 0;
    for (; path_base(folder).len == 1 && hex_digit(*path_base(folder).ptr) >= 0; levels++)
        folder = path_dir(folder);
    return levels ? folder : STR("");
}

struct str name_cache_entry(struct str path, struct buf *text)
{
    struct str folder = cache_folder_of(path);
    if (!folder.len)
        return path;
    char separator = path.ptr[MIN(folder.len, path.len - 1)];
    if (path.ptr != text->ptr) {
        text->len = 0;
        buf_add(text, folder);
    }
    text->len = folder.len;
    buf_printf(text, "%c" CACHE_ENTRY_NAME, separator == '\\' ? '\\' : '/');
    return buf_str(text);
}

static struct str without_extension(struct str name, const char *extensions)
{
    return has_extension(name, extensions) ? str_head(name, name.len - extension_of(name).len - 1) : name;
}

struct str source_stem(struct str path)
{
    return without_extension(without_extension(path_base(path), OBJECTS), SOURCES);
}

bool is_incremental_state(struct str path)
{
    return str_is(path_base(path), "dep-graph.bin");
}
