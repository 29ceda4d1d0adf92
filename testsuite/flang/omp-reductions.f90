! Reductions at each level, over teams that take turns and teams that run side by side.
program reductions
  implicit none
  integer, parameter :: n = 500, triangle = n * (n + 1) / 2
  integer :: i, j, round, total, least, most, bits, row, rows(n), bins(4)
  integer(8) :: factorial
  real(8) :: real_total
  complex(8) :: complex_total
  logical :: every, some

  do round = 1, 50
    total = round
    !$omp target teams distribute reduction(+: total) map(tofrom: total)
    do i = 1, n
      total = total + i
    end do
    !$omp target teams distribute num_teams(11) reduction(+: total) map(tofrom: total)
    do i = 1, n
      total = total + i
    end do
    !$omp target teams distribute parallel do num_teams(9) thread_limit(1) reduction(+: total) map(tofrom: total)
    do i = 1, n
      total = total + i
    end do
    !$omp target teams distribute parallel do num_teams(3) reduction(+: total) map(tofrom: total)
    do i = 1, n
      total = total + i
    end do
    !$omp target parallel do reduction(+: total) map(tofrom: total)
    do i = 1, n
      total = total + i
    end do
    if (total /= round + 5 * triangle) error stop "a sum"
  end do

  total = 1
  !$omp target teams num_teams(6) reduction(+: total) map(tofrom: total)
  !$omp parallel num_threads(2) reduction(+: total)
  total = total + 10
  !$omp end parallel
  !$omp end target teams
  if (total /= 121) error stop "teams and parallel"

  least = 7; most = 7; bits = 0; factorial = 2; real_total = 0.5; complex_total = 0; every = .true.; some = .false.
  !$omp target teams distribute parallel do collapse(2) reduction(min: least) reduction(max: most) &
  !$omp   reduction(ior: bits) reduction(*: factorial) reduction(+: real_total, complex_total) &
  !$omp   reduction(.and.: every) reduction(.or.: some) &
  !$omp   map(tofrom: least, most, bits, factorial, real_total, complex_total, every, some)
  do j = 0, 2
    do i = 1, 5
      least = min(least, i - j)
      most = max(most, i * j)
      bits = ior(bits, 2**(5 * j + i - 1))
      factorial = factorial * (5 * j + i)
      real_total = real_total + i
      complex_total = complex_total + cmplx(i, j, 8)
      every = every .and. i + j < 7
      some = some .or. i * j == 8
    end do
  end do
  if (least /= -1 .or. most /= 10 .or. bits /= 32767 .or. factorial /= 2615348736000_8) error stop "integers"
  if (real_total /= 45.5 .or. complex_total /= (45, 15) .or. every .or. .not. some) error stop "other types"

  total = 0
  !$omp target teams distribute private(row) reduction(+: total) map(tofrom: total) map(from: rows)
  do j = 1, 40
    row = 0
    !$omp parallel do reduction(+: row)
    do i = 1, n
      row = row + i * j
    end do
    rows(j) = row
    total = total + row
  end do
  if (any(rows(:40) /= [(j * triangle, j = 1, 40)]) .or. total /= 820 * triangle) error stop "nested"

  bins = 1
  !$omp target teams distribute parallel do reduction(+: bins) map(tofrom: bins)
  do i = 1, n
    bins(mod(i, 4) + 1) = bins(mod(i, 4) + 1) + 1
  end do
  if (any(bins /= 126)) error stop "an array"
end program
