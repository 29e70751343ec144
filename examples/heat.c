/* Heat spreading through a plate that is cut into strips, one for each rank.
 *
 * It has a fault for the profile to find: wherever the plate is hot, a costly reaction is computed,
 * and the strip of rank 0 has most of the heat. The other ranks wait for it at every step. */
#include <mpi.h>
#include <stdio.h>

enum { kRows = 400, kColumns = 1000, kSteps = 1200 };

/* Rows 0 and kRows + 1 are copies of the neighbours' edges. */
typedef double Strip[kRows + 2][kColumns];

static void exchange_edges(Strip plate, int rank, int ranks) {
  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  MPI_Sendrecv(plate[1], kColumns, MPI_DOUBLE, above, 0, plate[kRows + 1], kColumns, MPI_DOUBLE,
               below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(plate[kRows], kColumns, MPI_DOUBLE, below, 0, plate[0], kColumns, MPI_DOUBLE, above,
               0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void diffuse(Strip next, Strip plate) {
  for (int i = 1; i <= kRows; ++i) {
    for (int j = 1; j + 1 < kColumns; ++j) {
      next[i][j] = 0.25 * (plate[i - 1][j] + plate[i + 1][j] + plate[i][j - 1] + plate[i][j + 1]);
    }
  }
}

static double burn(double heat) {
  double fuel = 1;
  for (int substep = 0; substep < 12; ++substep) {
    fuel -= 1e-6 * fuel * heat / (heat + 300 * fuel);
  }
  return heat + (1 - fuel);
}

static void react(Strip plate) {
  for (int i = 1; i <= kRows; ++i) {
    for (int j = 1; j + 1 < kColumns; ++j) {
      if (plate[i][j] > 500) plate[i][j] = burn(plate[i][j]);
    }
  }
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  static Strip plates[2];
  for (int i = 0; i < kRows + 2; ++i) {
    for (int j = 0; j < kColumns; ++j) {
      plates[0][i][j] = plates[1][i][j] = i < (rank == 0 ? kRows / 8 : kRows / 16) ? 1000 : 20;
    }
  }
  for (int step = 0; step < kSteps; ++step) {
    exchange_edges(plates[step % 2], rank, ranks);
    diffuse(plates[1 - step % 2], plates[step % 2]);
    react(plates[1 - step % 2]);
  }
  if (rank == 0) printf("heat: %.1f degrees at the front\n", plates[0][kRows / 8][kColumns / 2]);
  MPI_Finalize();
  return 0;
}
