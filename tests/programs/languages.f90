! Fortran with OpenMP: 4,000 calls of step, shared among four threads.
module stepping
  implicit none
contains
  subroutine step(total)
    integer, intent(inout) :: total
    total = total + 1
  end subroutine
end module

program languages
  use stepping
  implicit none
  integer :: i, total
  total = 0
  !$omp parallel do num_threads(4) reduction(+:total)
  do i = 1, 4000
    call step(total)
  end do
  if (total /= 4000) stop 1
end program
