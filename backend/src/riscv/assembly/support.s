    .local  do10.output
    .comm   do10.output, 1024, 8

    .local  do10.input
    .comm   do10.input, 1024, 8

    .local  do10.item
    .comm   do10.item, 8, 8

    .local  do10.printing
    .comm   do10.printing, 8, 8

    .local  do10.reading
    .comm   do10.reading, 8, 8

do10.print_list:
    li      a2, 128
    j       do10.print_start

do10.print_format:
    li      a2, 4096
    j       do10.print_start

# Opens a WRITE, unless one is open. a0 and a1 are the format and its length, and a2 says whether there is one.
do10.print_start:
    lw      t0, do10.printing
    beqz    t0, 1f
    ret
1:
    sw      a2, do10.printing, t6
    lla     t0, do10.output
    sw      a2, 0(t0)
    li      t1, 6
    sw      t1, 4(t0)
    sd      a0, 80(t0)
    sd      a1, 88(t0)
    mv      a0, t0
    tail    _gfortran_st_write

do10.print_text:
    mv      a2, a1
    mv      a1, a0
    lla     a0, do10.output
    tail    _gfortran_transfer_character_write

    .local  do10.gathered
    .comm   do10.gathered, 24, 8

do10.gather_letter:
    sb      a0, do10.item, t6
    lla     a0, do10.item
    li      a1, 1
    j       do10.gather_text

# Adds a1 bytes at a0 to the gathered text. The block holds its address, its length, and the last format made of it.
do10.gather_text:
    addi    sp, sp, -32
    sd      ra, 24(sp)
    sd      a0, 16(sp)
    sd      a1, 8(sp)
    lla     t0, do10.gathered
    ld      a0, 0(t0)
    ld      t1, 8(t0)
    add     a1, a1, t1
    ori     a1, a1, 255
    call    realloc
    lla     t0, do10.gathered
    sd      a0, 0(t0)
    ld      t1, 8(t0)
    ld      a1, 16(sp)
    ld      a2, 8(sp)
    add     a0, a0, t1
    add     t1, t1, a2
    sd      t1, 8(t0)
    ld      ra, 24(sp)
    addi    sp, sp, 32
    tail    memcpy

do10.print_gathered:
    addi    sp, sp, -16
    sd      ra, 8(sp)
    call    do10.gather_text
    lla     t0, do10.gathered
    ld      a0, 0(t0)
    ld      a1, 8(t0)
    sd      zero, 8(t0)
    ld      ra, 8(sp)
    addi    sp, sp, 16
    j       do10.print_text

# The format must last as long as the WRITE does, so it changes places with the last one.
do10.print_by_gathered:
    lw      t0, do10.printing
    beqz    t0, 1f
    ret
1:
    lla     t0, do10.gathered
    ld      a0, 0(t0)
    ld      a1, 8(t0)
    ld      t1, 16(t0)
    sd      t1, 0(t0)
    sd      zero, 8(t0)
    sd      a0, 16(t0)
    j       do10.print_format

# Writes a2 bytes at a1 to standard error, and exits with a0.
do10.stop_with_status:
    mv      t0, a0
    li      a0, 2
    li      a7, 64
    ecall
    mv      a0, t0
    tail    exit

do10.print_char:
    addi    sp, sp, -16
    sd      ra, 8(sp)
    call    do10.encode
    ld      ra, 8(sp)
    addi    sp, sp, 16
    j       do10.print_text

do10.print_end:
    lw      t0, do10.printing
    bnez    t0, 1f
    ret
1:
    sw      zero, do10.printing, t6
    lla     a0, do10.output
    tail    _gfortran_st_write_done

do10.read_start:
    li      a0, 128
    j       do10.read_open

# Opens a READ with the flags in a0, unless one is open. An attempt has left one more flag in the block.
do10.read_open:
    lw      t0, do10.reading
    beqz    t0, 1f
    ret
1:
    sw      a0, do10.reading, t6
    lla     t0, do10.input
    lw      t1, 1016(t0)
    or      a0, a0, t1
    sw      a0, 0(t0)
    li      t1, 5
    sw      t1, 4(t0)
    mv      a0, t0
    tail    _gfortran_st_read

