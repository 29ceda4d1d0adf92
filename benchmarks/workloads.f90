! workloads.c in Fortran, with OpenMP: the same names, sizes, checks, settings and output.
module harness
  use, intrinsic :: iso_fortran_env, only: int64, real64
  implicit none
  integer, parameter :: dp = real64
  ! A workload returns seconds per operation, or this.
  real(dp), parameter :: wrong = -1
  integer :: shrink = 1
contains
  integer function scaled(n)
    integer, intent(in) :: n
    scaled = max(8, n / shrink)
  end function

  real(dp) function now()
    integer(int64) :: count, rate
    call system_clock(count, rate)
    now = real(count, dp) / rate
  end function

  subroutine ramp(a, n, first)
    real(dp), allocatable, intent(out) :: a(:)
    integer, intent(in) :: n, first
    integer :: i
    allocate(a(n))
    do i = 1, n
      a(i) = first + mod(i - 1, 97)
    end do
  end subroutine

  logical function is_ramp(a, first, slope)
    real(dp), intent(in) :: a(:)
    integer, intent(in) :: first, slope
    integer :: i
    is_ramp = .true.
    do i = 1, size(a)
      if (a(i) /= first + slope * mod(i - 1, 97)) is_ramp = .false.
    end do
  end function

  integer function setting(name, otherwise)
    character(*), intent(in) :: name
    integer, intent(in) :: otherwise
    character(32) :: text
    integer :: status
    setting = otherwise
    call get_environment_variable(name, text, status=status)
    if (status /= 0) return
    read (text, *, iostat=status) setting
    if (status /= 0) setting = 0
  end function

  real(dp) function median(values)
    real(dp), intent(in) :: values(:)
    integer :: i
    median = minval(values, mask=[(count(values <= values(i)) > size(values) / 2, i = 1, size(values))])
  end function
end module

module workloads
  use harness
  implicit none
