# Where today's output differs from the first release's, because that was wrong. Each line says why.
