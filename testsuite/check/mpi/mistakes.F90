! For 2 ranks, with BINDING 77 for mpif.h, 90 for mpi or 2008 for mpi_f08. Each subroutine has one
! mistake, on the line after its mark. Any argument mends all.
program mistakes
#if BINDING == 2008
  use mpi_f08
#elif BINDING == 90
  use mpi
#endif
  implicit none
#if BINDING == 77
  include 'mpif.h'
#endif
#if BINDING == 2008
  type(MPI_Request) :: requests(2)
  type(MPI_Datatype) :: row
#else
  integer :: requests(2), row
#endif
  integer, parameter :: n = 20
  real(8), allocatable, asynchronous :: u(:, :)
  real(8) :: total = 0
  integer :: other, error, step
  logical :: fixed

  fixed = command_argument_count() > 0
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, other, error)
  other = 1 - other
  call MPI_Type_vector(n, 1, n, MPI_DOUBLE_PRECISION, row, error)
  call MPI_Type_commit(row, error)
  do step = 1, 6
    allocate(u(n, n), source=1d0)
    !$acc enter data copyin(u)
    if (step == 1) call send_row_without_update()
    if (step == 2) call send_section_without_update()
    if (step == 3) call receive_section_without_update()
    if (step == 4) call read_before_the_wait()
    if (step == 5) call reduce_in_place()
    if (step == 6) call receive_on_the_device(u)
    !$acc exit data delete(u)
    deallocate(u)
  end do
  call MPI_Type_free(row, error)
  call MPI_Finalize(error)

contains

  subroutine change_on_device(i, j)
    integer, value :: i, j
    !$acc serial present(u)
    u(i, j) = 2
    !$acc end serial
  end subroutine

  subroutine send_row_without_update()
    call change_on_device(5, 5)
    call change_on_device(2, n)
    !$acc update self(u(:, n:n)) if(fixed)
    call MPI_Irecv(u(1, 1), 1, row, other, 0, MPI_COMM_WORLD, requests(1), error)
    ! reported: stale-host-read
    call MPI_Isend(u(2, 1), 1, row, other, 0, MPI_COMM_WORLD, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  end subroutine

  subroutine send_section_without_update()
    real(8) :: ghost(n)
    call change_on_device(5, 5)
    call change_on_device(3, n)
    !$acc update self(u(:, n:n)) if(fixed)
    call MPI_Irecv(ghost, n, MPI_DOUBLE_PRECISION, other, 0, MPI_COMM_WORLD, requests(1), error)
    ! reported: stale-host-read
    call MPI_Send(u(3, :), n, MPI_DOUBLE_PRECISION, other, 0, MPI_COMM_WORLD, error)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
  end subroutine

  subroutine receive_section_without_update()
    real(8) :: edge(n)
    edge = 3
    call MPI_Isend(edge, n, MPI_DOUBLE_PRECISION, other, 0, MPI_COMM_WORLD, requests(1), error)
    call MPI_Recv(u(1, :), n, MPI_DOUBLE_PRECISION, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
    !$acc update device(u) if(fixed)
    !$acc serial present(u)
    u(3, n) = u(2, n)
    ! reported: stale-device-read
    u(4, n) = u(1, n)
    !$acc end serial
  end subroutine

  subroutine read_before_the_wait()
    call MPI_Recv_init(u(1, 1), n, MPI_DOUBLE_PRECISION, other, 0, MPI_COMM_WORLD, requests(1), error)
    call MPI_Start(requests(1), error)
    call MPI_Send(u(1, 2), n, MPI_DOUBLE_PRECISION, other, 0, MPI_COMM_WORLD, error)
    if (fixed) call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
    ! reported: missing-wait
    total = total + u(n, 1)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
    call MPI_Request_free(requests(1), error)
  end subroutine

  subroutine reduce_in_place()
    call change_on_device(7, 7)
    !$acc update self(u) if(fixed)
    ! reported: stale-host-read
    call MPI_Allreduce(MPI_IN_PLACE, u, n * n, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  end subroutine

  ! GCC 12 takes no allocatable in `use_device`.
  subroutine receive_on_the_device(u)
    real(8) :: u(n, n)
    call change_on_device(1, 2)
    !$acc host_data use_device(u)
    call MPI_Sendrecv(u(1, 2), n, MPI_DOUBLE_PRECISION, other, 0, u(1, 1), n, MPI_DOUBLE_PRECISION, other, 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    !$acc end host_data
    !$acc update self(u(:, 1:1)) if(fixed)
    ! reported: stale-host-read
    total = total + u(1, 1)
  end subroutine
end program