contains
  ! A tiny kernel on present data, waited for each time.
  real(dp) function launch() result(each)
    integer, parameter :: n = 1024
    real(dp), allocatable :: a(:)
    real(dp) :: start, step
    integer :: reps, r, i
    reps = scaled(2000)
    call ramp(a, n, 0)
    !$omp target enter data map(to: a)
    start = now()
    do r = 0, reps - 1
      step = merge(3, -1, mod(r, 2) == 1)
      !$omp target teams distribute parallel do map(alloc: a)
      do i = 1, n
        a(i) = a(i) + step
      end do
    end do
    each = (now() - start) / reps
    !$omp target exit data map(from: a)
    if (.not. is_ramp(a, reps - 2 * mod(reps, 2), 1)) each = wrong
  end function

  ! The same kernel, queued in order and waited for once.
  real(dp) function launch_queued() result(each)
    integer, parameter :: n = 1024
    real(dp), allocatable :: a(:)
    real(dp) :: start, step
    integer :: reps, r, i
    reps = scaled(2000)
    call ramp(a, n, 0)
    !$omp target enter data map(to: a)
    start = now()
    do r = 0, reps - 1
      step = merge(3, -1, mod(r, 2) == 1)
      !$omp target teams distribute parallel do map(alloc: a) nowait depend(inout: a)
      do i = 1, n
        a(i) = a(i) + step
      end do
    end do
    !$omp taskwait
    each = (now() - start) / reps
    !$omp target exit data map(from: a)
    if (.not. is_ramp(a, reps - 2 * mod(reps, 2), 1)) each = wrong
  end function

  ! A sum over present data whose result the host needs at once.
  real(dp) function reduction() result(each)
    integer, parameter :: n = 97 * 512
    real(dp), allocatable :: a(:)
    real(dp) :: start, total
    integer :: reps, r, i
    logical :: ok
    reps = scaled(1000)
    call ramp(a, n, 0)
    ok = .true.
    !$omp target enter data map(to: a)
    start = now()
    do r = 0, reps - 1
      total = r
      !$omp target teams distribute parallel do map(alloc: a) reduction(+: total)
      do i = 1, n
        total = total + a(i)
      end do
      ok = ok .and. total == r + 512 * 48 * 97
    end do
    each = merge((now() - start) / reps, wrong, ok)
    !$omp target exit data map(release: a)
  end function

  ! c = a + b, mapping all three arrays for every kernel.
  real(dp) function region(n, reps) result(each)
    integer, value :: n, reps
    real(dp), allocatable :: a(:), b(:), c(:)
    real(dp) :: start
    integer :: r, i
    call ramp(a, n, 1)
    call ramp(b, n, 2)
    call ramp(c, n, 0)
    start = now()
    do r = 0, reps - 1
      !$omp target teams distribute parallel do map(to: a, b) map(from: c)
      do i = 1, n
        c(i) = a(i) + b(i) + r
      end do
    end do
    each = (now() - start) / reps
    if (.not. is_ramp(c, 2 + reps, 2)) each = wrong
  end function

  ! A 16 MiB scratch array created and deleted, with no transfer.
  real(dp) function scratch() result(each)
    real(dp), allocatable :: a(:)
    real(dp) :: start
    integer :: reps, r
    reps = scaled(200)
    call ramp(a, scaled(2**21), 0)
    start = now()
    do r = 1, reps
      !$omp target enter data map(alloc: a)
      !$omp target exit data map(release: a)
    end do
    each = (now() - start) / reps
    if (.not. is_ramp(a, 0, 1)) each = wrong
  end function

  ! A 4 KiB halo sent to the device and fetched back.
  real(dp) function halo() result(each)
    real(dp), allocatable :: a(:)
    real(dp) :: start
    integer :: reps, r
    logical :: ok
    reps = scaled(2000)
    call ramp(a, 512, 0)
    ok = .true.
    !$omp target enter data map(to: a)
    start = now()
    do r = 0, reps - 1
      a(1) = r
      !$omp target update to(a)
      a(1) = -1
      !$omp target update from(a)
      ok = ok .and. a(1) == r
    end do
    each = merge((now() - start) / reps, wrong, ok)
    !$omp target exit data map(release: a)
  end function

  ! An array of rows, each with its own small allocation: in, one kernel, out. Per row.
  real(dp) function deep_copy() result(each)
    type row
      real(dp), pointer :: values(:)
    end type
    integer, parameter :: n = 32
    type(row), allocatable :: rows(:)
    real(dp) :: start
    integer :: count, k, i
    count = scaled(4000)
    allocate(rows(count))
    do k = 1, count
      allocate(rows(k)%values(n))
      rows(k)%values = [(k + i, i = 0, n - 1)]
    end do
    start = now()
    !$omp target enter data map(to: rows)
    do k = 1, count
      !$omp target enter data map(to: rows(k)%values)
    end do
    !$omp target teams distribute parallel do private(i)
    do k = 1, count
      do i = 1, size(rows(k)%values)
        rows(k)%values(i) = 2 * rows(k)%values(i)
      end do
    end do
    ! Flang maps the values with the rows too, so this is not their last reference.
    do k = 1, count
      !$omp target exit data map(always, from: rows(k)%values)
    end do
    !$omp target exit data map(release: rows)
    each = (now() - start) / count
    do k = 1, count
      if (.not. is_ramp(rows(k)%values, 2 * k, 2)) each = wrong
      deallocate(rows(k)%values)
    end do
  end function

  ! STREAM triad on three present 512 MiB arrays: the launch shape decides its speed.
  real(dp) function triad() result(each)
    integer, parameter :: reps = 20
    real(dp), allocatable :: a(:), b(:), c(:)
    real(dp) :: start
    integer :: n, r, i
    n = scaled(2**26)
    call ramp(a, n, 0)
    call ramp(b, n, 1)
    call ramp(c, n, 2)
    !$omp target enter data map(to: a, b, c)
    start = now()
    do r = 1, reps
      !$omp target teams distribute parallel do map(alloc: a, b, c)
      do i = 1, n
        a(i) = b(i) + 3 * c(i)
      end do
    end do
    each = (now() - start) / reps
    !$omp target exit data map(from: a) map(release: b, c)
    if (.not. is_ramp(a, 7, 4)) each = wrong
  end function

  ! Row i of a shifted five-point Laplacian, w wide, times x.
  pure real(dp) function laplacian(x, n, w, i)
    !$omp declare target
    integer, value :: n, w, i
    real(dp), intent(in) :: x(n)
    laplacian = 4.5_dp * x(i)
    if (i > 1) laplacian = laplacian - x(i - 1)
    if (i < n) laplacian = laplacian - x(i + 1)
    if (i > w) laplacian = laplacian - x(i - w)
    if (i + w <= n) laplacian = laplacian - x(i + w)
  end function

  ! Conjugate gradients on that, 1024 wide. Per iteration.
  real(dp) function solver() result(each)
    integer, parameter :: w = 1024, steps = 60
    real(dp), allocatable :: x(:), r(:), p(:), q(:)
    real(dp) :: start, rr, first_rr, next_rr, pq, alpha, beta, misfit
    integer :: n, s, i
    n = w * scaled(1024)
    allocate(x(n), q(n), source=0.0_dp)
    call ramp(r, n, 1)
    call ramp(p, n, 1)
    rr = dot_product(r, r)
    first_rr = rr
    !$omp target enter data map(to: x, r, p) map(alloc: q)
    start = now()
    do s = 1, steps
      pq = 0
      next_rr = 0
      !$omp target teams distribute parallel do map(alloc: p, q) reduction(+: pq)
      do i = 1, n
        q(i) = laplacian(p, n, w, i)
        pq = pq + p(i) * q(i)
      end do
      alpha = rr / pq
      !$omp target teams distribute parallel do map(alloc: x, r, p, q) reduction(+: next_rr)
      do i = 1, n
        x(i) = x(i) + alpha * p(i)
        r(i) = r(i) - alpha * q(i)
        next_rr = next_rr + r(i) * r(i)
      end do
      beta = next_rr / rr
      !$omp target teams distribute parallel do map(alloc: r, p)
      do i = 1, n
        p(i) = r(i) + beta * p(i)
      end do
      rr = next_rr
    end do
    each = (now() - start) / steps
    !$omp target exit data map(from: x) map(release: r, p, q)
    misfit = 0
    do i = 1, n
      misfit = misfit + (laplacian(x, n, w, i) - (1 + mod(i - 1, 97)))**2
    end do
    if (.not. misfit < 1e-16_dp * first_rr) each = wrong
  end function

  real(dp) function run(name)
    character(*), intent(in) :: name
    select case (name)
    case ("launch"); run = launch()
    case ("launch_queued"); run = launch_queued()
    case ("reduce"); run = reduction()
    case ("region_8k"); run = region(2**10, scaled(500))
    case ("region_8m"); run = region(scaled(2**20), 20)
    case ("region_256m"); run = region(scaled(2**25), 3)
    case ("scratch"); run = scratch()
    case ("halo"); run = halo()
    case ("deep_copy"); run = deep_copy()
    case ("triad"); run = triad()
    case default; run = solver()
    end select
  end function
