! An OpenMP loop whose test seems to have the line of the innermost loop.
subroutine multiply(n, a, b, c)
  real(8) a(n, n), b(n, n), c(n, n)
  !$omp parallel do
  do j = 1, n ! [j]
    do k = 1, n ! [j/k]
      do i = 1, n ! [j/k/i]
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
end subroutine
