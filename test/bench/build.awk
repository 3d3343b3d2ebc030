# Writes the two tables of a build of 16,000 steps and a million file rows. Each step reads 58 of 5,000 headers and the
# outputs of three earlier steps, so most steps lie downstream of most files.
BEGIN {
    srand(1)
    processes = "build-processes.csv"
    files = "build-files.csv"
    print "Pid,ParentPid,ImageName,Start,End,Instance,ParentInstance,CommandLine\n1,0,make,0,200000,1,,make" >processes
    print "Time,Pid,Tid,ImageName,Instance,Type,FileName,Offset,Size,RequestedSize,IODuration,Status,Paging" >files
    for (step = 2; step <= 16001; step++) {
        printf "%d,1,cc,%d,%d,%d,1,cc -c unit%d.c\n", step, step * 10, step * 10 + 9, step, step >processes
        for (i = 0; i < 62; i++) {
            path = i < 58 ? "include/header" int(rand() * 5000) ".h" : "out/unit" (i < 61 ? int(rand() * step) : step) ".o"
            printf "%.4f,%d,%d,cc,%d,%s,/src/%s,0,4096,4096,0.0100,0x00000000,0\n", step * 10 + i / 10, step, step, step, (i < 61 ? "Read" : "Write"), path >files
        }
    }
}
