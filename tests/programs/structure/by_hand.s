# Layouts that compilers produce only now and then, written out so that every test run has them.
        .text
        .macro  function name
        .globl  \name
        .type   \name, @function
\name:
        .endm
        .macro  end name
        .size   \name, . - \name
        .endm

        function give_up
        push    %rax
        call    exit@PLT
        end     give_up

# If the call returned, the jump after it would close a loop.
        .macro  stops_at callee:vararg
        test    %edi, %edi
        js      2f
1:      cmp     $7, %edi
        jne     3f
        call    \callee
2:      neg     %edi
        jmp     1b
3:      ret
        .endm

        function stops_in_library
        stops_at abort@PLT
        end     stops_in_library

        function stops_through_slot
        stops_at *_exit@GOTPCREL(%rip)
        end     stops_through_slot

        function stops_in_own_code
        stops_at give_up@PLT
        end     stops_in_own_code

        function goes_on
        stops_at getpid@PLT
        end     goes_on

        function entered_twice
        test    %esi, %esi
        je      2f
1:      add     $3, %eax
2:      dec     %edi
        jne     1b
        ret
        end     entered_twice

# A lower address is not always a loop.
        function jumps_backwards
        jmp     2f
1:      ret
2:      test    %edi, %edi
        je      1b
        jmp     entered_twice@PLT
        end     jumps_backwards

        .globl  without_type_or_size
without_type_or_size:
1:
        dec     %edi
        jne     1b
        ret

        .section .note.GNU-stack, "", @progbits
