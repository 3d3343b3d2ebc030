#include "build.h"

#include <stdio.h>

#include "base/date.h"
#include "machine.h"
#include "threads.h"

enum { NODES = 4, SCANNER_CPU = NODES, HEADERS_PER_UNIT = 24, ORIGIN = 1000000000 };

static const char *const projects[NODES] = {"core", "net", "render", "editor"};
static const char *const topics[] = {"alloc",  "buffer", "cache",  "codec", "config", "event", "graph",
                                     "index",  "layout", "loader", "mesh",  "parser", "queue", "scene",
                                     "shader", "socket", "stream", "table", "thread", "window"};
static const char *const standard[] = {"vector", "string",      "memory",   "algorithm",
                                       "map",    "type_traits", "xutility", "chrono"};

/* An MSBuild node, which runs one compiler at a time. */
struct node {
    struct lane lane;
    struct task self, compiler;
    uint64_t unit, step;
    char stem[64];
};

struct simulation {
    const struct build *build;
    struct machine machine;
    struct node nodes[NODES];
    struct lane main, scanner;
    struct task system, shell, msbuild, antivirus;
    uint64_t units_begun, object_bytes;
};

/* What the build reads depends on these alone, and not on the seed. */
static uint64_t chosen(uint64_t what, uint64_t which, uint64_t limit)
{
    return random_below(&(uint64_t){what * 1000003 + which}, limit);
}

static void name_task(struct task *task, const char *image, const char *arguments)
{
    snprintf(task->image, sizeof task->image, "%s", image);
    snprintf(task->command, sizeof task->command, "%s %s", image, arguments);
}

static void use(struct simulation *sim, struct lane *lane, const char *path, uint64_t size, enum access access)
{
    /* One project then lies in a folder whose name needs quotes in CSV, and it and another have accents. */
    char moved[300];
    bool has_comma = strstr(path, "\\render\\"), moves = sim->build->untidy && (has_comma || strstr(path, "\\net\\"));
    if (moves)
        snprintf(moved, sizeof moved,
                 "D:\\\xC3\x9C"
                 "bungen%s%s",
                 has_comma ? ", 2026" : "", path + 2);
    machine_use_file(&sim->machine, lane, moves ? moved : path, size, access);
}

static void read_header(struct simulation *sim, struct node *node)
{
    char path[256];
    uint64_t header = node->step <= COUNT(standard)
                          ? node->step - 1
                          : COUNT(standard) + chosen(node->unit, node->step, NODES * COUNT(topics));
    if (header < COUNT(standard))
        snprintf(path, sizeof path, "C:\\Program Files\\MSVC\\include\\%s", standard[header]);
    else
        snprintf(path, sizeof path, "D:\\src\\%s\\include\\%s.h", projects[header % NODES],
                 topics[(header - COUNT(standard)) / NODES]);
    use(sim, &node->lane, path, 3000 + chosen(7, header, header < COUNT(standard) ? 150000 : 60000), READ_SHARED);
    machine_work(&sim->machine, &node->lane, 4000);
}

static void start_compiler(struct simulation *sim, struct node *node)
{
    char text[200];
    node->unit = sim->units_begun++;
    uint64_t round = node->unit / NODES / COUNT(topics);
    int len = snprintf(node->stem, sizeof node->stem, "%s\\%s", projects[node->unit % NODES],
                       topics[node->unit / NODES % COUNT(topics)]);
    if (round)
        snprintf(node->stem + len, sizeof node->stem - (size_t)len, "%u", (unsigned)round);
    snprintf(text, sizeof text, "/c /O2 %s.cpp", node->stem);
    name_task(&node->compiler, "cl.exe", text);
    machine_spawn(&sim->machine, &node->lane, &node->compiler, &node->self, OPCODE_START);
    node->lane.task = &node->compiler;
    machine_work(&sim->machine, &node->lane, 9000);
    snprintf(text, sizeof text, "D:\\src\\%s.cpp", node->stem);
    use(sim, &node->lane, text, 4000 + chosen(1, node->unit, 90000), READ_ONCE);
}

/* The scanner looks at some of what is written, and never at quite the same. */
static void scan(struct simulation *sim, const char *path, uint64_t size, int64_t after)
{
    uint64_t build_bytes = sim->machine.file_bytes;
    sim->scanner.now = MAX(sim->scanner.now, after);
    if (random_below(&sim->machine.random, 2))
        use(sim, &sim->scanner, path, size / 2 + random_below(&sim->machine.random, size / 2), READ_ONCE);
    sim->machine.file_bytes = build_bytes;
}

static void finish_compiler(struct simulation *sim, struct node *node)
{
    char path[200];
    if (sim->build->extra_bytes) {
        use(sim, &node->lane, sim->build->extra_header, sim->build->extra_bytes, READ_SHARED);
        machine_work(&sim->machine, &node->lane, (int64_t)sim->build->extra_bytes / 12);
    }
    snprintf(path, sizeof path, "C:\\Users\\builder\\AppData\\Local\\Temp\\_CL_%08xex",
             (unsigned)random_below(&sim->machine.random, UINT32_MAX));
    use(sim, &node->lane, path, 20000 + chosen(2, node->unit, 40000), WRITE_NEW);
    machine_work(&sim->machine, &node->lane, 20000 + (int64_t)chosen(4, node->unit, 200000));
    uint64_t size = 30000 + chosen(3, node->unit, 200000);
    snprintf(path, sizeof path, "D:\\out\\%s.obj", node->stem);
    use(sim, &node->lane, path, size, WRITE_NEW);
    sim->object_bytes += size;
    machine_log_task(&sim->machine, &node->lane, &node->compiler, OPCODE_END);
    node->lane.task = &node->self;
    machine_work(&sim->machine, &node->lane, 3000);
    scan(sim, path, size, node->lane.now);
}

