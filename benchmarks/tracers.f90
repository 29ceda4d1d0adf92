! A small time-stepping application: eight tracers drift and diffuse on a periodic grid. A step is 32
! queued kernels on assumed-shape dummies, and a sum that the host waits for. The two time levels take
! turns. It prints one line, as the other workloads do.
module transport
  use, intrinsic :: iso_c_binding, only: c_double
  implicit none
  integer, parameter :: dp = c_double, tracer_count = 8
  real(dp), parameter :: drift = 0.2_dp, diffusion = 0.1_dp

contains

  subroutine wrap_columns(field, n)
    real(dp), intent(inout) :: field(0:, 0:)
    integer, intent(in) :: n
    integer :: i
    !$acc parallel loop present(field) async(1)
    do i = 1, n
      field(i, 0) = field(i, n)
      field(i, n + 1) = field(i, 1)
    end do
  end subroutine

  subroutine wrap_rows(field, n)
    real(dp), intent(inout) :: field(0:, 0:)
    integer, intent(in) :: n
    integer :: j
    !$acc parallel loop present(field) async(1)
    do j = 1, n
      field(0, j) = field(n, j)
      field(n + 1, j) = field(1, j)
    end do
  end subroutine

  subroutine find_fluxes(field, east, north, n, speed)
    real(dp), intent(in) :: field(0:, 0:), speed
    real(dp), intent(out) :: east(0:, 0:), north(0:, 0:)
    integer, intent(in) :: n
    integer :: i, j
    !$acc parallel loop collapse(2) present(field, east, north) async(1)
    do j = 0, n
      do i = 0, n
        east(i, j) = speed * field(i, j) - diffusion * (field(i + 1, j) - field(i, j))
        north(i, j) = -diffusion * (field(i, j + 1) - field(i, j))
      end do
    end do
  end subroutine

  subroutine apply_fluxes(old, new, east, north, n)
    real(dp), intent(in) :: old(0:, 0:), east(0:, 0:), north(0:, 0:)
    real(dp), intent(inout) :: new(0:, 0:)
    integer, intent(in) :: n
    integer :: i, j
    !$acc parallel loop collapse(2) present(old, new, east, north) async(1)
    do j = 1, n
      do i = 1, n
        new(i, j) = old(i, j) - (east(i, j) - east(i - 1, j)) - (north(i, j) - north(i, j - 1))
      end do
    end do
  end subroutine

  real(dp) function mass_of(field, n) result(mass)
    real(dp), intent(in) :: field(0:, 0:)
    integer, intent(in) :: n
    integer :: i, j
    mass = 0
    !$acc parallel loop collapse(2) present(field) reduction(+:mass) wait(1)
    do j = 1, n
      do i = 1, n
        mass = mass + field(i, j)
      end do
    end do
  end function

  real(dp) function step(old, new, east, north, n) result(mass)
    real(dp), intent(inout) :: old(0:, 0:, :), new(0:, 0:, :), east(0:, 0:), north(0:, 0:)
    integer, intent(in) :: n
    integer :: t
    do t = 1, tracer_count
      call wrap_columns(old(:, :, t), n)
      call wrap_rows(old(:, :, t), n)
      call find_fluxes(old(:, :, t), east, north, n, drift * t / tracer_count)
      call apply_fluxes(old(:, :, t), new(:, :, t), east, north, n)
    end do
    mass = mass_of(new(:, :, 1), n)
  end function

  subroutine step_on_host(fields)
    real(dp), intent(inout) :: fields(:, :, :)
    integer :: t
    do t = 1, tracer_count
      associate (f => fields(:, :, t))
        f = f + drift * t / tracer_count * (cshift(f, -1, 1) - f) &
          + diffusion * (cshift(f, 1, 1) + cshift(f, -1, 1) + cshift(f, 1, 2) + cshift(f, -1, 2) - 4 * f)
      end associate
    end do
  end subroutine
end module

program tracers
  use transport
  implicit none
  interface
    real(dp) function now() bind(c, name="workloads_now")
      import :: dp
    end function
  end interface
  real(dp), allocatable :: even(:, :, :), odd(:, :, :), east(:, :), north(:, :), expected(:, :, :)
  real(dp) :: start, seconds, mass, first_mass
  integer, parameter :: warm_pairs = 2
  integer :: shrink, n, pairs, pair, i, status
  character(20) :: setting
  logical :: ok

  call get_environment_variable("WORKLOADS_SHRINK", setting)
  read (setting, *, iostat=status) shrink
  if (status /= 0 .or. shrink < 1) shrink = 1
  n = max(8, 256 / shrink)
  pairs = max(1, 50 / shrink)

  expected = reshape([(real(mod(i, 97), dp), i = 1, n * n * tracer_count)], [n, n, tracer_count])
  allocate(even(0:n + 1, 0:n + 1, tracer_count), odd(0:n + 1, 0:n + 1, tracer_count), source=0.0_dp)
  allocate(east(0:n, 0:n), north(0:n, 0:n))
  even(1:n, 1:n, :) = expected
  first_mass = sum(expected(:, :, 1))
  ok = .true.
  !$acc data copy(even) copyin(odd) create(east, north)
  do pair = 1, warm_pairs + pairs
    if (pair == warm_pairs + 1) start = now()
    mass = step(even, odd, east, north, n)
    mass = step(odd, even, east, north, n)
    ok = ok .and. abs(mass - first_mass) < 1e-10_dp * first_mass
  end do
  seconds = (now() - start) / (2 * pairs)
  !$acc end data

  do i = 1, 2 * (warm_pairs + pairs)
    call step_on_host(expected)
  end do
  ok = ok .and. all(abs(even(1:n, 1:n, :) - expected) < 1e-10_dp)
  print "(a, f16.2, 1x, a)", "tracers", 1e6 * seconds, trim(merge("ok   ", "WRONG", ok))
  if (.not. ok) stop 1
end program
