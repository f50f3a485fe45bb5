! The second thread waits for a lock and then for a task, and prints both times.
program contention
  use iso_c_binding
  use omp_lib
  implicit none
  interface
    subroutine usleep(microseconds) bind(c)
      import
      integer(c_int), value :: microseconds
    end subroutine
  end interface
  integer(omp_lock_kind), save :: door
  integer, volatile :: stage = 0
  double precision :: asked, got

  call omp_init_lock(door)
  !$omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) then
    call omp_set_lock(door)
    stage = 1
    call sleep_at(2)
    call omp_unset_lock(door)
  else
    call await(1)
    asked = omp_get_wtime()
    stage = 2
    call omp_set_lock(door)
    got = omp_get_wtime()
    write (*, '(f9.6)', advance='no') got - asked
    !$omp task
    stage = 3
    call sleep_at(4)
    !$omp end task
    call await(3)
    asked = omp_get_wtime()
    stage = 4
    !$omp taskwait
    write (*, '(f10.6)') omp_get_wtime() - asked
  end if
  !$omp end parallel
contains
  subroutine await(wanted)
    integer :: wanted
    do while (stage < wanted)
      call usleep(1000)
    end do
  end subroutine

  subroutine sleep_at(wanted)
    integer :: wanted
    call await(wanted)
    call usleep(150000)
  end subroutine
end program
