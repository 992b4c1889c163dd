volatile int sink;

static inline __attribute__((always_inline)) void count(int n) {
	sink += n;
}

__attribute__((noinline)) int fib(int n) {
	count(n);
	return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

int main(int argc, char **argv) { return fib(argc); }