# The block's last two words, which the library does not use, hold the flag for IOSTAT= and the status.
do10.read_attempt:
    lla     t0, do10.input
    li      t1, 32
    sw      t1, 1016(t0)
    addi    t1, t0, 1020
    sw      zero, 0(t1)
    sd      t1, 40(t0)
    li      a0, 0
    ret

do10.read_status:
    addi    sp, sp, -16
    sd      ra, 8(sp)
    call    do10.read_end
    lla     t0, do10.input
    sw      zero, 1016(t0)
    lw      a0, 1020(t0)
    ld      ra, 8(sp)
    addi    sp, sp, 16
    ret

    .local  do10.letters
    .comm   do10.letters, 16, 8

do10.read_word:
    mv      a1, a0
    li      a0, 128
    j       do10.read_letters

do10.read_text:
    lla     t0, do10.input
    lla     t1, 1f
    sd      t1, 80(t0)
    li      t1, 3
    sd      t1, 88(t0)
    mv      a1, a0
    li      a0, 4096
    j       do10.read_letters
    .section .rodata
1:
    .string "(a)"
    .text

# Reads a1 letters, in a READ with the flags in a0. If the first is still zero, the value was left out.
do10.read_letters:
    addi    sp, sp, -16
    sd      ra, 8(sp)
    sd      a1, 0(sp)
    call    do10.read_open
    ld      a0, do10.letters
    ld      a1, 0(sp)
    ori     a1, a1, 255
    call    realloc
    lla     t0, do10.letters
    sd      a0, 0(t0)
    sd      a0, 8(t0)
    sb      zero, 0(a0)
    mv      a1, a0
    lla     a0, do10.input
    ld      a2, 0(sp)
    call    _gfortran_transfer_character
    ld      t0, do10.letters
    lbu     a0, 0(t0)
    beqz    a0, 1f
    ld      a0, 0(sp)
1:
    ld      ra, 8(sp)
    addi    sp, sp, 16
    ret

do10.read_letter:
    lla     t0, do10.letters
    ld      t1, 8(t0)
    lbu     a0, 0(t1)
    addi    t1, t1, 1
    sd      t1, 8(t0)
    ret

do10.read_char:
    li      a0, 0
    j       do10.read_char_or

do10.read_char_or:
    addi    sp, sp, -16
    sd      ra, 8(sp)
    sd      a0, 0(sp)
    li      a0, 4
    call    do10.read_word
    mv      t0, a0
    ld      a0, 0(sp)
    ld      ra, 8(sp)
    addi    sp, sp, 16
    bnez    t0, 1f
    ret
1:
    ld      a0, do10.letters
    j       do10.decode

do10.read_end:
    addi    sp, sp, -16
    sd      ra, 8(sp)
    call    do10.read_start
    sw      zero, do10.reading, t6
    lla     a0, do10.input
    ld      ra, 8(sp)
    addi    sp, sp, 16
    tail    _gfortran_st_read_done

# From a character's code to its UTF-8 at a0, of length a1. It is written from the last byte back.
do10.encode:
    lla     t2, do10.item+7
    sb      zero, 0(t2)
    mv      t4, t2
    li      t0, 128
    li      t3, 0
    blt     a0, t0, 2f
    li      t0, 64
    li      t3, 128
1:
    andi    t1, a0, 63
    ori     t1, t1, 128
    addi    t4, t4, -1
    sb      t1, 0(t4)
    srli    a0, a0, 6
    srli    t0, t0, 1
    srli    t3, t3, 1
    ori     t3, t3, 128
    bge     a0, t0, 1b
2:
    or      t1, a0, t3
    addi    a0, t4, -1
    sb      t1, 0(a0)
    sub     a1, t2, a0
    ret

# From the UTF-8 at a0 to the code of its first character.
do10.decode:
    mv      t3, a0
    lbu     a0, 0(t3)
    li      t1, 128
    blt     a0, t1, 2f
    xor     a0, a0, t1
    li      t1, 64
1:
    xor     a0, a0, t1
    addi    t3, t3, 1
    lbu     t2, 0(t3)
    andi    t2, t2, 63
    slli    a0, a0, 6
    or      a0, a0, t2
    slli    t1, t1, 5
    and     t2, a0, t1
    bnez    t2, 1b
2:
    ret

    .local  do10.showing
    .comm   do10.showing, 8, 8

