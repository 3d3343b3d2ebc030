# A small real build to try the gate and iodeps on. It forgets that main.c includes greet.h.
hello: main.o greet.o
	$(CC) -o $@ $^

greet.o: greet.h

.PHONY: clean
clean:
	rm -f hello *.o
