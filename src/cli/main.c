#include <stdio.h>

int main(void)
{
    return puts("tma1-server " TMA1_VERSION) < 0;
}