# Prints as Bril does. The format at a0 opens with a blank, which the first item of a line goes without.
do10.show:
    lw      t0, do10.showing
    seqz    t0, t0
    add     a0, a0, t0
    li      t0, 1
    sw      t0, do10.showing, t6
    tail    printf

do10.show_integer:
    mv      a1, a0
    lla     a0, 1f
    j       do10.show
    .section .rodata
1:
    .string " %ld"
    .text

do10.show_text:
    mv      a1, a0
    lla     a0, 1f
    j       do10.show
    .section .rodata
1:
    .string " %s"
    .text

do10.show_logical:
    mv      t0, a0
    lla     a0, 1f
    bnez    t0, do10.show
    lla     a0, 2f
    j       do10.show
    .section .rodata
1:
    .string " true"
2:
    .string " false"
    .text

do10.show_char:
    addi    sp, sp, -16
    sd      ra, 8(sp)
    call    do10.encode
    ld      ra, 8(sp)
    addi    sp, sp, 16
    j       do10.show_text

do10.show_real:
    fcvt.d.s fa0, fa0
    j       do10.show_double

# A number has an exponent if that would have two digits.
do10.show_double:
    addi    sp, sp, -16
    sd      ra, 8(sp)
    fsd     fa0, 0(sp)
    fabs.d  fa0, fa0
    call    log10
    fabs.d  fa0, fa0
    li      t0, 10
    fcvt.d.l ft0, t0
    fge.d   t0, fa0, ft0
    ld      a1, 0(sp)
    ld      ra, 8(sp)
    addi    sp, sp, 16
    fmv.d.x ft0, a1
    fclass.d t1, ft0
    lla     a0, 1f
    andi    t2, t1, 0x300
    bnez    t2, do10.show
    lla     a0, 2f
    andi    t2, t1, 0x80
    bnez    t2, do10.show
    lla     a0, 3f
    andi    t2, t1, 0x01
    bnez    t2, do10.show
    lla     a0, 4f
    andi    t2, t1, 0x18
    bnez    t2, do10.show
    beqz    t0, do10.show
    lla     a0, 5f
    j       do10.show
    .section .rodata
1:
    .string " NaN"
2:
    .string " Infinity"
3:
    .string " -Infinity"
4:
    .string " %.17f"
5:
    .string " %.17e"
    .text

do10.show_finish:
    lw      t0, do10.showing
    bnez    t0, do10.show_end
    ret

do10.show_end:
    sw      zero, do10.showing, t6
    lla     a0, 1f
    tail    printf
    .section .rodata
1:
    .string "\n"
    .text

    .local  do10.lengths
    .comm   do10.lengths, 8, 8

# Remembers, on a list, that the a1 bytes at a0 are an array of a2 elements. a0 is left as it was.
do10.note_length:
    addi    sp, sp, -32
    sd      ra, 24(sp)
    sd      a0, 0(sp)
    sd      a1, 8(sp)
    sd      a2, 16(sp)
    li      a0, 4
    li      a1, 8
    call    calloc
    ld      t0, do10.lengths
    sd      t0, 24(a0)
    sd      a0, do10.lengths, t6
    ld      t0, 8(sp)
    sd      t0, 8(a0)
    ld      t0, 16(sp)
    sd      t0, 16(a0)
    ld      t0, 0(sp)
    sd      t0, 0(a0)
    mv      a0, t0
    ld      ra, 24(sp)
    addi    sp, sp, 32
    ret

do10.alloc_noted:
    addi    sp, sp, -32
    sd      ra, 24(sp)
    sd      a0, 0(sp)
    mul     t0, a0, a1
    sd      t0, 8(sp)
    call    calloc
    ld      a2, 0(sp)
    ld      a1, 8(sp)
    ld      ra, 24(sp)
    addi    sp, sp, 32
    j       do10.note_length

# The length of the newest array that holds the address a0. Anything else is one cell.
do10.length:
    ld      t0, do10.lengths
1:
    beqz    t0, 3f
    ld      t1, 0(t0)
    sub     t1, a0, t1
    beqz    t1, 2f
    ld      t2, 8(t0)
    bltu    t1, t2, 2f
    ld      t0, 24(t0)
    j       1b
2:
    ld      a0, 16(t0)
    ret
3:
    li      a0, 1
    ret
