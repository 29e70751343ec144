// Inlined functions that the debug information describes poorly.
volatile int sink;

// clang-format off
inline int in_header(int n) {
  return [n] { return sink * n; }();  // [public]
}

static inline int descend(int n) { return n < 2 ? sink : descend(n - 1) * descend(n - 2) + sink; }

int recurse(int n) { return descend(n) + descend(sink); }

int main(int count, char**) {
  const auto outer = [&] {  // [outer]
    const auto inner = [&] { return sink / count; };  // [inner]
    return inner() + sink;
  };
  sink = [&] { return count / sink; }(); sink = [&] { return sink % count; }();  // [pair]
  return outer() + in_header(count);
}
// clang-format on
