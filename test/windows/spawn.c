/* spawn CHILDREN DEPTH MILLISECONDS [ANYTHING]...: runs that many copies of itself, each one level
 * less deep, then sleeps, and exits with 40 plus its depth. */
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    long depth = strtol(argv[2], NULL, 10);
    for (long left = depth ? strtol(argv[1], NULL, 10) : 0; left; left--) {
        char line[2 * MAX_PATH];
        snprintf(line, sizeof line, "\"%s\" %s %ld %s", argv[0], argv[1], depth - 1, argv[3]);
        PROCESS_INFORMATION child;
        if (!CreateProcessA(NULL, line, NULL, NULL, FALSE, 0, NULL, NULL, &(STARTUPINFOA){.cb = sizeof(STARTUPINFOA)},
                            &child))
            return 2;
        WaitForSingleObject(child.hProcess, INFINITE);
    }
    Sleep((DWORD)strtol(argv[3], NULL, 10));
    return 40 + (int)depth;
}
