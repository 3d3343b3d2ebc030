# Where today's output differs from the first release's, because that was wrong. Each line says why.

# A summary in which a third of the transfers have no Size must say so.
s/^third.exe,300,Read,,3,,1.0000,1,,3$/&\nGAP,,GAP,GAP,,,,,GAP,/
s/GAP/(gap: 1 of 3 transfers have no Size)/g

# The tree's HTML cut command lines off, and gave each the tooltip "CommandLine". report.bats checks today's in a browser.
s/json dot html table; do csvtree/json dot table; do csvtree/
/^1808175206 1597$/d