end module

program main
  use, intrinsic :: iso_fortran_env, only: error_unit, output_unit
  use workloads
  implicit none
  character(14), parameter :: names(*) = [character(14) :: "launch", "launch_queued", "reduce", "region_8k", &
    "region_8m", "region_256m", "scratch", "halo", "deep_copy", "triad", "solver"]
  ! The first is the warm-up.
  real(dp) :: times(0:99)
  character(32) :: argument
  integer :: runs, w, i, ran
  logical :: wanted, ok, failed

  shrink = max(1, setting("WORKLOADS_SHRINK", 1))
  runs = setting("WORKLOADS_RUNS", 3)
  if (runs < 1 .or. runs > ubound(times, 1)) then
    write (error_unit, "(a)") "WORKLOADS_RUNS must be from 1 to 99"
    stop 1
  end if
  ran = 0
  failed = .false.
  do w = 1, size(names)
    wanted = command_argument_count() == 0
    do i = 1, command_argument_count()
      call get_command_argument(i, argument)
      wanted = wanted .or. argument == names(w)
    end do
    if (.not. wanted) cycle
    do i = 0, runs
      times(i) = run(names(w))
    end do
    ok = all(times(:runs) /= wrong)
    print "(a, 1x, f12.4, 1x, a)", names(w), 1e6_dp * median(times(1:runs)), trim(merge("ok   ", "WRONG", ok))
    flush (output_unit)
    failed = failed .or. .not. ok
    ran = ran + 1
  end do
  if (failed .or. ran == 0) stop 1
end program
