# Writes etwpipe-columns(7) from the registry; `make format` runs it.
BEGIN {
    FS = ", "
    units["WHOLE"] = "whole number, "; units["BYTES"] = "bytes, "; units["MS"] = "ms, "; units["NUMBER"] = "number, "; units["TEXT"] = "text, "
    print ".\\\" Made from lib/table/columns.def by make format.\n.Dd December 25, 2026\n.Dt ETWPIPE-COLUMNS 7\n.Os etwpipe"
    print ".Sh NAME\n.Nm etwpipe-columns\n.Nd what each column of the etwpipe tools means\n.Sh DESCRIPTION"
    print "Each column has a unit and a kind.\nThe kind says what a sum does with it:\n.Bl -tag -width identifier -compact -offset indent"
    print ".It key\nGroups rows, and names the same thing in every run.\n.It identifier\nNames a thing within one run, and is never added."
    print ".It instant\nA point in time, never added.\n.It amount\nAdds up.\n.It level\nAdds up only within one moment."
    print ".It weight\nSays how many rows a row stands for.\n.It ratio\nNever adds up."
}
/^\/\* .* \*\/$/ { print ".El\n.Ss " substr($0, 4, length($0) - 6) "\n.Bl -tag -width ParentInstance" }
/^COLUMN\(/ {
    split($0, quoted, "\"")
    print ".It " quoted[2] "\n" quoted[4] "\n(" units[$3] tolower($4) ")."
}
END { print ".El\n.Sh SEE ALSO\n.Xr etwpipe 7" }
