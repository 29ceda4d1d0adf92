! Cases of loops.c, in Fortran. Each loop has the directives of both models.
module cases
  implicit none
  integer, parameter :: n = 20000
  real, allocatable :: field(:, :)
contains
  logical function missing_atomic(mended)
    logical, value :: mended
    integer :: bins(0:7), i
    bins = 0
    !$acc parallel loop copy(bins)
    !$omp target teams distribute parallel do simd map(bins)
    do i = 1, n
      if (mended) then
        !$acc atomic update
        !$omp atomic update
        bins(mod(i, 8)) = bins(mod(i, 8)) + 1
      else
        ! missing_atomic: data-race 'bins\([0-7]\)'.*mend: make the update `... atomic`
        bins(mod(i, 8)) = bins(mod(i, 8)) + 1
      end if
    end do
    missing_atomic = bins(0) == n / 8
  end function

  logical function missing_private(mended)
    logical, value :: mended
    real(8), save :: out(n)
    real(8) :: scratch(2)
    integer :: i, first
    scratch = 0
    first = min(1, command_argument_count())
    if (mended) then
      !$acc parallel loop gang copyout(out) private(scratch)
      !$omp target teams distribute map(from: out) private(scratch)
      do i = 1, n
        scratch(first) = i; out(i) = 2 * scratch(1)
      end do
    else
      !$acc parallel loop gang copyout(out)
      !$omp target teams distribute map(from: out)
      do i = 1, n
        ! missing_private: data-race 'scratch\(1\)'.*`private\(scratch\)`
        scratch(first) = i; out(i) = 2 * scratch(1)
      end do
    end if
    missing_private = out(n) == 2 * n
  end function

  logical function missing_reduction(mended)
    logical, value :: mended
    real(8), save :: cells(n)
    real(8) :: total
    integer :: i
    cells = 1
    total = 0
    if (mended) then
      !$acc parallel loop copyin(cells) copy(total) reduction(+: total)
      !$omp target teams distribute parallel do simd map(to: cells) map(total) reduction(+: total)
      do i = 1, n
        total = total + cells(i)
      end do
    else
      !$acc parallel loop copyin(cells) copy(total)
      !$omp target teams distribute parallel do simd map(to: cells) map(total)
      do i = 1, n
        ! missing_reduction: data-race 'total'.*`reduction\(\+:total\)`
        total = total + cells(i)
      end do
    end if
    missing_reduction = total == n
  end function

  logical function one_past_the_end(mended)
    logical, value :: mended
    real(8), allocatable :: faces(:)
    integer :: i, last
    allocate (faces(0:1000), source=0d0)
    last = merge(1000, 999, mended)
    !$acc parallel loop copyout(faces(0:last))
    !$omp target teams distribute parallel do simd map(from: faces(0:last))
    do i = 0, 1000
      ! one_past_the_end: outside-section 'faces'.* past
      faces(i) = i
    end do
    one_past_the_end = faces(1000) == 1000
  end function

  logical function stencil_in_place(mended)
    logical, value :: mended
    real(8), allocatable :: now(:, :), next(:, :)
    integer :: i, j
    allocate (now(-1:100, 5:104), next(-1:100, 5:104), source=1d0)
    !$acc parallel loop collapse(2) copy(now, next)
    !$omp target teams distribute parallel do simd collapse(2) map(now, next)
    do j = 5, 104
      do i = 0, 99
        if (mended) then
          next(i, j) = now(i - 1, j) + now(i + 1, j)
        else
          ! stencil_in_place: data-race 'now\([0-9]+,[0-9]+\)'.*a second array
          now(i, j) = now(i - 1, j) + now(i + 1, j)
        end if
      end do
    end do
    stencil_in_place = next(50, 50) == 2
  end function

  logical function threads_of_one_team(mended)
    logical, value :: mended
    integer :: grid(512, 16), sums(16), row, column
    grid = 1
    sums = 0
    !$acc parallel loop gang copyin(grid) copy(sums)
    !$omp target teams distribute map(to: grid) map(sums)
    do row = 1, 16
      !$acc loop vector
      !$omp parallel do
      do column = 1, 512
        if (mended) then
          !$acc atomic update
          !$omp atomic update
          sums(row) = sums(row) + grid(column, row)
        else
          ! threads_of_one_team: data-race \((gang|team) ([0-9]+), .* while \(\1 \2,
          sums(row) = sums(row) + grid(column, row)
        end if
      end do
    end do
    threads_of_one_team = sums(16) == 512
  end function

  logical function one_element(mended)
    logical, value :: mended
    integer :: j
    allocate (field(-1:2, 5:104), source=0.0)
    !$acc parallel loop gang copy(field)
    !$omp target teams distribute map(field)
    do j = 5, 104
      ! one_element: data-race 'field\(0,5\)'
      field(0, merge(5, j, j == 104 .and. .not. mended)) = j
    end do
    one_element = field(0, 104) == 104
  end function

  ! Under OpenMP, each team stores the address of the dummy argument back.
  ! dummy_argument: silent
  logical function dummy_argument(values, count)
    integer, value :: count
    real :: values(count)
    integer :: i
    !$acc parallel loop
    !$omp target teams distribute parallel do
    do i = 1, count
      values(i) = values(i) + 1
    end do
    dummy_argument = all(values == 1)
  end function
end module

program loops
  use cases
  implicit none
  character(32) :: name
  logical :: mended, is_right
  call get_command_argument(1, name)
  mended = command_argument_count() > 1
  select case (name)
  case ("missing_atomic"); is_right = missing_atomic(mended)
  case ("missing_private"); is_right = missing_private(mended)
  case ("missing_reduction"); is_right = missing_reduction(mended)
  case ("one_past_the_end"); is_right = one_past_the_end(mended)
  case ("stencil_in_place"); is_right = stencil_in_place(mended)
  case ("threads_of_one_team"); is_right = threads_of_one_team(mended)
  case ("one_element"); is_right = one_element(mended)
  case ("dummy_argument")
    allocate (field(n, 1), source=0.0)
    is_right = dummy_argument(field, n)
  case default; is_right = .false.
  end select
  if (.not. is_right) call exit(1)
end program
