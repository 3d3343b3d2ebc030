# Writes the tables that the benchmarks read. Usage: awk -v kind=KIND -v rows=N -f tables.awk
function random(limit) {
    state = (state * 48271) % 2147483647
    return state % limit
}

BEGIN {
    state = kind == "new" ? 2 : 1
    if (kind == "old" || kind == "new") {
        # Summaries in no order, of which every duration and a tenth of the sizes differ.
        print "ImageName,Type,FileName,Size,ServiceDuration,IODuration,Count"
        for (i = 0; i < rows; i++) {
            n = (i * (kind == "old" ? 7919 : 104729)) % rows
            size = 4096 * (1 + n % 97) + (kind == "new" && n % 10 == 0 ? 512 * (1 + random(64)) : 0)
            printf "cl.exe,Read,d:\\src\\lib%d\\include\\header%d.h,%d,,%d.%04d,%d\n", n % 1000, n, size, random(20), random(10000), 1 + n % 97
        }
    } else {
        print "Pid,ParentPid,ImageName,Start,End,CommandLine"
        for (i = 0; i < rows; i++) {
            n = 1 + (i * 7919) % rows
            printf "%d,%d,cl.exe,%d.0000,%d.5000,cl.exe /c unit%d.cpp\n", 4 * n, kind == "chain" ? 4 * (n - 1) : (n > 1) * 4, n, n, n
        }
    }
}
