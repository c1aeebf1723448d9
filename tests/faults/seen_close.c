/* Linked into tma1 for ThreadSanitizer on Linux. libuv closes descriptors by a raw system call,
 * which the sanitizer does not see: it then takes the next use of that number, on another thread,
 * for a race. This sends those through close(). */
#include <dlfcn.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ARGUMENTS_MAX 6

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's is reserved */
long syscall(long number, ...)
{
    long values[ARGUMENTS_MAX];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < ARGUMENTS_MAX; i++)
        values[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_close)
        return close((int)values[0]);

    long (*real)(long number, ...);
    void *found = dlsym(RTLD_NEXT, "syscall");
    memcpy(&real, &found, sizeof(real));
    return real(number, values[0], values[1], values[2], values[3], values[4], values[5]);
}
