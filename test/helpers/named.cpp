// Functions whose decorated names have most of what the grammar allows.
#define KEPT __attribute__((noinline, used))
volatile int sink;
void operator delete(void *) noexcept { sink = 1; }
void operator delete(void *, decltype(sizeof 0)) noexcept { sink = 2; }
enum class Kind { one };
namespace outer {
template <class... T> struct Box {
    KEPT Box() { sink = sizeof...(T); }
    KEPT virtual ~Box() noexcept { sink = 3; }
    KEPT operator const char *() const { return "text"; }
    KEPT Box &operator+=(const Box &) { return *this; }
    template <int N, Kind K> KEPT static int scale() { return N; }
};
struct Plain { int field; KEPT int method(int, ...) volatile { return 4; } };
}
template struct outer::Box<>;
template struct outer::Box<int, const char *, outer::Box<unsigned long long, wchar_t> &&>;
template struct outer::Box<void (*)(outer::Plain &, outer::Plain &), int (&)[3], int outer::Plain::*, int (outer::Plain::*)(bool) const, double(float)>;
template <class F> KEPT int apply(F f) { return f(5); }
template <volatile int *P> KEPT int peek() { return *P; }
static KEPT int hidden(int n) { return n * sink + apply([](int) { return 7; }); }
inline KEPT int nested(char *, char *) { return apply([](int n) { return n + 6; }); }
extern "C" __declspec(dllexport) KEPT int __stdcall exported(int n) { return hidden(n) + 8; }
extern "C" int start() { return outer::Box<>::scale<-40, Kind::one>() + peek<&sink>() + exported(1); }
