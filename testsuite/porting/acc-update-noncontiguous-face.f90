! The last row of a matrix is updated, however the matrix is declared. Its neighbour stays as it is.
program faces
  implicit none
  type grids
    integer :: fixed(6, 5), neighbour(8)
  end type
  type(grids) :: grid
  integer, allocatable :: allocated_matrix(:, :)
  integer :: i, j

  allocate(allocated_matrix(6, 5), source=0)
  grid%fixed = 0
  grid%neighbour = 7
  !$acc enter data copyin(allocated_matrix, grid%fixed)
  call fill(allocated_matrix)
  call fill(grid%fixed)
  !$acc update self(allocated_matrix(6:6, 1:5), grid%fixed(6, :))
  if (any(allocated_matrix(6, :) /= [(60 + j, j = 1, 5)])) error stop "the allocatable's row"
  if (any(grid%fixed(6, :) /= allocated_matrix(6, :))) error stop "the component's row"
  if (any(grid%neighbour /= 7)) error stop "the neighbour"
  call send_and_fetch_row(allocated_matrix)
  !$acc exit data delete(allocated_matrix, grid%fixed)

contains

  subroutine fill(matrix)
    integer :: matrix(6, 5)
    !$acc parallel loop collapse(2) present(matrix)
    do j = 1, 5
      do i = 1, 6
        matrix(i, j) = 10 * i + j
      end do
    end do
  end subroutine

  subroutine send_and_fetch_row(matrix)
    integer :: matrix(:, :)
    matrix(4, :) = -4
    !$acc update device(matrix(4, :))
    matrix(4, :) = 0
    !$acc update self(matrix(4, :))
    if (any(matrix(4, :) /= -4)) error stop "the dummy's row"
  end subroutine
end program
