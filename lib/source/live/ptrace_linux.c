/* One command's tree, through ptrace. Forks, execs and exits stop a process, and for the file table its calls on files.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "source/live/file_calls.h"
#include "source/live/procfs.h"

#define TRACE_OPTIONS \
    (PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | \
     PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD)
#define GRACE_NS INT64_C(1000000000)
enum { CANNOT_RUN = 126, NOT_THERE = 127 };

struct tracer {
    struct watch *watch;
    struct map tasks; /* each thread to its process */
    pid_t root;
    bool root_ended, interrupted;
    struct command_result *result;
    struct file_calls *calls; /* or NULL */
    struct buf text;
};

static long trace(long request, pid_t task, long data)
{
    return syscall(SYS_ptrace, request, (long)task, 0L, data);
}

/* A new task is heard of twice, in either order: from its creator, and from itself. */
static struct watched *adopt(struct tracer *tracer, pid_t task)
{
    if (!map_has(&tracer->tasks, (uint64_t)task)) {
        int64_t now = watch_now(tracer->watch);
        struct str status = procfs_read(task, "status", &tracer->text);
        int64_t process = procfs_number(status, "Tgid:");
        if (procfs_number(status, "TracerPid:") <= 0 || process <= 0)
            return NULL;
        map_put(&tracer->tasks, (uint64_t)task, (uint64_t)process);
        if (process == task)
            watch_add(tracer->watch, task, procfs_number(status, "PPid:"), now);
    }
    return watch_find(tracer->watch, (int64_t)map_get(&tracer->tasks, (uint64_t)task));
}

static void add_known(int64_t *sum, int64_t value)
{
    *sum = value == UNKNOWN ? *sum : MAX(*sum, 0) + value;
}

/* Each thread's own I/O is added up, since the process's would include that of its finished children. */
static void take_measure(struct tracer *tracer, struct watched *process, pid_t task)
{
    char name[48];
    snprintf(name, sizeof name, "task/%d/io", task);
    struct str io = procfs_read(process->pid, name, &tracer->text);
    add_known(&process->read_bytes, procfs_number(io, "rchar:"));
    add_known(&process->write_bytes, procfs_number(io, "wchar:"));
    int64_t peak = procfs_number(procfs_read(task, "status", &tracer->text), "VmHWM:");
    process->peak_memory = MAX(process->peak_memory, peak);
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid((pid_t)process->pid, &clock) == 0 && clock_gettime(clock, &used) == 0)
        process->cpu_ns = (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
}

static void on_stop(struct tracer *tracer, pid_t task, int status)
{
    int event = status >> 16, signal = WSTOPSIG(status);
    struct watched *process = adopt(tracer, task);
    if (event == PTRACE_EVENT_SECCOMP || (!event && signal == (SIGTRAP | 0x80))) {
        bool wants_result = tracer->calls && file_calls_stop(tracer->calls, task, process);
        trace(wants_result ? PTRACE_SYSCALL : PTRACE_CONT, task, 0);
        return;
    }
    unsigned long other = 0;
    if (event && event <= PTRACE_EVENT_EXEC)
        trace(PTRACE_GETEVENTMSG, task, (long)&other);
    if (event == PTRACE_EVENT_EXEC && other != (unsigned long)task)
        map_remove(&tracer->tasks, other); /* a thread that execs takes over its process's ID */
    if (event == PTRACE_EVENT_EXEC && process)
        procfs_rename(tracer->watch, process);
    else if (event == PTRACE_EVENT_EXIT && process)
        take_measure(tracer, process, task);
    else if (other && event != PTRACE_EVENT_EXEC)
        adopt(tracer, (pid_t)other);
    if (event == PTRACE_EVENT_EXEC && process && tracer->calls)
        file_calls_exec(tracer->calls, process);
    bool job_stop = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
    trace(job_stop ? PTRACE_LISTEN : PTRACE_CONT, task, event ? 0 : signal);
    /* The shell waits for this program, so it must stop when the terminal has stopped the command. */
    if (job_stop && task == tracer->root && signal != SIGSTOP) {
        raise(SIGSTOP);
        kill(tracer->root, SIGCONT);
    }
}

static void on_end(struct tracer *tracer, pid_t task, int status)
{
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0, code = signal ? 128 + signal : WEXITSTATUS(status);
    struct watched *process =
        map_remove(&tracer->tasks, (uint64_t)task) == (uint64_t)task ? watch_find(tracer->watch, task) : NULL;
    if (process) {
        process->exit_code = code;
        watch_remove(tracer->watch, process, watch_now(tracer->watch));
    }
    if (task == tracer->root && !tracer->root_ended) {
        tracer->root_ended = true;
        *tracer->result = (struct command_result){.status = code, .signal = signal};
    }
}

/* False once nothing is left to trace. */
static bool reap(struct tracer *tracer)
{
    for (;;) {
        int status;
        pid_t task = waitpid(-1, &status, __WALL | WNOHANG);
        if (task <= 0)
            return task == 0;
        (WIFSTOPPED(status) ? on_stop : on_end)(tracer, task, status);
    }
}

