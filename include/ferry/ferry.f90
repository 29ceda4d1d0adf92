! The Fortran side of ferry/ferry.h, which describes these. It has no code, so there is nothing
! to link but Ferry.
module ferry
  use, intrinsic :: iso_c_binding, only: c_int, c_ptr, c_size_t
  implicit none
  private :: c_int, c_ptr, c_size_t

  integer(c_int), parameter :: ferry_advise_prefetch = 1, ferry_advise_prefer_device = 2, &
    ferry_advise_recently_used = 3, ferry_advise_read_only = 4, ferry_advise_writable = 5, &
    ferry_advise_pin = 6, ferry_advise_unpin = 7
  integer(c_int), parameter :: ferry_no_device = -1

  interface
    function ferry_advise(data, bytes, advice, device) bind(c) result(is_present)
      import
      type(*), dimension(*), intent(in) :: data
      integer(c_size_t), value :: bytes
      integer(c_int), value :: advice, device
      integer(c_int) :: is_present
    end function

    function ferry_workspace(bytes, async, device) bind(c) result(memory)
      import
      integer(c_size_t), value :: bytes
      integer(c_int), value :: async, device
      type(c_ptr) :: memory
    end function

    subroutine ferry_trim(device) bind(c)
      import
      integer(c_int), value :: device
    end subroutine

    ! Not bind(c), so that the name comes with its length. Trailing blanks are dropped.
    subroutine ferry_range_push(name)
      character(len=*), intent(in) :: name
    end subroutine

    subroutine ferry_range_pop() bind(c)
    end subroutine

    subroutine ferry_dump() bind(c)
    end subroutine

    subroutine ferry_dump_queues() bind(c)
    end subroutine
  end interface
end module
