! The loops of device_library.cpp, as bitcode that Flang links into each file. Flang passes a loop's
! body as a function, and can inline and vectorise that only if it sees the loop that calls it.
! Each has all of the parameters that Flang passes, since a call that differs is not inlined.
module ferry_inlined_loops
  use, intrinsic :: iso_c_binding, only: c_int, c_ptr
  implicit none
  integer(c_int), parameter :: among_teams = 1, among_threads = 2, among_both = 3

  abstract interface
    subroutine body_4(iteration, captures) bind(c)
      import
      integer(4), value :: iteration
      type(c_ptr), value :: captures
    end subroutine

    subroutine body_8(iteration, captures) bind(c)
      import
      integer(8), value :: iteration
      type(c_ptr), value :: captures
    end subroutine
  end interface

  interface
    subroutine begin_loop(sharing, count, threads, own) bind(c, name="ferry_flang_begin_loop")
      import
      integer(c_int), value :: sharing, threads
      integer(8), value :: count
      integer(8), intent(out) :: own(2)
    end subroutine

    subroutine end_loop(sharing, location, threads) bind(c, name="ferry_flang_end_loop")
      import
      integer(c_int), value :: sharing, threads
      type(c_ptr), value :: location
    end subroutine
  end interface

contains

  subroutine run_4(sharing, location, body, captures, count, threads)
    integer(c_int), value :: sharing, threads
    type(c_ptr), value :: location, captures
    procedure(body_4) :: body
    integer(4), value :: count
    integer(8) :: own(2), next
    ! The count has no sign.
    call begin_loop(sharing, iand(int(count, 8), 2_8**32 - 1), threads, own)
    do next = own(1), own(2) - 1
      call body(int(next, 4), captures)
    end do
    call end_loop(sharing, location, threads)
  end subroutine

  subroutine distribute_4(location, body, captures, count, chunk, one_each) &
      bind(c, name="__kmpc_distribute_static_loop_4u")
    type(c_ptr), value :: location, captures
    procedure(body_4) :: body
    integer(4), value :: count, chunk
    integer(1), value :: one_each
    call run_4(among_teams, location, body, captures, count, 1_c_int)
  end subroutine

  subroutine for_4(location, body, captures, count, threads, chunk, one_each) &
      bind(c, name="__kmpc_for_static_loop_4u")
    type(c_ptr), value :: location, captures
    procedure(body_4) :: body
    integer(4), value :: count, threads, chunk
    integer(1), value :: one_each
    call run_4(among_threads, location, body, captures, count, int(threads, c_int))
  end subroutine

  subroutine distribute_for_4(location, body, captures, count, threads, team_chunk, chunk, one_each) &
      bind(c, name="__kmpc_distribute_for_static_loop_4u")
    type(c_ptr), value :: location, captures
    procedure(body_4) :: body
    integer(4), value :: count, threads, team_chunk, chunk
    integer(1), value :: one_each
    call run_4(among_both, location, body, captures, count, int(threads, c_int))
  end subroutine

  subroutine run_8(sharing, location, body, captures, count, threads)
    integer(c_int), value :: sharing, threads
    type(c_ptr), value :: location, captures
    procedure(body_8) :: body
    integer(8), value :: count
    integer(8) :: own(2), next
    call begin_loop(sharing, count, threads, own)
    do next = own(1), own(2) - 1
      call body(next, captures)
    end do
    call end_loop(sharing, location, threads)
  end subroutine

  subroutine distribute_8(location, body, captures, count, chunk, one_each) &
      bind(c, name="__kmpc_distribute_static_loop_8u")
    type(c_ptr), value :: location, captures
    procedure(body_8) :: body
    integer(8), value :: count, chunk
    integer(1), value :: one_each
    call run_8(among_teams, location, body, captures, count, 1_c_int)
  end subroutine

  subroutine for_8(location, body, captures, count, threads, chunk, one_each) &
      bind(c, name="__kmpc_for_static_loop_8u")
    type(c_ptr), value :: location, captures
    procedure(body_8) :: body
    integer(8), value :: count, threads, chunk
    integer(1), value :: one_each
    call run_8(among_threads, location, body, captures, count, int(threads, c_int))
  end subroutine

  subroutine distribute_for_8(location, body, captures, count, threads, team_chunk, chunk, one_each) &
      bind(c, name="__kmpc_distribute_for_static_loop_8u")
    type(c_ptr), value :: location, captures
    procedure(body_8) :: body
    integer(8), value :: count, threads, team_chunk, chunk
    integer(1), value :: one_each
    call run_8(among_both, location, body, captures, count, int(threads, c_int))
  end subroutine
end module