static void signal_all(const struct tracer *tracer, int number)
{
    for (size_t i = 0; i < tracer->watch->live.count; i++)
        kill((pid_t)tracer->watch->live.items[i]->pid, number);
}

/* The terminal signals the command itself; a signal sent to this program alone is passed on. */
static void await_news(struct tracer *tracer, const sigset_t *signals)
{
    siginfo_t info;
    int number = sigtimedwait(signals, &info, &(struct timespec){0, WATCH_TICK_NS / 2});
    if (number <= 0 || number == SIGCHLD || number == SIGPIPE)
        return;
    tracer->interrupted |= number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
    if (info.si_code == SI_KERNEL || tracer->root_ended || watch_find(tracer->watch, info.si_pid))
        return;
    if (number == SIGINT || number == SIGQUIT)
        signal_all(tracer, number); /* as the keyboard would */
    else
        kill(tracer->root, number);
}

static void follow(struct tracer *tracer, const sigset_t *signals, int64_t linger_ns)
{
    struct watch *watch = tracer->watch;
    int64_t deadline = UNKNOWN;
    for (bool ending = false; reap(tracer); await_news(tracer, signals)) {
        watch_tick(watch);
        int64_t now = watch_now(watch);
        if (!ending && tracer->root_ended && tracer->interrupted) {
            ending = true;
            deadline = now + GRACE_NS;
            signal_all(tracer, SIGTERM);
        } else if (ending && now > deadline) {
            signal_all(tracer, SIGKILL);
        } else if (!ending && tracer->root_ended) {
            deadline = deadline == UNKNOWN ? now + MIN(linger_ns, INT64_MAX / 2) : deadline;
            if (now >= deadline)
                break;
        }
    }
}

/* In the child: waits until it is traced, then becomes the command, or sends back why it cannot. */
static _Noreturn void become(const char *const *argv, bool output_to_stderr, const struct file_calls *calls, int go,
                             int report)
{
    char byte;
    if (read(go, &byte, 1) != 1)
        _exit(CANNOT_RUN);
    if (output_to_stderr)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    if (!calls || file_calls_trap(calls))
        execvp(argv[0], (char *const *)argv);
    int error = errno;
    _exit(write(report, &error, sizeof error) > 0 && error == ENOENT ? NOT_THERE : CANNOT_RUN);
}

bool proc_watch_command(struct watch *watch, const char *const *argv, bool output_to_stderr, int64_t linger_ns,
                        struct command_result *result)
{
    static const int handled[] = {SIGCHLD, SIGPIPE, SIGTSTP, SIGTTIN, SIGTTOU, SIGUSR1, SIGUSR2};
    struct file_calls *calls = watch->files ? file_calls_new(watch) : NULL;
    if (watch->diag->failed)
        return false;
    sigset_t signals, before;
    interrupt_signals(&signals);
    for (size_t i = 0; i < COUNT(handled); i++)
        sigaddset(&signals, handled[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);
    struct sigaction on_child;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
    int go[2] = {-1, -1}, report[2] = {-1, -1}, error;
    struct tracer tracer = {.watch = watch,
                            .calls = calls,
                            .result = result,
                            .root = pipe2(go, O_CLOEXEC) || pipe2(report, O_CLOEXEC) ? -1 : fork()};
    if (tracer.root == 0) {
        close(go[1]);
        sigaction(SIGCHLD, &on_child, NULL);
        sigprocmask(SIG_SETMASK, &before, NULL);
        become(argv, output_to_stderr, calls, go[0], report[1]);
    }
    /* A call that the seccomp filter stops would fail if the tracer were gone, so the command is then killed. */
    long options = TRACE_OPTIONS | (calls ? PTRACE_O_EXITKILL : 0);
    if (tracer.root < 0 || trace(PTRACE_SEIZE, tracer.root, options) != 0 || !adopt(&tracer, tracer.root) ||
        write(go[1], "", 1) != 1)
        diag_fail(watch->diag,
                  "%s: cannot start and trace it: %s; run outside any debugger, with /proc mounted and ptrace allowed",
                  argv[0], strerror(errno));
    close(go[0]);
    close(go[1]);
    close(report[1]);
    if (!watch->diag->failed) {
        follow(&tracer, &signals, linger_ns);
        result->interrupted = tracer.interrupted;
        if (read(report[0], &error, sizeof error) == sizeof error)
            diag_say(watch->diag, DIAG_WARNING, "%s: cannot run: %s; check the command", argv[0], strerror(error));
    }
    close(report[0]);
    file_calls_free(calls);
    map_free(&tracer.tasks);
    buf_free(&tracer.text);
    return !watch->diag->failed;
}

void proc_pass_on(struct command_result result)
{
    if (!result.signal)
        return;
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, result.signal);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(result.signal, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    raise(result.signal);
}
