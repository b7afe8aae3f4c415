! CHARACTER: assignment, comparison, substrings, arguments, formats and intrinsics.
program text
  implicit none
  character(len=*), parameter :: layout = '(a, ": ", i0)', vowels = 'aeiou'
  character(len=3), parameter :: days(3) = ['Mon', 'Tue', 'Wed']
  character(len=12) :: s = 'hello', form
  character :: c, names(3)*5
  character(4) :: short
  integer :: i
  data names /'ann', 'robert', 'cy'/
  short = s
  s = trim(s)//', '//short(2:)//'!!!'
  print *, s, '|', short, len(s), len_trim(short(:2)//'  '), days, names
  s(2:) = s
  print layout, s, index(s, 'l'), s(3:2), index(s, 'l', back=.true.), vowels(2:3), scan(s, vowels), 'v', verify(s, 'h')
  print '(a, 2x, a7, "|", a2, "|", 3a)', adjustl('  ab')//'|', adjustr('ab  '), s, repeat('-=', len(short)), 'é', names(2)(2:4)
  print *, s < 'i', 'a' == 'a  ', short /= 'hell', lge('b', 'a'), any(days == 'Tue'), names > 'b', len('é')
  form = '(i3, a)'
  write (*, form, advance='no') 7, 'x'
  write (*, form) 8, upper(names(1)//days(2))
  do i = 1, 5
    c = s(i:i)
    select case (c)
    case ('a', 'e')
      write (*, '(a)', advance='no') 'V'
    case ('i':'z')
      write (*, '(a, i4)', advance='no') achar(iachar(c) + 1), ichar(c)
    case default
      write (*, '(a)', advance='no') c
    end select
  end do
  print *
  names = [character(5) :: 'x', names(1), 'abcdefg']
  names(:)(1:1) = '*'
  call show(names, 'list')
  call fill(s(4:6))
  print *, s, merge('yes', 'no ', i > 2), 'abc'(2:2), len_trim(names)
  print *, adjustl([' a', 'b ']), adjustr([' a', 'b '])
contains
  function upper(word)
    character(*), intent(in) :: word
    character(len(word)) :: upper
    integer :: k
    upper = word
    do k = 1, len(word)
      if (word(k:k) >= 'a' .and. word(k:k) <= 'z') upper(k:k) = char(ichar(word(k:k)) - 32)
    end do
  end function
  subroutine show(list, title)
    character(*), intent(in) :: list(:), title
    character(len(title) + 1) :: heading
    heading = title//':'
    print '(a, *(1x, a))', heading, (trim(list(i)), i = 1, size(list))
  end subroutine
  subroutine fill(part)
    character(*), intent(out) :: part
    part = '#'
  end subroutine
end program text
