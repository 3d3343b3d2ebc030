/* Moves a known number of bytes in every way that Linux has. The tests state the sums. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static char bytes[4096];

static void *read_some(void *fd)
{
    return pread(*(int *)fd, bytes, 16, 100) == 16 ? NULL : fd;
}

int main(int argc, char **argv)
{
    (void)argv;
    int source = open("source", O_RDWR | O_CREAT, 0600), copy = open("draft", O_WRONLY | O_CREAT, 0600), ends[2];
    struct iovec two[] = {{bytes, 1}, {bytes, 1}};
    ssize_t moved = write(source, bytes, 1000);
    moved += writev(dup(source), two, 2);
    moved += pwrite(source, bytes, 4, 2000);
    moved += rename("draft", "copy") + pipe(ends) + lseek(source, 0, SEEK_SET);
    moved += sendfile(copy, source, NULL, 32);
    moved += copy_file_range(source, &(off_t){500}, copy, NULL, 64, 0);
    moved += splice(source, NULL, ends[1], NULL, 128, 0);
    moved += splice(ends[0], NULL, copy, NULL, 128, 0);
    pthread_t thread;
    pthread_create(&thread, NULL, read_some, &source);
    pthread_join(thread, NULL);
    if (fork() == 0)
        _exit(preadv(source, two, 2, 2003) != 1);
    wait(NULL);
    moved +=
        (mmap(NULL, 2004, PROT_READ, MAP_PRIVATE, source, 0) == MAP_FAILED) + open("absent", O_RDONLY) + unlink("copy");
    if (argc > 1)
        return syscall(SYS_io_setup, 1, bytes) != 0;
    return moved != 1357;
}
