/* OpenMP loops, to whose own instructions GCC gives no line, and ordinary loops beside them. */
#include <omp.h>

void nest(int n, const double* a, const double* b, double* c) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)     /* [nest] */
    for (int j = 0; j < n; j++)   /* [nest/j] */
      for (int k = 0; k < n; k++) /* [nest/j/k] */
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void flat(int n, const double* a, double* b) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) { /* [flat] */
    b[i] += 2 * a[i];
  }
}

void trailing(int n, const double* a, double* b) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) { /* [trailing] */
    double sum = 0;
    for (int j = 0; j < n; j++) /* [trailing/j] */
      sum += a[i * n + j];
    b[i] = sum;
  }
}

void dynamic(int n, const double* a, double* b) {
#pragma omp parallel for schedule(dynamic, 4)
  for (int i = 0; i < n; i++)   /* [dynamic] */
    for (int j = 0; j < n; j++) /* [dynamic/j] */
      b[i] += a[i * n + j];
}

void chunked(int n, const double* a, double* b) {
#pragma omp parallel for schedule(static, 64)
  for (int i = 0; i < n; i++)   /* [chunked] */
    for (int j = 0; j < n; j++) /* [chunked/j] */
      b[i] += a[i * n + j];
}

void orphan(int n, const double* a, double* b) {
#pragma omp for
  for (int i = 0; i < n; i++)   /* [orphan] */
    for (int j = 0; j < n; j++) /* [orphan/j] */
      b[i] += a[i * n + j];
}

void twice(int n, double* a, double* b) {
#pragma omp parallel
  {
#pragma omp for nowait
    for (int i = 0; i < n; i++)   /* [first] */
      for (int j = 0; j < n; j++) /* [first/j] */
        b[i] += j;
#pragma omp for
    for (int i = 0; i < n; i++)   /* [second] */
      for (int j = 0; j < n; j++) /* [second/j] */
        a[i] *= j;
  }
}

void stepped(int n, const double* a, double* b) {
#pragma omp parallel
  for (int step = 0; step < 100; step++) { /* [step] */
#pragma omp for
    for (int i = 0; i < n; i++)   /* [step/i] */
      for (int j = 0; j < n; j++) /* [step/i/j] */
        b[i] += a[i * n + j];
  }
}

void by_hand(double* a) {
#pragma omp parallel
  {
    const int threads = omp_get_num_threads();
    const int thread = omp_get_thread_num();
    for (int i = thread; i < 1000; i += threads) /* [by_hand] */
      a[i] += i;
  }
}
