// The symboliser's seed: inlined calls, a lambda, scopes, and names that gcc does not mangle.
int outside(int);
namespace shop {
struct Cart {
  __attribute__((always_inline)) static int add(int n) { return outside(n) + n; }
  __attribute__((always_inline)) static int fill(int n) { return add(n) * add(n + 1); }
};
namespace {
__attribute__((noinline)) int serve(int n) {
  auto each = [n](int i) __attribute__((noinline)) { return Cart::fill(n + i) + 1; };
  int sum = 0;
  for (int i = 0; i < n; i++) {
    int part = each(i);
    sum += part * outside(part);
  }
  return sum;
}
}
int order(int n, int (*check)(int)) { return check(serve(n)) ^ Cart::fill(n); }
}