/* Always moves the node that is furthest behind, so that the CPUs interleave. */
static void compile_all(struct simulation *sim)
{
    for (;;) {
        struct node *node = NULL;
        for (struct node *other = sim->nodes; other < sim->nodes + NODES; other++)
            if ((other->step || sim->units_begun < sim->build->units) && (!node || other->lane.now < node->lane.now))
                node = other;
        if (!node)
            return;
        (!node->step ? start_compiler : node->step <= HEADERS_PER_UNIT ? read_header : finish_compiler)(sim, node);
        node->step = (node->step + 1) % (HEADERS_PER_UNIT + 2);
    }
}

static void link_all(struct simulation *sim)
{
    struct task linker;
    name_task(&linker, "link.exe", "/out:D:\\out\\editor.exe");
    machine_spawn(&sim->machine, &sim->main, &linker, &sim->msbuild, OPCODE_START);
    sim->main.task = &linker;
    use(sim, &sim->main, "C:\\Program Files\\MSVC\\lib\\libcmt.lib", 2500000, READ_SHARED);
    machine_work(&sim->machine, &sim->main, 150000);
    use(sim, &sim->main, "D:\\out\\editor.pdb", MIN(sim->object_bytes, 200 * MIB), WRITE_NEW);
    use(sim, &sim->main, "D:\\out\\editor.exe", MIN(sim->object_bytes / 3, 50 * MIB), WRITE_NEW);
    machine_log_task(&sim->machine, &sim->main, &linker, OPCODE_END);
    sim->main.task = &sim->msbuild;
}

static void run_build(struct simulation *sim)
{
    struct machine *machine = &sim->machine;
    name_task(&sim->msbuild, "MSBuild.exe", "editor.sln /m:4");
    machine_work(machine, &sim->main, 20000);
    machine_spawn(machine, &sim->main, &sim->msbuild, &sim->shell, OPCODE_START);
    sim->main.task = &sim->msbuild;
    use(sim, &sim->main, "D:\\src\\editor.sln", 9000, READ_ONCE);
    for (size_t i = 0; i < NODES; i++) {
        struct node *node = &sim->nodes[i];
        machine_work(machine, &sim->main, 15000);
        name_task(&node->self, "MSBuild.exe", "/nodemode:1");
        machine_spawn(machine, &sim->main, &node->self, &sim->msbuild, OPCODE_START);
        node->lane = (struct lane){(uint16_t)i, sim->main.now, &node->self};
    }
    compile_all(sim);
    for (struct node *node = sim->nodes; node < sim->nodes + NODES; node++) {
        machine_log_task(machine, &node->lane, &node->self, OPCODE_END);
        sim->main.now = MAX(sim->main.now, node->lane.now);
    }
    link_all(sim);
    machine_log_task(machine, &sim->main, &sim->msbuild, OPCODE_END);
}

struct build_totals build_simulate(const struct build *build, struct build_totals measured, struct output *out)
{
    const uint64_t start_time = (uint64_t)date_days(2026, 1, 15) * FILETIME_DAY;
    struct etl_logfile header = etl_usual_logfile(start_time);
    header.cpus = (uint32_t)MAX(build->cpus, CPUS);
    header.mode |= build->compress ? MODE_COMPRESSED : 0;
    header.buffers_written = measured.buffers;
    header.pointer_size = build->narrow ? 4 : 8;
    header.end_time = start_time + (uint64_t)measured.ticks;
    header.origin = ORIGIN;
    struct simulation sim = {.build = build, .system = {.pid = 4, .tid = 8, .key = 1, .image = "System"}};
    struct machine *machine = &sim.machine;
    *machine = (struct machine){.writer = etl_writer_open(out, &header, STR("")),
                                .catalog = etl_catalog_new(),
                                .cpus = header.cpus,
                                .spare_ids = build->untidy ? 8 : 64,
                                .random = build->seed * 0x2545F4914F6CDD1Du,
                                .pointer_mask = build->narrow ? UINT32_MAX : UINT64_MAX};
    machine->pace = 0.97 + (double)random_below(&machine->random, 600) / 10000;
    machine->next_id = 4 * (500 + (uint32_t)random_below(&machine->random, 2000));
    sim.main = (struct lane){CPUS - 1, ORIGIN + 1, &sim.system};
    name_task(&sim.antivirus, "MsMpEng.exe", "");
    name_task(&sim.shell, "cmd.exe", "/c build.cmd");
    machine_log_task(machine, &sim.main, &sim.system, OPCODE_OPENING_RUNDOWN);
    machine_spawn(machine, &sim.main, &sim.antivirus, &sim.system, OPCODE_OPENING_RUNDOWN);
    machine_spawn(machine, &sim.main, &sim.shell, &sim.system, OPCODE_OPENING_RUNDOWN);
    sim.scanner = (struct lane){SCANNER_CPU, sim.main.now, &sim.antivirus};
    sim.main.task = &sim.shell;
    run_build(&sim);
    if (build->switches)
        threads_run(machine, &sim.main, &sim.shell, build->switches, !build->unnamed);

    sim.main = (struct lane){sim.main.cpu, MAX(sim.main.now, sim.scanner.now) + 1000, &sim.system};
    machine_log_task(machine, &sim.main, &sim.system, OPCODE_CLOSING_RUNDOWN);
    machine_log_task(machine, &sim.main, &sim.antivirus, OPCODE_CLOSING_RUNDOWN);
    machine_log_task(machine, &sim.main, &sim.shell, OPCODE_CLOSING_RUNDOWN);
    machine_shut_down(machine, &sim.main);
    return (struct build_totals){etl_writer_close(machine->writer), machine->file_bytes, sim.main.now - ORIGIN};
}
