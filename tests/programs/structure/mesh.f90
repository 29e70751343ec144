! A comment [outer/inner] marks a loop, and says how it nests.
module mesh
  implicit none
contains
  subroutine smooth(grid, rows, columns)
    integer, intent(in) :: rows, columns
    real(8), intent(inout) :: grid(rows, columns)
    integer :: i, j
    do j = 2, columns  ! [columns]
      do i = 2, rows  ! [columns/rows]
        grid(i, j) = 0.5d0 * (grid(i - 1, j) + grid(i, j - 1))
      end do
    end do
  end subroutine
end module
